"""Whether a chart's picture bears out a reading: its OCR, and the marks that the OCR's boxes lead to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from PIL import Image

from vqaforge.charts.reading.axes import Lanes, find_lanes
from vqaforge.charts.reading.bars_and_lines import Confirmed, check_plot, refuse
from vqaforge.charts.reading.ink import Ink
from vqaforge.charts.reading.labels import Lettering, TextSpan
from vqaforge.charts.reading.pie import check_pie, find_rim
from vqaforge.charts.reading.reply import ChartReading
from vqaforge.core.errors import Rejected
from vqaforge.ocr.read import read_lines

MAX_CHARACTERS = 5000
_SIDE = 1400  # OCR reads small type better enlarged
_LEAST_SIDE = 640


def look_at(image: Image.Image) -> Ink:
    """Run OCR on a picture, and return both at a size that suits the measuring of marks."""
    large, size = _resized(image, _SIDE), image.size
    image = _resized(image, min(max(*image.size, _LEAST_SIDE), _SIDE))
    lines = [line for line in read_lines(large) if line.is_legible]
    if sum(len(line.text) for line in lines) > MAX_CHARACTERS:
        raise Rejected("chart-not-tabulable", f"it has more than {MAX_CHARACTERS:,} characters of text")
    return Ink(image, Lettering(lines, max(image.size) / max(large.size)), size)


def confirm(reading: ChartReading, ink: Ink) -> Confirmed:
    """Confirm a reading, transposed if need be to match the chart, or raise `Rejected` with the likeliest fault."""
    faults = []
    for check in _checks(reading, ink):
        try:
            return check()
        except Rejected as fault:
            faults.append(fault)
    if faults:
        raise faults[0]
    absent = next((label for label in reading.categories if not ink.lettering.find(label)), None)
    raise refuse(f"the label {absent!r} is not on the chart" if absent else "its labels do not stand along an axis")


def _checks(reading: ChartReading, ink: Ink) -> Iterator[Callable[[], Confirmed]]:
    """Yield a check for each way in which the reading may lie on the picture."""
    lettering = ink.lettering
    notations = {tuple(lettering.numbers(*notation)): None for notation in lettering.notations()}
    places = [lettering.find(label) for label in reading.categories]
    if reading.form == "pie" or (reading.form is None and find_rim(ink) is not None):
        yield from (partial(check_pie, reading, places, numbers, ink) for numbers in notations)
        return
    ways = [(reading, places)]
    if len(reading.series) > 1:
        ways.append((reading.transposed(), [lettering.find(name) for name in reading.series]))
    elif all(places) and ink.key_colours([found[0] for found in places]):  # bars that only a legend names
        whole = Lanes(0, (ink.drawn.shape[0] / 3,), (None,))
        yield from (partial(_by_legend, reading, whole, numbers, ink) for numbers in notations)
    for turned, found in ways:
        for lanes in find_lanes(turned.categories, found):
            yield from (partial(check_plot, turned, lanes, numbers, ink) for numbers in notations)


def _by_legend(reading: ChartReading, whole: Lanes, numbers: Sequence[TextSpan], ink: Ink) -> Confirmed:
    seen = check_plot(replace(reading.transposed(), form="bar"), whole, numbers, ink)
    return replace(seen.transposed(), reading=reading)


def _resized(image: Image.Image, side: int) -> Image.Image:
    width, height = (max(1, round(length * side / max(image.size))) for length in image.size)
    return image.resize((width, height), Image.Resampling.LANCZOS)
