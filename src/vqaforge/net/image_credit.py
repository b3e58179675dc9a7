"""Who made an image, and on what terms it may be used."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from vqaforge.net.wikimedia import host_of

CREDIT_FIELDS = "Artist|Attribution|Copyrighted|LicenseShortName|LicenseUrl|NonFree|UsageTerms"
_RESTRICTED = re.compile(
    r"\b(?:fair[ -](?:use|dealing)|non-?free|all rights reserved|non-?commercial|no ?deriv\w*|by[ -]n[cd])\b", re.I
)
_FREE = re.compile(
    r"\b(?:cc[ -]?(?:by|sa|0|zero)|public ?domain|pd|gfdl|[al]?gpl(?:v[0-9])?|fal|free art|mit|bsd|apache|mpl|ogl|odbl"
    r"|no restrictions|copyrighted free use|creativecommons\.org/licenses/by)\b",
    re.I,
)
_MAX_TEXT = 500


@dataclass(frozen=True)
class ImageCredit:
    """An image's author and licence in plain text. Whatever the wiki does not say is None."""

    author: str | None = None
    license: str | None = None
    license_url: str | None = None
    page: str | None = None  # the file's page, with its full terms
    free: bool | None = None  # anyone may use and change it, for any purpose


def read_credit(metadata: Any, page: str | None) -> ImageCredit:
    """Read a file's `extmetadata`, whose values are HTML that the wiki's users wrote."""
    given = metadata if isinstance(metadata, dict) else {}
    fields = {name: _plain(given[name].get("value", "")) for name in CREDIT_FIELDS.split("|") if given.get(name)}
    license_ = fields.get("LicenseShortName") or fields.get("UsageTerms") or None
    url = re.sub("^//", "https://", fields.get("LicenseUrl", ""))
    terms = f"{license_ or ''} {url}"
    on_commons = bool(license_) and host_of(page or "") == "commons.wikimedia.org"  # which admits only free licences
    free = None
    if fields.get("NonFree", "").lower() not in ("", "false", "0", "no") or _RESTRICTED.search(terms):
        free = False
    elif on_commons or _FREE.search(terms) or fields.get("Copyrighted", "").lower() == "false":
        free = True
    author = fields.get("Artist") or fields.get("Attribution") or None
    return ImageCredit(author, license_, url if re.fullmatch(r"https?://\S+", url) else None, page, free)


def _plain(value: object) -> str:
    from selectolax.lexbor import LexborHTMLParser

    spaced = re.sub(r"(?i)<(?=/?(?:br|p|div|li|dd|dt|td|th)\b)", " <", str(value)[:20_000])
    tree = LexborHTMLParser(f"<body>{spaced}".encode(errors="replace").decode())
    for node in reversed(tree.css("script, style, [style]")):
        if node.tag in ("script", "style") or re.search(r"display\s*:\s*none", node.attributes.get("style") or ""):
            node.decompose()
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", tree.body.text() if tree.body else "")
    return " ".join(text.split())[:_MAX_TEXT]
