"""Ratios that a document's own headers or arithmetic license, such as calls answered out of calls received."""

from __future__ import annotations

import re

from vqaforge.questions.documents.meaning import STATE
from vqaforge.questions.field import Field
from vqaforge.questions.source import Source
from vqaforge.recipe.vocabulary import Ratio

_THINGS_IN_A_STATE = re.compile(rf"(?:total )?(?:(.*s) )?({STATE})")
_ALL_OF_THEM = ("due", "received", "eligible", "invited", "offered", "sent", "submitted")
_NEARLY_ALL = 0.85  # above this share, every wrong option would lie below the key
_FEWEST_ROWS = 4  # fewer are seldom names that a question could offer, but `yes` and `no`


def rate_of(source: Source, x: Field, y: Field) -> tuple[str, Ratio] | None:
    """Name the share that `x` is of `y`, if both count the same things or the table prints that share."""
    assert x.meaning and y.meaning
    part, whole = (_THINGS_IN_A_STATE.fullmatch(one.name.lower()) for one in (x.meaning, y.meaning))
    is_within = all(0 <= number <= y.numbers.get(row, number) for row, number in x.numbers.items())
    if not part or not is_within or source.size < _FEWEST_ROWS or (x.column.type, y.column.type) != ("number",) * 2:
        return None
    is_printed = any(
        one.kind == "quotient" and one.operands == (x, y) and one.result.column.type == "percent"
        for one in source.identities
    )
    if whole and whole[1] == part[1] and (is_printed or whole[2] in _ALL_OF_THEM):
        base = f"those {whole[2]}"
    elif y.meaning.counted and (is_printed or y.meaning.name == part[1]):
        base = f"all {y.meaning.name}"
    else:
        return None
    things, state = part.groups()
    everything = y.meaning.name if y.meaning.counted else base
    percentage = f"percentage of {things} {state}" if things else f"percentage {state}"
    percentage += f", out of {base}" * (y.meaning.name != things)
    highest, lowest = (f"had the {end} {percentage}" for end in ("highest", "lowest"))
    one = f"Roughly what percentage of {_of_one_row(source, everything)} were {state}"
    is_named = " of " not in source.noun  # one `brand of first dose` cannot be called by its name alone
    is_nearly_all = sum(x.numbers.values()) > _NEARLY_ALL * sum(y.numbers.values())
    ratio = Ratio(
        of=x.id, per=y.id, share=True, highest=highest, lowest=lowest, one=one * (is_named and not is_nearly_all)
    )
    return f"share of {everything} that were {state}", ratio


def _of_one_row(source: Source, everything: str) -> str:
    """Call all that one row has, with `{}` for its name: `the doses due in {}`, or `{}'s calls`."""
    if (
        source.kind_of(source.noun) == "places"
        or source.noun.endswith(("group", "band"))
        or everything.startswith("those ")
    ):
        return f"{'' if everything.startswith('those ') else 'the '}{everything} in {{}}"
    return f"{{}}'s {everything.removesuffix(' received')}"
