"""Where shards run: in processes of this machine, or on a Ray cluster."""

from __future__ import annotations

import copyreg
import multiprocessing
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from typing import Any, Protocol

from prefect import Task
from prefect.exceptions import Abort, Pause, TerminationSignal
from prefect.futures import PrefectFuture
from prefect.task_runners import ProcessPoolTaskRunner

from vqaforge.core.workers import interrupts_held, kill_workers, start_worker


class Executor(Protocol):
    is_local: bool  # whether they are this machine's, and so are all lost with any one of them

    def slots(self) -> int:
        """Return how many shards can run at once."""

    def submit(self, task: Task[..., Any], parameters: dict[str, Any]) -> PrefectFuture[Any]:
        """Hand a task to a worker."""

    def is_loss(self, error: BaseException) -> bool:
        """Whether a task's error means that its worker died."""

    def close(self, *, at_once: bool) -> None:
        """End the workers. With `at_once`, do not wait for their tasks."""


class ProcessExecutor:
    """Processes that start when they are first needed, and again after `close`."""

    is_local = True

    def __init__(self, size: int) -> None:
        self._size, self._others = size, set(multiprocessing.active_children())
        self._stack = ExitStack()
        self._runner: ProcessPoolTaskRunner | None = None

    def slots(self) -> int:
        return self._size

    def submit(self, task: Task[..., Any], parameters: dict[str, Any]) -> PrefectFuture[Any]:
        self._runner = self._runner or self._stack.enter_context(
            ProcessPoolTaskRunner(max_workers=self._size, initializer=_start_worker)
        )
        with interrupts_held():
            return self._runner.submit(task, parameters)

    def is_loss(self, error: BaseException) -> bool:
        return isinstance(error, BrokenExecutor)

    def close(self, *, at_once: bool) -> None:
        if at_once:
            kill_workers(but=self._others)
        # A worker may have died holding the lock of its log's queue, for which this process would wait at exit.
        if queue := getattr(self._runner, "_subprocess_message_queue", None):
            queue.cancel_join_thread()
        self._runner = None
        self._stack.close()


def _start_worker() -> None:
    """Set a worker up so that being told to end is reported as the loss of that worker.

    Prefect's runner passes on only an `Exception`. Anything else ends the thread that collects all results.
    """
    start_worker()
    for kind in (SystemExit, KeyboardInterrupt, TerminationSignal, Abort, Pause):
        copyreg.pickle(kind, lambda error: (BrokenExecutor, (repr(error),)))
