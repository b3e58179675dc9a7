"""The one mechanism that gives every stage its shards, cache, counts, rejects and place in the UI."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any, TypeVar

from prefect.futures import PrefectFuture, as_completed
from prefect.logging import get_run_logger

from vqaforge.digest import digest, digest_bytes
from vqaforge.errors import VqaforgeError
from vqaforge.models.chat.spending import Spending
from vqaforge.recipe import Recipe
from vqaforge.sources.online import Online, Services
from vqaforge.store.cache import Cache, Ref, Reject, Result
from vqaforge.tasks.calls import Calls
from vqaforge.tasks.progress import WATCHER, Progress, StageReport
from vqaforge.tasks.round import Round, usage_of
from vqaforge.tasks.runner import ShardJob, Tasks
from vqaforge.tasks.stage import ERROR, Inputs, Stage, result_key, work_shard

T = TypeVar("T")
Watch = Callable[[Sequence[Ref], Sequence[Reject]], None]
_LARGEST_SHARD = 128  # articles
_SHARDS_PER_WORKER = 5
_FAILURES_TO_STOP = 5


@dataclass
class Done:
    """A finished stage."""

    report: StageReport
    articles: dict[str, Ref] = field(default_factory=dict)  # those that go on, by their key in `read`
    results: list[Ref] = field(default_factory=list)  # all, for their rejects
    rejects: list[Reject] = field(default_factory=list)  # made by the flow itself, over every article


class Build:
    """The stages of one run, in the order in which they finish."""

    def __init__(
        self, store: Path, recipe: Recipe, workers: int, online: Online, spending: Spending, items: str = "articles"
    ) -> None:
        self.store, self.recipe, self.workers = store, recipe, workers
        self.progress = WATCHER.get(Progress())
        self.progress.items = items
        self.cache = Cache(store)
        self.services = Services(online, store, recipe.read, self.progress.doing)
        self.done: dict[str, Done] = {}
        self.tasks = Tasks(self.progress)
        self.calls = Calls(store, recipe.models, spending, self.tasks, self.progress)

    def run(self, stage: Stage[Any], given: Any = None, *, here: bool = False, watch: Watch | None = None) -> None:
        """Run a stage over the articles that reached it, but for those whose result is cached.

        `here` keeps its shards in the flow's own process, one after another. `watch` sees a few articles' results,
        and may stop the build before the others are paid for; then it sees them all.
        """
        started = time.perf_counter()
        self.progress.started(stage.name)
        inputs = self._inputs(stage)
        keys = {article: result_key(refs) for article, refs in inputs.items()}
        known = self.cache.index(stage.folder(self.recipe, given))
        cached = sum(known[key].kept + known[key].rejected for key in keys.values() if key in known)
        missing = {key: inputs[article] for article, key in keys.items() if key not in known}
        futures: list[PrefectFuture[Any]] = []

        def work(wave: dict[str, Inputs], round_: Round | None) -> dict[str, Inputs]:
            jobs = self._shard_jobs(stage, list(wave.values()), given, round_)
            futures[:] = [] if here else self.tasks.submit(jobs)
            shards = starmap(self.tasks.call, jobs.items()) if here else (one.result() for one in as_completed(futures))
            known.update(self._collect(stage, shards, len(wave)))
            return {key: refs for key, refs in wave.items() if key not in known}

        for wave in self.calls.waves(keys.values()) if watch else [list(keys.values())]:
            waiting = {key: missing[key] for key in wave if key not in known}
            if stage.prompts:
                self.calls.in_rounds(stage, waiting, work, futures)
            else:
                work(waiting, None)
            # Only whole waves are judged: the articles that a paused run has finished are those refused soonest.
            if watch and not self.calls.spending.dry_run:
                refs = [known[key] for key in wave]
                watch(refs, list(self.cache.rejects(refs)))
        results = {article: known[key] for article, key in keys.items()}

        def summarise() -> Done:
            report = StageReport(stage.name, stage.unit, sum(ref.kept for ref in results.values()), cached)
            return Done(
                report, {article: ref for article, ref in results.items() if ref.digest}, list(results.values())
            )

        done = self.step(stage.name, summarise, started=started, after=futures)
        if failed := done.report.reasons["call-failed"]:
            self.warn(
                f"The {stage.name} stage lost {failed:,} {stage.unit} to failed calls. The next build asks again."
            )

    def step(
        self,
        name: str,
        job: Callable[[], Done],
        *,
        started: float | None = None,
        after: Sequence[PrefectFuture[Any]] = (),
    ) -> Done:
        """Run a stage, or the end of one, as a task in the flow's own process."""
        if started is None:
            started = time.perf_counter()
            self.progress.started(name)

        def counted() -> None:
            self.done[name] = done = job()
            report = done.report
            report.reasons = Counter(reject.reason for reject in self.rejects(name))
            report.usage = usage_of(done.results)
            report.seconds = time.perf_counter() - started
            get_run_logger().info("%s", report)

        self.tasks.call(name, counted, after)
        self.progress.finished(self.done[name].report)
        return self.done[name]

    def record(self, stage: Stage[T], values: Iterable[tuple[str, T]], titles: Mapping[str, str] | None = None) -> Done:
        """Store what a step has worked out for each article, so that later stages can need it.

        A build's first step gives the `titles` too.
        """
        folder = stage.folder(self.recipe)
        if titles is None:
            titles = {key: ref.article for key, ref in next(iter(self.done.values())).articles.items()}
        known = self.cache.index(folder)
        stored, keys, new = set(known), {}, {}
        for article, value in values:
            title, payload = titles[article], stage.encode(value)
            keys[article] = key = digest(title, digest_bytes(payload))[:32]
            if key not in known:
                new[key] = Result(key, title, payload, 1)
        results = list(new.values())
        for start in range(0, len(results), _LARGEST_SHARD):
            known |= {ref.key: ref for ref in self.cache.write(folder, results[start : start + _LARGEST_SHARD])}
        report = StageReport(stage.name, stage.unit, len(keys), sum(key in stored for key in keys.values()))
        return Done(report, {article: known[key] for article, key in keys.items()})

    def warn(self, message: str) -> None:
        """Tell the user, in the terminal and in the run's log."""
        get_run_logger().warning("%s", message)
        self.progress.warn(message)

    def rejects(self, name: str) -> Iterator[Reject]:
        """All that a finished stage turned away."""
        yield from self.cache.rejects(self.done[name].results)
        yield from self.done[name].rejects

    def load(self, stage: Stage[T], articles: Sequence[str]) -> Iterator[T]:
        """A finished stage's results for some articles, in their order."""
        refs = [self.done[stage.name].articles[article] for article in articles]
        for start in range(0, len(refs), _LARGEST_SHARD):
            batch = refs[start : start + _LARGEST_SHARD]
            payloads = dict(self.cache.payloads(batch))
            yield from (stage.decode(payloads[ref]) for ref in batch)

    def last(self, *stages: Stage[T]) -> Stage[T]:
        """The last of these stages that has run."""
        return next(stage for stage in reversed(stages) if stage.name in self.done)

    def _inputs(self, stage: Stage[Any]) -> dict[str, Inputs]:
        earlier = [self.done[need.name].articles for need in stage.needs]
        wanted = [self.done[want.name].articles if want.name in self.done else {} for want in stage.wants]
        gates = [*earlier, *(self.done[one.name].articles for one in stage.among if one.name in self.done)]
        return {
            article: tuple(results.get(article) for results in earlier + wanted)
            for article in gates[-1]
            if all(article in results for results in gates)
            and (not stage.needs_one or any(article in results for results in wanted))
        }

    def _shard_jobs(
        self, stage: Stage[Any], missing: list[Inputs], given: Any, round_: Round | None
    ) -> dict[str, ShardJob]:
        """Each shard's work, by its name in the UI."""
        wanted = self.workers * (1 if stage.light else _SHARDS_PER_WORKER)
        size = min(max(math.ceil(len(missing) / wanted), stage.smallest_shard), _LARGEST_SHARD)
        shards = [missing[start : start + size] for start in range(0, len(missing), size)]
        label = f"{stage.name} round {round_.number}," if round_ else stage.name
        return {
            f"{label} {number}/{len(shards)}": partial(work_shard, stage, shard, self.recipe, given, self.store, round_)
            for number, shard in enumerate(shards, 1)
        }

    def _collect(self, stage: Stage[Any], shards: Iterable[list[Ref]], total: int) -> dict[str, Ref]:
        refs: list[Ref] = []
        for shard in shards:
            refs += shard
            self.progress.advanced(stage.name, len(refs), total)
            failed = [ref for ref in refs if ref.key.startswith(ERROR)]
            if len(failed) >= _FAILURES_TO_STOP and len(failed) * 2 > len(refs):
                example = next(reject for reject in self.cache.rejects(failed) if reject.reason == ERROR)
                raise VqaforgeError(
                    f"The {stage.name} stage failed on {len(failed)} of {len(refs)} {self.progress.items}, "
                    f"such as {example.item}: {example.detail}.",
                    "This is a fault of vqaforge or of its installation. Please report it with that message.",
                )
        return {ref.key.rpartition(":")[2]: ref for ref in refs}
