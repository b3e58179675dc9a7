"""A question's sources for the browser. A table travels as a tree, so that no markup is ever parsed there."""

from __future__ import annotations

from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.errors import Rejected, VqaforgeError
from vqaforge.pages.evidence import clean_table
from vqaforge.pages.limits import check_page
from vqaforge.questions.proof.data import Data
from vqaforge.questions.question import EvidenceRef, Question
from vqaforge.review.cells import Used, find_cells, used_cells
from vqaforge.store.release import Release

_DEEPEST = 40  # below that, only the text is shown


def shown_source(release: Release, source: EvidenceRef) -> dict[str, Any]:
    """What its reader sees, and nothing of its data."""
    told = {"name": source.name, "kind": source.kind, "label": source.label, "caption": source.caption}
    if source.kind == "chart":
        return told | {"file": source.file}
    table, heading, _ = _table(release, source)
    return told | {"table": _tree(table, 0), "heading": heading}


def lit_cells(release: Release, question: Question) -> dict[str, dict[str, Any]]:
    """For each source, its cells that the proof reads and those that decide; for a chart, those rows of its data."""
    if not question.proof:
        return {}
    try:
        sources = {one.name: release.data(one) for one in question.evidence}
        used = used_cells(question.proof.sql, sources)
    except (Rejected, ValueError, KeyError, TypeError):  # `verify` says what is wrong; the reviewer can do without
        return {}
    return {one.name: _lit(release, one, sources[one.name], used[one.name]) for one in question.evidence}


def _lit(release: Release, source: EvidenceRef, data: Data, used: Used) -> dict[str, Any]:
    if source.kind == "table":
        table, _, language = _table(release, source)
        if cells := find_cells(table, language, data, used.columns):
            return {"read": [at for row in cells for at in row], "used": [at for row in used.rows for at in cells[row]]}
    columns = [name for at, name in enumerate(data.columns) if name in used.columns or not at]
    return {"columns": columns, "rows": data.only(tuple(columns)).rows, "usedRows": used.rows}


def _table(release: Release, source: EvidenceRef) -> tuple[LexborNode, str, str]:
    """Cleaned again, since the release may be anyone's. Also its heading and its language."""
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
    """Text, or a tag with its attributes and children."""
    if node.tag == "-text" or depth > _DEEPEST:
        return node.text()
    return [node.tag, node.attributes, [_tree(child, depth + 1) for child in node.iter(include_text=True)]]
