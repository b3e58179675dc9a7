"""Naming the places along the category or x axis at which marks stand."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

import numpy as np

from vqaforge.charts.vector.axes import Axis
from vqaforge.charts.vector.reading import Keys, rounded, stated_error
from vqaforge.charts.vector.rulers import Ruler, leeway
from vqaforge.charts.vector.scale import LEAP, Scale
from vqaforge.charts.vector.scene import Floats
from vqaforge.core.errors import Rejected

MAX_ROWS = 500
_DISTINCT = 0.3  # a whole number is told from its neighbours if the error is below this


def read_keys(axes: Sequence[Axis], slots: Floats) -> Keys:
    """Name each slot, which is the start and the end of a bar or a group of bars, or twice the place of a point."""
    if not 2 <= len(slots) <= MAX_ROWS:
        raise Rejected("chart-not-tabulable", f"it has {len(slots)} rows, and a table has from 2 to {MAX_ROWS}")
    found = [keys for axis in axes if (keys := _keys(axis, slots))]
    if not found:
        raise Rejected("axis-unreadable", "the marks do not stand at the labels of an axis, or some have no label")
    if any(keys.texts != found[0].texts for keys in found):
        raise Rejected("axis-unreadable", "it is not clear which marks the slanted labels point at")
    if len(set(found[0].texts)) < len(slots):
        raise Rejected("axis-unreadable", "two rows have the same label")
    return found[0]


def _keys(axis: Axis, slots: Floats) -> Keys | None:
    ruler, scale = axis.ruler, axis.scale
    middles, bars = slots.mean(axis=1), bool(np.ptp(slots, axis=1).any())
    named = _labels_at(ruler, slots)
    if scale is None:
        complete = named is not None and (len(named) == len(ruler.labels) or not bars)
        return Keys(named, 0.0, axis.labels) if named and complete else None
    exact = _exact(scale, middles)
    if named and _are_on_ticks(scale, middles):
        as_printed = len(axis.labels) == len(ruler.labels) and not scale.dates  # a factor changes what labels mean
        texts = exact or (named if as_printed else None)
        return Keys(texts, 0.0, axis.labels) if texts else None
    if bars and named:  # bars beside their labels could also be at other numbers, unless there are none between
        off_centre = exact is None or exact == named
        return Keys(named, 0.0, axis.labels) if off_centre and len(named) == len(ruler.labels) else None
    if bars and (slots[1:, 0] - slots[:-1, 1]).max() < 1 and np.abs(ruler.places[:, None] - middles).min() > 2:
        raise Rejected("chart-not-tabulable", "it is a histogram, whose bars stand for ranges")
    if exact:
        return Keys(exact, 0.0, axis.labels)
    return None if bars or scale.dates or not ruler.ticks else _measured(axis, scale, middles)


def _measured(axis: Axis, scale: Scale, places: Floats) -> Keys:
    """The x values of points that stand between whole numbers."""
    error = max(_error(scale, place) for place in places)
    texts = [rounded(scale.number(place), error) for place in places]
    if axis.starts_at_edge and _counts_years(scale) and abs(places[0] - scale.places[0]) <= scale.tolerance(places[0]):
        # The ticks may be counted from the first point's date, whichever day of its year that is.
        return Keys(texts, round(1 + stated_error(error), 12), axis.labels)
    return Keys(texts, stated_error(error), axis.labels)


def _labels_at(ruler: Ruler, slots: Floats) -> list[str] | None:
    """The label of each slot, if each has exactly one to itself."""
    pitch = np.diff(ruler.places).min()
    leeways = np.array([min(3.0 if ruler.ticks else leeway(one, ruler.direction), pitch / 4) for one in ruler.labels])
    inside = (slots[:, :1] - leeways <= ruler.places) & (ruler.places <= slots[:, 1:] + leeways)
    if (inside.sum(axis=1) != 1).any() or (inside.sum(axis=0) > 1).any():
        return None
    return [ruler.texts[at] for at in inside.argmax(axis=1)]


def _are_on_ticks(scale: Scale, places: Floats) -> bool:
    return all(np.abs(scale.places - place).min() <= scale.tolerance(place) for place in places)


def _counts_years(scale: Scale) -> bool:
    return not scale.dates and bool(1000 < scale.numbers.min() < scale.numbers.max() < 2500)


def _error(scale: Scale, place: float) -> float:
    return scale.error(place) + LEAP * _counts_years(scale)


def _exact(scale: Scale, places: Floats) -> list[str] | None:
    """The whole numbers, months or days on which all the places stand, if they do."""
    numbers = np.array([scale.number(place) for place in places])
    errors = np.array([_error(scale, place) for place in places])
    if scale.dates:
        return _dates(numbers, errors)
    whole = np.round(numbers)
    if errors.max() < _DISTINCT and (np.abs(numbers - whole) <= errors).all():
        return [f"{number + 0:.0f} {scale.unit}".strip() for number in whole]
    return None


def _nearest_new_year(day: float) -> date:
    return date(date.fromordinal(round(day) + 182).year, 1, 1)


def _dates(days: Floats, errors: Floats) -> list[str] | None:
    if not 366 < days.min() < days.max() < date.max.toordinal() - 366:
        return None
    if errors.max() < 60 and all(abs(day - _nearest_new_year(day).toordinal()) <= errors.max() for day in days):
        return [str(_nearest_new_year(day).year) for day in days]
    months = [date.fromordinal(round(day) + 14).replace(day=1) for day in days]
    if errors.max() < 8 and (np.abs(days - [month.toordinal() for month in months]) <= errors).all():
        return [f"{month:%B %Y}" for month in months]
    if errors.max() < _DISTINCT and (np.abs(days - np.round(days)) <= errors).all():
        return [date.fromordinal(round(day)).isoformat() for day in days]
    return None
