"""A run's model calls, all made in the flow's own process, so that one budget and one rate limit hold for them."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prefect.logging import get_run_logger

from vqaforge.core.errors import Paused, VqaforgeError
from vqaforge.llm.pending import estimate
from vqaforge.llm.settings import ModelSettings
from vqaforge.llm.spending import Spending
from vqaforge.llm.usage import Usage
from vqaforge.store import files
from vqaforge.store.bucket import impatient
from vqaforge.store.disk import address_of
from vqaforge.tasks.engine.progress import LoggedProgress, Progress
from vqaforge.tasks.engine.requests import Round
from vqaforge.tasks.engine.runner import Tasks
from vqaforge.tasks.engine.stage import Stage

if TYPE_CHECKING:
    from vqaforge.llm.dispatch import Dispatcher

_PREVIEW = 10  # articles
_MOST_ROUNDS = 40


class Calls:
    """Runs a stage in rounds: its shards say which replies they lack, and those are fetched for the next round."""

    def __init__(
        self, store: Path, settings: ModelSettings, spending: Spending, tasks: Tasks, progress: Progress
    ) -> None:
        self.spending = spending
        self.prompts: set[str] = set()  # of the stages so far
        self.forecast: dict[str, tuple[Usage, Usage]] = {}  # of a dry run: likely and at most, by stage
        self._store, self._settings, self._tasks, self._progress = store, settings, tasks, progress
        self._failed: dict[str, str] = {}
        self._round = ("", 0)  # its stage, and how many replies it wants
        self._answered = 0

    @property
    def spent(self) -> Usage:
        """By this run."""
        return self._progress.spent

    def waves(self, keys: Collection[str]) -> list[set[str] | None]:
        """A few articles, the same in a rerun, and then None for all. Not in a batch, where a wave may take a day."""
        if self.spending.batch is not None or self.spending.dry_run or len(keys) <= 2 * _PREVIEW:
            return [None]
        return [set(heapq.nsmallest(_PREVIEW, keys)), None]

    def in_rounds(self, stage: Stage[Any], work: Callable[[Round], int]) -> None:
        """`work` runs one round, and returns how many articles still wait."""
        self.prompts |= set(stage.prompts)
        for number in count(1):
            round_ = Round(number, dict(self._failed), self.spending.dry_run)
            try:
                waiting = work(round_)
                if round_.dry_run:
                    batch = self.spending.batch is not None
                    self.forecast[stage.name] = estimate(round_.requests(self._store), self._settings, batch=batch)
                if not waiting:
                    return
                if number == _MOST_ROUNDS:
                    cause = f"The {stage.name} stage still lacks replies after {number} rounds of calls."
                    raise VqaforgeError(
                        cause, f"Check that files can be kept in {address_of(self._store / 'replies')}."
                    )
                fetch = partial(self._fetch, stage.name, round_)
                if paused := self._tasks.call(f"{stage.name} calls {number}", fetch):
                    raise paused
            finally:
                with suppress(VqaforgeError), impatient():
                    files.remove_folder(round_.folder(self._store))

    def _fetch(self, stage: str, round_: Round) -> Paused | None:
        """A pause is returned, not raised: the task has not failed."""
        total, before = round_.count(self._store), self.spent
        self._round, self._answered = (stage, total), 0
        try:
            self._failed |= self._dispatcher.fulfil(round_.requests(self._store))
        except Paused as paused:
            return paused
        finally:
            self._progress.spent = self._dispatcher.spent
            calls, usd = self.spent.calls - before.calls, self.spent.usd - before.usd
            get_run_logger().info("%s: %d replies wanted, %d new, $%.4f", stage, total, calls, usd)
        return None

    def _advance(self, calls: int) -> None:
        self._answered += calls
        self._progress.answered(self._round[0], self._answered, self._round[1])

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        from vqaforge.llm.dispatch import Dispatcher

        logger = get_run_logger()  # here, since the dispatcher's threads have no run

        def tell(message: str) -> None:
            if not isinstance(self._progress, LoggedProgress):
                logger.info("%s", message)
            self._progress.doing(message)

        return Dispatcher(self._store, self._settings, self.spending, tell, self._advance)
