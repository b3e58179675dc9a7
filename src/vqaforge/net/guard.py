"""Keeping addresses that others wrote away from this machine and its network."""

from __future__ import annotations

import socket
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from threading import Thread
from urllib.parse import urlsplit

from vqaforge.net.messages import ForbiddenAddress
from vqaforge.net.wikimedia import host_of

ALLOW_PRIVATE = "Pass --allow-private if this machine and its network may be reached."
LOOKUP_SECONDS = 6.0
_CARRY_IPV4 = (ip_network("64:ff9b::/96"), ip_network("::ffff:0:0/96"), ip_network("::/96"))


class PrivateAddress(ForbiddenAddress):
    """The address is on this machine or its network."""


class Guard:
    """Allows http and https to public addresses, and to the hosts that the user named."""

    def __init__(self, allow_private: bool = False) -> None:
        self._allow_private = allow_private
        self._trusted: set[str] = set()

    def trust(self, url: str) -> None:
        """Allow this address's host, on any port, wherever it is."""
        self._trusted.add(_ascii(host_of(url)))

    def trusts(self, host: str) -> bool:
        """Whether the user named the host, or allowed all."""
        return self._allow_private or _ascii(host) in self._trusted

    def check(self, url: str) -> None:
        """Refuse an address without connecting. A name that does not resolve here passes: a proxy may know it."""
        check_url(url)
        if not self.trusts(host := host_of(url)):
            with suppress(OSError):
                self.resolve(host)

    def resolve(self, host: str) -> list[str]:
        """The host's IP addresses. Connect to these and not to the name, which could resolve otherwise next time."""
        addresses = _look_up(host)
        if not self.trusts(host) and not all(map(is_public, addresses)):
            raise PrivateAddress(f"{host} is a private address that was not named in the command.")
        return addresses


def check_url(url: str) -> None:
    """Raise `ForbiddenAddress` for what is no address, has credentials, or has a scheme other than http and https."""
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = "@" not in parts.netloc and "\\" not in parts.netloc and parts.port != 0
        if parts.scheme in ("http", "https") and parts.hostname and plain:
            return
    raise ForbiddenAddress(f"{url[:100]!r} is not a plain http or https address.")


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, also when it is an IPv4 address wrapped in IPv6."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        if ip.is_site_local:
            return False
        ip = IPv4Address(int(ip) & 0xFFFFFFFF) if any(ip in net for net in _CARRY_IPV4) else ip.sixtofour or ip
    return ip.is_global and not ip.is_multicast


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _ascii(host: str) -> str:
    with suppress(UnicodeError):
        host = host.encode("idna").decode()
    return host.lower().strip("[]").removesuffix(".")


def _look_up(host: str) -> list[str]:
    """Resolve a host in a thread that can be left behind, since the system's resolver has no time limit."""
    addresses: Future[list[str]] = Future()

    def ask() -> None:
        try:
            records = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
            addresses.set_result(list(dict.fromkeys(str(record[4][0]) for record in records)))
        except (OSError, ValueError):
            addresses.set_exception(OSError("its name cannot be resolved"))

    Thread(target=ask, daemon=True).start()
    try:
        return addresses.result(LOOKUP_SECONDS)
    except TimeoutError:
        raise OSError("the name server does not answer") from None


@dataclass(frozen=True)
class Access:
    """How a run presents itself and which hosts it may reach. Prefect shows these values, so no key is among them."""

    contact: str | None = None  # sent in the User-Agent; Wikimedia requires it
    allow_private: bool = False
