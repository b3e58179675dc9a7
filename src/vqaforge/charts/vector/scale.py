"""The linear scale between places in the picture and the numbers of an axis."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vqaforge.charts.vector.numerals import YEAR, read_days, read_numerals
from vqaforge.charts.vector.rulers import FACTOR, Ruler
from vqaforge.charts.vector.scene import Floats, Label, X
from vqaforge.core.errors import Rejected

LEAST_TICKS = 3  # two ticks fit a logarithmic axis as well as a linear one
_FINEST = 0.15  # pixels; no coordinate is trusted further than this
LEAP = 1.5 / 365  # years are not equally long on an axis of dates
_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")


@dataclass(frozen=True)
class Scale:
    """The straight line through places whose numbers are known."""

    places: Floats
    numbers: Floats
    slack: float  # how far each of those places may be off, in pixels
    grain: float  # how far a mark may be from where it belongs, in pixels
    unit: str = ""
    dates: bool = False  # the numbers count days

    @cached_property
    def slope(self) -> float:
        """Pixels for one unit."""
        spread = self.numbers - self.numbers.mean()
        return float(spread @ (self.places - self.places.mean()) / (spread @ spread))

    def place(self, number: float) -> float:
        return float(self.places.mean() + (number - self.numbers.mean()) * self.slope)

    def number(self, place: float) -> float:
        return float(self.numbers.mean() + (place - self.places.mean()) / self.slope)

    def tolerance(self, place: float) -> float:
        """The pixels by which a mark here may be misjudged, if every known place is off in the worst direction."""
        spread = self.places - self.places.mean()
        weights = 1 / len(spread) + (place - self.places.mean()) * spread / (spread @ spread)
        return float(self.slack * np.abs(weights).sum() + self.grain)

    def error(self, place: float) -> float:
        return self.tolerance(place) / abs(self.slope)

    def are_wholes(self, places: Sequence[float]) -> bool:
        """Whether the places are all at 100, or all at 1, as the tops of stacked shares are."""
        return any(all(abs(self.number(at) - whole) <= self.error(at) for at in places) for whole in (1, 100))

    @property
    def misfit(self) -> float:
        """The furthest that a known place is from the line."""
        return float(np.abs(self.places - [self.place(number) for number in self.numbers]).max())


def scale_of(ruler: Ruler, file_unit: float) -> Scale | None:
    """The ruler's scale, or None unless its labels are numbers or dates at even steps."""
    numerals = read_numerals(ruler.texts)
    numbers = np.array([numeral.value for numeral in numerals] if numerals else read_days(ruler.texts) or [], float)
    units = {numeral.unit for numeral in numerals or () if numeral.value}
    years = ruler.direction == X and all(YEAR.fullmatch(text) for text in ruler.texts)
    least = 2 if years and ruler.ticks else LEAST_TICKS
    if len(numbers) < least or len(units) > 1 or abs(np.sign(np.diff(numbers)).sum()) < len(numbers) - 1:
        return None
    places, rounding = _unrounded(ruler.places, file_unit) if ruler.ticks else (ruler.places, 0.0)
    slack = rounding if ruler.ticks else _label_slack(ruler)
    scale = Scale(places, numbers, slack, rounding + _FINEST, "".join(units), dates=not numerals)
    uneven = LEAP * abs(scale.slope) * years
    if scale.misfit > 1.5 * slack + uneven + _FINEST:
        return None
    return replace(scale, slack=max(slack, scale.misfit))


def _unrounded(places: Floats, file_unit: float) -> tuple[Floats, float]:
    """The ticks' true places, and how far the file's rounding may have moved them.

    Vega rounds a tick to a whole unit and then adds a half to draw it crisply, but does neither to the marks.
    """
    own = places / file_unit
    if np.allclose(own % 1, 0.5, atol=0.002):
        return places - file_unit / 2, file_unit / 2
    step = next((step for step in (1, 0.1) if np.allclose(own, np.round(own / step) * step, rtol=0, atol=0.002)), 0.01)
    return places, step * file_unit / 2


def _label_slack(ruler: Ruler) -> float:
    """How far the middle of a label may be from the place that it names."""
    guessed = ruler.direction == X and ruler.labels[0].anchor != 0.5
    share = 0.4 if not ruler.labels[0].is_level else 0.04 if ruler.direction == X else 0.08
    return share * ruler.size + guessed * max(label.doubt for label in ruler.labels) / 4


def with_factor(scale: Scale, label: Label) -> Scale:
    """Apply the factor and the offset that a label at the end of the axis states."""
    match = FACTOR.fullmatch(label.text)
    assert match
    power, offset = ((text or "0").translate(_PLAIN) for text in (match[1] or match[2], match[3]))
    if abs(int(power)) > 30:
        raise Rejected("axis-unreadable", f"its factor {label.text} is out of range")
    return replace(scale, numbers=scale.numbers * 10.0 ** int(power) + float(offset))


def why_not_linear(rulers: Sequence[Ruler]) -> Rejected:
    """Name the reason why none of these rulers gives the values a scale."""
    for ruler in rulers:
        if not (numerals := read_numerals(ruler.texts)):
            continue
        numbers = np.array([numeral.value for numeral in numerals])
        if len(numbers) < LEAST_TICKS:
            return Rejected("axis-unreadable", f"the value axis has fewer than {LEAST_TICKS} labelled ticks")
        if numbers.min() > 0 and np.ptp(numbers) and Scale(ruler.places, np.log(numbers), 0, 0).misfit < 2:
            return Rejected("axis-unreadable", "the value axis is logarithmic")
        return Rejected("axis-unreadable", f"the value axis is broken or uneven: {', '.join(ruler.texts[:8])}")
    return Rejected("axis-unreadable", "no axis with numbers was found")
