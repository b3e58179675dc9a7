"""A build's model calls. Workers only say which replies they lack, and the flow's own process fetches those.

That way one budget and one rate limit hold for all calls, however many workers there are.
"""

from __future__ import annotations

import heapq
import json
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import astuple, dataclass, field
from functools import cached_property, partial
from itertools import chain, count, dropwhile
from typing import TYPE_CHECKING

from vqaforge.core.errors import Paused, VqaforgeError
from vqaforge.core.plural import counted
from vqaforge.llm.costs import SpendingOptions
from vqaforge.llm.pending import estimate
from vqaforge.llm.request import Request
from vqaforge.llm.settings import ModelSettings
from vqaforge.llm.usage import Usage
from vqaforge.store.base import Store, StorePath
from vqaforge.store.bucket import impatient
from vqaforge.store.cache import Ref

if TYPE_CHECKING:
    from vqaforge.llm.dispatch import Dispatcher
    from vqaforge.tasks.engine.task_runner import TaskRunner

_FIRST_WAVE = 10  # documents
_MOST_ROUNDS = 40


@dataclass(frozen=True)
class Round:
    """One pass over the documents that await replies. Its shards leave their requests in a folder of the store."""

    number: int = 1
    failed: dict[str, str] = field(default_factory=dict)  # why a request will get no reply in this run, by its key
    dry_run: bool = False
    by_hand: bool = False  # the user carries each round's requests to a model, so fewer rounds are worth more calls
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def folder(self, store: Store) -> StorePath:
        return store / "cache" / f".requests-{self.id}"

    def leave(self, store: Store, requests: Sequence[Request]) -> None:
        """Hand a shard's requests to the flow."""
        if requests:
            lines = "".join(request.model_dump_json() + "\n" for request in requests)
            name = f"{requests[0].key}-{uuid.uuid4().hex}-{len(requests)}.jsonl"
            (self.folder(store) / name).write(lines.encode())

    def count(self, store: Store) -> int:
        """Count the requests that were left, from the names of their files."""
        return sum(int(path.local.stem.rpartition("-")[2]) for path in self._files(store))

    def requests(self, store: Store) -> Iterator[Request]:
        for path in self._files(store):
            yield from map(Request.model_validate_json, (path.read() or b"").splitlines())

    def _files(self, store: Store) -> list[StorePath]:
        folder = self.folder(store)
        return [folder / name for name, _ in sorted(folder.files()) if name.endswith(".jsonl")]


class Deferred(Paused):
    """A stage's requests are put by, to go out in one batch with those of the stages beside it."""


