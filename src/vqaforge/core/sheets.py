"""A sheet of a workbook or a CSV file, as the cells that its reader sees."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from vqaforge.core.errors import Rejected

MAX_SHEET_BYTES = 32 * 2**20  # of a file, and of all the text in its cells
MAX_SHEET_CELLS = 200_000  # in all the sheets of a file

# A `number` was stored as one, so its point is a decimal point. An `uncomputed` formula has no stored value.
CellKind = Literal["text", "number", "uncomputed"]


@dataclass(eq=False, slots=True)
class SheetCell:
    """Every place that a merged cell covers holds this same object."""

    text: str
    where: str = ""  # such as `cell B3` or `line 3`
    kind: CellKind = "text"


Cells = list[list[SheetCell]]  # rows of one length
BLANK = SheetCell("")


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for a CSV file
    cells: Cells


@dataclass(frozen=True)
class Workbook:
    """A CSV file is a workbook of one sheet."""

    sheets: list[Sheet]
    title: str = ""  # from the file's properties
    hidden: tuple[str, ...] = ()  # what was left out, such as `sheet 3`. A hidden sheet's name may be private


def check_cell_count(count: int) -> None:
    if count > MAX_SHEET_CELLS:
        raise Rejected("file-too-large", f"the limit is {MAX_SHEET_CELLS:,} cells. Save the summary tables apart")
