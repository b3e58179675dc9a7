"""Running functions as Prefect tasks, each drawn in the UI after the one before."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar, cast
from uuid import UUID

import httpx
from prefect import get_client, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.exceptions import PrefectException
from prefect.futures import PrefectFuture
from prefect.settings import PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED, temporary_settings
from prefect.states import Crashed

from vqaforge.core.errors import Damaged, VqaforgeError
from vqaforge.store.cache import Ref
from vqaforge.tasks.engine.executors import Executor
from vqaforge.tasks.engine.progress import FLUSH_SECONDS, Progress
from vqaforge.tasks.engine.shard import Shard

T = TypeVar("T")
_DRAWN = 50  # shards that the UI joins to the task after them
_HOPELESS = 3  # articles in a row that are given up


class Tasks:
    """The chain of one run's tasks."""

    crew: Executor

    def __init__(self, progress: Progress, warn: Callable[[str], None]) -> None:
        self._progress, self._warn = progress, warn
        self._last: list[Any] = []  # the state of the last task in the flow's process
        self._shards: deque[State[Any]] = deque(maxlen=_DRAWN)  # and of those on workers since then
        self._flying: dict[PrefectFuture[Any], Shard] = {}
        self._landed: SimpleQueue[PrefectFuture[Any]] = SimpleQueue()
        self._lost: set[UUID] = set()

    @contextmanager
    def using(self, crew: Executor) -> Iterator[None]:
        """The workers end with the block. Tasks that they never finished are shown as crashed."""
        self.crew = crew
        try:
            # The flow has asked for the server's version. A new worker that asked again would fail while it is away.
            with temporary_settings({PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED: False}):
                yield
        finally:
            crew.close(at_once=bool(self._flying))
            if unfinished := [*self._lost, *(future.task_run_id for future in self._flying)]:
                _show_as_crashed(unfinished)

    def call(self, name: str, job: Callable[[], T]) -> T:
        """Run a function in the flow's own process."""
        self._progress.tasks += 1
        upstream = list(self._shards) or self._last
        self._shards.clear()
        state = _in_flow(name, _Job(job), wait_for=upstream, return_state=True)
        if state.is_completed():  # Prefect would start nothing after a failed task
            self._last = [state]
        return cast("T", state.result())

    def show(self, post: Callable[[], None]) -> None:
        """Post artifacts. A sample that is lost is no reason to build again, or to hide another error."""

        def artifacts() -> None:
            try:
                post()
            except Damaged as damage:
                self._warn(f"{damage.cause} This run shows no samples.")

        self.call("artifacts", artifacts)

    def map(self, shards: Iterable[Shard]) -> Iterator[list[Ref]]:
        """Hand shards to the workers, a few ahead of them, and yield their results. A lost shard is done again."""
        while self._flying:  # of a stage that has failed, and is tried in another way
            with suppress(Exception):
                self._land()
        fresh, again, hopeless = iter(shards), deque[Shard](), 0
        while self._launch(fresh, again):
            shard, refs = self._land()
            if refs is not None:
                hopeless = 0
                yield refs
            elif parts := shard.again():
                if not again and not shard.losses:
                    self._warn(f"A worker died, perhaps for want of memory. The shard {shard.label} is done again.")
                again.extendleft(reversed(parts))
            elif (hopeless := hopeless + 1) < _HOPELESS:
                [ref] = given_up = shard.give_up()
                self._warn(f"{ref.article} is left out, since its worker died each time. The next build tries again.")
                yield given_up
            else:
                remedy = "Run again with fewer --workers, or with more memory; finished work is kept."
                raise VqaforgeError(f"Workers keep dying in the {shard.stage.name} stage.", remedy)

    def _launch(self, fresh: Iterator[Shard], again: deque[Shard]) -> bool:
        """Whether any shard is out. Where one death ends all workers, a suspect runs alone."""
        alone = self.crew.is_local and any(shard.losses for shard in (*again, *self._flying.values()))
        room = 1 if alone else 2 * self.crew.count()
        while len(self._flying) < room and (shard := again.popleft() if again else next(fresh, None)):
            upstream = [_Finished(state) for state in self._last]
            future = self.crew.submit(_shard, {"label": shard.label, "job": _Job(shard)}, upstream)
            self._flying[future] = shard
            future.add_done_callback(self._landed.put)
        return bool(self._flying)

    def _land(self) -> tuple[Shard, list[Ref] | None]:
        """The next shard to end, and its results unless it was lost."""
        future = None
        while future not in self._flying:
            try:
                future = self._landed.get(timeout=10)
            except Empty:
                self.crew.count()  # raises if no worker is left
        shard = self._flying.pop(future)
        try:
            refs: list[Ref] = future.result()
        except Exception as error:
            if not (future.task_run_id in self._lost or self.crew.is_loss(error) or isinstance(error, MemoryError)):
                raise
            self._lost.add(future.task_run_id)
            if self.crew.is_local:
                self._lost.update(other.task_run_id for other in self._flying)
                self.crew.close(at_once=True)
            return shard, None
        self._progress.tasks += 1
        self._shards.append(future.state)
        return shard, refs


def _show_as_crashed(task_runs: list[UUID]) -> None:
    time.sleep(FLUSH_SECONDS)
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        for id_ in task_runs:
            with suppress(PrefectException, httpx.HTTPStatusError):  # it never began
                if not ((state := client.read_task_run(id_).state) and state.is_final()):
                    client.set_task_run_state(id_, Crashed(message="Its worker ended."), force=True)


def _is_passing(_task: object, _run: object, state: State[Any]) -> bool:
    return isinstance(state.data, OSError)


@task(name="shard", task_run_name="{label}", cache_policy=NO_CACHE, retries=1, retry_condition_fn=_is_passing)
def _shard(label: str, job: Callable[[], list[Ref]]) -> list[Ref]:
    return job()


@task(name="stage", task_run_name="{name}", cache_policy=NO_CACHE)
def _in_flow(name: str, job: Callable[[], Any]) -> Any:
    return job()


class _Job:
    """A shard's work. Not a collection, so that Prefect does not search its thousands of parts for futures."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self._call = call

    def __call__(self) -> Any:
        return self._call()


class _Finished(PrefectFuture[None]):
    """A task that ran in the flow's process, in the form in which a task runner takes an upstream task."""

    def __init__(self, state: State[None]) -> None:
        assert state.state_details.task_run_id
        super().__init__(state.state_details.task_run_id)
        self._final_state = state

    def wait(self, timeout: float | None = None) -> None:
        return None

    def result(self, timeout: float | None = None, raise_on_failure: bool = True) -> None:
        return None

    def add_done_callback(self, fn: Callable[[PrefectFuture[None]], None]) -> None:
        fn(self)
