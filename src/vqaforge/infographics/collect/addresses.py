"""Web addresses as pages and lists write them."""

from __future__ import annotations

import re
from urllib.parse import unquote, urljoin, urlsplit

from vqaforge.infographics.collect.sniff import named_as_image
from vqaforge.net.wikimedia import host_of

MAX_ADDRESS = 8000
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
_BARE = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}/|www\.[a-z0-9-]+\.[a-z]", re.IGNORECASE)


def has_scheme(text: str) -> bool:
    """Whether a text begins with a URL scheme, of the web or not."""
    return bool(_SCHEME.match(text))


def lacks_scheme(text: str) -> bool:
    """Whether a text would be a web address if `https://` were put before it."""
    return bool(_BARE.match(text.removeprefix("//")))


def web_address(text: str | None, base: str = "") -> str | None:
    """Return an address in full and without its fragment, or None unless it is http or https."""
    text = re.sub(r"[\t\r\n]", "", text or "").strip().encode(errors="replace").decode()
    try:
        parts = urlsplit(urljoin(base, text))
    except ValueError:
        return None
    if not text or parts.scheme not in ("http", "https") or not parts.hostname or len(text) > MAX_ADDRESS:
        return None
    return parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/", fragment="").geturl()


def site_of(url: str) -> str:
    return host_of(url).removeprefix("www.")


def points_at_image(url: str) -> bool:
    """Whether an address ends as an image's does. A wiki's `File:Map.png` is a page about one."""
    last = unquote(re.split("[?#]", url)[0].rpartition("/")[2])
    return named_as_image(last) and not re.match(r"[^\W\d]+:", last)
