"""Getting the replies that stages have asked for: live, from the Batch API, or through a folder."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from vqaforge.core.errors import Paused
from vqaforge.core.paths import user_path
from vqaforge.llm.batch.backlog import Backlog
from vqaforge.llm.batch.folder import Folder
from vqaforge.llm.batch.remote import Batches
from vqaforge.llm.batch.state import BatchState, open_batch_state
from vqaforge.llm.budget import Budget
from vqaforge.llm.call import Role
from vqaforge.llm.client import ModelClients
from vqaforge.llm.errors import Fault
from vqaforge.llm.live import Live
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request import Request, distinct
from vqaforge.llm.settings import ModelSettings, Target
from vqaforge.llm.spending import Spending
from vqaforge.llm.tokens import likely_input
from vqaforge.llm.unaddressed import UnaddressedReplies
from vqaforge.llm.usage import Usage, dollars


class Dispatcher:
    """One for a run. `advanced` is given the number of distinct requests newly settled, in the calling thread."""

    def __init__(
        self,
        store: Path,
        settings: ModelSettings,
        spending: Spending,
        tell: Callable[[str], None],
        advanced: Callable[[int], None] = lambda _: None,
    ) -> None:
        self._store, self._settings, self._spending, self._advanced = store, settings, spending, advanced
        self._intake = ReplyHandler(store, settings, Budget(spending.budget), tell)
        self._lanes = ModelClients(self._intake)
        self._targets: dict[Role, Target] = {}
        self._interrupted = False

    @property
    def spent(self) -> Usage:
        """The replies that this run has received."""
        return self._intake.purse.spent

    def fulfil(self, requests: Iterable[Request]) -> dict[str, str]:
        """Store a reply for each request, and return by key why some have none.

        Raises `Paused` at the budget or while batch replies are awaited, and `VqaforgeError` if a server is of no use.
        """
        if self._spending.dry_run:
            raise ValueError("A dry run calls nothing.")
        intake, doubtful = self._intake, self._intake.purse.doubtful
        if self._interrupted:
            self.stop()
        self._store.mkdir(parents=True, exist_ok=True)
        try:
            with (
                open_batch_state(self._store, create=self._spending.batch is not None) as ledger,
                tempfile.TemporaryFile(dir=self._store) as file,
            ):
                self._round(distinct(requests), ledger, Backlog(file, intake, self._advanced))
            intake.check()
        finally:
            self._lanes.close()
            failures = intake.end_round()
            if intake.purse.doubtful > doubtful:
                intake.tell(f"Calls that went unanswered may have cost up to {dollars(intake.purse.doubtful)} more.")
        return failures

    def stop(self) -> None:
        """From any thread: make `fulfil` raise `Paused`, once the calls in flight are stored."""
        self._interrupted = True
        self._intake.stop(Paused("The run was interrupted.", "Run the same command again; replies so far are kept."))

    def _round(self, requests: Iterable[Request], ledger: BatchState, backlog: Backlog) -> None:
        intake, batch = self._intake, self._spending.batch
        batches = Batches(ledger, intake, self._lanes)
        unaddressed, had_batches = UnaddressedReplies(self._store, self._settings), bool(ledger.batches())
        batches.collect()
        with Live(intake, self._advanced) as live:
            for request in requests:
                if had_batches and _is_in_older_batch(request, batches, unaddressed):
                    request = request.unaddressed
                target = self._target(request.role)
                intake.discard_truncated(request)
                if intake.is_settled(request.key) or self._overflows(request, target):
                    self._advanced(1)
                elif target.is_local:
                    live.run_here(request)
                elif batch is None and not batches.holds(request.key):
                    live.send(request, self._lanes[target])
                else:
                    backlog.add(request)
        if batch == "":
            return batches.see_through(backlog)
        batches.wait(backlog)
        if batch:
            return Folder(user_path(batch), ledger, intake, self._lanes).exchange(backlog)
        with Live(intake, self._advanced) as live:  # what an earlier run's batches left unanswered
            for request in backlog:
                live.send(request, self._lanes[self._target(request.role)])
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
        self._intake.fail(PendingRequest.of(request, self._settings, batch=False), fault)
        self._intake.check()
        return True


def _is_in_older_batch(request: Request, batches: Batches, unaddressed: UnaddressedReplies) -> bool:
    """Tell whether the request is out, or has just come back, under its name without an address."""
    return bool(unaddressed.get(request) or (batches.holds(request.unaddressed.key) and unaddressed.claim(request)))
