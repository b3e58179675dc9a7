"""The Prefect server of a store: started for one command, on loopback, and gone when the command is."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from filelock import FileLock

from vqaforge.core.errors import VqaforgeError
from vqaforge.store.base import Store

HOST = "127.0.0.1"
_START_SECONDS, _RESTART_SECONDS = 180, 5
_PRIVATE = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
_QUIET = {
    # Prefect's log still goes to the UI.
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "PREFECT_INTERNAL_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_TO_API_BATCH_INTERVAL": "0.5",
}
_PATIENT = {"PREFECT_CLIENT_MAX_RETRIES": "7"}  # about four minutes, for a server that is restarted
_UNATTENDED = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "INFO",
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "true",  # notifications are blocks
}
_SERVER = {
    "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    # Prefect cuts this down to whole seconds, and at 0 it spins a core.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "0.5",
    "PREFECT_SERVER_API_MAX_PARAMETER_SIZE": "0",  # a shell pattern may name thousands of pages
    "PREFECT_SERVER_DATABASE_TIMEOUT": "60",
}


def configure(store: Store, *, unattended: bool = False) -> None:
    """Turn telemetry off, and Prefect's terminal log unless `unattended`. Call this before Prefect is imported."""
    foreign = os.environ.get("PREFECT_API_URL")
    chosen = _PRIVATE | _QUIET | (_PATIENT if foreign or unattended else {}) | (_UNATTENDED if unattended else {})
    for name, value in chosen.items():
        os.environ.setdefault(name, value)
    if not foreign:
        (store.local / "prefect").mkdir(parents=True, exist_ok=True)
        os.environ["PREFECT_HOME"] = str(store.local / "prefect")


@contextmanager
def serve(
    store: Store, *, port: int = 0, ui: bool = False, on_restart: Callable[[VqaforgeError], None] | None = None
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Start the store's server. Yields its address, and a function that waits until it answers.

    With `on_restart`, a server that has answered and then dies is started again.
    """
    home = store.local / "prefect"
    home.mkdir(parents=True, exist_ok=True)
    port = _free_port(port)
    address = f"http://{HOST}:{port}"
    # A proxy cannot reach this machine's loopback.
    for name in ("NO_PROXY", "no_proxy"):
        os.environ[name] = ",".join(filter(None, (os.environ.get(name) or os.environ.get(name.swapcase()), HOST)))
    own = {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": f"{address}/api",
        "PREFECT_SERVER_UI_ENABLED": str(ui),
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": address,
    }
    lock = FileLock(home / "start.lock")  # two servers must not migrate one database at once
    lock.acquire()
    log, environment = home / "server.log", _PRIVATE | _SERVER | dict(os.environ) | own
    log.write_bytes(b"")
    process, ended = _start(port, environment, log), threading.Event()

    def keep(warn: Callable[[VqaforgeError], None]) -> None:
        nonlocal process
        while not ended.wait(_RESTART_SECONDS):
            if process.poll() is not None:
                with suppress(OSError):  # as for want of memory; it is tried again
                    process = _start(port, environment, log)
                    warn(VqaforgeError("The Prefect server has stopped, and is started again.", f"Its log is {log}."))

    def wait() -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not _answers(port):
            if process.poll() is not None or time.monotonic() > deadline:
                remedy = f"Its log is {log}. Removing {home} resets it, and loses only the UI's history."
                raise VqaforgeError("The Prefect server did not start.", remedy)
            time.sleep(0.05)
        lock.release()
        if on_restart:
            threading.Thread(target=keep, args=(on_restart,), daemon=True).start()

    try:
        yield address, wait
    finally:
        ended.set()
        lock.release()
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=10)  # it stops when its input closes
        process.kill()


def _start(port: int, environment: dict[str, str], log: Path) -> subprocess.Popen[bytes]:
    with log.open("ab") as out:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "vqaforge.flows.hosting.server_process", HOST, str(port)],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=out,
            stderr=out,
            start_new_session=True,  # after Ctrl-C it must live to record the run's end
        )


def _free_port(port: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError as error:
            raise VqaforgeError(
                f"Port {port} cannot be used: {error.strerror}.", "Choose another with --port."
            ) from None
        return int(probe.getsockname()[1])


def _answers(port: int) -> bool:
    connection = HTTPConnection(HOST, port, timeout=5)
    try:
        connection.request("GET", "/api/health")
        return connection.getresponse().status < 500
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()
