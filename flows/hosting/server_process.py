"""A Prefect server that stops when its standard input closes, so that it outlives no command, even a killed one."""

from __future__ import annotations

import os
import sys
import threading
import time

import uvicorn

from vqaforge.core.workers import collect_garbage_rarely

_GRACE_SECONDS = 3


def main(host: str, port: int) -> None:
    collect_garbage_rarely()
    config = uvicorn.Config(
        "prefect.server.api.server:create_app",
        factory=True,
        host=host,
        port=port,
        log_level="warning",
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        server.should_exit = True
        time.sleep(_GRACE_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
    server.run()
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
