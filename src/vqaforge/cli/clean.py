"""`vqaforge clean`."""

from __future__ import annotations

from typing import Annotated

import typer
from rich.filesize import decimal

from vqaforge.cli.options import Json, StoreOption
from vqaforge.terminal import console, print_json, print_table, say


def clean(
    store: StoreOption = None,
    latest: Annotated[
        bool, typer.Option("--latest", help="Keep only what each dataset's latest release needs.")
    ] = False,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Also remove the work of builds that stopped.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be removed.")] = False,
    as_json: Json = False,
) -> None:
    """Remove cached work that no release needs. Releases, reviews, replies, OCR and fetched pages stay."""
    from vqaforge.release import clean as cleaning
    from vqaforge.store.opening import open_store

    with console(stderr=True).status("reading the cache"):
        cleaned = cleaning.clean(open_store(store), only_latest=latest, dry_run=dry_run, unfinished=unfinished)
    removed, kept = +cleaned.removed, +cleaned.kept
    if as_json:
        return print_json({"dry_run": dry_run, "removed": removed, "kept": kept})
    if removed:
        rows = [(name, decimal(size), decimal(kept[name])) for name, size in removed.most_common()]
        print_table(("Cache of", "To remove" if dry_run else "Removed", "Kept"), rows, right=(1, 2))
    done = "would be removed" if dry_run else "removed"
    return say(
        f"{decimal(removed.total()) if removed else 'Nothing'} {done}; {decimal(kept.total())} of cached work kept."
    )
