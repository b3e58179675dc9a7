"""The titles of a user's documents and tables: whether one names a subject, as `Sheet1` and `data.csv` do not."""

from __future__ import annotations

import re
from collections.abc import Iterable

_LONGEST = 150  # characters
_FILE_NAME = re.compile(r"(.*)\.(?:x?html?|[ct]sv|xls[xm]|ipynb|rmd|md)", re.IGNORECASE)
_NO_SUBJECT = re.compile(
    r"(?:work|spread|data)?(?:sheet|book|set)s?|tables?|tab|data|files?|doc(?:ument)?s?|pages?|index|home|reports?"
    r"|export(?:ed)?|download|output|input|results?|query|dump|extract|raw|clean(?:ed)?|untitled|unnamed|new|old|copy"
    r"|final|draft|latest|test|sample|example|demo|te?mp|main|master|notebook|summary|overview|contents|cover|notes?"
    r"|about|readme|info|figures|numbers|values|stat(?:istic)?s|details?|appendix|annex|pivot|the|and|for|all"
    r"|csv|tsv|xlsx?|html?|excel|tabelle|feuil(?:le)?|hoja|foglio|blad|planilha|mappe|classeur|лист",
    re.IGNORECASE,
)
_VERSION = re.compile(r"\b(?:copy of|copy|final|draft|export|v\d+|\d{6,}|\d{4} \d\d \d\d)\b|\(\d*\)", re.IGNORECASE)
_NUMBERING = re.compile(r"^(?:(?:table|sheet|figure|tab) [A-Z]?\d[\d.]*[a-z]?\s*[:.–—-]?|\d\d?(?:\.\d\d?)*\.)\s+", re.I)


def names_a_subject(title: str) -> bool:
    """Whether a title has a word that says what its figures are about. A file's name, with its ending, has none."""
    words = re.findall(r"[^\W\d_]{3,}|[^\x00-\u2e7f]", title)
    return not _FILE_NAME.fullmatch(title) and not all(map(_NO_SUBJECT.fullmatch, words))


def without_number(title: str) -> str:
    """Turn `Table 3: Sales` and `3. Sales` into `Sales`."""
    return _NUMBERING.sub("", title)


def choose_title(stated: Iterable[str], file_name: str) -> str:
    """Take the first stated title that names a subject, or else the words of the file's name, or else that name."""
    stem = match[1] if (match := _FILE_NAME.fullmatch(file_name)) else file_name
    words = _VERSION.sub("", re.sub(r"_|(?<!\d)-|-(?!\d\d\b(?!-))", " ", stem)).strip()
    words = re.sub(r"\(\s*\d*\s*\)", "", words)
    titles = (" ".join(title.split()) for title in (*map(without_number, stated), words[:1].upper() + words[1:]))
    return next((title for title in titles if len(title) <= _LONGEST and names_a_subject(title)), file_name)
