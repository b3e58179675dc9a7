"""`vqaforge dedup`."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vqaforge.cli.options import Json, Overrides, RecipeName, Store
from vqaforge.cli.output import console, print_error, print_json, say
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.paths import user_path

if TYPE_CHECKING:
    from vqaforge.infographics.dedup.folder import Survey

_LOG_SECONDS = 15  # between lines of progress, where there is no terminal


def dedup(
    folders: Annotated[list[str], typer.Argument(metavar="DIR...", help="Folders, images or archives.")],
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a sheet of the groups and families.", dir_okay=False)
    ] = None,
    store: Store = None,
    recipe: RecipeName = "default",
    overrides: Overrides = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, metavar="N", help="Processes that read images. Default: one a core.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find copies among images. No file is changed."""
    from vqaforge.core.workers import cores
    from vqaforge.infographics.dedup.folder import survey
    from vqaforge.infographics.dedup.sheet import sheet
    from vqaforge.recipe import load_recipe
    from vqaforge.store.disk import create_store, store_path, write_whole

    settings, root, page = load_recipe(recipe, overrides or []), store_path(store), html and user_path(html)
    if page:
        _check_page(page)
    create_store(root)
    logged = time.monotonic()
    with console(stderr=True).status("listing") as status:

        def doing(what: str) -> None:
            nonlocal logged
            status.update(what)
            if not status.console.is_terminal and time.monotonic() > logged + _LOG_SECONDS:
                logged = time.monotonic()
                status.console.print(what)

        try:
            with survey(folders, settings, root, workers or cores(), doing) as found:
                if page and found.kept:
                    doing("drawing the sheet")
                    text = sheet(len(found.kept), found.copies, found.families, found.rejected, found.load)
                    write_whole(page, text.encode(errors="replace"))
        except KeyboardInterrupt:
            raise VqaforgeError("Interrupted.", "Run the same command again; the words read so far are kept.") from None
    _print(found, as_json)


def _check_page(page: Path) -> None:
    if page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--html {page} is not named as a page.", "Give a name that ends in .html.")
    if not os.access(page.parent, os.W_OK):
        raise UsageError(f"--html {page} cannot be written.", "Name a file in a folder that exists and is yours.")


def _print(found: Survey, as_json: bool) -> None:
    for place, rejected in found.rejected.items():
        print_error(f"{place}: {rejected}", label="warning")
    if as_json:
        duplicates = [{"path": place, "of": copy.of, "reason": copy.reason} for place, copy in found.copies.items()]
        rejects = [{"path": place, "reason": rejected.reason} for place, rejected in found.rejected.items()]
        print_json({"kept": found.kept, "duplicates": duplicates, "rejected": rejects})
    else:
        for place, copy in found.copies.items():
            say(f"{place} repeats {copy.of} ({copy.reason})")
    if not found.kept and not found.rejected:
        raise VqaforgeError("No image was found.", "Name a folder that holds images.")
    counts = f"kept: {len(found.kept):,}, copies: {len(found.copies):,}, rejected: {len(found.rejected):,}"
    say(f"{counts}, families: {len(found.families):,}", stderr=as_json)
