"""`vqaforge tables`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vqaforge.cli.options import Json
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.terminal import print_error, print_json, print_table, say

if TYPE_CHECKING:
    from vqaforge.core.table import Table


def tables(
    sources: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Saved pages, dumps or folders.")],
    language: Annotated[str, typer.Option(help="The language of pages that do not state theirs.")] = "en",
    as_json: Json = False,
) -> None:
    """Print the data tables of pages, and the numbers of the charts in their markup, as typed grids."""
    from vqaforge.wiki.articles import read_articles

    problems = printed = articles = 0

    def on_reject(place: str, rejected: Rejected) -> None:
        nonlocal problems
        problems += 1
        print_error(f"{place}: {rejected}", label="warning")

    for path, article in read_articles(sources, language, on_reject):
        articles += 1
        for table in article.sources:
            printed += 1
            title = article.document.title
            if as_json:
                print_json({"source": title, "file": str(path), "table": table.index + 1, **table.to_json()})
            else:
                _print(title, table)
    if not printed and (problems or not articles):
        raise VqaforgeError(
            "No table could be read.", "See the warnings above." if problems else "The files hold no pages."
        )
    if not printed:
        print_error("The pages have no data tables.", label="note")


def _print(title: str, table: Table) -> None:
    place = " › ".join(filter(None, (*table.section, table.caption)))
    form = f" ({table.form} chart)" * (table.form != "table")
    say(f"\n{title}#table {table.index + 1}{form}  {place}", style="bold")
    header = [f"{c.name}\n{' '.join(filter(None, (c.role, c.type, c.unit)))}" for c in table.columns]
    summary = set(table.summary_rows)
    rows = [("Σ" * (at in summary), *(cell.text for cell in row)) for at, row in enumerate(table.rows)]
    print_table(
        ["", *header], rows, right=[at + 1 for at, c in enumerate(table.columns) if c.type not in ("text", "date")]
    )
