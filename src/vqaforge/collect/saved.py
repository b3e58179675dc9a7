"""Images that need no download: those saved beside a page, and those inside its markup."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from vqaforge.collect.folders import Disk, storable
from vqaforge.collect.found import Found
from vqaforge.collect.markup import read_markup
from vqaforge.collect.origins import Item, Said, origin_of
from vqaforge.collect.robots import opt_out
from vqaforge.collect.sniff import MAX_PAGE_BYTES
from vqaforge.errors import Rejected
from vqaforge.sources.assets import embedded_image, find_beside

NO_IMAGES = Rejected("no-images", "the page shows none but icons; if a script adds them, save it from a browser")


def saved_images(disk: Disk, path: Path, place: str) -> Iterator[Item]:
    """The largest copy that the browser saved of each."""
    try:
        markup = read_markup(disk.read(path, MAX_PAGE_BYTES + 1), "")
    except Rejected as rejected:
        yield place, rejected
        return
    if empty := opt_out(markup.robots) or (None if markup.images else NO_IMAGES):
        yield place, empty
        return
    for number, (copies, shown) in enumerate(markup.images, 1):
        said = {**shown, "page": markup.url}
        if file := next(filter(None, (find_beside(path, one) for one in copies if not one.startswith("data:"))), None):
            name = storable(file.relative_to(path.parent).as_posix())
            yield from disk.image(file, os.path.join(os.path.dirname(place), name), name, said)  # noqa: PTH118, PTH120
        else:
            yield from embedded(copies[-1], f"{place}#image-{number}", f"{storable(path.name)}#image-{number}", said)


def embedded(address: str, place: str, name: str, said: Said) -> Iterator[Item]:
    """The image in a `data:` address."""
    if content := embedded_image(address):
        yield place, Found(origin_of(name, said), content)
    else:
        yield place, Rejected("missing-image", f"{address[:100]!r} is not with the page; give the page's web address")
