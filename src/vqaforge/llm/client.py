"""Calls to one model at one address: retries, dialects and the pace."""

from __future__ import annotations

import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from vqaforge.core.errors import VqaforgeError
from vqaforge.llm.errors import DIALECT, FATAL, PASSING, Fault, explain
from vqaforge.llm.ollama import context_length, probe_of
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request import Request
from vqaforge.llm.request_body import Completion, Dialect, body_of
from vqaforge.llm.server import Server, wait_after
from vqaforge.llm.settings import Target
from vqaforge.llm.tokens import is_count, likely_input
from vqaforge.store.blobs import Blobs

MAX_WAIT = 300.0
# Tries of one request: before the model has answered at all, and after.
_TRIES = {"busy": (8, 8), "server": (3, 6), "down": (2, 6), "dropped": (3, 4), "timeout": (2, 2)}
_FORMS = {"json": "JSON mode", "none": "no structured output"}


class Pace:
    """Spaces calls evenly, since servers enforce a limit for a minute over seconds. A limit of 0 is none."""

    def __init__(self, requests: int, tokens: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._each = 60 / requests if requests else 0.0
        self._per_token = 60 / tokens if tokens else 0.0
        self._clock = clock
        self._next = 0.0
        self._lock = threading.Lock()

    def take(self, tokens: int) -> float:
        """0 if a call of that size may start now, which it then must; else the seconds until it may ask again."""
        with self._lock:
            if (now := self._clock()) < self._next:
                return self._next - now
            self._next = now + max(self._each, tokens * self._per_token)
            return 0.0

    def hold(self, seconds: float) -> None:
        """Let no call start for so long."""
        with self._lock:
            self._next = max(self._next, self._clock() + seconds)


class ModelClient:
    """It remembers for the whole run what its server takes."""

    def __init__(self, target: Target, pace: Pace, intake: ReplyHandler) -> None:
        self.target, self.dialect = target, Dialect.first(target)
        self.proven = False  # a usable reply has come, so calls may overlap
        self._pace, self._intake, self._blobs = pace, intake, Blobs(intake.store)
        self._answers = 0
        self._form_works = self._probes = False
        self._refused_caps, self._ignored_caps = set[bool](), set[bool]()

    @cached_property
    def server(self) -> Server:
        return Server(self.target)

    @cached_property
    def _ollama_context(self) -> int:
        return context_length(self.server, self.target.name)

    def close(self) -> None:
        self.__dict__.pop("_ollama_context", None)
        if server := self.__dict__.pop("server", None):
            server.close()

    def call(self, request: Request) -> None:
        """See a request through to a reply or a failure, unless the run is stopping. Raises what ends the run."""
        intake, tries, answers = self._intake, Counter[str](), self._answers
        dialect = known = self.dialect
        refused: dict[Dialect, Fault] = {}
        while True:
            ticket = PendingRequest.of(request, intake.settings, batch=False, margin=intake.margins[request.model])
            if (fault := self._try(request, ticket, dialect, known)) is None:
                return None
            if fault.kind in FATAL:
                raise explain(fault, request.role, self.target)
            if fault.kind not in PASSING:
                refused[dialect] = fault
                if (other := self._other(dialect, fault, request)) and other not in refused:
                    dialect = other
                    continue
                if fault.kind in DIALECT and not self._answers:
                    raise explain(fault, request.role, self.target)
                return intake.fail(ticket, fault)
            if answers != self._answers:  # others get through, so this one's turn will come
                answers, tries["busy"] = self._answers, 0
            tries[fault.kind] += 1
            wait = wait_after(fault, tries[fault.kind])
            if tries[fault.kind] >= _TRIES[fault.kind][self._answers > 0] or wait > MAX_WAIT:
                silent = fault.kind == "timeout" and not self._answers and not intake.failed_before(ticket.key)
                if silent or fault.kind in ("busy", "down"):
                    raise explain(fault, request.role, self.target)
                return intake.fail(ticket, fault)
            if fault.kind == "busy":
                intake.tell(f"The server of {request.model} is limiting the rate, so calls wait their turn.")
                self._pace.hold(wait)
            else:
                intake.stopping.wait(wait)

    def after(self, dialect: Dialect, refused: str) -> Dialect | None:
        """What is left to try when the server refuses that feature."""
        if refused == "cap":
            self._refused_caps.add(dialect.new_cap)
        return None if refused == "cap" and len(self._refused_caps) > 1 else dialect.without(refused, self.target)

    def adopt(self, dialect: Dialect) -> None:
        """Speak that dialect from now on."""
        if dialect.form != self.dialect.form and dialect.form in _FORMS:
            self._intake.tell(f"{self.target.name} falls back on {_FORMS[dialect.form]}; replies are checked here.")
        self.dialect = dialect

    def watch_cap(self, ticket: PendingRequest, completion: Completion, dialect: Dialect) -> None:
        """A reply longer than was allowed shows that the server reads the other name for the cap, or neither."""
        if not completion.tokens or completion.tokens[1] <= ticket.most_output:
            return
        self._ignored_caps.add(dialect.new_cap)
        if len(self._ignored_caps | self._refused_caps) == 1:
            self.dialect = dialect.without("cap", self.target) or dialect
        elif self._intake.purse.budget is not None and ticket.most_usd:
            cause = f"The server of {ticket.model} ignores the limit on a reply's tokens, so no budget can be kept."
            self._intake.stop(VqaforgeError(cause, "Raise models.reasoning_tokens, or run without --budget."))

    def _try(self, request: Request, ticket: PendingRequest, dialect: Dialect, known: Dialect) -> Fault | None:
        intake, body = self._intake, body_of(request, dialect, self._blobs)
        tokens = likely_input(request) + request.max_tokens if self.target.tokens_per_minute else 0
        while wait := self._pace.take(tokens):
            if intake.stopping.wait(wait):
                return None
        with intake.purse.holding(ticket.most_usd * (1 + self._probes)):
            if intake.stopping.is_set():
                return None
            outcome = self._chat(body, ticket)
            if isinstance(outcome, Fault):
                return outcome
            self._answers += 1
            self._form_works |= request.reply_schema is not None
            if dialect != known:
                self.adopt(dialect)
            self.watch_cap(ticket, outcome, dialect)
            truncated = self._probe(request, ticket, dialect, outcome)
            if isinstance(truncated, Fault):
                intake.pay(ticket, outcome)
                return truncated
            if intake.accept(ticket, outcome, truncated=truncated):
                self.proven = True
        return None

    def _chat(self, body: dict[str, Any], ticket: PendingRequest) -> Completion | Fault:
        outcome = self.server.chat(body)
        if isinstance(outcome, Fault) and (outcome.kind in ("timeout", "dropped") or outcome.status == 200):
            self._intake.purse.doubt(ticket.most_usd)
        return outcome

    def _probe(
        self, request: Request, ticket: PendingRequest, dialect: Dialect, completion: Completion
    ) -> bool | Fault:
        """Whether Ollama dropped part of the prompt. It is asked only about one that may not have fitted."""
        if not (completion.from_ollama and completion.tokens and is_count(completion.tokens[0], ticket.least_kept)):
            return False
        if ticket.most_input <= self._ollama_context:
            return False
        self._probes = True
        probed = self._chat(body_of(probe_of(request), replace(dialect, new_cap=False), self._blobs), ticket)
        if isinstance(probed, Fault):
            return probed
        return self._intake.pay(ticket, probed).input_tokens == completion.tokens[0]

    def _other(self, dialect: Dialect, fault: Fault, request: Request) -> Dialect | None:
        """Some servers refuse a schema without saying why. A dialect is kept only once it has worked."""
        feature = "form" if fault.kind == "invalid" and not self._form_works else fault.kind
        return None if feature == "form" and not request.reply_schema else self.after(dialect, feature)


class ModelClients:
    """A run's lanes. Roles with the same settings share one, and roles with the same model share its pace."""

    def __init__(self, intake: ReplyHandler) -> None:
        self._intake = intake
        self._lanes: dict[Target, ModelClient] = {}
        self._paces: dict[tuple[str, str, int, int], Pace] = {}

    def __getitem__(self, target: Target) -> ModelClient:
        if target not in self._lanes:
            limits = target.requests_per_minute, target.tokens_per_minute
            pace = self._paces.setdefault((target.address, target.name, *limits), Pace(*limits))
            self._lanes[target] = ModelClient(target, pace, self._intake)
        return self._lanes[target]

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.close()
