"""What the runs of both flows have in common: names, workers, and their ways of going on and of ending."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import copy_context
from pathlib import Path
from typing import Any

from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.runtime import flow_run
from prefect.states import Completed

from vqaforge.core.errors import Damaged, Paused, VqaforgeError
from vqaforge.core.workers import usual_workers
from vqaforge.store import bucket
from vqaforge.store.disk import settles_races
from vqaforge.store.locks import Busy, hold, refuse
from vqaforge.store.needs import forget_damaged
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.executors import ProcessExecutor
from vqaforge.tasks.engine.progress import PAUSED, Built, Forecast
from vqaforge.tasks.engine.ray import RayExecutor
from vqaforge.tasks.shared.artifacts import show_so_far

SKIPPED = "Skipped"
Stages = Callable[[], Built | Forecast]
Outcome = Built | Forecast | State[Any]


def run_name() -> str:
    """The dataset, and the first of its sources."""
    first, *others = flow_run.parameters["sources"]
    return f"{flow_run.parameters['name']} from {Path(first).name}" + f" and {len(others)} more" * bool(others)


def conduct(build: Build, workers: int | None, ray: str | None, stages: Stages) -> Outcome:
    """Run a dataset's stages, alone. A run that is paused or skipped has not failed, so no notification should fire."""
    try:
        with _store_in_log(build), _turn(build):
            if not settles_races(build.store):
                build.warn("The S3 server ignores conditions on writes, so only one machine at a time may use it.")
            with build.tasks.using(
                RayExecutor(ray, build.store, build.warn) if ray else ProcessExecutor(workers or usual_workers())
            ):
                return _mending(build, stages)
    except Busy as busy:
        return Completed(name=SKIPPED, message=f"Another run of {build.name} is already waiting its turn, on {busy}.")
    except Paused as paused:
        show_so_far(build)
        return Completed(name=PAUSED, message=str(paused))


@contextmanager
def _turn(build: Build) -> Iterator[None]:
    """Only one scheduled run waits for a dataset, so that no change is missed and runs do not pile up."""
    context, tell = FlowRunContext.get(), build.progress.doing
    scheduled = context and context.flow_run and context.flow_run.auto_scheduled

    def waiting(host: str) -> None:
        tell(f"{build.name} is in use by another run on {host}. Waiting for it to end.")

    with ExitStack() as stack:
        with hold(build.store, f"queue-{build.name}", refuse) if scheduled else nullcontext():
            build.check_lock = stack.enter_context(hold(build.store, f"build-{build.name}", waiting))
        with hold(build.store, "clean", lambda host: tell(f"Waiting for `vqaforge clean` on {host}.")):
            pass
        yield


def _mending(build: Build, stages: Stages) -> Built | Forecast:
    """After damage to the cache the stages start over, and only what was lost is done again."""
    mended: set[str] = set()
    while True:
        try:
            return stages()
        except Damaged as damage:
            if damage.cause in mended:
                raise VqaforgeError(damage.cause, "It was made again, and is damaged again. Check the disk.") from None
            mended.add(damage.cause)
            build.warn(f"{damage.cause} That work is done again.")
            forget_damaged(build.store, build.results())
            build.done.clear()


@contextmanager
def _store_in_log(build: Build) -> Iterator[None]:
    """The store's warnings come from any thread, where Prefect's log is out of reach."""
    context = copy_context()

    class Relay(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            context.copy().run(build.warn, record.getMessage())

    bucket.log.addHandler(relay := Relay())
    try:
        yield
    finally:
        bucket.log.removeHandler(relay)


def forecast(build: Build) -> Forecast:
    """The end of a dry run."""
    show_so_far(build)
    return Forecast(tuple(done.report for done in build.done.values()), build.calls.forecast)
