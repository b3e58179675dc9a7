"""Finding the API of the wiki that an address is on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from vqaforge.core.errors import Rejected, UsageError
from vqaforge.core.page_limits import MAX_PAGE_BYTES
from vqaforge.core.text import charset_of, decode_html
from vqaforge.net.api_client import ApiClient
from vqaforge.net.failures import ApiError, Failed, Forbidden, NoApi, Refused, TooLarge
from vqaforge.net.wikimedia import host_of, wikimedia_api
from vqaforge.wiki.live.api import Wiki, absolute_url
from vqaforge.wiki.live.targets import check_address

_USUAL_PATHS = ("/w/api.php", "/api.php", "/wiki/api.php", "/mediawiki/api.php")


class WikiFinder:
    """Finds the API of the wiki that an address is on, once for each wiki in a run."""

    def __init__(self, client: ApiClient, api: str | None, language: str) -> None:
        self._client, self._language = client, language.lower()
        self._wikis: dict[str, Wiki] = {}
        self._searched: dict[str, Wiki | Rejected] = {}
        self.configured: Wiki | None = None
        if api:
            check_address(api)
            client.guard.trust(api)
            self.configured = self.at(wikimedia_api(api) or re.split("[?#]", api)[0])

    def at(self, api: str) -> Wiki:
        """The wiki with this API."""
        return self._wikis.setdefault(api, Wiki(self._client, api))

    def default(self) -> Wiki:
        """The wiki on which bare titles are looked up."""
        if self.configured:
            return self.configured
        if not re.fullmatch(r"[a-z]{2,12}(?:-[a-z]{1,12}){0,2}", self._language):
            raise UsageError(f"{self._language!r} is not the code of a Wikipedia.", "Give one such as en or zh-yue.")
        self._client.guard.trust(api := f"https://{self._language}.wikipedia.org/w/api.php")
        return self.at(api)

    def presumed(self, url: str) -> Wiki | None:
        """The wiki that an address is on by the look of it. An index.php has its api.php beside it."""
        if api := wikimedia_api(url):
            return self.at(api)
        script = re.match(r"([^?#]*?/)index\.php(?:$|[/?#])", url)
        if self.configured and _server(self.configured.api) == _server(url):
            # One host may have several wikis, each with its own revision numbers.
            beside = not script or urlsplit(urljoin(self.configured.api, ".")).path == urlsplit(script[1]).path
            if beside:
                return self.configured
        return self.at(f"{script[1]}api.php") if script else None

    def find(self, url: str) -> Wiki:
        """The wiki that an address is on. Raises `Rejected` if there is none."""
        presumed = self.presumed(url)
        if presumed and (presumed is self.configured or wikimedia_api(url)):
            return presumed
        place = presumed.api if presumed else re.sub(r"(?<=/wiki/).*|(?<!/)/[^/]*$", "", re.split("[?#]", url)[0])
        if place not in self._searched:
            self._searched[place] = self._search(url, presumed)
        if isinstance(wiki := self._searched[place], Rejected):
            raise Rejected(wiki.reason, wiki.detail)
        return wiki

    def _search(self, url: str, presumed: Wiki | None) -> Wiki | Rejected:
        refusal = None
        try:
            for api in self._candidates(url, presumed):
                try:
                    with suppress(NoApi, ApiError, Forbidden):
                        if self.at(api).site:
                            return self.at(api)
                except Refused as error:  # many servers say 403 of a path that they lack
                    refusal = error
        except Failed as error:
            if self._client.guard.trusts(host_of(url)):
                raise
            return Rejected("no-wiki" if isinstance(error, Forbidden) else "download-failed", error.cause)
        if refusal and self._client.guard.trusts(host_of(url)):
            raise refusal
        return Rejected("no-wiki", f"no MediaWiki API was found on {host_of(url)}; give the address of its api.php")

    def _candidates(self, url: str, presumed: Wiki | None) -> Iterator[str]:
        from selectolax.lexbor import LexborHTMLParser

        if presumed:
            yield presumed.api
        if self.configured and _server(self.configured.api) == _server(url):
            yield self.configured.api
        link = None
        with suppress(Refused, TooLarge):
            reply = self._client.get(url, MAX_PAGE_BYTES)
            html = decode_html(reply.content[: 2**16], charset_of(reply.headers.get("Content-Type", "")))
            link = LexborHTMLParser(html).css_first('link[rel="EditURI"]')
        if link and (api := absolute_url(reply.url, link.attributes.get("href"))):
            yield wikimedia_api(api) or api.partition("?")[0]
        yield from (urljoin(url, path) for path in _USUAL_PATHS)


def _server(url: str) -> tuple[str, int | None]:
    port = urlsplit(url).port
    return host_of(url), None if port in (80, 443) else port
