"""What the flows of both pipelines share: how a run begins, its last stages, and its ways of ending."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from prefect.client.schemas.objects import State
from prefect.runtime import flow_run
from prefect.states import Completed

from vqaforge.core.errors import Paused
from vqaforge.release.reading import Release
from vqaforge.release.versions import latest_release
from vqaforge.store.base import Busy
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.progress import PAUSED, Built, Forecast
from vqaforge.tasks.shared.artifacts import show
from vqaforge.tasks.shared.audit import audit
from vqaforge.tasks.shared.diff import diff
from vqaforge.tasks.shared.gate import Gate
from vqaforge.tasks.shared.request import BuildRequest
from vqaforge.tasks.shared.review import apply_reviews

R = TypeVar("R", bound=BuildRequest)
Outcome = Built | Forecast | State[Any]
SKIPPED = "Skipped"


def last_stages(build: Build, built: Release, gate: Gate | None) -> Built:
    """Apply the reviewers' decisions to a new release, show what has changed, and let it become the latest."""
    reviewed = apply_reviews(build, built)
    if latest := latest_release(built.folder.parent):
        diff(build, latest, built, reviewed)
    return audit(build, built, reviewed, gate)


def run_stages(stages: Callable[[Build, R], Built | Forecast], request: R, documents: str) -> Outcome:
    """Run a pipeline's stages. A run that is paused or skipped has not failed, so no notification should fire."""
    build = Build(request.open_store(), request.name, request.load_recipe(), request.spending, documents)
    try:
        outcome = build.run(lambda: stages(build, request), request.workers, request.ray)
    except Busy as busy:
        return Completed(name=SKIPPED, message=f"Another run of {build.name} is already waiting its turn, on {busy}.")
    except Paused as paused:
        show(build)
        return Completed(name=PAUSED, message=str(paused))
    if isinstance(outcome, Forecast):
        show(build)
    return outcome


def run_name() -> str:
    """Name a run by its dataset and the first of its sources. A deployment's parameters are the request's fields."""
    request = dict(flow_run.parameters.get("request") or flow_run.parameters)
    first, *others = request["sources"]
    return f"{request['name']} from {Path(first).name}" + f" and {len(others)} more" * bool(others)
