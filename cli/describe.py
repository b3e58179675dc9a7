"""The command that describes a dataset: `report`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vqaforge.cli.options import Json, Store
from vqaforge.cli.output import console, print_json, say
from vqaforge.errors import UsageError, VqaforgeError
from vqaforge.paths import user_path

if TYPE_CHECKING:
    from vqaforge.evaluate.dataset import Dataset


def report(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A release, either paper's JSON, or a CSV or JSONL.")],
    out: Annotated[str | None, typer.Option(metavar="FILE", help="The page. Default: NAME-report.html.")] = None,
    store: Store = None,
    predictions: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A model's answers, for the leaderboard. Repeatable.")
    ] = None,
    images: Annotated[
        str | None, typer.Option(metavar="DIR", help="The pictures and OCR files of a dataset that is no release.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="OURS=THEIRS", help="The file's name for a column. Repeatable.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write one HTML page with a dataset's funnel, statistics, audit, evaluations and a gallery."""
    from vqaforge.evaluate.reading import open_dataset
    from vqaforge.store.disk import store_of, write_whole

    dataset = open_dataset(path, store, column or ())
    folder, answers = user_path(images) if images else None, [user_path(one) for one in predictions or ()]
    if folder and dataset.release:
        raise UsageError("A release holds its own images.", "Leave out --images.")
    if folder and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.", "Give --images the folder that holds the dataset's pictures.")
    if answers and not dataset.entries:
        raise UsageError(f"{dataset.name} has no questions to score.", "Leave out --predictions.")
    page = _target(dataset, out, answers)
    with console(stderr=True).status("counting, auditing, drawing"):
        from vqaforge.report.page import make_report

        made = make_report(dataset, store_of(dataset.path, store) if dataset.release else None, answers, folder)
    try:
        write_whole(page, content := made.html.encode(errors="replace"))
    except OSError as error:
        raise VqaforgeError(f"{page} cannot be written: {error.strerror}.", "Give --out another file.") from None
    if as_json:
        return print_json({"report": str(page), "bytes": len(content), **made.summary})
    say(f"The report on {dataset.name} ({len(content) / 1e6:.1f} MB), to open in a browser:", style="bold")
    return say(f"  {page}")


def _target(dataset: Dataset, out: str | None, inputs: Sequence[Path]) -> Path:
    name = dataset.release.manifest.name if dataset.release else Path(dataset.name.removesuffix(".gz")).stem
    page = user_path(out or re.sub(r"[/\\]", "-", name) + "-report.html").resolve()
    if page.exists() and not page.is_file():
        raise UsageError(f"{page} is not a file.", "Give --out a file's name, such as report.html.")
    if page in [one.resolve() for one in (dataset.path, *inputs)]:
        raise UsageError(f"The report would overwrite {page}, which it is made from.", "Give --out another file.")
    if dataset.release and page.is_relative_to(dataset.path):
        raise UsageError(f"{page} would be inside the release, which never changes.", "Give --out a file elsewhere.")
    return page
