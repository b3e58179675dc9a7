"""Reading a pie: its shares from the angles, and its names from the legend or from the labels at its slices."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from math import atan2, pi, tau

import numpy as np

from vqaforge.charts.vector.legend import Legend
from vqaforge.charts.vector.numerals import Numeral, numerals_in
from vqaforge.charts.vector.reading import Keys, Reading, Series, Sight, Value
from vqaforge.charts.vector.scene import NEAR, Label, centre
from vqaforge.charts.vector.slices import Pie, Slice
from vqaforge.core.errors import Rejected

BySlice = list[list[Label]]  # some labels for each slice
_REACH = 1.45  # of the radius; a label further out is not a slice's
_WITH_SHARE = re.compile(r"(.*?[^\s\d.,(])[\s:;,(]+([\d.,]+ ?%)\)?|(.*\d)[\s:;(]+([\d.,]+ ?%)\)?")


def read_pie(pie: Pie, labels: Sequence[Label], legend: Legend) -> Reading:
    shares = [100 * one.angle / tau / pie.closure for one in pie.slices]
    error = 100 * (2 * NEAR / (tau * pie.radius) + abs(pie.closure - 1))
    beside = list(_labels_by_slice(pie, labels).values())
    names, own_labels = _named_by_legend(pie, beside, legend) if legend.entries else _named_by_labels(pie, beside)
    figures = [_figures(own, name) for own, name in zip(own_labels, names, strict=True)]
    printed, unit = _printed(figures, shares, error)
    values = [
        Value(number, 0 if printed else error, one.shape.box)
        for one, number in zip(pie.slices, printed or shares, strict=True)
    ]
    rows = sorted(range(len(names)), key=lambda at: legend.rank(names[at]))
    keys = Keys([_split(names[at])[0] for at in rows])
    if len(set(keys.texts)) < len(rows):
        raise Rejected("series-unnamed", "two slices have the same name")
    series = Series("", {row: values[at] for row, at in enumerate(rows)})
    redrawn = [pie.drawn(one, share / 100) for one, share in zip(pie.slices, shares, strict=True)]
    sights = [Sight(one.shape, pie.point(one, one.heading, 0.97 * pie.radius)[None]) for one in pie.slices]
    return Reading("pie", keys, [series], unit, redrawn, sights, [label for own in own_labels for label in own])


def _named_by_legend(pie: Pie, beside: BySlice, legend: Legend) -> tuple[list[str], BySlice]:
    """Each slice's name, and those of the labels beside it that are numbers or repeat the name."""
    names = legend.names([one.shape for one in pie.slices])
    return names, [
        [label for label in own if numerals_in(label.text) or label.text.startswith(name)]
        for own, name in zip(beside, names, strict=True)
    ]


def _named_by_labels(pie: Pie, beside: BySlice) -> tuple[list[str], BySlice]:
    """Each slice's name, which is the nearest words, and the labels that hold its name and its numbers."""
    words = [[label for label in own if not numerals_in(label.text)] for own in beside]
    if not any(words):  # the slices are named by numbers, such as years
        words = [[label for label in own if "%" not in label.text] for own in beside]
    if not all(words):
        raise Rejected("series-unnamed", "a slice has no label, and there is no legend")
    names = [own[0] for own in words]
    outside = [reach for one, name in zip(pie.slices, names, strict=True) if (reach := _reach(pie, one, name)) > 1]
    if any(abs(name.size - names[0].size) > 0.06 * name.size for name in names) or np.ptp(outside or [0]) > 0.25:
        raise Rejected("series-unnamed", "the words around the pie are not set alike, so one may be its title")
    own_labels = [[label for label in own if label in names or numerals_in(label.text)] for own in beside]
    return [name.text for name in names], own_labels


def _figures(labels: Sequence[Label], name: str) -> list[str]:
    """The numbers that a slice prints, on their own or after its name."""
    texts = [name, *(label.text for label in labels if label.text != name)]
    alone = [text for text in texts[1:] if numerals_in(text)]
    return alone + [share for text in texts for share in _split(text)[1:] if numerals_in(share)]


def _reach(pie: Pie, one: Slice, label: Label) -> float:
    return label.box.distance(tuple(one.tip)) / pie.radius


def _labels_by_slice(pie: Pie, labels: Sequence[Label]) -> dict[Slice, list[Label]]:
    """Give each label to the slice whose middle line passes through it, nearest first."""
    found = defaultdict(list)
    for label in labels:
        met = []
        for one in pie.slices:
            start, end = (tuple(pie.point(one, one.heading, share * pie.radius)) for share in (0.25, _REACH))
            if label.box.grown(0.6 * label.size).crossed_by(start, end):
                x, y = np.subtract(centre(label.box), one.tip)
                met.append((abs((atan2(y, x) - one.heading + pi) % tau - pi), one))
        if len(met) > 1 and not numerals_in(label.text) and _reach(pie, met[0][1], label) < 1.2:
            raise Rejected("series-unnamed", f"{label.text!r} stands at more than one slice")
        if met:
            found[min(met, key=lambda pair: pair[0])[1]].append(label)
    return {one: sorted(found[one], key=lambda label: _reach(pie, one, label)) for one in pie.slices}


def _split(text: str) -> list[str]:
    """A label's name, and the share that follows it, as in `Oats (12%)`."""
    match = _WITH_SHARE.fullmatch(text)
    return [part for part in match.groups() if part] if match else [text]


def _printed(texts: Sequence[Sequence[str]], shares: Sequence[float], error: float) -> tuple[list[float], str]:
    """The numbers and their unit, if every slice prints one. Any that is printed must agree with the angles."""
    percents: dict[int, Numeral] = {}
    amounts: dict[int, Numeral] = {}
    for at, own in enumerate(texts):
        for text in own:
            (percents if text.endswith("%") else amounts)[at] = numerals_in(text)[0]
    # What one percent is worth, and the share by which the amounts' rounding may have changed that.
    total = sum(one.value for one in amounts.values()) / (sum(shares[at] for at in amounts) or 1)
    blur = sum(one.step for one in amounts.values()) / (2 * sum(one.value for one in amounts.values()) or 1)
    for numerals, worth, doubt in ((percents, 1, 0), (amounts, total, blur)):
        for at, one in numerals.items():
            if abs(one.value - shares[at] * worth) > error * worth + one.step / 2 + doubt * one.value:
                raise Rejected("picture-differs", f"a slice of {shares[at]:.1f}% is labelled {' and '.join(texts[at])}")
    if len(amounts) == len(shares) and not any(re.search(r"\d\.\d{3}\b", text) for own in texts for text in own):
        return [one.value for one in amounts.values()], amounts[0].unit
    return [one.value for one in percents.values()] if len(percents) == len(shares) else [], "%"
