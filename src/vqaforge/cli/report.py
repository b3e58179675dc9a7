"""The command that describes a dataset: `report`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vqaforge.cli.options import ImageFolder, Json, Store, TrainingSet
from vqaforge.cli.output import console, print_json, say
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.paths import user_path

if TYPE_CHECKING:
    from vqaforge.evaluate.dataset import Dataset
    from vqaforge.report.scores import Baselines


def report(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A release, either paper's JSON, or a CSV or JSONL.")],
    out: Annotated[str | None, typer.Option(metavar="FILE", help="The page. Default: NAME-report.html.")] = None,
    store: Store = None,
    predictions: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A model's answers, for the leaderboard. Repeatable.")
    ] = None,
    images: ImageFolder = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="OURS=THEIRS", help="The file's name for a column. Repeatable.")
    ] = None,
    as_json: Json = False,
    train: TrainingSet = None,
) -> None:
    """Write one HTML page with a dataset's funnel, statistics, audit, baselines, evaluations and a gallery."""
    from vqaforge.evaluate.images import images_folder
    from vqaforge.evaluate.open_dataset import open_dataset
    from vqaforge.store.disk import store_of, write_whole

    dataset = open_dataset(path, store, column or ())
    folder, answers = images_folder(images, dataset), [user_path(one) for one in predictions or ()]
    learned = open_dataset(train, store, column or ()) if train else None
    if answers and not dataset.entries:
        raise UsageError(f"{dataset.name} has no questions to score.", "Leave out --predictions.")
    page = _target(dataset, out, [*answers, *([learned.path] if learned else [])])
    with console(stderr=True).status("counting, auditing, drawing"):
        from vqaforge.report.page import make_report

        kept = store_of(dataset.path, store) if dataset.release else None
        made = make_report(dataset, kept, answers, folder, _baselines(dataset, learned, folder, kept))
    try:
        write_whole(page, content := made.html.encode(errors="replace"))
    except OSError as error:
        raise VqaforgeError(f"{page} cannot be written: {error.strerror}.", "Give --out another file.") from None
    if as_json:
        return print_json({"report": str(page), "bytes": len(content), **made.summary})
    say(f"The report on {dataset.name} ({len(content) / 1e6:.1f} MB), to open in a browser:", style="bold")
    return say(f"  {page}")


def _baselines(dataset: Dataset, train: Dataset | None, images: Path | None, store: Path | None) -> Baselines | None:
    from vqaforge.baselines.heuristics import baseline_table
    from vqaforge.report.scores import Baselines

    if not train and (dataset.is_choice or not any(one.strip() for each in dataset.entries for one in each.answers)):
        return None
    table = baseline_table(dataset, train, images, store)
    return Baselines(table.rows, table.method, table.notes)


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
