"""Where every reply and every failure arrives, live or from a batch: it is priced, stored and watched."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from vqaforge.errors import VqaforgeError
from vqaforge.models.chat.call import BadReply, Role
from vqaforge.models.chat.faults import Fault, explain
from vqaforge.models.chat.health import Health
from vqaforge.models.chat.prices import cost, price_of
from vqaforge.models.chat.purse import Purse
from vqaforge.models.chat.reading import read_reply, without_thoughts
from vqaforge.models.chat.replies import Replies, Reply
from vqaforge.models.chat.secrets import without_key
from vqaforge.models.chat.settings import ModelSettings
from vqaforge.models.chat.ticket import Ticket
from vqaforge.models.chat.wire import Completion
from vqaforge.store.disk import write_whole

_SMALLEST_CONTEXT = 1000  # a count below this is a server's way of counting, not a prompt cut short


class Intake:
    """One for a run, shared by its threads."""

    def __init__(self, store: Path, settings: ModelSettings, purse: Purse, tell: Callable[[str], None]) -> None:
        self.store, self.settings, self.purse, self.replies = store, settings, purse, Replies(store)
        self.failures: dict[str, str] = {}  # of this round
        self.margins: dict[str, float] = defaultdict(lambda: 1.0)  # by model; see `Ticket.of`
        self.stopping = threading.Event()
        self._trouble: BaseException | None = None
        self._tell = tell
        self._told: set[str] = set()
        self._lock = threading.RLock()
        self._replies: dict[Role, Health[tuple[str, Reply]]] = defaultdict(Health)
        self._calls: dict[Role, Health[Fault]] = defaultdict(Health)

    def accept(self, ticket: Ticket, completion: Completion) -> bool:
        """Take a paid reply. False if it counts against its model."""
        target = self.settings.target(ticket.role)
        tokens = completion.tokens or (ticket.most_input, ticket.most_output)
        price, usd = price_of(ticket.model, self.settings), None
        if price:
            usd = cost(price, *tokens, batch=ticket.batch, cached=completion.cached, written=completion.written)
            usd = usd if completion.tokens else ticket.most_usd
        text = without_key(completion.text, target.key_env)
        reply = Reply(ticket.model, ticket.prompt, text, completion.ending, *tokens, usd)
        self.purse.spend(reply.usage)
        if fault := truncation(ticket, completion):
            self.replies.set_aside(ticket.key, reply)
            self.fail(ticket, fault)
            return False
        self.replies.put(ticket.key, reply)
        flaw = _flaw(reply, ticket.reply_schema)
        with self._lock:
            if tokens[0] > ticket.most_input and usd:
                self.margins[ticket.model] *= 2 * tokens[0] / ticket.most_input
                self.tell(f"{ticket.model} counts more input than was thought possible, so more is now reserved.")
            self._calls[ticket.role].note(None)
            # Repairs are the hard cases only, and a refusal says more of the page than of the model.
            if ticket.attempt > 1 or reply.ending == "refused":
                return True
            (health := self._replies[ticket.role]).note((ticket.key, reply) if flaw else None)
            if health.sick and flaw:
                for key, bad in health.bad:
                    if not self.replies.was_set_aside(key, bad.text) or self.replies.get(key) == bad:
                        self.replies.set_aside(key, bad)
                self.stop(self._nonsense(ticket, reply, flaw))
        return not flaw

    def fail(self, ticket: Ticket, fault: Fault) -> None:
        """Give up on one request, for this run."""
        with self._lock:
            self.failures[ticket.key] = f"{ticket.prompt}: {fault}"
            if self.failed_before(ticket.key):
                return
            (health := self._calls[ticket.role]).note(fault, lenient=fault.kind == "too-long")
            if health.sick:
                error = explain(fault, ticket.role, self.settings.target(ticket.role))
                count = f"{len(health.bad)} of the last {len(health.recent)} calls failed."
                self.stop(VqaforgeError(f"{count} {error.cause}", error.remedy))

    def failed_before(self, key: str) -> bool:
        """A rerun asks only for what failed, and that it fails again says nothing of the server."""
        return self._mark(key).exists()

    def is_settled(self, key: str) -> bool:
        return key in self.failures or self.replies.get(key) is not None

    def stop(self, trouble: BaseException) -> None:
        """Send nothing more. The first trouble is the one that is raised."""
        with self._lock:
            self._trouble = self._trouble or trouble
            self.stopping.set()

    def check(self) -> None:
        if self._trouble:
            raise self._trouble

    def begin_round(self) -> None:
        """Forget what stopped the last round, if anything did."""
        if self._trouble:
            self._trouble = None
            self.stopping.clear()
            self._replies.clear()
            self._calls.clear()

    def end_round(self) -> dict[str, str]:
        """The round's failures."""
        failures, self.failures = self.failures, {}
        if not any(health.sick for health in self._calls.values()):
            for key in failures:
                write_whole(self._mark(key), b"")
        return failures

    def tell(self, message: str) -> None:
        """Each message once."""
        with self._lock:
            if message not in self._told:
                self._told.add(message)
                self._tell(message)

    def _mark(self, key: str) -> Path:
        return self.store / "cache" / "failed-calls" / key[:2] / key

    def _nonsense(self, ticket: Ticket, reply: Reply, flaw: str) -> VqaforgeError:
        health = self._replies[ticket.role]
        remedy = "Mend the server, or choose a model that can follow the prompt"
        if reply.ending == "cut":
            remedy = "If the model thinks before it answers, raise models.reasoning_tokens; else choose another"
        return VqaforgeError(
            f"The {ticket.role} ({ticket.model}) talks nonsense: {len(health.bad)} of its last {len(health.recent)} "
            f"replies are unusable. To {ticket.prompt}, {flaw}.",
            f"{remedy}. Those replies are in {self.replies.aside}, and a rerun asks for them again.",
        )


def truncation(ticket: Ticket, completion: Completion) -> Fault | None:
    """Whether the server dropped part of the prompt without saying so."""
    if completion.tokens and _SMALLEST_CONTEXT < (read := completion.tokens[0]) < 0.9 * ticket.least_input:
        return Fault("too-long", f"the server read only {read:,} tokens of at least {ticket.least_input:,}")
    return None


def _flaw(reply: Reply, schema: str | None) -> str:
    if schema is None and without_thoughts(reply.text):
        return ""
    try:
        read_reply(reply, schema)
    except BadReply as error:
        return str(error)
    return ""
