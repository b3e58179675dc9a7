"""What the user asks a wiki for: a title, a category, or the address of either."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

from vqaforge.core.document import Document
from vqaforge.core.errors import UsageError
from vqaforge.net.wikimedia import host_of, wikimedia_api

_FORMS = "Give a title, Category:Name, or the http(s) address of a page."
_ILLEGAL = re.compile(r"[#<>\[\]|{}\x00-\x1f\x7f\ud800-\udfff\ufffd]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\ufeff]")
_BEFORE_TITLE = re.compile(r"/wiki/|.*?/index\.php(?:/|$)|.*?/wiki/|/")
_VARIANT = re.compile(r"/[a-z]{2,3}(?:-[a-z]+)?/")  # Wikimedia's /zh-tw/Title
_PERMANENT_LINK = re.compile(r"Special:(?:Perma(?:nent)?Link|Redirect/revision)/([0-9]+)", re.IGNORECASE)
_MAX_TITLE_BYTES = 255


@dataclass(frozen=True)
class Target:
    """A page to fetch. Whether it is a category is the wiki's to say, since each has its own word for one."""

    text: str  # as the user gave it
    title: str | None = None  # with its namespace
    url: str | None = None  # None for a bare title
    revision: int | None = None
    page_id: int | None = None
    path: str | None = None  # of the address, decoded, if the title was guessed from it


def parse_target(text: str) -> Target:
    """Read a title or an address, without asking any wiki."""
    text = text.strip()
    if re.match(r"(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?//", text):
        return _from_url(text, re.sub("^//", "https://", text))
    if "/" in text and wikimedia_api(f"https://{text}"):
        return _from_url(text, f"https://{text}")
    return _target(text, unquote(text.partition("#")[0]))


def plain_title(text: str) -> str | None:
    """A title with its spaces as MediaWiki writes them, or None if no page can have it."""
    title = " ".join(re.split(r"[\s_]+", _DIRECTION_MARKS.sub("", text))).strip().removeprefix(":").strip()
    if not title or _ILLEGAL.search(text) or len(title.split(":", 1)[-1].encode()) > _MAX_TITLE_BYTES:
        return None
    return unicodedata.normalize("NFC", title) if len(title) < 2 * _MAX_TITLE_BYTES else None


def permalink(document: Document) -> str | None:
    """The address of the document's very revision, which `parse_target` reads back."""
    if not document.revision:
        return None
    if api := document.api or wikimedia_api(document.url or ""):
        title = quote(document.title.replace(" ", "_"), safe=":/,")
        return urljoin(api, f"index.php?title={title}&oldid={document.revision}")
    if not document.url or not re.match("https?://", document.url):
        return None
    page = document.url.partition("#")[0]
    return f"{page}{'&' if '?' in page else '?'}oldid={document.revision}"


def check_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        sound = parts.port != 0 and url.isprintable() and not re.search(r"[\s\\]", parts.netloc)
    except ValueError:
        sound = False
    if re.match(r"[^/]*//[^/?#]*@", url):  # not repeated in the message, which may be logged
        raise UsageError("An address has a user name or password in it.", "Only wikis open to all can be read.")
    if not sound or parts.scheme not in ("http", "https") or not host_of(url):
        raise UsageError(f"{url[:200]!r} is not an http or https address.", _FORMS)


def _from_url(text: str, url: str) -> Target:
    check_address(url)
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    revision, page_id = (_number(query.get(name), text) for name in ("oldid", "curid"))
    if revision or page_id:
        return Target(text, plain_title(query.get("title", "")), url, revision, page_id)
    if "title" in query:
        return _target(text, query["title"], url)
    path = unquote(parts.path)
    before = (wikimedia_api(url) and _VARIANT.match(path)) or _BEFORE_TITLE.match(path)
    return _target(text, path[before.end() :] if before else "", url, path)


def _target(text: str, name: str, url: str | None = None, path: str | None = None) -> Target:
    if (title := plain_title(name)) is None:
        illegal = _ILLEGAL.search(name)
        fault = f"a title cannot have {illegal[0]!r} in it" if illegal else "its title is empty or too long"
        raise UsageError(f"{text[:200]!r} names no page: {fault}.", _FORMS)
    if link := _PERMANENT_LINK.fullmatch(title):
        return Target(text, None, url, _number(link[1], text))
    return Target(text, title, url, path=path)


def _number(digits: str | None, text: str) -> int | None:
    if digits is not None and not re.fullmatch(r"[1-9][0-9]{0,15}", digits):
        raise UsageError(f"{text[:200]!r} names no page: {digits[:20]!r} is not the number of one.", _FORMS)
    return int(digits) if digits else None
