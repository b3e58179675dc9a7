"""Which requests are let in. No cookie is used, so another site cannot act in a reviewer's name."""

from __future__ import annotations

import ipaddress
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 64 * 1024
_LOCAL = frozenset({"localhost", "127.0.0.1", "::1"})
_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class Access:
    """Where the app listens, and the address at which others reach it, if that differs."""

    host: str = "127.0.0.1"
    url: str | None = None

    @property
    def by_token(self) -> bool:
        """Whether reviewers need a token, which they do if the app can be reached from beyond this machine."""
        try:
            return bool(self.url) or not ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host != "localhost"

    @property
    def names(self) -> frozenset[str]:
        """The host names that a request may give, besides the address that it arrived at."""
        public = {socket.gethostname(), urlsplit(self.url or "").hostname or self.host} if self.by_token else ()
        return _LOCAL | {name.lower() for name in (self.host, *public)}


class AccessMiddleware:
    """Refuses foreign hosts, other sites' requests and large bodies, and adds security headers to each response."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access, self._names = app, access, access.names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            status, cause, remedy = refusal
            await JSONResponse({"cause": cause, "remedy": remedy}, status)(scope, receive, guarded)
        else:
            await self._app(scope, receive, guarded)

    def _refusal(self, scope: Scope) -> tuple[int, str, str] | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if _name(host) not in self._names | {(scope.get("server") or ("",))[0].removeprefix("::ffff:")}:
            return 403, "This server does not answer to that name.", "Start `vqaforge review` with it in --url."
        if not self._access.by_token and any(name in headers for name in _FORWARDED):
            return 403, "A proxy sent this, and a name is enough here.", "Start `vqaforge review` with --url."
        own = {f"http://{host}", f"https://{host}", "://".join(urlsplit(self._access.url or f"http://{host}")[:2])}
        # A link in a mail or a chat may open the page, which is empty until its script has asked.
        opens = (scope["method"], scope["path"], headers.get("sec-fetch-dest")) == ("GET", "/", "document")
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not opens
        if foreign or (origin is not None and origin.lower() not in {one.lower() for one in own}):
            return 403, "Another site sent this request.", "Open the review page itself."
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal() or int(length[:12]) > MOST_BYTES:
            return 413, f"A request must state its length, of at most {MOST_BYTES // 1024} KiB.", "Shorten the text."
        return None


def _name(host: str) -> str | None:
    try:
        parts = urlsplit(f"//{host}")
        return parts.hostname if parts.netloc == host and "@" not in host and parts.port != 0 else None
    except ValueError:
        return None
