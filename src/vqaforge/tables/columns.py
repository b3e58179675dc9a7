"""Reading a table's body column by column, each under its header."""

from __future__ import annotations

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborNode

from vqaforge.core.table import NUMERIC_TYPES, Cell, Column
from vqaforge.tables.grid import Slot
from vqaforge.tables.header import read_header
from vqaforge.tables.markup import arrow_named, one_line, text_of
from vqaforge.tables.structure import Structure
from vqaforge.tables.values import role_of, type_column

_MEDALS = {"gold": "1", "silver": "2", "bronze": "3", "1st": "1", "2nd": "2", "3rd": "3"}
_LONGEST_ABBREVIATION = 6


def caption_of(table: LexborNode, structure: Structure) -> str | None:
    """The table's caption, or else its title rows."""
    caption = next((one_line(text_of(child)) for child in table.iter() if child.tag == "caption"), None)
    return caption or structure.title


def read_columns(
    structure: Structure, caption: str | None, language: str
) -> tuple[tuple[Column, ...], tuple[tuple[Cell, ...], ...]]:
    """Work out what each column holds, and return the columns with the body's rows of typed cells."""
    summary = set(structure.summary_rows)
    entities = [at for at in range(len(structure.body)) if at not in summary] or list(range(len(structure.body)))
    columns, cells = [], []
    for at, slots in enumerate(zip(*structure.body, strict=True)):
        header = [row[at] for row in structure.header]
        # Under one header, the arrows of a change may have a column of their own before its numbers.
        shares_header = at > 0 and bool(header) and structure.header[-1][at - 1] is header[-1]
        arrows = [_arrow(row[at - 1]) for row in structure.body] if shares_header else [""] * len(slots)
        column, column_cells = _read_column(header, slots, arrows, entities, caption or "", language)
        columns.append(column)
        cells.append(column_cells)
    return tuple(columns), tuple(zip(*cells, strict=True))


def _read_column(
    above: list[Slot], slots: Sequence[Slot], arrows: list[str], entities: list[int], caption: str, language: str
) -> tuple[Column, list[Cell]]:
    headers = tuple(dict.fromkeys(filter(None, (one_line(slot.text or slot.picture or "") for slot in above))))
    header, width = read_header(headers, caption), above[-1].width if above else 1
    texts = [
        arrow + (slot.text or _picture_text(slot, header.places)) for arrow, slot in zip(arrows, slots, strict=True)
    ]
    # `Bye` or `Did not start` across several columns says nothing about any one of them.
    voters = [at for at in entities if slots[at].width <= width] or entities
    typed = type_column(texts, voters, language, header)
    filled = [slots[at] for at in entities if slots[at].text]
    role = role_of(headers, typed, [texts[at] for at in voters], [typed.values[at] for at in voters])
    # Years and numberings name their rows, so if one is `2007–08` or `00`, all are better taken as text.
    as_text = role in ("date", "identifier") and any(re.search(r"\d", texts[at]) for at in typed.unread & {*voters})
    column = Column(
        headers=headers,
        type=typed.type,
        role=role,
        unit=typed.unit,
        scale=typed.scale,
        expansion=_expansion(above[-1]) if above else None,
        uniform=typed.uniform and not as_text,
        merged=len(set(filled)) < len(filled),
    )
    cells = [
        Cell(slot.text, value, slot.link, slot.link_text, slot.width > width)
        for slot, value in zip(slots, typed.values, strict=True)
    ]
    for at, slot in enumerate(slots) if typed.type != "text" else ():
        signed = slot.has_icon and header.changes  # by an icon that we do not know
        if cells[at].value is not None and (slot.struck or signed):
            cells[at] = cells[at]._replace(value=slot.text, unread=True)
        elif slot.width > width:  # a number across several columns may be any one's, or their sum
            cells[at] = cells[at]._replace(unread=typed.type in NUMERIC_TYPES and bool(re.match(r"\W*\d", slot.text)))
        elif at in typed.unread:
            cells[at] = cells[at]._replace(unread=True)
    return column, cells


def _arrow(slot: Slot) -> str:
    return slot.text if slot.text in ("▲", "▼") else "" if slot.text else arrow_named(slot.picture or "") or ""


def _picture_text(slot: Slot, places: bool) -> str:
    """Return the text that stands for a cell that holds only a picture, such as a flag or a medal."""
    if not slot.picture:
        return ""
    return _MEDALS.get(re.split(r"\W", slot.picture.lower())[0], slot.picture) if places else slot.picture


def _expansion(header: Slot) -> str | None:
    if header.node is None or len(header.text) > _LONGEST_ABBREVIATION:
        return None
    explained = header.node.css_first("abbr[title], span[title]")
    return (explained.attrs.get("title") or "").strip() or None if explained else None
