"""The one HTTP client: it names its operator, keeps to the rate limits, and waits when it is told to."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlencode, urljoin

from vqaforge.net.failures import RESUME, ApiError, Busy, Failed, Forbidden, NoApi, Offline, Refused
from vqaforge.net.guard import Guard, is_loopback
from vqaforge.net.pace import Clock, Pacer, retry_after
from vqaforge.net.wikimedia import GIVE_CONTACT, host_of, user_agent, wikimedia_api

if TYPE_CHECKING:
    from vqaforge.net.transport import Reply


MAXLAG = 5
MAX_REDIRECTS = 5
MAX_WAIT = 300
MAX_API_BYTES = 64 * 2**20
TRIES, TRIES_IF_BUSY, TRIES_TO_RECONNECT = 5, 8, 3
_LONGEST_QUERY = 4000  # a longer one is posted: servers refuse addresses beyond 8 kB
_PASSING = re.compile(r"internal_api_error_.*(?:DB|Timeout).*|readonly")
_T = TypeVar("_T")


class _Again(Exception):
    """A failure that may pass."""

    def __init__(self, what: str, wait: float = 0, busy: bool = False) -> None:
        self.what, self.wait, self.busy = what, wait, busy


class Web:
    """Every request of a run goes through one of these, one at a time. `on_wait` is told of each retry."""

    def __init__(
        self,
        contact: str | None,
        on_wait: Callable[[str], None] = lambda _: None,
        *,
        clock: Clock | None = None,
        pace_loopback: bool = False,
    ) -> None:
        self.user_agent = user_agent(contact)
        from vqaforge.net.transport import Transport

        self.guard = Guard()
        self._transport = Transport(self.guard, self.user_agent)
        self._on_wait, self._clock, self._pace_loopback = on_wait, clock or Clock(), pace_loopback
        self._pacer = Pacer(self._clock)
        self._reached: set[str] = set()

    def trust(self, url: str) -> None:
        """Allow a host that the user named, even if it is a private one."""
        self.guard.trust(url)

    def get(self, url: str, limit: int, keys: Mapping[str, str] | None = None) -> Reply:
        """The reply at the end of any redirects, of up to `limit` bytes. Statuses such as 404 are the caller's.

        `keys` are headers for this address alone: they follow no redirect.
        """
        return self._retry(url, lambda: self._follow(url, None, limit, keys))

    def close(self) -> None:
        """Drop the open connections."""
        self._transport.close()

    def api(self, url: str, parameters: Mapping[str, object]) -> dict[str, Any]:
        """The answer of a MediaWiki API. An error in it is raised."""
        form = {name: str(value) for name, value in {**parameters, "format": "json", "maxlag": MAXLAG}.items()}
        query = urlencode(form)
        address, posted = (url, form) if len(query) > _LONGEST_QUERY else (f"{url}?{query}", None)
        return self._retry(url, lambda: _answer(url, self._follow(address, posted, MAX_API_BYTES)))

    def _retry(self, url: str, attempt: Callable[[], _T]) -> _T:
        host, tries = host_of(url), 0
        while True:
            tries += 1
            try:
                return attempt()
            except Offline as error:
                if host not in self._reached or tries >= TRIES_TO_RECONNECT:
                    # With other hosts answering, a dead one that some page links to is that page's trouble.
                    stray = self._reached and not self.guard.trusts(host) and not wikimedia_api(url)
                    raise Failed(error.cause) if stray else error from None
                again = _Again("cannot be reached")
            except _Again as error:
                again = error
            if again.wait > MAX_WAIT:
                back = datetime.now(UTC) + timedelta(seconds=min(again.wait, 10**9) + 59)
                cause = f"{host} {again.what} and asks for a wait of {again.wait:,.0f} s; the limit is {MAX_WAIT} s."
                raise Busy(cause, f"Come back after {back:%Y-%m-%d %H:%M} UTC; what has been fetched is kept.")
            if tries >= (TRIES_IF_BUSY if again.busy else TRIES):
                if not again.busy:
                    self._clock.sleep(again.wait)  # the run may go on, and the next request is owed the wait too
                raise (Busy if again.busy else Failed)(f"{host} {again.what}, {tries} times over.", RESUME)
            wait = max(again.wait, 2 ** (tries - 2))
            self._on_wait(f"{host} {again.what}; trying again in {wait:.3g} s")
            self._clock.sleep(wait)

    def _follow(
        self, url: str, form: Mapping[str, str] | None, limit: int, keys: Mapping[str, str] | None = None
    ) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._send(url, form, limit, keys)
            if reply.status in (401, 403):
                cause = f"{host_of(url)} refused the request ({reply.status}). A wiki may require a working contact."
                raise Refused(cause, GIVE_CONTACT)
            if reply.status in (408, 429) or (reply.status >= 500 and reply.status != 501):
                busy = reply.status == 429 or "X-Database-Lag" in reply.headers
                raise _Again(f"answered {reply.status}", retry_after(reply.headers), busy)
            if (target := redirect_of(reply)) is None:
                return reply
            url, keys = target, None
        raise Failed(f"{host_of(url)} redirects more than {MAX_REDIRECTS} times.", "Check the address.")

    def _send(self, url: str, form: Mapping[str, str] | None, limit: int, keys: Mapping[str, str] | None) -> Reply:
        from vqaforge.net.transport import Dropped

        if paced := self._pace_loopback or not is_loopback(host_of(url)):
            self._pacer.start()
        try:
            reply = self._transport.send(url, form, limit, headers=keys)
        except Dropped:
            raise _Again("dropped the connection") from None
        self._reached.add(host_of(url))
        if paced:
            self._pacer.received(len(reply.content))
        return reply


def redirect_of(reply: Reply) -> str | None:
    """The address that a reply sends us on to, if it does."""
    if reply.status not in (301, 302, 303, 307, 308) or "Location" not in reply.headers:
        return None
    try:
        return urljoin(reply.url, quote(reply.headers["Location"], safe="%/:?#[]@!$&'()*+,;=", encoding="latin-1"))
    except ValueError:
        raise Forbidden(f"{host_of(reply.url)} redirects to what is not an address.") from None


def _answer(url: str, reply: Reply) -> dict[str, Any]:
    try:
        answer = json.loads(reply.content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        if reply.status == 200 and reply.content.lstrip()[:1] in (b"{", b""):
            raise _Again("sent half a reply") from None
        answer = None
    if answer == []:  # PHP's empty object
        return {}
    error = answer.get("error") or next(iter(answer.get("errors") or ()), None) if isinstance(answer, dict) else None
    if not isinstance(error, dict):
        if reply.status == 200 and isinstance(answer, dict) and not error:
            return answer
        remedy = "Give the address of the wiki's api.php, which its page Special:Version lists."
        raise NoApi(f"{url} is not a MediaWiki API: it answered {reply.status} without the API's JSON.", remedy)
    code = str(error.get("code"))
    if (busy := code in ("maxlag", "ratelimited")) or _PASSING.fullmatch(code):
        raise _Again(f"is busy ({code})", retry_after(reply.headers), busy)
    if code == "readapidenied":
        raise Refused(f"{host_of(url)} can be read only after logging in.", "Save its pages, and build from the files.")
    said = f"{code}: {error.get('info') or error.get('text')}"
    failure = ApiError(f"{host_of(url)} answered with an error: {said[:300]!r}.", RESUME)
    failure.code = code
    raise failure
