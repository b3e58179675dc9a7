"""Running functions as Prefect tasks, each drawn in the UI after the one before."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.futures import PrefectFuture

from vqaforge.store.cache import Ref
from vqaforge.tasks.progress import Progress
from vqaforge.workers import interrupts_held

T = TypeVar("T")
ShardJob = Callable[[], list[Ref]]


class Tasks:
    """The chain of one run's tasks."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._last: list[Any] = []  # the state of the last task in the flow's process

    def call(self, name: str, job: Callable[[], T], after: Sequence[PrefectFuture[Any]] = ()) -> T:
        """Run a function in the flow's own process."""
        self._progress.tasks += 1
        upstream = [future.state for future in after] or self._last
        self._last = [_in_flow(name, _Job(job), wait_for=upstream, return_state=True)]
        return cast("T", self._last[0].result())

    def submit(self, jobs: dict[str, ShardJob]) -> list[PrefectFuture[list[Ref]]]:
        """Hand shards to the workers, each under its name."""
        self._progress.tasks += len(jobs)
        upstream = [_Finished(state) for state in self._last]
        with interrupts_held():
            return [_shard.submit(name, _Job(job), wait_for=upstream, return_state=False) for name, job in jobs.items()]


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
