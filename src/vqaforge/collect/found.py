"""An image as it was collected."""

from __future__ import annotations

from dataclasses import dataclass, field

from vqaforge.questions.question import Record


class Origin(Record):
    """Where an image came from, and on what terms."""

    name: str  # its address, or its path from the source that was named down: never a path of the machine
    url: str | None = None
    page: str | None = None
    domain: str | None = None  # of the page, else of the image
    title: str | None = None
    author: str | None = None
    license: str | None = None  # an SPDX identifier where there is one
    license_url: str | None = None


@dataclass(frozen=True)
class Found:
    """A file that may be an image. Only decoding tells."""

    origin: Origin
    content: bytes = field(repr=False)
    ocr: bytes | None = field(default=None, repr=False)  # a JSON file that came with it
