"""The title, address, revision, date, licence and categories of a page, in any of MediaWiki's markups."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from html import escape, unescape
from urllib.parse import quote, unquote

from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.core.licenses import license_at

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_STAMP = re.compile(r'(?:dc:modified" content=|dateModified":\s*)"([^"]{10,40})"')
_EDGE = 30_000  # characters at either end of a page, where such things stand
_FOOTER = re.compile(rf"This page was last (?:edited|modified) on (\d\d?) ({'|'.join(_MONTHS)}) (\d{{4}})")
_HEAD = 200_000
_ATTRIBUTE = re.compile(r"""([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_SITE_SUFFIX = re.compile(r"\s[-–—]\s[^-–—]*(?:[Ww]iki|Вики|维基|維基|위키|ويكي|विकि)[^-–—]*$")
_WIKIPEDIA = re.compile(r"//([a-z-]+)\.(?:m\.)?wikipedia\.org/")


def day_of(stamp: str | None) -> str | None:
    try:
        moment = datetime.fromisoformat(stamp or "")
        return (moment.astimezone(UTC) if moment.tzinfo else moment).date().isoformat()
    except (ValueError, OverflowError):
        return None


def day_in(html: str) -> str | None:
    """Find the day of the last revision in Parsoid's head, a skin's metadata, or an English footer."""
    html = html[:_EDGE] + html[-_EDGE:]
    for start in (html.find("dc:modified"), html.rfind("dateModified")):
        if start >= 0 and (match := _STAMP.match(html, start)) and (day := day_of(match[1])):
            return day
    with suppress(ValueError):
        if footer := _FOOTER.match(html, max(0, html.rfind("This page was last "))):
            return date(int(footer[3]), _MONTHS.index(footer[2]) + 1, int(footer[1])).isoformat()
    return None


def why_too_old(document: Document, after: date | None) -> Rejected | None:
    """Return a reject unless the article was revised after that date. One without a date is rejected too."""
    if after and not document.revised:
        return Rejected("no-revision-date", "its source gives no date, and read.revised_after is set")
    if after and document.revised and document.revised <= after.isoformat():
        return Rejected("revised-too-early", f"it was last revised on {document.revised}, not after {after}")
    return None


def page_from_html(html: str, fallback_title: str, fallback_language: str) -> Page:
    """Read title, address, revision, language, licence and categories without parsing the page."""
    head = html[:_HEAD]
    links = [_attributes(tag) for tag in re.findall(r"<link\b[^<>]{0,2000}>", head, re.IGNORECASE)]
    addresses = (link.get("href", "") for link in links if link.get("rel") in ("canonical", "dc:isVersionOf"))
    url = next((re.sub("^//", "https://", href) for href in addresses if re.match("(?:https?:)?//", href)), None)
    title = _title(head) or clean_title(fallback_title.encode(errors="replace").decode())
    language = _first(
        head, r'"wgPageContentLanguage":\s*"([\w-]+)"', r"""(?i)<(?:html|body)\b[^<>]*?\slang\s*=\s*["']?([\w-]+)"""
    )
    language = (language or _first(url or html, _WIKIPEDIA.pattern) or fallback_language).split("-")[0].lower()
    if url is None and '"wgPageName"' in head and re.search(r"(?i)<title>[^<]*wikipedia", head):
        url = f"https://{language}.wikipedia.org/wiki/{quote(title.replace(' ', '_'))}"
    revision = _first(head, r'"wgRevisionId":\s*([1-9][0-9]{0,15})', r"Special:Redirect/revision/([0-9]{1,16})")
    terms = license_at(next((link.get("href", "") for link in links if link.get("rel") == "license"), ""))
    document = Document(
        title=title,
        language=language,
        url=url,
        revision=int(revision) if revision else None,
        license=terms or usual_license(url),
        categories=categories_in(html),
        item=_first(head, r'"wgWikibaseItemId":\s*"(Q[1-9][0-9]{0,11})"'),
        revised=day_in(html),
        page_id=page_id_in(html),
    )
    return Page(document, html)


def page_id_in(html: str) -> int | None:
    found = _first(html[:_HEAD], r'"wgArticleId":\s*([1-9][0-9]{0,15})', r'"mw:pageId" content="([1-9][0-9]{0,15})"')
    return int(found) if found else None


def language_of(url: str | None) -> str | None:
    return host[1].split("-")[0] if (host := _WIKIPEDIA.search(url or "")) else None


def usual_license(url: str | None) -> str | None:
    """Return Wikipedia's licence if the address is on Wikipedia, for a page that states none."""
    return "CC-BY-SA-4.0" if language_of(url) else None


def item_id(text: str | None) -> str | None:
    """The text, if it names an item of Wikidata."""
    return text if re.fullmatch("Q[1-9][0-9]{0,11}", text or "") else None


def under_headings(tables: Iterable[tuple[Sequence[str], str]]) -> str:
    """A page's HTML, from the headings above each of its tables and that table's HTML."""
    parts: list[str] = []
    last: Sequence[str] = ()
    for headings, html in tables:
        if headings != last:
            shared = next((at for at, pair in enumerate(zip(headings, last, strict=False)) if len(set(pair)) > 1), None)
            start = max(min(len(headings) - 1, len(last)), 0) if shared is None else shared
            for level, heading in list(enumerate(headings[:5], 2))[start:]:
                parts.append(f"<h{level}>{escape(heading)}</h{level}>")
        parts.append(html)
        last = headings
    return "\n".join(parts)


def categories_in(html: str) -> tuple[str, ...]:
    tags = re.findall(r'<link rel="mw:PageProp/Category"[^<>]{0,2000}>', html)
    names = [unquote(_attributes(tag).get("href", "")).partition(":")[2].partition("#")[0] for tag in tags]
    if not names and (start := html.find('id="mw-normal-catlinks"')) >= 0:
        listed = html[start : html.find("</ul>", start)]
        names = [unescape(name) for name in re.findall(r"<li[^<>]*>\s*<a[^<>]*>([^<>]+)</a", listed)]
    return tuple(dict.fromkeys(" ".join(name.replace("_", " ").split()) for name in names))


def clean_title(title: str) -> str:
    """Put a title on one line, without entities and control characters, and cut it to MediaWiki's limit."""
    return " ".join(re.sub(r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f]", " ", unescape(title[:2000])).split())[:255]


def _title(head: str) -> str | None:
    title = _first(head, r"(?is)<title[^<>]{0,200}>(.{1,1000}?)</title", r"(?is)<h1[^<>]{0,500}>(.{1,1000}?)</h1")
    return _SITE_SUFFIX.sub("", clean_title(re.sub(r"<[^<>]*>|¶|&#182;|&para;", "", title or ""))) or None


def _attributes(tag: str) -> dict[str, str]:
    return {name.lower(): unescape(double or single) for name, double, single in _ATTRIBUTE.findall(tag)}


def _first(text: str, *patterns: str) -> str | None:
    return next((match[1] for pattern in patterns if (match := re.search(pattern, text))), None)
