"""A release's OCR in the form of InfographicVQA's files: Textract's blocks, grouped by kind."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from vqaforge.export.rows import Row
from vqaforge.ocr.text import Text, Word


def blocks_of(text: Text) -> dict[str, list[Row]]:
    """Places are shares of the image's sides, and confidences run to 100."""
    lines, words = list[Row](), list[Row]()
    for line in text.lines():
        own = [_block("WORD", len(words) + at, [word], text.size) for at, word in enumerate(line)]
        lines.append(_block("LINE", len(lines), line, text.size) | _children(own))
        words += own
    page = {"BlockType": "PAGE", "Geometry": _geometry(0.0, 0.0, 1.0, 1.0), "Id": "page-0"} | _children(lines)
    return {"PAGE": [page], "LINE": lines, "WORD": words}


def _block(kind: str, number: int, words: Sequence[Word], size: tuple[int, int]) -> Row:
    lefts, tops, rights, bottoms = zip(*(word.box for word in words), strict=True)
    width, height = size
    return {
        "BlockType": kind,
        "Confidence": round(100 * fmean(word.confidence for word in words), 2),
        "Text": " ".join(word.text for word in words),
        "Geometry": _geometry(min(lefts) / width, min(tops) / height, max(rights) / width, max(bottoms) / height),
        "Id": f"{kind.lower()}-{number}",
    }


def _geometry(left: float, top: float, right: float, bottom: float) -> Row:
    box = {"Width": right - left, "Height": bottom - top, "Left": left, "Top": top}
    corners = ((left, top), (right, top), (right, bottom), (left, bottom))
    return {
        "BoundingBox": {name: round(share, 7) for name, share in box.items()},
        "Polygon": [{"X": round(x, 7), "Y": round(y, 7)} for x, y in corners],
    }


def _children(blocks: Sequence[Row]) -> Row:
    return {"Relationships": [{"Type": "CHILD", "Ids": [block["Id"] for block in blocks]}]}
