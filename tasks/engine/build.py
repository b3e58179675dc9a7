"""The one mechanism that gives every stage its shards, cache, counts, rejects and place in the UI."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from prefect.logging import get_run_logger

from vqaforge.core.digest import digest, digest_bytes
from vqaforge.core.errors import VqaforgeError
from vqaforge.llm.spending import Spending
from vqaforge.llm.usage import Usage
from vqaforge.recipe import Recipe
from vqaforge.store.cache import Cache, Ref, Reject, Result
from vqaforge.store.disk import address_of
from vqaforge.store.needs import write_unfinished
from vqaforge.store.scratch import DiskDict, DiskList
from vqaforge.tasks.engine.calls import Calls
from vqaforge.tasks.engine.code_version import installation
from vqaforge.tasks.engine.progress import WATCHER, LoggedProgress, StageReport
from vqaforge.tasks.engine.requests import Round, usage_of
from vqaforge.tasks.engine.runner import Tasks
from vqaforge.tasks.engine.shard import Shard
from vqaforge.tasks.engine.stage import ERROR, Inputs, Stage, result_key
from vqaforge.tasks.shared.gate import Gate
from vqaforge.wiki.online import Online, Services

T = TypeVar("T")
Watch = Callable[[Iterable[Ref], DiskList[Reject]], None]
_LARGEST_SHARD = 128  # articles
_SHARDS_PER_WORKER = 5
_FAILURES_TO_STOP = 5


@dataclass
class Done:
    """A finished stage."""

    report: StageReport
    articles: DiskDict[Ref] = field(default_factory=DiskDict)  # those that go on, by their key in `read`
    results: DiskList[Ref] = field(default_factory=DiskList)  # all that it rests on, with their rejects
    rejects: DiskList[Reject] = field(default_factory=DiskList)  # made by the flow itself, over every article


class Build:
    """The stages of one run, in the order in which they finish."""

    def __init__(
        self,
        store: Path,
        name: str,
        recipe: Recipe,
        online: Online,
        spending: Spending,
        gate: Gate | None,
        items: str = "articles",
    ) -> None:
        self.store, self.name, self.recipe, self.gate = store, name, recipe, gate
        self._folders: set[str] = set()
        self.progress = WATCHER.get() or LoggedProgress(get_run_logger())
        self.progress.items = items
        self.cache = Cache(store)
        self.services = Services(online, store, recipe.read, self.progress.doing)
        self.done: dict[str, Done] = {}
        self.lacks: set[str] = set()  # what it should have had, and has gone on without
        self.tasks = Tasks(self.progress, self.warn)
        self.calls = Calls(store, recipe.models, spending, self.tasks, self.progress)
        self.check_lock: Callable[[], None] = lambda: None  # raises if the dataset has passed to another run

    def run(self, stage: Stage[Any], given: Any = None, *, here: bool = False, watch: Watch | None = None) -> None:
        """Run a stage over the articles that reached it, but for those whose result is cached.

        `here` keeps its shards in the flow's own process, one after another. `watch` sees a few articles' results,
        and may stop the build before the others are paid for; then it sees them all.
        """
        started = time.perf_counter()
        self.progress.started(stage.name)
        known, keys, missing = self.index(stage.folder(self.recipe, given)), DiskDict[str](), DiskDict[Inputs]()
        cached = 0
        for article, inputs in self._inputs(stage):
            keys[article] = key = result_key(inputs)
            if ref := known.get(key):
                cached += ref.kept + ref.rejected
            else:
                missing[key] = inputs

        def work(wave: set[str] | None, round_: Round | None) -> int:
            waiting = DiskList(one for key, one in missing.items() if key not in known and (not wave or key in wave))
            shards = self._shards(stage, waiting, given, round_)
            results = (self.tasks.call(shard.label, shard) for shard in shards) if here else self.tasks.map(shards)
            return len(waiting) - self._collect(stage, results, known, len(waiting))

        for wave in self.calls.waves(keys.values()) if watch else [None]:
            if stage.prompts:
                self.calls.in_rounds(stage, partial(work, wave))
            else:
                work(wave, None)
            # Only whole waves are judged: the articles that a paused run has finished are those refused soonest.
            if watch and not self.calls.spending.dry_run:
                refs = DiskList(known[key] for key in (sorted(wave) if wave else keys.values()))
                watch(refs, DiskList(self.cache.rejects(refs)))

        def summarise() -> Done:
            done = Done(StageReport(stage.name, stage.unit, 0, cached))
            for article, key in keys.items():
                done.results.append(ref := known[key])
                done.report.kept += ref.kept
                if ref.digest:
                    done.articles[article] = ref
            return done

        done = self.step(stage.name, summarise, started=started)
        if failed := done.report.reasons["call-failed"]:
            self.warn(
                f"The {stage.name} stage lost {failed:,} {stage.unit} to failed calls. The next build asks again."
            )

    def step(self, name: str, job: Callable[[], Done], *, started: float | None = None) -> Done:
        """Run a stage, or the end of one, as a task in the flow's own process."""
        if started is None:
            started = time.perf_counter()
            self.progress.started(name)

        def counted() -> None:
            self.done[name] = done = job()
            report = done.report
            report.reasons = Counter(reject.reason for reject in self.rejects(name))
            report.usage = usage_of(done.results) if self.calls.prompts else Usage()
            report.seconds = time.perf_counter() - started
            get_run_logger().info("%s", report)

        self.tasks.call(name, counted)
        self.progress.finished(self.done[name].report)
        return self.done[name]

    def record(self, stage: Stage[T], values: Iterable[tuple[str, T]], titles: Mapping[str, str] | None = None) -> Done:
        """Store what a step has worked out for each article, so that later stages can need it.

        A build's first step gives the `titles` too.
        """
        folder = stage.folder(self.recipe)
        known, keys, new = self.index(folder), DiskDict[str](), DiskDict[Result]()
        done = Done(StageReport(stage.name, stage.unit, 0, 0))
        for article, value in values:
            title = titles[article] if titles else next(iter(self.done.values())).articles[article].article
            payload = stage.encode(value)
            keys[article] = key = digest(title, digest_bytes(payload))[:32]
            if key in known:
                done.report.cached += 1
            else:
                new[key] = Result(key, title, payload, 1)
        for results in _batches(new.values(), _LARGEST_SHARD):
            known.update((ref.key, ref) for ref in self.cache.write(folder, results))
        done.articles.update((article, known[key]) for article, key in keys.items())
        done.results, done.report.kept = DiskList(done.articles.values()), len(keys)
        return done

    def index(self, folder: str) -> DiskDict[Ref]:
        """The results in a folder of the cache, which `clean` now spares until the dataset has its next release."""
        self._folders.add(folder)
        write_unfinished(self.store, self.name, self._folders)
        return self.cache.index(folder)

    def warn(self, message: str) -> None:
        """Tell the user, in the terminal and in the run's log."""
        get_run_logger().warning("%s", message)
        self.progress.warn(message)

    def go_without(self, what: str, why: str) -> None:
        """Warn that the build goes on without something that it should have had. No gate passes it then."""
        self.lacks.add(what)
        self.warn(f"{why}\nThe build goes on without {what}.")

    def rejects(self, name: str) -> Iterator[Reject]:
        """All that a finished stage turned away."""
        yield from self.cache.rejects(self.done[name].results)
        yield from self.done[name].rejects

    def results(self) -> Iterator[Ref]:
        """Of every finished stage."""
        return (ref for done in self.done.values() for ref in done.results)

    def load(self, stage: Stage[T], articles: Iterable[str]) -> Iterator[T]:
        """A finished stage's results for some articles, in their order."""
        refs = self.done[stage.name].articles
        return map(stage.decode, self.cache.in_order(refs[article] for article in articles))

    def last(self, *stages: Stage[T]) -> Stage[T]:
        """The last of these stages that has run."""
        return next(stage for stage in reversed(stages) if stage.name in self.done)

    def _inputs(self, stage: Stage[Any]) -> Iterator[tuple[str, Inputs]]:
        earlier = [self.done[need.name].articles for need in stage.needs]
        wanted: list[Mapping[str, Ref]] = [
            self.done[want.name].articles if want.name in self.done else {} for want in stage.wants
        ]
        gates = [self.done[one.name].articles for one in stage.among if one.name in self.done]
        for article in [*earlier, *gates][-1]:
            needs, wants = ([results.get(article) for results in each] for each in (earlier, wanted))
            if all(needs) and all(article in gate for gate in gates) and (any(wants) or not stage.needs_one):
                yield article, (*needs, *wants)

    def _shards(
        self, stage: Stage[Any], missing: DiskList[Inputs], given: Any, round_: Round | None
    ) -> Iterator[Shard]:
        wanted = self.tasks.crew.count() * (1 if stage.light else _SHARDS_PER_WORKER)
        size = min(max(math.ceil(len(missing) / wanted), stage.smallest_shard), _LARGEST_SHARD)
        label, count = f"{stage.name} round {round_.number}," if round_ else stage.name, math.ceil(len(missing) / size)
        store, installed = address_of(self.store), None if self.tasks.crew.is_local else installation()
        for number, inputs in enumerate(_batches(missing, size), 1):
            yield Shard(f"{label} {number}/{count}", stage, inputs, self.recipe, given, store, round_, installed)

    def _collect(self, stage: Stage[Any], shards: Iterable[list[Ref]], known: DiskDict[Ref], total: int) -> int:
        """Returns how many results came."""
        done = failed = 0
        for refs in shards:
            known.update((ref.key.rpartition(":")[2], ref) for ref in refs)
            crashed = [ref for ref in refs if ref.key.startswith(ERROR)]
            done, failed = done + len(refs), failed + len(crashed)
            self.progress.advanced(stage.name, done, total)
            if crashed and failed >= _FAILURES_TO_STOP and failed * 2 > done:
                example = next(reject for reject in self.cache.rejects(crashed) if reject.reason == ERROR)
                raise VqaforgeError(
                    f"The {stage.name} stage failed on {failed} of {done} {self.progress.items}, "
                    f"such as {example.item}: {example.detail}.",
                    "This is a fault of vqaforge or of its installation. Please report it with that message.",
                )
        return done


def _batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    waiting = iter(items)
    while batch := list(islice(waiting, size)):
        yield batch
