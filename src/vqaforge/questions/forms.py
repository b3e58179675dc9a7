"""Which forms of chart suit some columns, and which of their neighbours each form can show with them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import attrgetter
from random import Random

from vqaforge.charts.drawing.chart import ChartKind
from vqaforge.questions.draft import Evidence
from vqaforge.questions.field import Field
from vqaforge.questions.views import Form, View

_FLAT = 0.12  # bars that all lie this close together show nothing
_ONE_SCALE = 4  # times as large as another, beyond which a series dwarfs it
_DECADES = 50  # times as large as the smallest value, from which an axis is logarithmic
_FEW_SHADES = 15  # likewise, from which most cells of a heatmap would have one colour
_FEWEST_POINTS = 5  # of a line or a scatter plot
_BARS = ("bar", "grouped-bar")


def plain_chart(view: View, rng: Random) -> Evidence | None:
    """Draw a view's columns and no others, with their values printed, if they can be drawn."""
    return first_chart(view, plain_forms(view, rng), rng.getrandbits(32), printed=True)


def first_chart(view: View, forms: Iterable[Form], seed: int, *, printed: bool) -> Evidence | None:
    charts = (view.chart(form, seed, printed=printed) for form in forms if not _is_flat(view, form))
    return next(filter(None, charts), None)


def plain_forms(view: View, rng: Random) -> list[Form]:
    """List the forms that show just a view's columns, the most fitting first."""
    columns, source = tuple(view.columns), view.side.source
    if not columns or not all(can_plot(view, one) for one in columns):
        return []
    if _is_a_pyramid(view, columns):
        return [Form("pyramid", columns), Form("grouped-bar", columns)]
    if not _share_a_scale(view, columns):
        return [Form("small-multiples", columns)]
    bars = Form("bar" if len(columns) == 1 else "grouped-bar", columns)
    log = _spans_decades(view, columns) and rng.random() < 0.7
    if source.table.form == "line" or (_suits_a_line(view) and (_is_uneven(view) or rng.random() < 0.75)):
        return [*[Form("line", columns, log=True)] * log, Form("line", columns), bars]
    if _is_a_whole(view) and (source.table.form == "pie" or rng.random() < 0.5):
        return [Form(rng.choice(("pie", "donut")), columns), bars]
    return [*[bars._replace(log=True)] * log, bars]


def wider_forms(view: View, neighbours: Sequence[Field], most: int, rng: Random) -> list[Form]:
    """List the forms that show up to `most` of the neighbours as well, in a random order that favours the rarer."""
    if not view.columns or not all(can_plot(view, one) for one in view.columns):
        return []
    forms = list(_wider(view, [one for one in neighbours if can_plot(view, one)], most))
    # Nearly any columns make panels, so those give way to a form that says something about these.
    return sorted(forms, key=lambda form: rng.random() + 0.45 * (form.kind == "small-multiples"))


def can_plot(view: View, field: Field) -> bool:
    numbers = view.numbers(field)
    is_full = len(numbers) == len(view.rows) and numbers.count(0) * 2 <= len(numbers)
    return field.column.role == "measure" and field.column.type != "duration" and is_full


def _wider(view: View, neighbours: Sequence[Field], most: int) -> Iterator[Form]:
    needed, is_line = list(view.columns), _suits_a_line(view)
    alike = list(needed)
    for one in neighbours:
        alike += [one] * _share_a_scale(view, [*alike, one])
    unlike = [one for one in neighbours if one not in alike]

    def form(kind: ChartKind, columns: Iterable[Field]) -> Form:
        return Form(kind, tuple(sorted(columns, key=attrgetter("place"))))

    if len(alike) > len(needed):
        some = alike[: len(needed) + most]
        yield form("pyramid" if _is_a_pyramid(view, some) else "line" if is_line else "grouped-bar", some)
        if len(alike) > 2 and _hold_one_measure(alike) and not _spans_decades(view, alike, _FEW_SHADES):
            yield form("heatmap", alike[:6])
    if parts := _parts_of_a_whole(view, neighbours):
        yield form("stacked-area" if is_line else "stacked-bar", parts)
    if unlike:
        yield form("small-multiples", [*needed, *unlike[:most]])
    if unlike and len(needed) == 1:
        amount, level = sorted((needed[0], unlike[0]), key=lambda one: not _is_an_amount(one))
        if is_line and _is_an_amount(amount) and not _is_uneven(view):
            yield Form("bar-line", (amount, level))
        elif not view.is_timed and len(view.rows) >= _FEWEST_POINTS and view.side.key.has_names:
            yield form("scatter", (amount, level))


def _share_a_scale(view: View, fields: Sequence[Field]) -> bool:
    tops = [max(map(abs, view.numbers(field))) for field in fields]
    units = {(field.column.unit, field.column.scale, bool(field.meaning and field.meaning.counted)) for field in fields}
    return len(units) == 1 and max(tops) <= _ONE_SCALE * min(tops)


def _hold_one_measure(fields: Sequence[Field]) -> bool:
    """Whether one scale of colours can mean the same for all: they have a unit, or are one measure at other times."""
    return bool(fields[0].column.unit) or len({field.meaning and field.meaning.measure for field in fields}) == 1


def _parts_of_a_whole(view: View, neighbours: Sequence[Field]) -> Sequence[Field]:
    """Find columns that may be stacked, if they include the view's and all may be shown.

    They add up to another column of the table, or are the same amount at the same time for different owners.
    """
    shown, first = [*view.columns, *neighbours], view.columns[0].meaning
    groups: list[Sequence[Field]] = [one.operands for one in view.side.source.identities if one.kind == "sum"]
    if first and first.additive and first.owner:
        groups.append(
            [
                one
                for one in shown
                if one.meaning and one.meaning.owner and replace(one.meaning, owner=first.owner) == first
            ]
        )
    fitting = (parts for parts in groups if {*view.columns} < {*parts} <= {*shown})
    return next((parts for parts in fitting if all(min(view.numbers(one)) >= 0 for one in parts)), ())


def _is_a_whole(view: View) -> bool:
    """Whether the rows share out one amount among them, and none is missing."""
    source, (first, *others) = view.side.source, view.columns
    if others or len(view.rows) < source.size or source.is_timed:
        return False
    if source.table.form == "pie":
        return not source.table.summary_rows
    return bool(first.meaning and first.meaning.measure in ("votes", "seats", "population") and source.is_whole)


def _is_a_pyramid(view: View, fields: Sequence[Field]) -> bool:
    measures = {field.meaning and field.meaning.measure for field in fields}
    return (
        view.side.source.noun == "age group"
        and len(fields) == 2
        and measures == {"male population", "female population"}
    )


def _is_an_amount(field: Field) -> bool:
    return bool(field.meaning and (field.meaning.additive or field.meaning.counted))


def _suits_a_line(view: View) -> bool:
    return view.is_timed and len(view.rows) >= _FEWEST_POINTS


def _is_uneven(view: View) -> bool:
    """Whether the periods lie at uneven distances, which bars side by side would hide."""
    return len({later - earlier for earlier, later in pairwise(view.times)}) > 1


def _spans_decades(view: View, fields: Sequence[Field], factor: float = _DECADES) -> bool:
    numbers = [number for field in fields for number in view.numbers(field)]
    return 0 < min(numbers) * factor < max(numbers)


def _is_flat(view: View, form: Form) -> bool:
    if form.kind not in _BARS or view.side.source.table.form != "table":
        return False
    numbers = [number for field in form.columns for number in view.numbers(field)]
    return max(numbers) - min(numbers) < _FLAT * (max(*numbers, 0) - min(*numbers, 0))
