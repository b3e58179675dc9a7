"""One exchange over HTTP, to a guarded address, within limits of size and time."""

from __future__ import annotations

import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Timer
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy

from vqaforge.net.failures import Failed, Forbidden, Offline, TooLarge
from vqaforge.net.guard import Guard
from vqaforge.net.wikimedia import host_of

CONNECT_SECONDS = 6.0  # for all of a host's addresses together
SILENCE_SECONDS = 70.0  # a wiki may take a minute to render a long page
REQUEST_SECONDS = 180.0
_MAX_ERROR_BYTES = 2**16
Peek = Callable[[urllib3.HTTPHeaderDict, bytearray], None]  # sees a sound reply as it grows, and may raise


@dataclass(frozen=True)
class Reply:
    """What a server sent. Of a redirect or an error, only the start of the body."""

    url: str
    status: int
    headers: urllib3.HTTPHeaderDict
    content: bytes


class Dropped(Exception):
    """The connection was made, and broke or fell silent."""


class Late(Failed):
    """The reply took too long."""


class Transport:
    """Keeps connections open between requests. It neither retries nor follows redirects."""

    def __init__(self, guard: Guard, user_agent: str) -> None:
        self._guard = guard
        self._adapter, self._closed = _Adapter(guard), False
        self._session = _Session()
        self._session.headers["User-Agent"] = user_agent
        self._session.auth = lambda request: request  # or requests would send what it finds in ~/.netrc
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, self._adapter)

    def send(
        self,
        url: str,
        form: Mapping[str, str] | None,
        limit: int,
        *,
        headers: Mapping[str, str] | None = None,
        seconds: float | None = None,
        peek: Peek = lambda *_: None,
    ) -> Reply:
        """GET, or POST if there is a form. `limit` is in bytes after decompression."""
        seconds = REQUEST_SECONDS if seconds is None else seconds
        self._guard.check_form(url)
        if select_proxy(url, get_environ_proxies(url)):
            self._guard.check(url)
        late = self._adapter.late = Event()
        watchdog = Timer(0 if self._closed else seconds, self._adapter.cut, [late])
        watchdog.daemon = True
        watchdog.start()
        try:
            reply = self._exchange(url, form, limit, headers, peek)
        except (requests.exceptions.ProxyError, requests.ConnectTimeout):
            raise _offline(host_of(url), "the proxy or the host does not accept the connection") from None
        except (ValueError, urllib3.exceptions.LocationValueError):
            raise Forbidden(f"{url[:100]!r} is not a valid address.") from None
        except (OSError, urllib3.exceptions.HTTPError) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                remedy = "If your network has its own authority, set REQUESTS_CA_BUNDLE."
                raise Failed(f"The certificate of {host_of(url)} cannot be verified.", remedy) from None
            if not late.is_set():
                raise Dropped from error
        finally:
            watchdog.cancel()
        if late.is_set():
            raise Late(f"{host_of(url)} took more than {seconds:g} s over one reply.", "Try again later.")
        return reply

    def close(self) -> None:
        """Drop the connections, also the one that another thread is reading or about to read."""
        self._closed = True
        self._adapter.cut(self._adapter.late)
        self._session.close()

    def _exchange(
        self, url: str, form: Mapping[str, str] | None, limit: int, headers: Mapping[str, str] | None, peek: Peek
    ) -> Reply:
        method, timeout = "POST" if form else "GET", (CONNECT_SECONDS, SILENCE_SECONDS)
        with self._session.request(method, url, data=form, headers=headers, timeout=timeout, stream=True) as response:
            content, sound = bytearray(), response.status_code == 200
            if sound:
                peek(response.raw.headers, content)
            for chunk in response.iter_content(2**14):
                content += chunk
                if sound:
                    peek(response.raw.headers, content)
                if sound and len(content) > limit:
                    raise TooLarge(f"A reply from {host_of(url)} is beyond the limit of {limit / 2**20:g} MiB.")
                if not sound and len(content) >= _MAX_ERROR_BYTES:
                    break
            return Reply(url, response.status_code, response.raw.headers, bytes(content))


class _Session(requests.Session):
    def get_redirect_target(self, resp: requests.Response) -> None:
        """Sees no redirects: requests would read their bodies without limit."""


class _Adapter(HTTPAdapter):
    """Connects only to addresses that the guard has passed, and can cut the connection in use."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard
        self._socket: socket.socket | None = None
        self.late = Event()  # of the request under way
        self._pools = {
            "http": self._guarded(urllib3.HTTPConnectionPool),
            "https": self._guarded(urllib3.HTTPSConnectionPool),
        }
        self.poolmanager.pool_classes_by_scheme = self._pools

    def proxy_manager_for(self, proxy: str, **proxy_kwargs: Any) -> Any:
        manager = super().proxy_manager_for(proxy, **proxy_kwargs)
        if isinstance(manager, urllib3.ProxyManager):
            manager.pool_classes_by_scheme = self._pools
        return manager

    def cut(self, late: Event) -> None:
        late.set()
        if self._socket:
            with suppress(OSError, AttributeError):
                self._socket.shutdown(socket.SHUT_RDWR)

    def _guarded(self, pool: Any) -> Any:
        adapter = self

        class Connection(pool.ConnectionCls):  # type: ignore[misc]
            def _new_conn(self) -> Any:
                return super()._new_conn() if self.proxy else _connect(adapter._guard, self.host, self.port)

            def getresponse(self) -> Any:
                adapter._socket = self.sock
                if adapter.late.is_set():  # the time ran out before there was a connection to cut
                    adapter.cut(adapter.late)
                return super().getresponse()

        return type(pool.__name__, (pool,), {"ConnectionCls": Connection})


def _connect(guard: Guard, host: str, port: int) -> socket.socket:
    try:
        addresses = guard.resolve(host)
        # One of each family at least, since either may be the one that this network does not route.
        *others, last = dict.fromkeys([*addresses[:2], *{":" in one: one for one in addresses}.values()])
        seconds = CONNECT_SECONDS / (len(others) + 1)
        for address in others:
            with suppress(OSError):
                return _open(address, port, seconds)
        return _open(last, port, seconds)
    except OSError as error:
        raise _offline(host, (error.strerror or str(error)).lower()) from None


def _open(address: str, port: int, seconds: float) -> socket.socket:
    opened = socket.create_connection((address, port), seconds)
    opened.settimeout(CONNECT_SECONDS)
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return opened


def _offline(host: str, reason: str) -> Offline:
    return Offline(
        f"There is no network connection to {host}: {reason}.",
        "Check the network and the address. Dumps and saved pages can be read offline.",
    )
