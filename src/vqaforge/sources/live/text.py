"""An article's prose, through wikipedia-api."""

from __future__ import annotations

from typing import TYPE_CHECKING

from vqaforge.sources.live.wiki import Json, Wiki, listed

if TYPE_CHECKING:
    import httpx


class Texts:
    """wikipedia-api knows only Wikipedia's address and not `maxlag`, so its requests are handed to our client."""

    def __init__(self, wiki: Wiki) -> None:
        import httpx
        import wikipediaapi

        self._wiki = wiki
        self._offered = True  # until the wiki shows that it lacks TextExtracts
        self._page: Json = {}
        self._client = wikipediaapi.Wikipedia(
            wiki.web.user_agent,
            extra_api_params={"prop": "extracts|info"},  # in one reply, so that no edit comes between the two
            max_retries=0,
            transport=httpx.MockTransport(self._relay),
        )

    def of(self, title: str, revision: int) -> str | None:
        """None if the wiki gives no texts, or if the article has been edited: only the latest text can be had."""
        if not self._offered:
            return None
        text = self._client.page(title).text
        return text if text and self._page.get("lastrevid") == revision else None

    def _relay(self, request: httpx.Request) -> httpx.Response:
        import httpx

        answer = self._wiki.web.api(self._wiki.api, dict(request.url.params))
        self._page = next(iter(listed(answer.get("query", {}).get("pages"))), {})
        if "extract" in self._page:
            return httpx.Response(200, json={"query": {"pages": {"1": self._page}}})
        self._offered = "lastrevid" not in self._page
        return httpx.Response(200, json={"query": {"pages": {}}})
