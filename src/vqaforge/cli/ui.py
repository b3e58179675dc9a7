"""`vqaforge ui`."""

from __future__ import annotations

import signal
import sys
import time
from contextlib import suppress
from typing import Annotated

import typer

from vqaforge.cli.options import StoreOption
from vqaforge.core.errors import VqaforgeError
from vqaforge.terminal import say


def ui(
    store: StoreOption = None, port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1.")] = 4200
) -> None:
    """Show past builds in the Prefect UI, until Ctrl-C."""
    from vqaforge.flows.hosting.server import serve
    from vqaforge.store.opening import open_store

    root = open_store(store)
    if not root.local.is_dir():
        raise VqaforgeError(
            f"There is no store at {root.local}.",
            "Give --store the folder that you built into, or run `vqaforge demo`.",
        )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with suppress(KeyboardInterrupt), serve(root, port=port, ui=True) as (address, wait):
        wait()
        say(f"The builds of {root.address} are at {address}, under Runs. Ctrl-C stops.")
        while True:
            time.sleep(3600)
