"""An image's licence, and whether it is among those that a recipe requires."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vqaforge.core.errors import Rejected
from vqaforge.core.licenses import satisfies, spdx

_UNKNOWN = {"", "?", "-", "n/a", "na", "nan", "none", "null", "unknown"}


def read_license(name: str | None, url: str | None = None) -> tuple[str | None, str | None]:
    """A licence's name and address, from either or both. A name that we do not know stays as it is written."""
    name = None if (name or "").strip().lower() in _UNKNOWN else name
    if name and re.fullmatch(r"https?://\S+", name):
        name, url = None, url or name
    named, linked = spdx(name), spdx(url)
    if named and linked and satisfies(linked, named):  # the address adds the version
        return linked, url
    return named or name or linked, url


def refusal(license_: str | None, required: Sequence[str]) -> Rejected | None:
    """The reject for an image whose licence is not among the required ones, if any are required."""
    if not required or (license_ and any(satisfies(license_, spdx(one) or one) for one in required)):
        return None
    rule = f"collect.licenses requires {' or '.join(required)}"
    if license_:
        return Rejected("wrong-license", f"it is under {license_}, and {rule}")
    return Rejected("no-license", f"{rule}; state its licence in a `license` column of a list or of metadata.csv")
