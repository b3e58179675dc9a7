"""Drawing with wkhtmltoimage. imgkit builds the command; we run it, since imgkit cannot set a time limit."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import imgkit
from PIL import Image

from vqaforge.core.geometry import Rect
from vqaforge.wiki.snapshots.engine import BOX, PAGE_WIDTH, Deadline, Layout, failure, running

_FIRST_COLOUR = 0x100000
_ONLY_BOXES = (
    "body *, body *::before, body *::after { visibility: hidden !important; opacity: 1 !important; "
    "-webkit-filter: none !important; filter: none !important; -webkit-clip-path: none !important }"
    f"body [{BOX}] {{ visibility: visible !important; color: transparent !important; box-shadow: none !important; "
    "border-color: transparent !important; border-radius: 0 !important }"
    "img { object-fit: contain !important }"  # or WebKit leaves out the background that an image covers
)
_SVG = "{http://www.w3.org/2000/svg}"
_RTL_LETTER = "\u0590-\u05ff\u0610-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_ONE_WAY = re.compile(
    f"[{_RTL_LETTER}][{_RTL_LETTER}\u0300-\u036f\u200c\u200d]*|[\u0660-\u0669\u066b\u066c\u06f0-\u06f9]+|[\u0600-\u060f]"
)
_TAG = re.compile(r"""(<(?:[^">]|"[^"]*")*>)""")  # as nh3 writes one


class WebKit:
    """Each call is a run of the program, which lays the page out afresh and paints only the rows asked for."""

    band_height = 32_000  # a picture is blank from row 32,767

    def __init__(self, path: str, folder: Path, deadline: Deadline) -> None:
        self._path, self._folder, self._deadline = path, folder, deadline
        self._width = PAGE_WIDTH

    def load(self, html: str, boxes: int) -> Layout:
        """Measure the page by drawing its boxes as SVG, one colour each, since only a script could tell positions."""
        html = part_directions(html)
        colours = "".join(
            f'[{BOX}="{number}"] {{ background: #{_FIRST_COLOUR + number:06x} !important }}' for number in range(boxes)
        )
        probe = html.replace("</head>", f"<style>{_ONLY_BOXES}{colours}</style></head>", 1)
        (self._folder / "page.html").write_text(html, "utf-8")
        (self._folder / "boxes.html").write_text(probe, "utf-8")
        try:
            layout = read_layout(self._run("boxes.html", "svg", {"width": PAGE_WIDTH}).read_bytes(), boxes)
        except (ElementTree.ParseError, KeyError, ValueError):
            raise failure("wkhtmltoimage did not measure the page", self._folder) from None
        self._width = layout.width
        return layout

    def draw(self, top: int, height: int) -> Image.Image:
        picture = self._run("page.html", "ppm", {"width": self._width, "crop-y": top, "crop-h": height})
        with picture.open("rb") as file:  # not mapped, for the next band overwrites it
            image = Image.open(file, formats=["PPM"])
            image.load()
        return image

    def _run(self, source: str, kind: str, options: dict[str, int]) -> Path:
        out = self._folder / f"out.{kind}"
        out.unlink(missing_ok=True)
        switches = dict.fromkeys(("quiet", "disable-javascript", "disable-plugins", "disable-local-file-access"), "")
        # imgkit drops a 0 that is not a string. Given a file, it does not look for options in the page.
        switches |= {name: str(value) for name, value in {**options, "javascript-delay": 0, "format": kind}.items()}
        kit = imgkit.IMGKit(str(self._folder / source), "file", switches, imgkit.config(wkhtmltoimage=self._path))
        with running(kit.command(str(out)), self._folder, {"QT_QPA_PLATFORM": "offscreen"}) as process:
            try:
                process.communicate(timeout=self._deadline.left())
            except subprocess.TimeoutExpired:
                raise self._deadline.passed() from None
        if process.returncode or not out.exists():
            raise failure(f"wkhtmltoimage ended with status {process.returncode}", self._folder)
        return out


@contextmanager
def open_webkit(path: str, folder: Path, deadline: Deadline) -> Iterator[WebKit]:
    """Match `open_chromium`, though there is nothing to close: no process runs between the engine's calls."""
    yield WebKit(path, folder, deadline)


def part_directions(html: str) -> str:
    """Give each Arabic or Hebrew word a text node of its own.

    QtWebKit mismeasures such a word beside a space, digit or bracket: lines then run off the page and over each other.
    """
    head, end, body = html.partition("</head>")
    if not _ONE_WAY.search(body):
        return html
    parts = _TAG.split(body)
    parts[::2] = [_ONE_WAY.sub(r"<!---->\g<0><!---->", text) for text in parts[::2]]
    return head + end + "".join(parts)


def read_layout(svg: bytes, count: int) -> Layout:
    """The page's size, and the extent of the rectangles of each box's colour."""
    root = ElementTree.fromstring(svg)
    *_, width, height = (round(float(number)) for number in root.attrib["viewBox"].split())
    boxes: dict[int, Rect] = {}
    for group in root.iter(f"{_SVG}g"):
        fill = group.get("fill", "")
        if not fill.startswith("#") or not 0 <= (number := int(fill[1:], 16) - _FIRST_COLOUR) < count:
            continue
        a, b, c, d, e, f = map(float, re.findall(r"[^(,]+(?=[,)])", group.attrib["transform"]))
        for corners in filter(None, map(_corners, group)):
            xs, ys = [a * x + c * y + e for x, y in corners], [b * x + d * y + f for x, y in corners]
            if box := boxes.get(number):
                xs, ys = [*xs, box.left, box.right], [*ys, box.top, box.bottom]
            boxes[number] = Rect(min(xs), min(ys), max(xs), max(ys))
    return Layout(width, height, boxes)


def _corners(shape: ElementTree.Element) -> list[tuple[float, float]]:
    """Return the corners of a rectangle, which Qt 5 writes as a `rect` and the patched Qt 4 as a path."""
    if shape.tag == f"{_SVG}rect":
        left, top, wide, high = (float(shape.attrib[name]) for name in ("x", "y", "width", "height"))
        return [(x, y) for x in (left, left + wide) for y in (top, top + high)]
    return [(float(x), float(y)) for x, y in re.findall(r"([-+.0-9e]+),([-+.0-9e]+)", shape.get("d", ""))]
