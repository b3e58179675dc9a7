"""The command `export`."""

from __future__ import annotations

from typing import Annotated

import typer

from vqaforge.cli.options import Json, ReleaseName, Store
from vqaforge.cli.output import print_error, print_json, say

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
    store: Store = None,
    as_json: Json = False,
) -> None:
    """Write a release in the form that another tool reads, with its attribution."""
    from vqaforge.export.formats import export_release
    from vqaforge.release.reading import open_release

    opened = open_release(release, store)
    made = export_release(opened, format, out, split)
    for warning in made.warnings:
        print_error(warning, label="warning")
    questions = sum(made.splits.values())
    if as_json:
        about = {"export": str(made.folder), "format": made.format, "version": opened.manifest.version}
        counts = {"questions": questions, "splits": made.splits, "images": made.images}
        return print_json(about | counts | {"warnings": made.warnings})
    images = f" and {made.images:,} image{'s' * (made.images != 1)}" * bool(made.images)
    say(f"Exported {questions:,} question{'s' * (questions != 1)}{images} of {opened.label} as {made.format}.")
    return say(f"README.md says how to use it, in {made.folder}")
