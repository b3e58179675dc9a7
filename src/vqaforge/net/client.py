"""The HTTP client: guarded connections, redirects and retries. A subclass sets the pace and says when to give up."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from threading import Event, Lock
from typing import TYPE_CHECKING
from urllib.parse import quote, urljoin, urlsplit

from vqaforge.net.guard import Guard, check_url
from vqaforge.net.messages import ForbiddenAddress, Offline, Reply, Request, TooManyRedirects, TooSlow, Transient
from vqaforge.net.retry import Clock, retry
from vqaforge.net.wikimedia import host_of, user_agent

if TYPE_CHECKING:
    from vqaforge.net.transport import Transport

MAX_REDIRECTS = 5
MAX_WAIT = 300  # the longest wait, in seconds, that a public server may ask for
_MAX_IDLE_TRANSPORTS = 32
HeadersFor = Callable[[str], Mapping[str, str]]


class Stopped(Exception):
    """The client has been closed, so nobody waits for the reply any more."""


class HttpClient(ABC):
    """Names its operator in every request, and keeps connections open between requests. Threads may share one."""

    def __init__(self, contact: str | None, *, allow_private: bool = False, clock: Clock | None = None) -> None:
        self.guard, self.user_agent = Guard(allow_private), user_agent(contact)
        self._clock = clock or Clock(sleep=self._sleep)
        self._idle: list[tuple[str, Transport]] = []  # each with the server that it is connected to
        self._busy: set[Transport] = set()
        self._lock, self._closed = Lock(), Event()

    def send(self, request: Request) -> Reply:
        """The reply of this one address, after any retries. Statuses such as 302 and 404 are left to the caller."""
        check_url(request.url)
        attempt, wait_after = partial(self._attempt, request), partial(self._wait_after, request.url)
        return retry(attempt, (Transient, Offline, TooSlow), wait_after, self._clock.sleep)

    def follow(self, request: Request, headers_for: HeadersFor = lambda _: {}) -> Reply:
        """The reply at the end of any redirects. `headers_for` sees each address first, and may raise to refuse it."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = self.send(replace(request, headers={**request.headers, **headers_for(request.url)}))
            if (target := redirect_target(reply)) is None:
                return reply
            request = replace(request, url=target, headers={})
        raise TooManyRedirects(
            f"{host_of(request.url)} redirects more than {MAX_REDIRECTS} times.", "Check the address."
        )

    def close(self) -> None:
        """End every wait and every download, in whichever thread."""
        with self._lock:
            self._closed.set()
            for transport in (*self._busy, *(transport for _, transport in self._idle)):
                transport.close()

    def _turn(self, url: str) -> AbstractContextManager[None]:
        """Return a context that waits until a request may start. Each try runs inside it."""
        return nullcontext()

    @abstractmethod
    def _inspect(self, reply: Reply) -> None:
        """See each reply before its turn ends, and raise `Transient` if the request is worth another try."""

    @abstractmethod
    def _wait_after(self, url: str, error: Exception, tries: int) -> float:
        """Return the seconds to wait after a `Transient`, `Offline` or `TooSlow` error, or raise to give up."""

    def _attempt(self, request: Request) -> Reply:
        with self._turn(request.url), self._transport(urlsplit(request.url).netloc) as transport:
            reply = transport.send(request)
            self._inspect(reply)
        request.check(reply)
        return reply

    @contextmanager
    def _transport(self, server: str) -> Iterator[Transport]:
        from vqaforge.net.transport import Transport

        with self._lock:
            if self._closed.is_set():
                raise Stopped
            at = next((at for at, (other, _) in enumerate(self._idle) if other == server), None)
            transport = Transport(self.guard, self.user_agent) if at is None else self._idle.pop(at)[1]
            self._busy.add(transport)
        try:
            yield transport
        finally:
            with self._lock:
                self._busy.discard(transport)
                self._idle.append((server, transport))
                if len(self._idle) > _MAX_IDLE_TRANSPORTS or self._closed.is_set():
                    self._idle.pop(-1 if self._closed.is_set() else 0)[1].close()

    def _sleep(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise Stopped


def redirect_target(reply: Reply) -> str | None:
    if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
        return None
    try:
        return urljoin(reply.url, quote(reply.headers["Location"], safe="%/:?#[]@!$&'()*+,;=", encoding="latin-1"))
    except ValueError:
        raise ForbiddenAddress(f"{host_of(reply.url)} redirects to what is not an address.") from None
