"""What a document's table means. Its headers are mostly plain English, and its title often names its measure."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vqaforge.core.document import Document
from vqaforge.core.table import Table
from vqaforge.core.titles import names_a_subject
from vqaforge.core.units import is_currency
from vqaforge.questions.field import Field, fields_of
from vqaforge.questions.meaning import Meaning, TableMeaning
from vqaforge.questions.meaning.by_vocabulary import read_meaning
from vqaforge.questions.meaning.nouns import noun_of
from vqaforge.questions.subject import lowered
from vqaforge.recipe.expressions import whole_words
from vqaforge.recipe.vocabulary import Vocabulary
from vqaforge.tables.header import read_header
from vqaforge.tables.periods import PERIOD, period_in, time_named

STATE = r"(?:[a-z]+(?:ed|able|ible)|given|taken|sent|sold|paid|made|met|won|lost|(?:over)?due)"  # `answered`, `due`
_DAY = re.compile(rf"\b(?:as )?(?:at|of|on|to) \d\d? [a-z]+ {PERIOD.pattern}", re.IGNORECASE)
_QUARTER = re.compile(rf"\b(?:{PERIOD.pattern} )?Q[1-4]\b(?: {PERIOD.pattern})?")
_NO_WORDS = re.compile(rf"\([^()]*\)|(?:\b(?:in|FY) ?)?{PERIOD.pattern}|^(?:total )?(?:number|no\.) of |[,:*%]", re.I)
_COUNTED = re.compile(rf"(?:[\w-]+ ){{0,2}}[a-z]+[^su]s {STATE}")
_NO_AMOUNT = re.compile(
    r"\b(?:per|rates?|ratios?|average|avg|mean|median|index|share|percent(?:age)?|proportion|prices?|scores?|ratings?"
    r"|rank(?:ing)?s?|change|growth|increase|cuts?|variance|margins?|cumulative)\b|[%/]",
    re.IGNORECASE,
)
_A_RATE = re.compile(r"(?:[a-z-]+ ){0,2}(?:rate|share|coverage|occupancy|turnover|attendance|satisfaction)")
_PEOPLE_IN_A_STATE = re.compile(rf"(?:(?:share|percentage|proportion) of )?((?:[a-z]+s|staff|people) {STATE})\b")
_KIND_OF_ROWS = re.compile(r"\(([a-z]+) (?:categories|groups)\)")


def read_document_meaning(table: Table, document: Document, vocabulary: Vocabulary) -> TableMeaning:
    """Start from what the vocabulary says of an article's table, and read the rest of the headers as plain English."""
    usual, fields = read_meaning(table, document, vocabulary), fields_of(table)
    labels = [one for one in (table.caption, *reversed(table.section), document.title) if one and names_a_subject(one)]
    reader = _HeaderReader(labels, fields, vocabulary)
    key, noun = _rows(fields, usual, vocabulary)
    quantities = {
        field.id: meaning
        for field in fields
        if field.id != key and field.has_numbers and (meaning := reader.meaning(field, usual.quantities.get(field.id)))
    }
    # `£ thousands` over a table says nothing of its column of employees.
    is_of_money = is_currency(read_header((table.caption or "",)).unit)
    counts = (field for field in fields if field.id in quantities and quantities[field.id].counted and is_of_money)
    scales = {field.id: read_header(field.column.headers).scale for field in counts}
    return TableMeaning(key, usual.nouns | ({key: noun} if key and noun else {}), quantities, scales)


def _rows(fields: Sequence[Field], usual: TableMeaning, vocabulary: Vocabulary) -> tuple[str | None, str]:
    """Find the key and its noun. In a document, a first column such as `Category` or `Age band` lists entities too."""
    key = next((field for field in fields if field.id == usual.key), fields[0] if fields else None)
    if key is None:
        return None, ""
    noun = usual.nouns.get(key.id, "")
    if usual.key is None:
        noun = noun_of(key.header, vocabulary) or ""
        if not (noun and key.unique and key.column.type == "text" and (key.has_names or noun.startswith("age "))):
            return None, ""
    if noun and re.fullmatch(rf"{noun} of [a-z ]+", key.header) and noun not in ("name", "country"):
        return key.id, key.header
    kind = _KIND_OF_ROWS.search(key.column.name)
    return key.id, f"{kind[1]} {noun}" if kind and noun else noun


