"""An image before and after it is fetched, and its origin from what a list, a page or a search says of it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.core.licenses import spdx
from vqaforge.core.privacy import without_secrets
from vqaforge.infographics.collect.addresses import site_of, web_address
from vqaforge.infographics.collect.licenses import read_license
from vqaforge.release.images import Origin

Said = Mapping[str, Any]  # any of url, page, title, author, license and license_url, as someone else wrote them
_MAX_TEXT = 500


@dataclass(frozen=True)
class CollectedImage:
    """A file that may be an image. Only decoding tells."""

    origin: Origin
    content: bytes = field(repr=False)
    ocr: bytes | None = field(default=None, repr=False)  # a JSON file that came with it


Item = tuple[str, CollectedImage | Rejected]  # after its place, as the user would name it


def origin_of(name: str, metadata: Said) -> Origin:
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
    """One short line of text that can be stored."""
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
    metadata: Said = field(default_factory=dict)
    only_image: bool = True


Later = Callable[[], Iterator[Item]]  # needs no network, and is read only when its turn comes
Entry = ImageRequest | Later


def reject(place: str, rejected: Rejected) -> Later:
    """A reject that keeps its place in the order."""
    return lambda: iter([(place, rejected)])
