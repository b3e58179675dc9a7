"""The words with which a question says which document, and which of its figures, it is about."""

from __future__ import annotations

import re

from vqaforge.questions.documents.origin import Origin
from vqaforge.questions.naming import quoted
from vqaforge.questions.subject import possessive

_A_PUBLICATION = re.compile(
    r"\S+ [^:]+ (?:report|review|survey|accounts|statistics|census|audit|bulletin|yearbook|study|figures|results|data)"
    r"(?: \d{4}(?:[-–/]\d{2,4})?)?",
    re.IGNORECASE,
)
_AN_ORGANISATION = re.compile(r"[^:]+ (?:Ltd|Limited|Inc|LLC|LLP|[Pp]lc|PLC|GmbH|Corporation|Company|Council)")
_DEFINITE = re.compile(r"the |(?:\S+ ){0,3}\S+['’]s? ")


def opening_of(origin: Origin) -> str:
    """Open a question: `according to the "Sales" figures for 2031 in the Tarn Mills annual report`."""
    title, labels, part = origin.title, origin.labels, origin.part
    figures = (" and ".join(map(quoted, labels)), "figures", part and f"for {part}")
    if _A_PUBLICATION.fullmatch(title):
        document = re.sub("^The ", "the ", title)
        document = document if _DEFINITE.match(document) else f"the {document}"
        if not labels and not part:
            return f"according to {document}"
        if not labels and part.startswith("the "):
            return f"among {part} in {document}"
    elif _AN_ORGANISATION.fullmatch(title):
        return " ".join(filter(None, (f"according to {possessive(title)}", *figures)))
    elif labels or not title:
        document = title and quoted(title)
    else:  # the title is that of the figures themselves
        document, figures = "", (quoted(title), *figures[1:])
    words = ("according to the", *figures, document and f"in {document}")
    return " ".join(filter(None, words)) if title or labels or part else ""
