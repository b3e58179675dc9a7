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
_DEFINITE = re.compile(r"the |(?:\S+ ){0,3}\S+['’]s? ")


def opening_of(origin: Origin) -> str:
    """Open a question: `according to the "Sales" figures for 2031 in the Tarn Mills annual report`."""
    title, labels, part = origin.title, origin.labels, origin.part
    if _A_PUBLICATION.fullmatch(title):
        document = re.sub("^The ", "the ", title)
        document = document if _DEFINITE.match(document) else f"the {document}"
        if not labels and not part:
            return f"according to {document}"
        if not labels and part.startswith("the ") and document[-1].isalpha():
            return f"in {possessive(document)} {part.removeprefix('the ')}"
    elif labels or not title:
        document = title and quoted(title)
    else:  # the title is that of the figures themselves
        document, labels = "", (title,)
    if not labels and not part:
        return ""
    words = ("according to the", " and ".join(map(quoted, labels)), "figures", part and f"for {part}")
    return " ".join(filter(None, (*words, document and f"in {document}")))
