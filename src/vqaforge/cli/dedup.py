"""`vqaforge dedup`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from vqaforge.cli.options import Json, Overrides, RecipeName, StoreOption
from vqaforge.core.errors import VqaforgeError
from vqaforge.terminal import print_json, say


def dedup(
    folders: Annotated[list[str], typer.Argument(metavar="DIR...", help="Folders, images or archives.")],
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a sheet of the groups and families.", dir_okay=False)
    ] = None,
    store: StoreOption = None,
    recipe: RecipeName = "default",
    overrides: Overrides = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Processes that read images. Default: one a core.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find copies among images. No file is changed."""
    from vqaforge.api.dedup import run_dedup

    found = run_dedup(folders, html, store, recipe, overrides or (), workers)
    if as_json:
        print_json({key: found[key] for key in ("kept", "duplicates", "rejected")})
    else:
        for copy in found["duplicates"]:
            say(f"{copy['path']} repeats {copy['of']} ({copy['reason']})")
    if not found["kept"] and not found["rejected"]:
        raise VqaforgeError("No image was found.", "Name a folder that holds images.")
    labels = {"kept": "kept", "duplicates": "copies", "rejected": "rejected", "families": "families"}
    say(", ".join(f"{label}: {len(found[key]):,}" for key, label in labels.items()), stderr=as_json)
