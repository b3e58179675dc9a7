"""Finding copies among images, outside a build."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from vqaforge.api.child_process import in_child_process
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.paths import PathName, user_path
from vqaforge.terminal import TerminalProgress, print_error


def find_duplicates(
    *folders: PathName,
    html: PathName | None = None,
    store: PathName | None = None,
    recipe: PathName = "default",
    set: Sequence[str] | dict[str, Any] = (),
    workers: int | None = None,
) -> dict[str, Any]:
    """Find the copies among images in folders or archives, as `vqaforge dedup --json` does. No image is changed."""
    from vqaforge.tasks.shared.request import assignments

    names = [os.fspath(folder) for folder in folders]
    return in_child_process(partial(run_dedup, names, html, store, recipe, assignments(set), workers))


def run_dedup(
    folders: Sequence[str],
    html: PathName | None,
    store: PathName | None,
    recipe: PathName,
    overrides: Sequence[str],
    workers: int | None,
) -> dict[str, Any]:
    from vqaforge.core.atomic import write_whole
    from vqaforge.core.workers import cores
    from vqaforge.infographics.dedup.folder import dedup_folders
    from vqaforge.infographics.dedup.sheet import sheet
    from vqaforge.recipe import load_recipe
    from vqaforge.store.opening import open_store

    settings, root, page = load_recipe(recipe, overrides), open_store(store), user_path(html) if html else None
    if page:
        _check_page(page)
    root.create()
    progress = TerminalProgress("listing", lines=True)
    try:
        with progress.status, dedup_folders(folders, settings, root, workers or cores(), progress.show) as found:
            if page and found.kept:
                progress.show("drawing the sheet")
                text = sheet(len(found.kept), found.copies, found.families, found.rejected, found.load)
                write_whole(page, text.encode(errors="replace"))
    except KeyboardInterrupt:
        raise VqaforgeError("Interrupted.", "Run the same command again; the words read so far are kept.") from None
    for place, rejected in found.rejected.items():
        print_error(f"{place}: {rejected}", label="warning")
    return {
        "kept": found.kept,
        "duplicates": [{"path": place, "of": copy.of, "reason": copy.reason} for place, copy in found.copies.items()],
        "rejected": [{"path": place, "reason": rejected.reason} for place, rejected in found.rejected.items()],
        "families": found.families,
    }


def _check_page(page: Path) -> None:
    if page.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--html {page} is not named as a page.", "Give a name that ends in .html.")
    if not os.access(page.parent, os.W_OK):
        raise UsageError(f"--html {page} cannot be written.", "Name a file in a folder that exists and is yours.")