@dataclass(frozen=True)
class _HeaderReader:
    labels: Sequence[str]  # the table's caption, its headings and the document's title, the nearest first
    fields: Sequence[Field]
    vocabulary: Vocabulary

    def meaning(self, field: Field, usual: Meaning | None) -> Meaning | None:
        headers = field.column.headers
        twins = sum(one.column.headers == headers and one.column.type == field.column.type for one in self.fields)
        if field.column.role != "measure" or field.column.type == "duration" or read_header(headers).changes:
            return usual
        if twins > 1 or not headers:
            return None
        period = self._period(headers)
        words = " ".join(_words(one) for one in headers if not time_named(one)).strip()
        if not words:
            meaning = self._by_label(field) if period else usual
        elif field.column.type == "percent":
            meaning = self._known(words, field) or _percentage(words)
        else:
            is_known = usual and usual.measure and re.search(rf"\b{usual.name[:4]}", words, re.IGNORECASE)
            meaning = self._known(words, field) or (usual if is_known else _plainly(words, field, usual, period))
        return meaning and replace(meaning, period=period)

    def _period(self, headers: Sequence[str]) -> str:
        """Find a column's year, quarter or month. The one day on which all figures were taken sets none apart."""
        years = {period_in(one.column.name) for one in self.fields} - {None}
        text = " ".join(_DAY.sub("", one) if len(years) == 1 else one for one in headers)
        times = (time_named(" ".join(filter(time_named, headers))), *map(time_named, _QUARTER.findall(text)))
        return next(filter(None, times), period_in(text) or "")

    def _known(self, words: str, field: Field) -> Meaning | None:
        """Look up words that are just a measure of the vocabulary, if its numbers can be of that measure."""
        headers = " | ".join(one.column.name for one in self.fields)
        for name, one in self.vocabulary.all_measures.items():
            if whole_words(one.headers).fullmatch(words.lower()) and (
                not one.beside or whole_words(one.beside).search(headers)
            ):
                additive = bool(one.counted) if one.additive is None else one.additive
                is_share, is_a_rate = field.column.type == "percent", name.endswith(("rate", "share", "turnout"))
                fits = is_a_rate == is_share or (is_a_rate and "rate" in words.lower())
                if fits and (not one.counted or _is_a_count(field)) and not re.search(r"\bper\b", field.column.name):
                    return Meaning(name, name, one.counted, additive)
        return None

    def _by_label(self, field: Field) -> Meaning | None:
        """Find the measure of a column that only its time heads: `Ferry passengers by route` counts passengers."""
        if not self.labels:
            return None
        label = self.labels[0]
        words = lowered(_words(re.split(r" (?:by|in|at|for|[-–—]) ", label)[0])).split()
        if field.column.type == "percent":
            if people := _PEOPLE_IN_A_STATE.match(" ".join(words)):
                return Meaning(f"share of {people[1]}")
            is_a_rate = _A_RATE.fullmatch(" ".join(words)) and not read_header((label,)).changes
            return Meaning(" ".join(words[-2:]) if is_a_rate else "share")
        if _NO_AMOUNT.search(label):
            return Meaning("figure", understood=False)
        endings = (self._known(" ".join(words[-count:]), field) for count in (3, 2, 1))
        return next(filter(None, endings), Meaning("figure", understood=False))


def _words(header: str) -> str:
    """Drop a header's dates, units and asides."""
    return " ".join(_NO_WORDS.sub(" ", _QUARTER.sub("", _DAY.sub("", header))).split())


def _is_a_count(field: Field) -> bool:
    column = field.column
    is_whole = not field.style.decimals or bool(column.scale)
    return column.type == "number" and not column.unit and is_whole and min(field.numbers.values()) >= 0


def _percentage(words: str) -> Meaning:
    return Meaning(lowered(words) if _A_RATE.fullmatch(words.lower()) else f'"{words}" share')


def _plainly(words: str, field: Field, usual: Meaning | None, period: str) -> Meaning | None:
    """Understand a header such as `Calls answered`. Any other is quoted, where it can be compared over time."""
    if _NO_AMOUNT.search(words):
        return usual
    if _COUNTED.fullmatch(name := lowered(words)) and _is_a_count(field):
        return Meaning(name, counted=name, additive=True)
    if period and len(words.split()) <= 4 and words.lower() != "total":
        return Meaning(f'"{words}" figure', additive=_is_a_count(field) or field.column.type == "money")
    if re.fullmatch(rf"(?:total )?{STATE}", name):
        return Meaning(words, understood=False)
    is_short = len(words.split()) <= 4 and words.replace(" ", "").isalpha()
    return usual if usual and not usual.measure else Meaning(words, understood=False) if is_short else None
