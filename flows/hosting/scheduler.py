"""Serving a schedule's datasets as Prefect deployments."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast
from uuid import UUID

import httpx
from prefect import Flow, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.flows.hosting import deployments as served
from vqaforge.flows.hosting.schedule_file import Schedule, ScheduledDataset
from vqaforge.store.locks import Busy, hold, refuse

_FLOWS: dict[str, tuple[Flow[..., Any], Callable[[dict[str, Any]], object]]] = {
    "wiki": (served.wiki, served.wiki_parameters),
    "infographics": (served.infographics, served.infographics_parameters),
}
_RETRY_SECONDS = 5
Warn = Callable[[VqaforgeError], None]


def doubts(timetable: Schedule) -> Iterator[VqaforgeError]:
    """Raise for a fault in the file. Yield what would fail a run now, and may have come right by its time."""
    for entry in timetable.entries:
        flow, parameters_of = _FLOWS[entry.kind]
        given = dict(entry.checked(flow.fn))
        try:
            served.order_of(given)
        except VqaforgeError as error:
            raise UsageError(f"{entry.name}: {error.cause}", error.remedy) from None
        try:
            parameters_of(given)
        except VqaforgeError as error:
            yield VqaforgeError(f"A run of {entry.name} would fail now. {error.cause}", error.remedy)


def serve(timetable: Schedule, ready: Callable[[], None], warn: Warn) -> None:
    """Until Ctrl-C or SIGTERM. A Prefect server that is away is waited for."""
    deployments = [_deployment(entry) for entry in timetable.entries]
    while True:
        _await_server(warn)
        runner = Runner(name="vqaforge", limit=None)
        try:
            for entry, deployment in zip(timetable.entries, deployments, strict=True):
                _end_dead_runs(cast("UUID", runner.add_deployment(deployment)), timetable.store, entry.name)
            ready()
            return asyncio.run(runner.start())
        except Exception:
            if not _fault_of_server():
                raise


def _deployment(entry: ScheduledDataset) -> RunnerDeployment:
    """With no limit on concurrency: Prefect ends a run whose slot it forgets in a restart. The store's lock serves."""
    flow = _FLOWS[entry.kind][0]
    deployment = flow.to_deployment(
        entry.name,
        schedules=[Cron(cron, timezone=entry.timezone) for cron in entry.crons],
        parameters=entry.checked(flow.fn).model_dump(mode="json", exclude_none=True),
        tags=["vqaforge"],
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return cast("RunnerDeployment", deployment)


def _end_dead_runs(deployment: UUID, store: Path, name: str) -> None:
    """A run that died with its scheduler is still shown as running, and so has alerted nobody."""
    running = {"deployment_id": {"any_": [deployment]}, "state": {"type": {"any_": ["RUNNING"]}}}
    with get_client(sync_client=True) as client, suppress(Busy, VqaforgeError):
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(running)):
            with hold(store, f"build-{run.parameters.get('name', name)}", refuse):
                client.set_flow_run_state(
                    run.id, Crashed(message="Its process died. The next run resumes."), force=True
                )


def _await_server(warn: Warn) -> None:
    told = False
    while fault := _fault_of_server():
        if not told:
            warn(VqaforgeError(f"The Prefect server does not answer: {fault}", "Waiting for it."))
        told = True
        time.sleep(_RETRY_SECONDS)


def _fault_of_server() -> str | None:
    with get_client(sync_client=True) as client:
        error = client.api_healthcheck()
        if isinstance(error, httpx.HTTPStatusError) and error.response.status_code < 500:
            raise VqaforgeError(f"The Prefect server refuses us: {error}", "Check PREFECT_API_URL and its key.")
        return f"{client.api_url} ({error})" if error else None
