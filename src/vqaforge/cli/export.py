"""The command `export`."""

from __future__ import annotations

from typing import Annotated

import typer

from vqaforge.cli.options import AnswerForm, Json, ReleaseName, StoreOption, TableForm
from vqaforge.core.plural import counted
from vqaforge.terminal import print_json, say

_FORMATS = (
    "huggingface, croissant, lmms-eval, inspect, chat, csv, wikimixqa, infographicvqa, paper (whichever of those two "
    "fits), or urls (infographics without the images)."
)


def export(
    release: ReleaseName,
    format: Annotated[str, typer.Option("--format", metavar="FORMAT", help=_FORMATS)],
    out: Annotated[
        str | None, typer.Option(metavar="DIR", help="A new folder. Default: ./NAME-VERSION-FORMAT.")
    ] = None,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Only train, validation or test.")] = None,
    answers: AnswerForm = None,
    tables: TableForm = None,
    store: StoreOption = None,
    as_json: Json = False,
) -> None:
    """Write a release in the form that another tool reads, with its attribution."""
    from vqaforge.api.publish import export_opened
    from vqaforge.release.versions import open_release

    opened = open_release(release, store)
    made = export_opened(opened, format, out, split, answers, tables)
    if as_json:
        return print_json(made)
    questions = counted(made["questions"], "question")
    images = f" and {counted(made['images'], 'image')}" * bool(made["images"])
    say(f"Exported {questions}{images} of {opened.label} as {made['format']}.")
    return say(f"README.md says how to use it, in {made['export']}")
