"""Heading a column of an English table that we show apart from its neighbours, or as a series of a chart."""

from __future__ import annotations

import re

from vqaforge.questions.entities import folded
from vqaforge.questions.field import Field
from vqaforge.tables.periods import PERIOD

_MARKS = re.compile(r"(?<=\w)[#*†‡]+")  # which point to a note that is not shown
_ANY_AMOUNT = re.compile(r"#|no\.?|number|%", re.IGNORECASE)
_WHEN = re.compile(rf"(?:census |year,? )?{PERIOD.pattern}(?: census)?", re.IGNORECASE)
_ASIDE = re.compile(r" ?\([^()]*\)")
_ABBREVIATION = re.compile(r"[A-Za-z$']{0,5}\.?")


def heading(field: Field) -> str:
    """Keep the page's words, but say what the column measures where they do not, and add its unit.

    `Pop 2030` becomes `Population, 2030`, `GF` becomes `Goals scored`, and `Voss / #` becomes `Voss (votes)`.
    """
    headers, meaning, unit = [_MARKS.sub("", one) for one in field.column.headers], field.meaning, field.column.unit
    name = ", ".join(headers)
    if meaning and meaning.understood and meaning.measure:
        words = [one for one in headers if not _ANY_AMOUNT.fullmatch(one)]
        is_cut = len(words) < len(headers) or bool(meaning.owner)
        name = _explained(", ".join(words), meaning.name, is_cut=is_cut)
    if not unit or unit in name or field.column.type == "duration":
        return name
    return f"{name[:-1]}, {unit})" if name.endswith(")") else f"{name} ({unit})"


def _explained(header: str, measure: str, *, is_cut: bool) -> str:
    asides, bare = "".join(_ASIDE.findall(header)), _ASIDE.sub("", header)
    when = [match[0].lower().removeprefix("year, ") for match in _WHEN.finditer(bare)]
    rest = _WHEN.sub("", bare).strip(" ,")
    if folded(measure) in folded(header):
        return header
    if rest.lower() == "total":
        return ", ".join([f"Total {measure}", *when]) + asides
    if (_ABBREVIATION.fullmatch(rest) or measure.startswith(rest.lower())) and not (
        is_cut and rest
    ):  # then the rest says whose it is
        return ", ".join([measure[0].upper() + measure[1:], *when]) + asides
    says_little = not re.search(r"[^\W\d_]{6}", rest) and not {*folded(measure).split()} & {*folded(rest).split()}
    return f"{header} ({measure})" if is_cut or says_little else header
