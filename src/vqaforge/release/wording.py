"""Fitting our own sentences, which are written for a wiki's articles, to a release of a user's documents."""

from __future__ import annotations

import re

_FOR_DOCUMENTS = {
    re.compile(r"\ban article\b"): "a document",
    re.compile(r"\barticle(?=s?\b)|(?<=\bthe )page\b"): "document",
    re.compile(r"\bArticle(?=s?\b)"): "Document",
}


def worded_for(kind: str, text: str) -> str:
    """Say `document` for `article` and `the page`, if the release is of that `kind`."""
    for words, instead in _FOR_DOCUMENTS.items() if kind == "documents" else ():
        text = words.sub(instead, text)
    return text
