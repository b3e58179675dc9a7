"""`vqaforge schedule`."""

from __future__ import annotations

import os
import signal
from contextlib import ExitStack, suppress
from typing import Annotated

import typer

from vqaforge.cli.options import StoreOption
from vqaforge.terminal import print_table, print_warning, say


def schedule(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A TOML file with a table for each dataset.")],
    store: StoreOption = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Of the UI on 127.0.0.1, unless PREFECT_API_URL is set.")
    ] = 4200,
    check: Annotated[bool, typer.Option("--check", help="Only say whether the runs could start, and when.")] = False,
) -> None:
    """Build datasets on a schedule, as Prefect deployments, until Ctrl-C."""
    from vqaforge.flows.hosting import server
    from vqaforge.flows.hosting.schedule_file import read_schedule

    served = read_schedule(file, store)
    server.configure(served.store, unattended=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # until Prefect's runner takes the signal over
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        url, wait = os.environ.get("PREFECT_API_URL"), None
        if not url and not check:
            url, wait = stack.enter_context(server.serve(served.store, port=port, ui=True, on_restart=print_warning))
            os.environ["PREFECT_API_URL"] = f"{url}/api"
        from vqaforge.flows.hosting import scheduler

        doubts = list(scheduler.doubts(served))
        rows = [
            (
                one.request.name,
                one.request.kind,
                ", ".join(one.crons),
                f"{due:%Y-%m-%d %H:%M %Z}" if (due := one.next_run()) else "-",
            )
            for one in served.datasets
        ]
        print_table(("Dataset", "Kind", "Cron", "Next run"), rows)
        for doubt in doubts:
            print_warning(doubt)
        if check:
            raise typer.Exit(bool(doubts))
        if wait:
            wait()
        ui = os.environ.get("PREFECT_UI_URL") or (url or "").rstrip("/").removesuffix("/api")
        message = f"\nBuilding into {served.store.address}. Deployments and runs are at {ui}. Ctrl-C stops."
        scheduler.serve(served, lambda: say(message), print_warning)
