"""Getting the replies that stages have asked for: live, from the Batch API, or through a folder."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from vqaforge.core.errors import Paused
from vqaforge.core.paths import user_path
from vqaforge.llm.batch.backlog import Backlog
from vqaforge.llm.batch.folder import BatchFolder
from vqaforge.llm.batch.remote import RemoteBatches
from vqaforge.llm.batch.state import BatchState, open_batch_state
from vqaforge.llm.budget import Budget
from vqaforge.llm.call import Role
from vqaforge.llm.client import ModelClients
from vqaforge.llm.errors import Fault
from vqaforge.llm.live import LiveCalls
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request import Request, distinct
from vqaforge.llm.settings import ModelSettings, Target
from vqaforge.llm.spending import Spending
from vqaforge.llm.tokens import likely_input
from vqaforge.llm.unaddressed import UnaddressedReplies
from vqaforge.llm.usage import Usage, dollars


class Dispatcher:
    """Gets the replies that one run needs.

    `tell` receives messages for the user. `advanced` is called, in the caller's thread, with the number of distinct
    requests that have just been answered or given up.
    """

    def __init__(
        self,
        store: Path,
        settings: ModelSettings,
        spending: Spending,
        tell: Callable[[str], None],
        advanced: Callable[[int], None] = lambda _: None,
    ) -> None:
        self._store, self._settings, self._spending, self._advanced = store, settings, spending, advanced
        self._handler = ReplyHandler(store, settings, Budget(spending.budget), tell)
        self._clients = ModelClients(self._handler)
        self._targets: dict[Role, Target] = {}
        self._interrupted = False

    @property
    def spent(self) -> Usage:
        """The usage of the replies that this run has received."""
        return self._handler.budget.spent

    def fulfil(self, requests: Iterable[Request]) -> dict[str, str]:
        """Store a reply for each request, and return by key why some have none.

        Raises `Paused` at the budget or while batch replies are awaited, and `VqaforgeError` if a server is of no use.
        """
        if self._spending.dry_run:
            raise ValueError("A dry run calls nothing.")
        handler, unconfirmed = self._handler, self._handler.budget.unconfirmed
        if self._interrupted:
            self.stop()
        self._store.mkdir(parents=True, exist_ok=True)
        try:
            with (
                open_batch_state(self._store, create=self._spending.batch is not None) as state,
                tempfile.TemporaryFile(dir=self._store) as file,
            ):
                self._round(distinct(requests), state, Backlog(file, handler, self._advanced))
            handler.raise_if_stopped()
        finally:
            self._clients.close()
            failures = handler.end_round()
            if handler.budget.unconfirmed > unconfirmed:
                handler.tell(
                    f"Calls that went unanswered may have cost up to {dollars(handler.budget.unconfirmed)} more."
                )
        return failures

    def stop(self) -> None:
        """Make `fulfil` raise `Paused` once the calls in flight are stored. Any thread may call this."""
        self._interrupted = True
        self._handler.stop(Paused("The run was interrupted.", "Run the same command again; replies so far are kept."))

    def _round(self, requests: Iterable[Request], state: BatchState, backlog: Backlog) -> None:
        handler, batch = self._handler, self._spending.batch
        batches = RemoteBatches(state, handler, self._clients)
        unaddressed, had_batches = UnaddressedReplies(self._store, self._settings), bool(state.batches())
        batches.collect()
        with LiveCalls(handler, self._advanced) as live:
            for request in requests:
                if had_batches and _is_in_older_batch(request, batches, unaddressed):
                    request = request.unaddressed
                target = self._target(request.role)
                handler.discard_truncated(request)
                if handler.is_settled(request.key) or self._overflows(request, target):
                    self._advanced(1)
                elif target.is_local:
                    live.run_here(request)
                elif batch is None and not batches.holds(request.key):
                    live.send(request, self._clients[target])
                else:
                    backlog.add(request)
        if batch == "":
            return batches.send_and_wait(backlog)
        batches.wait(backlog)
        if batch:
            return BatchFolder(user_path(batch), state, handler, self._clients).exchange(backlog)
        with LiveCalls(handler, self._advanced) as live:  # what an earlier run's batches left unanswered
            for request in backlog:
                live.send(request, self._clients[self._target(request.role)])
        return None

    def _target(self, role: Role) -> Target:
        if role not in self._targets:
            self._spending.check(self._settings, [role])
            self._targets[role] = self._settings.target(role)
        return self._targets[role]

    def _overflows(self, request: Request, target: Target) -> bool:
        if not target.context_tokens or (needed := likely_input(request) + request.max_tokens) <= target.context_tokens:
            return False
        fault = Fault("too-long", f"it needs about {needed:,} tokens, and context_tokens is {target.context_tokens:,}")
        self._handler.fail(PendingRequest.of(request, self._settings, batch=False), fault)
        self._handler.raise_if_stopped()
        return True


def _is_in_older_batch(request: Request, batches: RemoteBatches, unaddressed: UnaddressedReplies) -> bool:
    """Tell whether a batch holds the request, or has just answered it, under its key without an address."""
    return bool(unaddressed.get(request) or (batches.holds(request.unaddressed.key) and unaddressed.claim(request)))
