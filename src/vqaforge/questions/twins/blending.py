"""Blending an edit into the figures around it, so that a reader cannot pick it out."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise, product
from random import Random
from statistics import StatisticsError, linear_regression, median

from vqaforge.questions.field import Field
from vqaforge.questions.twins.figures import Figures, Moves, Place, Steps
from vqaforge.questions.twins.looks import is_shares

_NOISE = (0.03, 0.15)  # the least and the most, as a share of a number's size
_DECOYS = 0.3  # of a column's rows


def spread(figures: Figures, moves: Moves, width: int) -> Moves:
    """Let the periods within about `width` of an edit move with it, or the other shares of a whole make up for it."""
    edits, shifts = figures.steps_of(moves), dict[Place, float]()
    for field in dict.fromkeys(field for field, _ in edits):
        rows, own = figures.rows(field), {row: step for (one, row), step in edits.items() if one is field}
        others = [row for row in rows if row not in own and figures.is_free((field, row))]
        if is_shares(field):
            idle = {row: field.numbers[row] for row in others if (field, row) not in figures.deciding}
            rest = sum(idle.values()) or math.inf
            shifts |= {(field, row): -sum(own.values()) * share / rest for row, share in idle.items()}
        elif width and figures.is_timed(field):
            for row in others:
                away = ((rows.index(row) - rows.index(edited)) / width for edited in own)
                shifts[field, row] = sum(
                    step * math.exp(-(far**2) / 2) for step, far in zip(own.values(), away, strict=True)
                )
    return figures.moved(shifts) | moves


def with_followers(figures: Figures, moves: Moves) -> Moves:
    """Move the columns that are not needed as far as they usually go with the edited ones."""
    steps = {
        (other, row): _slope(field, other) * (float(new or 0) - field.numbers[row])
        for view, ((field, row), new) in product(figures.views.values(), moves.items())
        if field in view.columns and row in view.rows and row in field.numbers
        for other in view.columns
        if other in figures.ranges and other not in figures.read
    }
    return figures.moved(steps) | moves


def decoys(figures: Figures, moves: Moves, rng: Random) -> Iterator[Moves]:
    """Yield edits of other rows that are as large as the real one, each to be tried in turn."""
    steps = figures.steps_of(moves)
    if not (edited := [place for place in steps if place[0] in figures.read]):
        return
    field, row = max(edited, key=lambda place: abs(steps[place]) / figures.size(place))
    share, rows = steps[field, row] / figures.size((field, row)), figures.rows(field)
    places = [(field, one) for one in rows if one != row and figures.is_free((field, one))]
    for place in rng.sample(places, min(len(places), math.ceil(_DECOYS * len(rows)))):
        # Up by a half is as plain to see as down by a third.
        factor = (1 + abs(share)) ** (rng.choice((1, -1)) * rng.uniform(0.7, 1.2))
        yield with_followers(figures, spread(figures, figures.moved({place: (factor - 1) * figures.size(place)}), 1))


def noise(figures: Figures, moves: Moves, rng: Random) -> Moves:
    """Move every number that has not moved yet, by more the larger the edits are."""
    largest = max((abs(step) / figures.size(place) for place, step in figures.steps_of(moves).items()), default=0)
    share, steps = min(max(0.6 * largest, _NOISE[0]), _NOISE[1]), dict[Place, float]()
    for field in figures.ranges:
        own = {
            place: step
            for place, step in _drift(figures, field, share, rng).items()
            if place not in moves and figures.is_free(place)
        }
        total = sum(field.numbers[row] for _, row in own)
        surplus = sum(own.values()) / total if total and is_shares(field) else 0
        steps |= {(field, row): step - surplus * field.numbers[row] for (_, row), step in own.items()}
    return figures.moved(steps)


def _drift(figures: Figures, field: Field, share: float, rng: Random) -> Steps:
    """Draw a step for each row. Along a line, most of it is a slow wave, so that a smooth line stays smooth."""
    rows, unit = figures.rows(field), figures.ranges[field].unit
    is_a_line = figures.is_timed(field) and len(rows) > 2
    rise = median(abs(field.numbers[b] - field.numbers[a]) for a, b in pairwise(rows)) if is_a_line else math.inf
    period, phase = rng.uniform(0.4, 1) * len(rows), rng.uniform(0, math.tau)
    steps = {}
    for at, row in enumerate(rows):
        size = share * figures.size((field, row))
        wave = size * math.sin(phase + math.tau * at / period) * is_a_line
        is_tiny = abs(field.numbers[row]) <= 2 * unit
        steps[field, row] = 0 if is_tiny else wave + rng.gauss(0, max(min(size, 0.2 * rise), 0.6 * unit))
    return steps


def _slope(field: Field, other: Field) -> float:
    rows = sorted(field.numbers.keys() & other.numbers.keys())
    try:
        return linear_regression([field.numbers[row] for row in rows], [other.numbers[row] for row in rows]).slope
    except StatisticsError:
        return 0
