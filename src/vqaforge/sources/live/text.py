"""An article's prose, through wikipedia-api."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from vqaforge.sources.live.wiki import Json, Wiki, listed

if TYPE_CHECKING:
    import httpx

_LEAD = "\0\n\n"  # given a page with no lead, wikipedia-api repeats all of it as one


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
        text = self._client.page(title).text.lstrip("\0\n")
        return text if text and self._page.get("lastrevid") == revision else None

    def _relay(self, request: httpx.Request) -> httpx.Response:
        import httpx

        answer = self._wiki.web.api(self._wiki.api, dict(request.url.params))
        self._page = next(iter(listed((answer.get("query") or {}).get("pages"))), {})
        if "extract" in self._page:
            extract = _LEAD + str(self._page["extract"]).lstrip()
            return httpx.Response(200, text=json.dumps({"query": {"pages": {"1": {"extract": extract}}}}))
        self._offered = "lastrevid" not in self._page
        return httpx.Response(200, json={"query": {"pages": {}}})
