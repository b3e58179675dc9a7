"""Writes the table of patterns into docs/reference/questions.md. With --check, only tells whether it is up to date.

python scripts/list_patterns.py
"""

from __future__ import annotations

import sys
from pathlib import Path

from vqaforge.questions.patterns import PATTERNS

PAGE = Path(__file__).parents[1] / "docs" / "reference" / "questions.md"
START, END = "<!-- Written by scripts/list_patterns.py -->\n", "<!-- End of the written part -->\n"


def table_of_patterns() -> str:
    lines = ["| Pattern | Skill | Example |", "|---|---|---|"]
    for relation in sorted({one.relation.name for one in PATTERNS}):
        lines.append(f"| **`{relation}`** | | |")
        lines += [
            f"| `{one.name}` | {one.skill} | {one.summary} |" for one in PATTERNS if one.relation.name == relation
        ]
    return "\n" + "\n".join(lines) + "\n\n"


def main() -> None:
    page = PAGE.read_text("utf-8")
    written = page[: page.index(START)] + START + table_of_patterns() + page[page.index(END) :]
    if "--check" not in sys.argv[1:]:
        PAGE.write_text(written, "utf-8")
    elif written != page:
        sys.exit(f"The patterns in {PAGE.name} are out of date. Run: python scripts/list_patterns.py")


if __name__ == "__main__":
    main()
