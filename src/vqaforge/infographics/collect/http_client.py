"""Requests to many hosts from many threads, at a pace that each host can bear."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from threading import Event, Lock, Semaphore
from urllib.parse import urlsplit

from vqaforge.core.errors import Rejected
from vqaforge.infographics.collect.access import ALLOW_PRIVATE, Access
from vqaforge.net.client import MAX_REDIRECTS, MAX_WAIT, redirect_of
from vqaforge.net.failures import RESUME, Failed, Forbidden, Offline, TooLarge
from vqaforge.net.guard import Guard, Private
from vqaforge.net.pace import Clock, Pacer, retry_after
from vqaforge.net.transport import Dropped, Late, Peek, Reply, Transport
from vqaforge.net.wikimedia import GIVE_CONTACT, host_of, user_agent, wikimedia_api
from vqaforge.recipe.infographics import CollectSettings

CONNECTIONS, CONNECTIONS_A_HOST = 16, 2
TRIES, FIRST_WAIT = 3, 0.5
MAX_STALLS = 6  # requests in a row that a host leaves unanswered or turns back, before the run leaves it alone


class Stopped(Exception):
    """Nobody waits for the reply any more."""


@dataclass
class _Host:
    pacer: Pacer
    slots: Semaphore = field(default_factory=lambda: Semaphore(CONNECTIONS_A_HOST))
    turn: Lock = field(default_factory=Lock)
    stalls: int = 0
    closed: str = ""  # why nothing more is asked of it


class HttpClient:
    """Raises `Rejected` for a request that fails, and `TooLarge` for a reply beyond its limit."""

    def __init__(self, settings: CollectSettings, access: Access) -> None:
        self._settings, self._contact = settings, access.contact or None
        self._guard, self._agent = Guard(access.allow_private), user_agent(self._contact)
        self._hosts: dict[str, _Host] = {}
        self._idle: list[tuple[_Host, Transport]] = []
        self._busy: set[Transport] = set()
        self._lock, self._slots, self._stop = Lock(), Semaphore(CONNECTIONS), Event()
        self._clock = Clock(sleep=self._sleep)

    def get(
        self,
        url: str,
        limit: int,
        peek: Peek,
        before: Callable[[str], Mapping[str, str]] = lambda _: {},
    ) -> Reply:
        """The reply at the end of any redirects. `before` may refuse each address, or give headers for it."""
        try:
            for _ in range(MAX_REDIRECTS + 1):
                self._guard.check_form(url)
                if wikimedia_api(url) and not self._contact:
                    raise Rejected("no-contact", f"Wikimedia requires the operator's contact. {GIVE_CONTACT}")
                reply = self._retry(url, limit, peek, before(url))
                if (target := redirect_of(reply)) is None:
                    return reply
                url = target
        except Private:
            raise Rejected("private-address", f"{host_of(url)} is not on the open internet. {ALLOW_PRIVATE}") from None
        except Forbidden:  # its words may hold a password
            raise Rejected("forbidden-address", "it is, or leads to, no plain http or https address") from None
        raise Rejected("too-many-redirects", f"the limit is {MAX_REDIRECTS}; give the final address")

    def slow_down(self, url: str, seconds: float) -> None:
        """Leave at least so long between requests to an address's host."""
        host = self._host(url)
        host.pacer.interval = max(host.pacer.interval, min(seconds, MAX_WAIT))
        if seconds > MAX_WAIT:
            host.closed = f"{host_of(url)} asks for {seconds:,.0f} s between requests; the limit is {MAX_WAIT} s."

    def close(self) -> None:
        """End every wait and every download."""
        with self._lock:
            self._stop.set()
            for transport in (*self._busy, *(transport for _, transport in self._idle)):
                transport.close()

    def _retry(self, url: str, limit: int, peek: Peek, headers: Mapping[str, str]) -> Reply:
        host, name = self._host(url), host_of(url)
        for tries in count(1):
            reason, stalled, wait = "download-failed", True, FIRST_WAIT * 2 ** (tries - 1)
            try:
                with self._connection(host) as transport:
                    reply = transport.send(url, None, limit, headers=headers, seconds=self._settings.seconds, peek=peek)
                    if wikimedia_api(url):
                        host.pacer.received(len(reply.content))
                    if reply.status not in (408, 429) and (reply.status < 500 or reply.status == 501):
                        host.stalls = 0
                        return reply
                    cause, asked = f"{name} answered {reply.status}.", retry_after(reply.headers)
                    if asked > MAX_WAIT:
                        host.closed = f"{name} asks for a wait of {asked:,.0f} s; the limit is {MAX_WAIT} s."
                    elif stalled := bool(asked) or reply.status == 429:
                        reason = "host-busy"
                        host.pacer.hold(max(asked, wait))
            except Late as error:
                reason, cause = "too-slow", f"{error.cause} Raise collect.seconds if the file is large."
            except Dropped:
                cause, stalled = f"{name} dropped the connection.", False
            except Offline as error:
                cause = error.cause
            except (TooLarge, Forbidden):
                raise
            except Failed as error:
                raise Rejected("download-failed", f"{error.cause} {error.remedy}") from None
            if host.closed:
                raise Rejected("host-busy", f"{host.closed} {RESUME}")
            if tries >= TRIES or reason == "too-slow":
                break
            self._sleep(wait)
        host.stalls += stalled
        if host.stalls >= MAX_STALLS:
            host.closed = f"{MAX_STALLS} requests in a row failed. {cause}"
        raise Rejected(reason, f"{cause} {RESUME}")

    @contextmanager
    def _connection(self, host: _Host) -> Iterator[Transport]:
        with host.slots:
            with host.turn:
                if not host.closed:
                    host.pacer.wait()  # without a slot that another host could use
                if host.closed:
                    raise Rejected("host-busy", f"{host.closed} {RESUME}")
                self._slots.acquire()
                try:
                    host.pacer.start()
                    transport = self._take(host)
                except BaseException:
                    self._slots.release()
                    raise
            try:
                yield transport
            finally:
                self._put_back(host, transport)
                self._slots.release()

    def _take(self, host: _Host) -> Transport:
        with self._lock:
            self._sleep(0)
            at = next((at for at, (owner, _) in enumerate(self._idle) if owner is host), None)
            transport = Transport(self._guard, self._agent) if at is None else self._idle.pop(at)[1]
            self._busy.add(transport)
            return transport

    def _put_back(self, host: _Host, transport: Transport) -> None:
        with self._lock:
            self._busy.discard(transport)
            self._idle.append((host, transport))
            if len(self._idle) > 2 * CONNECTIONS or self._stop.is_set():
                self._idle.pop(-1 if self._stop.is_set() else 0)[1].close()

    def _host(self, url: str) -> _Host:
        """Wikimedia counts the requests to all its hosts together."""
        wikimedia = bool(wikimedia_api(url))
        with self._lock:
            if (key := "wikimedia" if wikimedia else f"{host_of(url)}:{urlsplit(url).port}") not in self._hosts:
                pacer = Pacer(self._clock)
                pacer.interval = max(self._settings.delay, pacer.interval * wikimedia)
                self._hosts[key] = _Host(pacer)
            return self._hosts[key]

    def _sleep(self, seconds: float) -> None:
        if self._stop.wait(seconds):
            raise Stopped
