"""Taking a page's snapshot: its slices, and the slices in which each of its tables and charts lies."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.core.table import Place
from vqaforge.wiki.snapshots.chromium import open_chromium
from vqaforge.wiki.snapshots.document import Composed, compose
from vqaforge.wiki.snapshots.layout import MARGIN, MAX_HEIGHT, MAX_PIXELS, MAX_WIDTH, PAGE_WIDTH, Engine, Layout
from vqaforge.wiki.snapshots.process import Deadline
from vqaforge.wiki.snapshots.renderers import Renderer
from vqaforge.wiki.snapshots.slices import cut, slices_with, small_png
from vqaforge.wiki.snapshots.webkit import open_webkit


@dataclass(frozen=True)
class Snapshot:
    """A whole page, as pictures."""

    slices: tuple[bytes, ...]  # PNG, from the top
    spans: dict[Place, tuple[int, ...]]  # the slices, from 0, that hold any of the element; none if it takes no room


def take_snapshot(
    page: Page,
    places: Sequence[Place],
    replacements: Mapping[Place, bytes],
    images: Callable[[str], bytes | None],
    renderer: Renderer,
    seconds: float,
) -> Snapshot:
    """Draw the page, with a chart in the place of each of `replacements`. `images` gives a `Picture.key`'s bytes."""
    deadline = Deadline(seconds)
    document = compose(page, places, replacements, images, deadline)
    open_engine = open_webkit if renderer.name == "imgkit" else open_chromium
    slices = []
    try:
        with (
            tempfile.TemporaryDirectory(prefix="vqaforge-snapshot-") as folder,
            open_engine(renderer.path, Path(folder), deadline) as engine,
        ):
            layout, column = _lay_out(engine, document)
            for picture in cut(engine, layout, column):
                deadline.left()
                slices.append(small_png(picture))
    except OSError as error:
        raise Rejected("snapshot-failed", " ".join(str(error).split())) from None
    boxes = {place: [layout.boxes[n] for n in document.numbers[place] if n in layout.boxes] for place in places}
    return Snapshot(tuple(slices), {place: slices_with(found, len(slices)) for place, found in boxes.items()})


def _lay_out(engine: Engine, document: Composed) -> tuple[Layout, int]:
    """The page's layout, and where its column of text starts."""
    layout = _within_limits(engine.load(document.html(), document.boxes))
    # A page grows only towards the end of its lines. A wide float sticks out at their start, and needs an indent.
    beyond = [box.right - layout.width if document.rtl else -box.left for box in layout.boxes.values()]
    indent = math.ceil(max(beyond)) + MARGIN if beyond and max(beyond) >= 1 else 0
    if indent:
        layout = _within_limits(engine.load(document.html(indent), document.boxes))
    return layout, layout.width - indent - PAGE_WIDTH if document.rtl else indent


def _within_limits(layout: Layout) -> Layout:
    if layout.width > MAX_WIDTH or layout.height > MAX_HEIGHT or layout.width * layout.height > MAX_PIXELS:
        raise Rejected(
            "snapshot-too-large",
            f"the page is {layout.width:,} × {layout.height:,} px; "
            f"the limits are {MAX_WIDTH:,} × {MAX_HEIGHT:,}, and {MAX_PIXELS:,} in all",
        )
    return layout
