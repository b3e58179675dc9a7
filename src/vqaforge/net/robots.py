"""What a site allows: its robots.txt (RFC 9309), and the directives of X-Robots-Tag and of meta tags."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock
from urllib.parse import urlsplit

from protego import Protego

from vqaforge.core.errors import Rejected
from vqaforge.core.text import decode_html
from vqaforge.net.crawl_client import CrawlClient
from vqaforge.net.messages import RESUME, TooLarge

AGENT = "vqaforge"
MAX_ROBOTS_BYTES = 512 * 2**10
_OPT_OUTS = {"noai", "noimageai", "noindex", "noimageindex", "none"}
_WITH_VALUE = re.compile(r"max-[\w-]+|unavailable_after")


@dataclass
class _SiteRules:
    lock: Lock = field(default_factory=Lock)
    rules: Protego | Rejected | None = None


class Robots:
    """Asks each site for its rules once in a run."""

    def __init__(self, client: CrawlClient) -> None:
        self._client, self._lock = client, Lock()
        self._site = lru_cache(4096)(lambda _: _SiteRules())

    def check(self, url: str) -> None:
        """Raise `Rejected` if the rules forbid an address, or cannot be had.

        Call it at every redirect. A 4xx for robots.txt allows everything, and a 5xx or 429 allows nothing.
        """
        address = "{}://{}/robots.txt".format(*urlsplit(url)[:2])
        with self._lock:
            site = self._site(address)
        with site.lock:
            if site.rules is None:
                site.rules = self._read(address)
        if isinstance(site.rules, Rejected):
            raise Rejected(*site.rules.args)
        if not site.rules.can_fetch(url, AGENT):
            raise Rejected("robots-txt", f"{address} forbids it; ask the site's owner for the image")

    def _read(self, address: str) -> Protego | Rejected:
        seen = [bytearray()]

        def peek(_: object, content: bytearray) -> None:
            seen[0] = content

        try:
            reply = self._client.get(address, MAX_ROBOTS_BYTES, peek)
            if reply.status >= 500:
                raise Rejected("download-failed", f"It answered {reply.status}. {RESUME}")
            content = reply.content if reply.status == 200 else b""
        except TooLarge:
            content = bytes(seen[0][:MAX_ROBOTS_BYTES]).rpartition(b"\n")[0]
        except Rejected as rejected:
            if rejected.reason != "too-many-redirects":
                return Rejected(rejected.reason, f"{address} must be read first. {rejected.detail}")
            content = b""
        rules = Protego.parse(decode_html(content))
        self._client.slow_down(address, rules.crawl_delay(AGENT) or 0)
        return rules


def directives(values: Iterable[str]) -> list[str]:
    """The directives in X-Robots-Tag headers or meta tags that bind us. `otherbot:` takes the rest of its line."""
    binding = set()
    for value in values:
        ours = True
        for part in re.split("[,;]", value.lower()):
            named = re.match(r"\s*([a-z*][\w*-]*)\s*:(.*)", part, re.DOTALL)
            if named and not _WITH_VALUE.fullmatch(named[1]):
                ours, part = named[1] in (AGENT, "*", "robots"), named[2]
            if ours and ":" not in part:
                binding |= set(part.split()) & {*_OPT_OUTS, "nofollow"}
    return sorted(binding)


def opt_out(robots: Collection[str]) -> Rejected | None:
    """Return a reject if the robots directives opt out of collection, and otherwise None."""
    marks = ", ".join(sorted(_OPT_OUTS.intersection(robots)))
    return Rejected("opted-out", f"the site marks it {marks}; ask its owner for the image") if marks else None
