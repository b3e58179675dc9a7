"""Pricing, storing and monitoring every reply and failure, whether it comes from a live call or from a batch."""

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
    """Receives the replies and failures of one run, and holds the reason to stop it. Threads share it."""

    def __init__(self, store: Path, settings: ModelSettings, budget: Budget, tell: Callable[[str], None]) -> None:
        self.store, self.settings, self.budget, self.replies = store, settings, budget, Replies(store)
        self.margins: dict[str, float] = defaultdict(lambda: 1.0)  # by model; see `PendingRequest.of`
        self.stopping = threading.Event()
        self._failures: dict[str, str] = {}  # of this round
        self._unmarked: list[str] = []  # failures that may yet prove to be the server's
        self._stop_reason: BaseException | None = None
        self._monitor, self._in_batch = ReplyMonitor(self.replies, settings), False
        self._tell, self._told = tell, set[str]()
        self._lock = threading.RLock()

    def charge(self, pending: PendingRequest, completion: Completion) -> Reply:
        """Price a completion and count it as spent, without storing it."""
        tokens = completion.tokens or (pending.most_input, pending.most_output)
        price, usd = price_of(pending.model, self.settings), None
        if price:
            usd = cost(price, *tokens, batch=pending.batch, cached=completion.cached, written=completion.written)
            usd = usd if completion.tokens else max(usd, pending.most_usd)
        text = without_key(completion.text, self.settings.target(pending.role).key_env)
        apart = 0 if completion.from_ollama else completion.cached + completion.written
        reply = Reply(pending.model, pending.prompt, text, completion.ending, *tokens, usd, apart)
        self.budget.spend(reply.usage)
        return reply

    def accept(self, pending: PendingRequest, completion: Completion, *, truncated: bool = False) -> bool:
        """Store a paid reply, which a probe may have found `truncated`. Return False if it counts against its model."""
        reply = self.charge(pending, completion)
        if truncated or falls_short(reply, pending.least_input, pending.least_kept):
            self.replies.set_aside(pending.key, reply)
            self.fail(pending, truncation(reply))
            return False
        self.replies.put(pending.key, reply)
        with self._lock:
            if reply.input_tokens > pending.most_input and reply.usd and self.budget.limit is not None:
                wider = 2 * pending.margin * reply.input_tokens / pending.most_input
                self.margins[pending.model] = max(self.margins[pending.model], wider)
                self.tell(f"{pending.model} counts more input than was thought possible, so more is now reserved.")
            if not (usable := self._monitor.replied(pending, reply)):
                self._stop_if_failing()
            elif not self._in_batch:
                self._mark_failures()
        return usable

    def discard_truncated(self, request: Request) -> None:
        """Set aside a stored reply whose count shows a loss, so that the request is sent again."""
        if (reply := self.replies.get(request.key)) and is_truncated(reply, request):
            self.replies.set_aside(request.key, reply)

    def fail(self, pending: PendingRequest, fault: Fault) -> None:
        self.count_fault(pending, fault)
        self.give_up(pending.key, f"{pending.prompt}: {fault}")

    def give_up(self, key: str, why: str) -> None:
        """Stop trying one request for the rest of this round."""
        with self._lock:
            self._failures[key] = why
            self._unmarked.append(key)

    def failure(self, key: str) -> str:
        return self._failures.get(key, "")

    def count_fault(self, pending: PendingRequest, fault: Fault) -> None:
        """Count a fault against the server."""
        with self._lock:
            if not self.failed_before(pending.key):
                self._monitor.failed(pending, fault)
                self._stop_if_failing()

    def failed_before(self, key: str) -> bool:
        """Tell whether an earlier run gave up on the request. Its failing again then says nothing of the server."""
        return files.exists(self._mark(key))

    def is_settled(self, key: str) -> bool:
        return key in self._failures or self.replies.get(key) is not None

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Judge the replies that arrive within the block as a whole."""
        live, self._monitor, self._in_batch = self._monitor, ReplyMonitor(self.replies, self.settings, whole=True), True
        try:
            yield
        finally:
            self._in_batch = False
            self._stop_if_failing()
            self._mark_failures()
            self._monitor = live

    def stop(self, reason: BaseException) -> None:
        """Send nothing more. The first reason is the one that is raised, but an error outranks a pause."""
        with self._lock:
            if not self._stop_reason or (isinstance(self._stop_reason, Paused) and not isinstance(reason, Paused)):
                self._stop_reason = reason
            self.stopping.set()

    def raise_if_stopped(self) -> None:
        if self._stop_reason:
            raise self._stop_reason

    def end_round(self) -> dict[str, str]:
        """Return the round's failures by key, and forget whatever stopped it."""
        with self._lock:
            self._mark_failures()
            if self._stop_reason:
                self._monitor = ReplyMonitor(self.replies, self.settings)
            failures, self._failures, self._stop_reason, self._unmarked = self._failures, {}, None, []
            self.stopping.clear()
        return failures

    def tell(self, message: str) -> None:
        """Show the user a message, unless it has been shown before."""
        with self._lock:
            if message not in self._told:
                self._told.add(message)
                self._tell(message)

    def _stop_if_failing(self) -> None:
        if not self._in_batch and (error := self._monitor.reason_to_stop()):
            self.stop(error)

    def _mark_failures(self) -> None:
        while self._unmarked and isinstance(self._stop_reason, Paused | None):
            files.write(self._mark(self._unmarked.pop()), b"")

    def _mark(self, key: str) -> Path:
        return self.store / "cache" / "failed-calls" / key[:2] / key
