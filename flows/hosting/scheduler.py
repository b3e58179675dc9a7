"""Serving a schedule's datasets as Prefect deployments."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import cast
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.flows.hosting import deployments
from vqaforge.flows.hosting.schedule_file import Schedule, ScheduledDataset
from vqaforge.store.base import Busy, Store, refuse

_RETRY_SECONDS = 5
Warn = Callable[[VqaforgeError], None]


def doubts(schedule: Schedule) -> Iterator[VqaforgeError]:
    """Raise for a fault in a recipe. Yield what would fail a run now, but may be put right before one is due."""
    for dataset in schedule.datasets:
        request = dataset.request
        try:
            request.load_recipe()
        except VqaforgeError as error:
            raise UsageError(f"{request.name}: {error.cause}", error.remedy) from None
        try:
            deployments.with_files_matched(request).checked()
        except VqaforgeError as error:
            yield VqaforgeError(f"A run of {request.name} would fail now. {error.cause}", error.remedy)


def serve(schedule: Schedule, ready: Callable[[], None], warn: Warn) -> None:
    """Start runs on schedule until Ctrl-C or SIGTERM. A Prefect server that is away is waited for."""
    deployed = [_deployment(dataset) for dataset in schedule.datasets]
    while True:
        _await_server(warn)
        runner = Runner(name="vqaforge", limit=None)
        try:
            for dataset, deployment in zip(schedule.datasets, deployed, strict=True):
                _end_dead_runs(cast("UUID", runner.add_deployment(deployment)), schedule.store, dataset.request.name)
            ready()
            return asyncio.run(runner.start())
        except Exception:
            if not _fault_of_server():
                raise


def _deployment(dataset: ScheduledDataset) -> RunnerDeployment:
    """Make a deployment. Our own lock limits its runs, since Prefect ends a run whose slot it forgets in a restart."""
    flow = getattr(deployments, dataset.request.kind)
    deployment = flow.to_deployment(
        dataset.request.name,
        schedules=[Cron(cron, timezone=dataset.timezone) for cron in dataset.crons],
        parameters=dataset.request.model_dump(mode="json", exclude_none=True, exclude={"dry_run"}),
        tags=["vqaforge"],
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    return cast("RunnerDeployment", deployment)


def _end_dead_runs(deployment: UUID, store: Store, name: str) -> None:
    """End the runs that died with their scheduler. They are still shown as running, and so have alerted nobody."""
    running = {"deployment_id": {"any_": [deployment]}, "state": {"type": {"any_": ["RUNNING"]}}}
    with get_client(sync_client=True) as client, suppress(Busy, VqaforgeError):
        for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(running)):
            with store.lock(f"build-{run.parameters.get('name', name)}", refuse):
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
