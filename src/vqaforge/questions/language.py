"""Keeping English punctuation and English words out of what is shown of an article in another language."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from vqaforge.core.numbers import locale_of, normalise
from vqaforge.questions.algebra import Side
from vqaforge.questions.display import Marks, possible_marks
from vqaforge.questions.draft import Draft
from vqaforge.questions.field import Field
from vqaforge.questions.source import Source
from vqaforge.tables.periods import PERIOD

_SUPPLIED = frozenset({"Month", "Year", "Share", "Value"})  # the headers that we give to columns that have none
_OPPOSITE = {".": ",", ",": "."}
_DIGITS = re.compile(r"\d(?:[\d.,' ]*\d)?")


def language_name(language: str) -> str:
    """Name a wiki's language in English. The name goes into instructions, so it never comes from the page."""
    locale = locale_of(language)
    return (locale and locale.english_name) or "the language of its tables"


def marks_of(*sources: Source) -> Marks:
    """Find how the sources punctuate their numbers. What they do not show is taken from their language."""
    possible = possible_marks(sources[0].language)
    if len(possible) == 1:
        return possible[0]
    decimals, groups = Counter[str](), Counter[str]()
    # The numbers of a page's chart may come from its data, which is never punctuated as its reader sees it.
    for field in (field for one in sources if one.table.form == "table" for field in one.fields):
        for row, number in field.numbers.items():
            decimal, group = _marks_in(field.cells[row].text, abs(number))
            decimals[decimal or _OPPOSITE.get(group, "")] += 1
            groups[group] += 1
    return max(possible, key=lambda marks: (decimals[marks.decimal], groups[marks.group]))


def _marks_in(text: str, number: float) -> tuple[str, str]:
    """Return the decimal mark and the mark between thousands that a cell shows, given its value."""
    printed = _DIGITS.search(normalise(text))
    digits, whole = printed[0] if printed else "", str(int(number))
    marks = re.findall(r"\D", digits)
    if not marks or not re.sub(r"\D", "", digits).startswith(whole):  # a time, or a number with a word of scale
        return "", ""
    is_grouped = not digits.startswith(whole)
    return marks[-1] if len(re.sub(r"\D", "", digits)) > len(whole) else "", marks[0] if is_grouped else ""


def with_page_numbers(draft: Draft, sources: Mapping[int, Source]) -> Draft:
    """Have a draft's options written as its sources write their numbers."""
    return replace(draft, style=draft.style.with_marks(marks_of(*(sources[one.table] for one in draft.evidence))))


def page_header(field: Field) -> str:
    """Head a column with the page's own words and its unit. Months and years need no header."""
    name, unit = field.column.name, field.column.unit
    if name in _SUPPLIED:
        return unit or ""
    return f"{name} ({unit})" if unit and unit not in name else name


def part_without_words(side: Side) -> str:
    """Say which rows of a long table are shown: `(1900–1950)` for years, `(…–M)` for names, or `(15/86)`."""
    if not side.excerpt:
        return ""
    if cut := re.search(r"names (up to|from) (.+)$", side.excerpt):
        return f"({cut[2]}–…)" if cut[1] == "from" else f"(…–{cut[2]})"
    if side.source.noun == "month":
        return f"({side.keys[0]}–{side.keys[-1]})"
    years = sorted(str(key) for key in side.keys if PERIOD.fullmatch(str(key)))
    return f"({years[0]}–{years[-1]})" if years else f"({len(side.rows)}/{side.source.size})"
