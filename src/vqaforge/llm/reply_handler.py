"""Where every reply and every failure arrives, live or from a batch: it is priced, stored and watched."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vqaforge.core.errors import Paused
from vqaforge.llm.api_keys import without_key
from vqaforge.llm.budget import Budget
from vqaforge.llm.costs import cost, price_of
from vqaforge.llm.errors import Fault, truncation
from vqaforge.llm.monitors import ReplyMonitor
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.replies import Replies, Reply
from vqaforge.llm.request import Request
from vqaforge.llm.request_body import Completion
from vqaforge.llm.settings import ModelSettings
from vqaforge.llm.tokens import falls_short, is_truncated
from vqaforge.store import files


class ReplyHandler:
    """One for a run, shared by its threads."""

    def __init__(self, store: Path, settings: ModelSettings, purse: Budget, tell: Callable[[str], None]) -> None:
        self.store, self.settings, self.purse, self.replies = store, settings, purse, Replies(store)
        self.margins: dict[str, float] = defaultdict(lambda: 1.0)  # by model; see `Ticket.of`
        self.stopping = threading.Event()
        self._failures: dict[str, str] = {}  # of this round
        self._unmarked: list[str] = []  # failures that may yet prove to be the server's
        self._trouble: BaseException | None = None
        self._watch, self._in_batch = ReplyMonitor(self.replies, settings), False
        self._tell, self._told = tell, set[str]()
        self._lock = threading.RLock()

    def pay(self, ticket: PendingRequest, completion: Completion) -> Reply:
        """Price a completion and count it as spent, without storing it."""
        tokens = completion.tokens or (ticket.most_input, ticket.most_output)
        price, usd = price_of(ticket.model, self.settings), None
        if price:
            usd = cost(price, *tokens, batch=ticket.batch, cached=completion.cached, written=completion.written)
            usd = usd if completion.tokens else max(usd, ticket.most_usd)
        text = without_key(completion.text, self.settings.target(ticket.role).key_env)
        apart = 0 if completion.from_ollama else completion.cached + completion.written
        reply = Reply(ticket.model, ticket.prompt, text, completion.ending, *tokens, usd, apart)
        self.purse.spend(reply.usage)
        return reply

    def accept(self, ticket: PendingRequest, completion: Completion, *, truncated: bool = False) -> bool:
        """Take a paid reply, which a probe may have found `truncated`. False if it counts against its model."""
        reply = self.pay(ticket, completion)
        if truncated or falls_short(reply, ticket.least_input, ticket.least_kept):
            self.replies.set_aside(ticket.key, reply)
            self.fail(ticket, truncation(reply))
            return False
        self.replies.put(ticket.key, reply)
        with self._lock:
            if reply.input_tokens > ticket.most_input and reply.usd and self.purse.budget is not None:
                wider = 2 * ticket.margin * reply.input_tokens / ticket.most_input
                self.margins[ticket.model] = max(self.margins[ticket.model], wider)
                self.tell(f"{ticket.model} counts more input than was thought possible, so more is now reserved.")
            if not (usable := self._watch.replied(ticket, reply)):
                self._judge()
            elif not self._in_batch:
                self._mark_failures()
        return usable

    def discard_truncated(self, request: Request) -> None:
        """Set aside a stored reply whose count shows a loss, so that the request is sent again."""
        if (reply := self.replies.get(request.key)) and is_truncated(reply, request):
            self.replies.set_aside(request.key, reply)

    def fail(self, ticket: PendingRequest, fault: Fault) -> None:
        self.blame(ticket, fault)
        self.give_up(ticket.key, f"{ticket.prompt}: {fault}")

    def give_up(self, key: str, why: str) -> None:
        """On one request, for this run."""
        with self._lock:
            self._failures[key] = why
            self._unmarked.append(key)

    def failure(self, key: str) -> str:
        return self._failures.get(key, "")

    def blame(self, ticket: PendingRequest, fault: Fault) -> None:
        """Count a fault against the server."""
        with self._lock:
            if not self.failed_before(ticket.key):
                self._watch.failed(ticket, fault)
                self._judge()

    def failed_before(self, key: str) -> bool:
        """A rerun asks only for what failed, and that it fails again says nothing of the server."""
        return files.exists(self._mark(key))

    def is_settled(self, key: str) -> bool:
        return key in self._failures or self.replies.get(key) is not None

    @contextmanager
    def batch(self) -> Iterator[None]:
        """What arrives meanwhile is judged as a whole."""
        live, self._watch, self._in_batch = self._watch, ReplyMonitor(self.replies, self.settings, whole=True), True
        try:
            yield
        finally:
            self._in_batch = False
            self._judge()
            self._mark_failures()
            self._watch = live

    def stop(self, trouble: BaseException) -> None:
        """Send nothing more. The first trouble is the one raised, but a fault outranks a pause."""
        with self._lock:
            if not self._trouble or (isinstance(self._trouble, Paused) and not isinstance(trouble, Paused)):
                self._trouble = trouble
            self.stopping.set()

    def check(self) -> None:
        if self._trouble:
            raise self._trouble

    def end_round(self) -> dict[str, str]:
        """The round's failures. Whatever stopped it is forgotten."""
        with self._lock:
            self._mark_failures()
            if self._trouble:
                self._watch = ReplyMonitor(self.replies, self.settings)
            failures, self._failures, self._trouble, self._unmarked = self._failures, {}, None, []
            self.stopping.clear()
        return failures

    def tell(self, message: str) -> None:
        """Each message once."""
        with self._lock:
            if message not in self._told:
                self._told.add(message)
                self._tell(message)

    def _judge(self) -> None:
        if not self._in_batch and (error := self._watch.verdict()):
            self.stop(error)

    def _mark_failures(self) -> None:
        while self._unmarked and isinstance(self._trouble, Paused | None):
            files.write(self._mark(self._unmarked.pop()), b"")

    def _mark(self, key: str) -> Path:
        return self.store / "cache" / "failed-calls" / key[:2] / key
