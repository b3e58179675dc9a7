"""An image before and after it is fetched, with the origin and licence that a list, a page or a search gives it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.core.licenses import satisfies, spdx
from vqaforge.core.privacy import without_secrets
from vqaforge.infographics.collect.addresses import site_of, web_address
from vqaforge.release.images import Origin

_UNKNOWN = {"", "?", "-", "n/a", "na", "nan", "none", "null", "unknown"}
ImageMetadata = Mapping[
    str, Any
]  # any of url, page, title, author, license and license_url, as someone else wrote them
_MAX_TEXT = 500


def read_license(name: str | None, url: str | None = None) -> tuple[str | None, str | None]:
    """Work out a licence's name and address from either or both. An unknown name stays as it is written."""
    name = None if (name or "").strip().lower() in _UNKNOWN else name
    if name and re.fullmatch(r"https?://\S+", name):
        name, url = None, url or name
    named, linked = spdx(name), spdx(url)
    if named and linked and satisfies(linked, named):  # the address adds the version
        return linked, url
    return named or name or linked, url


def license_reject(license_: str | None, required: Sequence[str]) -> Rejected | None:
    """The reject for an image whose licence is not among the required ones, if any are required."""
    if not required or (license_ and any(satisfies(license_, spdx(one) or one) for one in required)):
        return None
    rule = f"collect.licenses requires {' or '.join(required)}"
    if license_:
        return Rejected("wrong-license", f"it is under {license_}, and {rule}")
    return Rejected("no-license", f"{rule}; state its licence in a `license` column of a list or of metadata.csv")


@dataclass(frozen=True)
class CollectedImage:
    """A collected file that may be an image, which only decoding can tell."""

    origin: Origin
    content: bytes = field(repr=False)
    ocr: bytes | None = field(default=None, repr=False)  # a JSON file that came with it


CollectedItem = tuple[str, CollectedImage | Rejected]  # after its place, as the user would name it


def origin_of(name: str, metadata: ImageMetadata) -> Origin:
    """Clean what others wrote of an image, so each field has plain text, a web address, a licence or nothing."""
    url, page, terms = (_address(metadata.get(field)) for field in ("url", "page", "license_url"))
    named = plain(metadata.get("license"))
    version = plain(metadata.get("license_version"))  # as Openverse writes it
    versioned = named and version and spdx(f"{named} {version}")
    license_, terms = read_license(versioned or named, terms)
    return Origin(
        name=name,
        url=url,
        page=page,
        domain=site_of(page or url or "") or None,
        title=plain(metadata.get("title")),
        author=plain(metadata.get("author")),
        license=license_,
        license_url=terms,
    )


def plain(value: object) -> str | None:
    """Reduce a value to one short line of text that can be stored, or to None."""
    if not isinstance(value, str | int | float):
        return None
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", str(value)[: 4 * _MAX_TEXT])
    return " ".join(text.split())[:_MAX_TEXT] or None


def _address(value: object) -> str | None:
    return without_secrets(url) if isinstance(value, str) and (url := web_address(value)) else None


@dataclass(frozen=True)
class ImageRequest:
    """An image, or a page of them, on the web."""

    urls: tuple[str, ...]  # of the same image, the best first
    metadata: ImageMetadata = field(default_factory=dict)
    only_image: bool = True


DeferredItems = Callable[[], Iterator[CollectedItem]]  # needs no network, and is read only when its turn comes
PendingItem = ImageRequest | DeferredItems


def reject(place: str, rejected: Rejected) -> DeferredItems:
    """Wrap a reject as deferred work, so that it keeps its place in the order."""
    return lambda: iter([(place, rejected)])