class ModelCalls:
    """Runs a stage in rounds, and between them fetches the replies that its documents lack."""

    def __init__(self, store: Store, settings: ModelSettings, spending: SpendingOptions, runner: TaskRunner) -> None:
        self.spending = spending
        self.prompts: set[str] = set()  # that the stages so far could send
        self.forecast: dict[str, tuple[Usage, Usage]] = {}  # in a dry run: each stage's likely and highest usage
        self.rounds: Mapping[tuple[str, ...], int] = {}  # the most that the flow's stages take, in their order
        self.deferred: list[tuple[str, Round]] | None = None  # while stages share a batch, the rounds that they put by
        self._store, self._settings, self._runner, self._progress = store, settings, runner, runner.progress
        self._failed: dict[str, str] = {}
        self._stage, self._wanted, self._answered = "", 0, 0  # of the present round

    @property
    def spent(self) -> Usage:
        return self._progress.spent

    def waves(self, keys: Collection[str]) -> list[set[str] | None]:
        """Split the documents into a small first wave, the same in every run, and then None, which stands for all.

        A build in batches has no first wave, since that might take a day.
        """
        if self.spending.batch is not None or self.spending.dry_run or len(keys) <= 2 * _FIRST_WAVE:
            return [None]
        return [set(heapq.nsmallest(_FIRST_WAVE, keys)), None]

    def in_rounds(self, stage: str, work: Callable[[Round], int]) -> None:
        """Call `work`, which runs one round and returns how many documents still wait, until none does."""
        for number in count(1):
            round_ = Round(number, dict(self._failed), self.spending.dry_run, bool(self.spending.batch))
            try:
                waiting = work(round_)
                if round_.dry_run:
                    batch = self.spending.batch is not None
                    self.forecast[stage] = estimate(round_.requests(self._store), self._settings, batch=batch)
                if not waiting:
                    return
                if number == _MOST_ROUNDS:
                    raise self._endless(stage)
                if self.deferred is not None:
                    self.deferred.append((stage, round_))
                    raise Deferred(f"The {stage} stage awaits replies.")
                self._fetch_all([(stage, round_)], number)
            finally:
                if (stage, round_) not in (self.deferred or ()):
                    self._discard(round_)

    def in_one_batch(self) -> Iterator[AbstractContextManager[None]]:
        """Yield a context for each of some stages that do not depend on each other, as often as they must be run.

        In a build that goes in batches, a stage that lacks replies is put by, so that they all share one batch.
        """
        for number in count(1):
            deferred: list[tuple[str, Round]] = []
            self.deferred = None if self.spending.batch is None else deferred
            try:
                yield suppress(Deferred)
                if not deferred:
                    return
                if number == _MOST_ROUNDS:
                    raise self._endless(deferred[0][0])
                self._fetch_all(deferred, number)
            finally:
                self.deferred = None
                for _, round_ in deferred:
                    self._discard(round_)

    def _fetch_all(self, rounds: Sequence[tuple[str, Round]], number: int) -> None:
        stages = [stage for stage, _ in rounds]
        fetch = partial(self._fetch, stages[0], [round_ for _, round_ in rounds])
        try:
            self._runner.call(f"{', '.join(stages)} calls {number}", fetch, after=())
        except Paused as paused:
            if not self.spending.batch:
                raise
            raise Paused(f"{paused.cause} {self._outlook(stages, number)}", paused.remedy) from None

    def _outlook(self, stages: Sequence[str], number: int) -> str:
        """Say which stages wait, and how many rounds may follow this one."""
        names = " and ".join(filter(None, (", ".join(stages[:-1]), stages[-1])))
        waiting = f"The {names} {'stages wait' if stages[1:] else 'stage waits'}"
        if not (steps := [most for _, most in dropwhile(lambda step: stages[0] not in step[0], self.rounds.items())]):
            return f"{waiting}."
        own, *later = steps
        if left := max(0, own - number) + sum(later):
            return f"{waiting}, and at most {counted(left, 'more round follows', 'more rounds follow')}."
        return f"{waiting}, and this is the last round."

    def _endless(self, stage: str) -> VqaforgeError:
        return VqaforgeError(
            f"The {stage} stage still lacks replies after {_MOST_ROUNDS} rounds of calls.",
            f"Check that files can be kept in {(self._store / 'replies').address}.",
        )

    def _discard(self, round_: Round) -> None:
        with suppress(VqaforgeError), impatient():
            round_.folder(self._store).remove_folder()

    def _fetch(self, stage: str, rounds: Sequence[Round]) -> None:
        before = self.spent
        self._stage, self._wanted, self._answered = stage, sum(one.count(self._store) for one in rounds), 0
        try:
            self._failed |= self._dispatcher.fulfil(chain.from_iterable(one.requests(self._store) for one in rounds))
        finally:
            self._progress.spent = self._dispatcher.spent
            calls, usd = self.spent.calls - before.calls, self.spent.usd - before.usd
            self._runner.log.info("%s: %d replies wanted, %d new, $%.4f", stage, self._wanted, calls, usd)

    def _advance(self, calls: int) -> None:
        self._answered += calls
        self._progress.answered(self._stage, self._answered, self._wanted)

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        from vqaforge.llm.dispatch import Dispatcher

        return Dispatcher(self._store, self._settings, self.spending, self._runner.tell, self._advance)


def encode_usage(usage: Usage) -> str:
    return json.dumps(astuple(usage)) if usage.calls else ""


def usage_of(refs: Iterable[Ref]) -> Usage:
    return sum((Usage(*json.loads(ref.usage)) for ref in refs if ref.usage), Usage())
