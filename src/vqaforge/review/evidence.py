"""A question's sources for the browser. A table travels as a tree, so that no markup is ever parsed there."""

from __future__ import annotations

from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.page_limits import check_page
from vqaforge.proof.data import Data
from vqaforge.questions.cells import UsedCells, find_cells, used_cells
from vqaforge.release.question import EvidenceRef, Question
from vqaforge.release.reading import Release
from vqaforge.tables.evidence import clean_table

_DEEPEST = 40  # below that, only the text is shown


def shown_source(release: Release, source: EvidenceRef, article: str = "") -> dict[str, Any]:
    """Return a source as its reader sees it, without its data, or its name, which tells whether it is needed.

    The `article`'s title is left out of a table's heading, where it would crowd out what tells two sources apart.
    """
    shown = {"kind": source.kind, "label": source.label, "caption": source.caption, "file": picture_of(source)}
    if source.kind == "chart":
        return shown
    table, heading, _ = _table(release, source)
    return shown | {"table": _tree(table, 0), "heading": heading.removeprefix(f"{article} › ")}


def picture_of(source: EvidenceRef) -> str | None:
    """Return the file of a source's picture. The tables of an older release have none."""
    return source.file if source.kind == "chart" else source.image


def highlighted_cells(release: Release, question: Question) -> dict[str, dict[str, Any]]:
    """Stand in for the boxes that an older release and a page's own picture lack.

    A table gets the cells that the proof reads and those that decide it, and a picture gets rows of its data.
    """
    unboxed = [one for one in question.evidence if not one.boxes]
    if not question.proof or not unboxed:
        return {}
    try:
        sources = {one.name: release.data(one) for one in question.evidence}
        used = used_cells(question.proof.sql, sources)
    except (Rejected, ValueError, KeyError, TypeError):  # `verify` says what is wrong; the reviewer can do without
        return {}
    return {one.name: _highlights(release, one, sources[one.name], used[one.name]) for one in unboxed}


def _highlights(release: Release, source: EvidenceRef, data: Data, used: UsedCells) -> dict[str, Any]:
    """Mark the cells that the source names as deciding, or else those that the query reads in its deciding rows."""
    named = [cell for cell in source.cells if data.has_cell(*cell)]
    deciding = named or [(row, column) for row in used.rows for column in used.columns]
    read = tuple(dict.fromkeys([*used.columns, *(column for _, column in named)]))
    if source.kind == "table":
        table, _, language = _table(release, source)
        if cells := find_cells(table, language, data, read):
            ringed = [cells[row][read.index(column)] for row, column in deciding]
            return {"read": [at for row in cells for at in row], "used": ringed}
    columns = [name for at, name in enumerate(data.columns) if name in read or not at]
    shown = {"columns": columns, "rows": data.only(tuple(columns)).rows, "usedRows": used.rows}
    if named:
        shown["usedRows"] = sorted({row for row, _ in named})
        shown["usedCells"] = [(row, columns.index(column)) for row, column in named]
    return shown


def _table(release: Release, source: EvidenceRef) -> tuple[LexborNode, str, str]:
    """Return a table with its heading and language. It is cleaned again, since the release may be anyone's."""
    html = release.file(source.file).read_text("utf-8", errors="replace")
    try:
        check_page(html)
    except Rejected as rejected:
        raise VqaforgeError(f"{source.file} is too large to show: {rejected.detail}.", "Skip it.") from None
    page = LexborHTMLParser(html)
    if (table := page.css_first("table")) is None:
        raise VqaforgeError(f"{source.file} holds no table.", "Run `vqaforge verify` on the release.")
    heading, language = page.css_first("h1"), page.css("html")[0].attributes.get("lang")
    cleaned = LexborHTMLParser(clean_table(table.html or "")).css("table")[0]
    return cleaned, heading.text() if heading else "", language or "en"


def _tree(node: LexborNode, depth: int) -> Any:
    """Return a node as its text, or as a list of its tag, attributes and children."""
    if node.tag == "-text" or depth > _DEEPEST:
        return node.text()
    return [node.tag, node.attributes, [_tree(child, depth + 1) for child in node.iter(include_text=True)]]
