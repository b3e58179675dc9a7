"""Running functions as Prefect tasks: a stage in the flow's own process, and within it its shards on workers."""

from __future__ import annotations

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar
from uuid import UUID

import httpx
from prefect import get_client, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.exceptions import PrefectException
from prefect.futures import PrefectFuture
from prefect.settings import PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED, temporary_settings
from prefect.states import Completed, Crashed

from vqaforge.core.errors import Paused, VqaforgeError
from vqaforge.store.cache import Ref
from vqaforge.tasks.engine.executors import Executor
from vqaforge.tasks.engine.progress import FLUSH_SECONDS, PAUSED, WATCHER, LoggedProgress
from vqaforge.tasks.engine.shard import Shard

T = TypeVar("T")
_HOPELESS = 3  # documents in a row that are given up

# A line for every task that ends well would bury what the stages say. Workers import this module too.
logging.getLogger("prefect.task_runs").addFilter(
    lambda record: not record.getMessage().startswith("Finished in state Completed")
)


class TaskRunner:
    """Runs the tasks of one flow run, and tells the user and the run's log what they do."""

    executor: Executor

    def __init__(self) -> None:
        self.log = get_run_logger()  # the flow run's, which any thread may use
        self.progress = WATCHER.get() or LoggedProgress(self.log)
        self.last: Sequence[State[Any]] = ()  # the state of the task that last ended well in this process
        self._flying: dict[PrefectFuture[Any], Shard] = {}
        self._landed: SimpleQueue[PrefectFuture[Any]] = SimpleQueue()
        self._lost: set[UUID] = set()

    def tell(self, message: str) -> None:
        if not isinstance(self.progress, LoggedProgress):
            self.log.info("%s", message)
        self.progress.doing(message)

    def warn(self, message: str) -> None:
        self.log.warning("%s", message)
        self.progress.warn(message)

    @contextmanager
    def using(self, executor: Executor) -> Iterator[None]:
        """Run shards on these workers, which end with the block. Tasks that they never finished show as crashed."""
        self.executor = executor
        try:
            # The flow has asked for the server's version. A new worker that asked again would fail while it is away.
            with temporary_settings({PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED: False}):
                yield
        finally:
            executor.close(at_once=bool(self._flying))
            if unfinished := [*self._lost, *(future.task_run_id for future in self._flying)]:
                _show_as_crashed(unfinished)

    def call(self, name: str, function: Callable[[], T], after: Sequence[State[Any]] | None = None) -> T:
        """Run a function as a task in this process. The UI draws it after those tasks, or else after the last one."""
        self.progress.tasks += 1
        call = _LocalCall(function)
        state = _in_flow(name, call, wait_for=list(self.last if after is None else after), return_state=True)
        state.result()
        if call.paused:
            raise call.paused
        self.last = [state]
        return call.result  # type: ignore[no-any-return]

    def map(self, shards: Iterable[Shard]) -> Iterator[list[Ref]]:
        """Hand shards to the workers, a few ahead of them, and yield their results. A lost shard is done again."""
        while self._flying:  # of a stage that has failed, and is now tried in another way
            with suppress(Exception):
                self._land()
        fresh, again, hopeless = iter(shards), deque[Shard](), 0
        while self._launch(fresh, again):
            shard, refs = self._land()
            if refs is not None:
                hopeless = 0
                yield refs
            elif parts := shard.after_loss():
                if not again and not shard.losses:
                    self.warn(f"A worker died, perhaps for want of memory. The shard {shard.label} is done again.")
                again.extendleft(reversed(parts))
            elif (hopeless := hopeless + 1) < _HOPELESS:
                [ref] = given_up = shard.give_up()
                self.warn(f"{ref.title} is left out, since its worker died each time. The next build tries again.")
                yield given_up
            else:
                remedy = "Run again with fewer --workers, or with more memory; finished work is kept."
                raise VqaforgeError(f"Workers keep dying in the {shard.job.stage} stage.", remedy)

    def _launch(self, fresh: Iterator[Shard], again: deque[Shard]) -> bool:
        """Submit shards, and say if any is running. Locally one death ends all workers, so a retry runs alone."""
        alone = self.executor.is_local and any(shard.losses for shard in (*again, *self._flying.values()))
        room = 1 if alone else 2 * self.executor.slots()
        while len(self._flying) < room and (shard := again.popleft() if again else next(fresh, None)):
            future = self.executor.submit(_on_worker, {"label": shard.label, "call": _RemoteCall(shard)})
            self._flying[future] = shard
            future.add_done_callback(self._landed.put)
        return bool(self._flying)

    def _land(self) -> tuple[Shard, list[Ref] | None]:
        """Wait for a shard to end, and return it with its results, or with None if its worker died."""
        future = None
        while future not in self._flying:
            try:
                future = self._landed.get(timeout=10)
            except Empty:
                self.executor.slots()  # raises if no worker is left
        shard = self._flying.pop(future)
        try:
            refs: list[Ref] = future.result()
        except Exception as error:
            if not (future.task_run_id in self._lost or self.executor.is_loss(error) or isinstance(error, MemoryError)):
                raise
            self._lost.add(future.task_run_id)
            if self.executor.is_local:
                self._lost.update(other.task_run_id for other in self._flying)
                self.executor.close(at_once=True)
            return shard, None
        self.progress.tasks += 1
        return shard, refs


class _RemoteCall:
    """Wraps a shard in something that is no collection, so that Prefect does not search its parts for futures."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard


class _LocalCall:
    """A function and its outcome, which stay in this process and out of Prefect's hands."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self.function = function
        self.result: Any = None
        self.paused: Paused | None = None

    def __reduce__(self) -> tuple[type[object], tuple[()]]:
        return object, ()  # Prefect sends a task's parameters to the workers of the tasks within it


@task(name="stage", task_run_name="{name}", cache_policy=NO_CACHE)
def _in_flow(name: str, call: _LocalCall) -> State[Any] | None:
    try:
        call.result = call.function()
    except Paused as paused:  # the task has not failed
        call.paused = paused
        return Completed(name=PAUSED)
    return None


def _may_pass(_task: object, _run: object, state: State[Any]) -> bool:
    return isinstance(state.data, OSError)


@task(name="shard", task_run_name="{label}", cache_policy=NO_CACHE, retries=1, retry_condition_fn=_may_pass)
def _on_worker(label: str, call: _RemoteCall) -> list[Ref]:
    return call.shard()


def _show_as_crashed(task_runs: list[UUID]) -> None:
    time.sleep(FLUSH_SECONDS)
    with suppress(httpx.HTTPError), get_client(sync_client=True) as client:
        for id_ in task_runs:
            with suppress(PrefectException, httpx.HTTPStatusError):  # it never began
                if not ((state := client.read_task_run(id_).state) and state.is_final()):
                    client.set_task_run_state(id_, Crashed(message="Its worker ended."), force=True)
