"""The address of a Ray cluster. Light to import."""

from __future__ import annotations

import socket
from importlib.util import find_spec
from urllib.parse import urlsplit

from vqaforge.core.errors import UsageError, VqaforgeError


def check_address(address: str) -> None:
    """Ray itself tries a wrong address for many minutes."""
    if not find_spec("prefect_ray"):
        raise UsageError("--ray needs prefect-ray.", "Install vqaforge with its extra: pip install '.[ray]'")
    remedy = "Give HOST:PORT as `ray start --head` prints it, or auto for this machine's cluster."
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"ray://{address}")
        if parts.scheme != "ray" or not parts.hostname or not parts.port:
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), 10).close()
    except ValueError:
        raise UsageError(f"--ray {address} is not the address of a cluster.", remedy) from None
    except OSError as error:
        raise VqaforgeError(f"No Ray cluster answers at {address}: {error.strerror or error}.", remedy) from None
