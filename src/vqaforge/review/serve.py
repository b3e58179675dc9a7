"""Serving the review app."""

from __future__ import annotations

import gc
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import uvicorn

from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.review.access import Access
from vqaforge.review.app import create_app
from vqaforge.review.log import ReviewTarget
from vqaforge.review.service import ReviewService

_EVERYWHERE = ("0.0.0.0", "::")


class Listener(NamedTuple):
    bound: socket.socket
    address: str  # to give to reviewers


@contextmanager
def reserved(access: Access, port: int, target: ReviewTarget) -> Iterator[Listener]:
    """Bind the port and lock the dataset, since only one server at a time may hand out its items."""
    log = target.log

    def busy(_host: str) -> None:
        cause = f"This dataset is already under review, at {log.fact('address')}."
        raise VqaforgeError(cause, "Go there, or stop that server first.") from None

    with target.store.lock(_lock_name(target), busy), _bound(access.host, port) as bound:
        target.log_file.reconcile()  # the last server may have sent more since the file was opened
        host = socket.gethostname() if access.host in _EVERYWHERE else access.host
        address = access.url or f"http://{f'[{host}]' if ':' in host else host}:{bound.getsockname()[1]}/"
        log.set_fact("address", address)
        if access.by_token:
            log.set_fact("links", address)
        yield Listener(bound, address)
        target.log_file.reconcile()


def check_served_here(target: ReviewTarget) -> None:
    """Raise if another machine serves this review. Two machines cannot change one file in a bucket."""
    if host := target.store.locked_elsewhere(_lock_name(target)):
        raise VqaforgeError(f"This dataset is under review on {host}.", "Run the command there, or stop that server.")


def run(service: ReviewService, access: Access, listener: Listener, ready: Callable[[], None]) -> None:
    """Serve the app until Ctrl-C. Connections have been queueing since the port was bound."""
    config = uvicorn.Config(
        create_app(service, access),
        log_level="error",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    gc.freeze()  # else each full collection walks a large release's items, and a reviewer waits for it
    ready()
    uvicorn.Server(config).run([listener.bound])


def check_url(url: str) -> str:
    """Check the address at which reviewers reach the app, and return it with a closing slash."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not any(parts[3:]):
            return url.rstrip("/") + "/"
    except ValueError:
        pass
    raise UsageError(f"{url} is not the address of a site.", "Give --url one such as https://review.example.org/")


def _lock_name(target: ReviewTarget) -> str:
    return f"review-{target.named.manifest.name}"


def _bound(host: str, port: int) -> socket.socket:
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise VqaforgeError(
            f"Port {port} of {host} cannot be used: {cause.partition(' (while')[0]}.",
            "Choose another --port or --host.",
        ) from None
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each small reply waits 40 ms
    return bound
