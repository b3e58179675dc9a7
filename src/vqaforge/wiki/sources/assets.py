"""The images that come with a page: in a browser's folder beside it, in its archive, or inside its markup."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.core.page_limits import check_page
from vqaforge.core.saved_pages import embedded_image, find_beside
from vqaforge.wiki.pages.pictures import pictures_in

OpenImage = Callable[[str], bytes | None]  # takes an address as the page writes it
Attach = Callable[[Page, OpenImage], Page]  # lets whoever reads a page take its images, while they can be reached


def without_images(page: Page, _: OpenImage) -> Page:
    """Attach nothing, for callers that need only the markup."""
    return page


def with_images(page: Page, open_image: OpenImage, keep: Callable[[bytes], str]) -> Page:
    """Attach the largest available copy of each image to the page. `keep` stores an image and returns its name."""
    try:
        check_page(page.html)
    except Rejected:  # the page is turned away when its tables are read
        return page
    images = {}
    for key, picture in pictures_in(page.html).items():
        copies = (embedded_image(address) or open_image(address) for address in picture.sources)
        if found := next(filter(None, copies), None):
            images[key] = keep(found)
    return replace(page, images=images)


def open_beside(page: Path, address: str) -> bytes | None:
    """Read an image from the folder that a browser saved beside the page."""
    try:
        return path.read_bytes() if (path := find_beside(page, address)) else None
    except OSError:
        return None
