"""Which values may stand beside the answer to a model's query, and how they are written."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from vqaforge.core.errors import Rejected
from vqaforge.proof.shape import ResultShape
from vqaforge.questions.display import Style, decimals_of
from vqaforge.questions.draft import Draft
from vqaforge.questions.entities import resembles
from vqaforge.questions.field import LONGEST_NAME, Field
from vqaforge.questions.skills.arithmetic import count_pool
from vqaforge.questions.written.brief import mentions

_SPREAD = {"sum": (0.6, 1.45), "mean": (0.6, 1.45)}  # of the answer: others have half to double
_SMALL = 12  # units of the last digit, below which a share of the answer leaves too few rivals


def with_options(draft: Draft, shape: ResultShape, fields: Mapping[tuple[str, str], Field], *, english: bool) -> Draft:
    """Give a draft the style of its options, and the pool or bounds from which wrong ones are drawn."""
    value, origins = shape.value, [fields[place] for place in shape.columns]
    if shape.kind == "cell" or isinstance(value, str):
        if len(origins) != 1 and isinstance(value, str):
            raise Rejected("bad-options", "a text answer must be one cell of one column")
        draft = _of_cell(draft, *shape.columns[0], origins[0])
    elif shape.kind == "count":
        most = max(len(data.rows) for data in draft.sources.values())
        draft = replace(draft, pool=count_pool(int(value), 0, max(most, int(value))))
    else:
        style = _style(shape, value, origins)
        draft = replace(draft, style=style, bounds=_bounds(shape.kind, value, 10**-style.decimals))
    if english:
        return draft
    style = Style() if draft.style.form == "ordinal" else draft.style
    return replace(draft, style=replace(style, grouped=False, scale=""))


def _of_cell(draft: Draft, source: str, column: str, field: Field) -> Draft:
    """Offer other cells of the answer's column, since a source alone rules out a value that stands nowhere in it."""
    answer = draft.expected
    cells = dict.fromkeys(cell for cell in draft.sources[source].column(column) if cell is not None)
    if not isinstance(answer, str):
        return replace(draft, style=field.style, pool=tuple(cells))
    if len(answer) > 2 * LONGEST_NAME or "\n" in answer:
        raise Rejected("bad-options", "the answer must be one short name or number, and this cell holds more")
    if len(answer) > 2 and mentions(draft.question, answer):
        raise Rejected("key-in-question", f"the wording contains the answer, {answer!r}")
    short = (name for name in map(str, cells) if len(name) <= 2 * LONGEST_NAME and "\n" not in name)
    # Dates resemble each other, but are not taken for each other.
    distinct = (name for name in short if field.is_typed or not resembles(name, answer))
    return replace(draft, pool=tuple(name for name in distinct if len(name) <= 2 or not mentions(draft.question, name)))


def _style(shape: ResultShape, value: float, origins: list[Field]) -> Style:
    styles = [field.style for field in origins]
    printed = max((style.decimals for style in styles), default=0)
    decimals = max(printed if shape.decimals is None else shape.decimals, decimals_of(value))
    if shape.kind not in ("sum", "difference", "mean") or not styles:
        return Style(decimals=decimals)
    if shape.kind != "mean":  # these gain no digits
        decimals = max(min(decimals, printed), decimals_of(value))
    units = {(style.form, style.prefix, style.suffix, style.scale) for style in styles}
    # The gap between two percentages is in points, between two places in places, and between two years in years.
    same = len(units) == 1 and styles[0].form != "ordinal" and (shape.kind != "difference" or styles[0].suffix != "%")
    scale = styles[0].scale if shape.kind != "mean" else ""
    return replace(styles[0] if same else Style(), decimals=decimals, signed=False, scale=scale if same else "")


def _bounds(kind: str, value: float, unit: float) -> tuple[float, float]:
    """Keep options on the answer's side of zero, and of one for a ratio, since the wording tells a reader that much."""
    size = abs(value)
    low, high = (size * factor for factor in _SPREAD.get(kind, (0.45, 2)))
    if size < _SMALL * unit:
        low, high = min(size, max(unit, size - 5 * unit)), size + 6 * unit
    if kind == "ratio" and size != 1:
        low, high = (max(low, 1 + unit), high) if size > 1 else (low, min(high, 1 - unit))
    if kind == "ratio" and 1 < size <= 100:
        high = min(high, 100)
    return (low, high) if value >= 0 else (-high, -low)
