"""Calling a function in a fresh Python process, and showing what it prints.

Builds, dedup and evaluations start workers, keep models loaded and set Prefect's environment. In a process of their own
they leave nothing behind, meet no notebook's event loop, and do not rerun a script that has no guard around its code.
"""

from __future__ import annotations

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from vqaforge.core.errors import VqaforgeError, explained
from vqaforge.core.workers import collect_garbage_rarely

T = TypeVar("T")
_EXIT_SECONDS = 15


def in_child_process(function: Callable[[], T]) -> T:
    """Return what the function returns, or raise its `VqaforgeError`. The function must be picklable."""
    with TemporaryDirectory() as folder:
        (file := Path(folder, "call")).write_bytes(pickle.dumps(function))
        command = [sys.executable, "-P", "-m", __name__, str(file)]
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=environment,
            start_new_session=True,
        ) as child:
            assert child.stdout
            try:
                _relay(child.stdout)
            except KeyboardInterrupt:
                child.send_signal(signal.SIGINT)
                _relay(child.stdout)
                raise
        if not (ended := file.with_name("outcome")).exists():
            cause = f"vqaforge's process ended with status {child.returncode}."
            raise VqaforgeError(cause, "Call the function again; finished work is kept.")
        outcome: T | VqaforgeError = pickle.loads(ended.read_bytes())
    if isinstance(outcome, VqaforgeError):
        raise outcome
    return outcome


def set_up_process() -> None:
    """Change the settings of a process that vqaforge has to itself, as a command or as a child."""
    collect_garbage_rarely()
    logging.raiseExceptions = False  # or Prefect prints every line of its log that it fails to send


def limit_exit(status: int) -> None:
    """End the process soon in any case, since at exit Prefect offers its events for hours to a server that is gone."""
    limit = threading.Timer(_EXIT_SECONDS, os._exit, [status])
    limit.daemon = True
    limit.start()


def _relay(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, end="", file=sys.stderr, flush=True)


def _main(file: Path) -> None:
    def end_with_parent() -> None:
        with suppress(OSError):
            os.read(0, 1)
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a parent that ignores it has passed that on
    set_up_process()
    try:
        outcome = pickle.loads(file.read_bytes())()
    except VqaforgeError as error:
        outcome = error
    except OSError as error:
        outcome = explained(error)
    except KeyboardInterrupt:  # the parent raises its own
        outcome = None
    file.with_name("outcome").write_bytes(pickle.dumps(outcome))
    limit_exit(0)


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
