"""Making an image's origin from what a list, a page or a search says of it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from vqaforge.collect.addresses import site_of, web_address
from vqaforge.collect.found import Found, Origin
from vqaforge.collect.licenses import read_license, spdx
from vqaforge.errors import Rejected
from vqaforge.private import without_secrets

Item = tuple[str, Found | Rejected]  # after its place, as the user would name it
Said = Mapping[str, Any]  # any of url, page, title, author, license and license_url, as someone else wrote them
_MAX_TEXT = 500


def origin_of(name: str, said: Said) -> Origin:
    """With plain text, web addresses and an SPDX identifier, or nothing, in each field."""
    url, page, terms = (_address(said.get(field)) for field in ("url", "page", "license_url"))
    named = plain(said.get("license"))
    version = plain(said.get("license_version"))  # as Openverse writes it
    versioned = named and version and spdx(f"{named} {version}")
    license_, terms = read_license(versioned or named, terms)
    return Origin(
        name=name,
        url=url,
        page=page,
        domain=site_of(page or url or "") or None,
        title=plain(said.get("title")),
        author=plain(said.get("author")),
        license=license_,
        license_url=terms,
    )


def plain(value: object) -> str | None:
    """One short line of text that can be stored."""
    if not isinstance(value, str | int | float):
        return None
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", str(value)[: 4 * _MAX_TEXT])
    return " ".join(text.split())[:_MAX_TEXT] or None


def _address(value: object) -> str | None:
    return without_secrets(url) if isinstance(value, str) and (url := web_address(value)) else None
