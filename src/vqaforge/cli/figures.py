"""`vqaforge figures`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from vqaforge.cli.options import Json, Overrides, RecipeName
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.terminal import print_error, print_json, print_table, say


def figures(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Images, saved pages, ZIM dumps or folders.")],
    read: Annotated[bool, typer.Option("--read", help="Also read the numbers of SVG charts.")] = False,
    recipe: RecipeName = "default",
    overrides: Overrides = None,
    as_json: Json = False,
) -> None:
    """Tell charts and data maps from other images, and read SVG charts into tables."""
    from vqaforge.recipe import load_recipe
    from vqaforge.wiki.figures.recognise import why_unavailable
    from vqaforge.wiki.figures.survey import classify_files

    problems = printed = 0

    def on_reject(place: str, rejected: Rejected) -> None:
        nonlocal problems
        problems += 1
        print_error(f"{place}: {rejected}", label="warning")

    settings = load_recipe(recipe, overrides or []).figures
    if settings.classifier == "imagenet" and (fault := why_unavailable(settings)):
        print_error(fault, "Pictures are sorted by vqaforge's own head instead.", "warning")
        settings = settings.model_copy(update={"classifier": "head"})
    for line in classify_files(paths, settings, on_reject, read=read):
        printed += 1
        if as_json:
            print_json(line)
        else:
            _print_line(line)
    if not printed:
        raise VqaforgeError("No image could be read.", "See the warnings above." if problems else "There are none.")


def _print_line(line: dict[str, Any]) -> None:
    note = f"copy of {line['copy_of']}" if "copy_of" in line else line.get("rule") or line.get("caption")
    verdict = f"{line['kind']:5} {line['score']:.2f}  " if line["kind"] else ""
    say(verdict + line["path"] + (f"  ({note[:80]})" if note else ""), style="dim" if line["kind"] == "other" else "")
    if line.get("reason"):
        say(f"  not read: {line['reason']}", style="dim")
    elif line.get("errors"):
        columns = zip(line["data"]["columns"], line["errors"], strict=True)
        header = [f"{name} ± {error:g}" if error else name for name, error in columns]
        rows = [["" if value is None else str(value) for value in row] for row in line["data"]["rows"]]
        print_table(header, rows, right=range(1, len(header)))
