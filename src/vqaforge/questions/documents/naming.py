"""Naming a document's tables, so that a question says what it is about and a reader finds one answer."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from vqaforge.core.table import Table
from vqaforge.core.titles import names_a_subject, without_number
from vqaforge.core.units import SCALE, UNIT
from vqaforge.questions.documents.origin import Origin
from vqaforge.questions.meaning import TableMeaning
from vqaforge.questions.naming import TableName
from vqaforge.tables.periods import PERIOD, is_one_year, period_in

_LONG_TITLE = 5  # words, from which a title does without its subtitle
_AMONG = re.compile(r".* among (?:the )?(.{3,50})")
_BREAKDOWN = re.compile(r"(?:^|, )By .*")
_UNITS = re.compile(rf" ?\((?:[^()]*(?:[%£$€]|{SCALE}|000|per ?cent)[^()]*|{UNIT})\)|, (?:in )?[£$€]? ?{SCALE}[^,]*$")
_FILLERS = frozenset("a and annual by each figure for in number of the total with year".split())  # noqa: SIM905


def name_document_tables(
    tables: Sequence[Table], meanings: Mapping[int, TableMeaning], title: str
) -> dict[int, TableName]:
    """Name each table that has a meaning, by its index."""
    tables = [table for table in tables if table.index in meanings]
    subject = _without_asides(title) if names_a_subject(title) else ""
    main = subject.partition(": ")[0]
    subject = main if len(main.split()) >= _LONG_TITLE else subject
    layouts: dict[object, list[Table]] = {}
    for table in tables:
        meaning = meanings[table.index]
        key = frozenset(column.name for column in table.columns if column.role != "measure")
        layouts.setdefault((key, frozenset(one.name for one in meaning.quantities.values())), []).append(table)
    return {
        table.index: _name(table, meanings[table.index], [one for one in alike if one is not table], subject, title)
        for alike in layouts.values()
        for table in alike
    }


def _name(table: Table, meaning: TableMeaning, lookalikes: Sequence[Table], subject: str, title: str) -> TableName:
    labels, theirs = _labels(table), {label for other in lookalikes for label in _labels(other)}
    own = next((label for label in labels if label not in theirs), None)
    heading = next((one for one in reversed(table.section) if one != table.caption and names_a_subject(one)), None)
    untitled = title if subject else f"Figures by {meaning.nouns.get(meaning.key or '') or 'row'}"
    shown = TableName(table.caption or "".join(table.section[-1:]) or untitled, heading if table.caption else None)
    if lookalikes and own is None:
        return replace(shown, is_unique=False, qualifier=None, origin=Origin(subject))
    label = own or "".join(labels[:1])
    part, qualifier = "", f'the "{label}" table' * bool(lookalikes)
    if among := _AMONG.fullmatch(label):
        label, part = "", f"the {among[1]}"
        shown = replace(shown, under=shown.under and among[1])  # the whole heading is too long for a chart's title
    elif (year := period_in(label)) and is_one_year(year) and _undated(label) in map(_undated, theirs):
        part = qualifier = year
        label = next(filter(names_a_subject, map(_undated, labels)), "")
    elif not names_a_subject(label) and not lookalikes:  # a year alone
        label, part = next(filter(names_a_subject, labels), ""), label
    said = [subject, *meaning.nouns.values(), *(f"{one.name} {one.period}" for one in meaning.quantities.values())]
    is_needed = label and (qualifier.startswith("the ") or not _words(label) <= _words(" ".join(said)) | _FILLERS)
    origin = Origin(subject, (label,) * bool(is_needed), part, breakdown=bool(_BREAKDOWN.search(table.caption or "")))
    return replace(shown, qualifier=qualifier, origin=origin)


def _labels(table: Table) -> list[str]:
    """List a table's caption and headings that say something, the nearest first."""
    texts = (_BREAKDOWN.sub("", table.caption or ""), *reversed(table.section))
    labels = (text if _AMONG.fullmatch(text) else _without_asides(without_number(text)) for text in texts)
    return [label for label in labels if names_a_subject(label) or PERIOD.fullmatch(label)]


def _without_asides(label: str) -> str:
    """Drop the units in brackets, and the span of years, that the table's own headers repeat."""
    label = _UNITS.sub("", label)
    return re.sub(r",? (?:from )?\d{4}(?: (?:to|and) |[-–])\d{4}$", "", label).strip(" ,.:")


def _undated(label: str) -> str:
    return " ".join(re.sub(rf"(?:\b(?:in|for|FY) ?)?{PERIOD.pattern}|\(\s*\)", "", label).split()).strip(" ,:-–()")


def _words(text: str) -> set[str]:
    """Return a text's words in the singular, with `regional` as `region`."""
    return {
        re.sub(r"(?<=\w{3})(?:s|(?<=region)al|(?<=department)al)$", "", one) for one in re.findall(r"\w+", text.lower())
    }
