"""When an article was last revised."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from vqaforge.core.document import Document
from vqaforge.core.errors import Rejected

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_STAMP = re.compile(r'(?:dc:modified" content=|dateModified":\s*)"([^"]{10,40})"')
_EDGE = 30_000  # characters at either end of a page, where such things stand
_FOOTER = re.compile(rf"This page was last (?:edited|modified) on (\d\d?) ({'|'.join(_MONTHS)}) (\d{{4}})")


def day_of(stamp: str | None) -> str | None:
    """The day of an ISO time, in UTC."""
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
    """An article without a date may be of any age, so it does not pass."""
    if after and not document.revised:
        return Rejected("no-revision-date", "its source gives no date, and read.revised_after is set")
    if after and document.revised and document.revised <= after.isoformat():
        return Rejected("revised-too-early", f"it was last revised on {document.revised}, not after {after}")
    return None
