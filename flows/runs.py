"""What the runs of both flows have in common: their names, and their ways of ending without a release."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from prefect.states import Completed

from vqaforge.errors import Paused
from vqaforge.tasks.accounts import show_so_far
from vqaforge.tasks.build import Build
from vqaforge.tasks.progress import PAUSED, Built, Forecast


def run_name() -> str:
    """The dataset, and the first of its sources."""
    first, *others = flow_run.parameters["sources"]
    return f"{flow_run.parameters['name']} from {Path(first).name}" + f" and {len(others)} more" * bool(others)


def pausing(build: Build, stages: Callable[[], Built | Forecast]) -> Built | Forecast | State[Any]:
    """A paused run has not failed, so no notification of a failure should fire."""
    try:
        return stages()
    except Paused as paused:
        show_so_far(build)
        return Completed(name=PAUSED, message=str(paused))


def forecast(build: Build) -> Forecast:
    """The end of a dry run."""
    show_so_far(build)
    return Forecast(tuple(done.report for done in build.done.values()), build.calls.forecast)
