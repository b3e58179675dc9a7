"""Commands for InfographicVQA's baselines: `baselines` and `train`."""

from __future__ import annotations

from typing import Annotated, Any, Literal

import typer

from vqaforge.cli.measure import Columns
from vqaforge.cli.options import ImageFolder, Json, Overrides, StoreOption, TrainingSet
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.plural import counted
from vqaforge.terminal import console, percent, print_error, print_json, print_table, say


def baselines(
    gold: Annotated[str, typer.Argument(help="A release of infographics, or a file such as val.json.")],
    train: TrainingSet = None,
    images: ImageFolder = None,
    split: Annotated[str | None, typer.Option(metavar="NAME", help="Default: test, else validation.")] = None,
    vocabulary: Annotated[int, typer.Option(min=1, metavar="N", help="The answers in the vocabulary.")] = 5000,
    store: StoreOption = None,
    columns: Columns = None,
    as_json: Json = False,
) -> None:
    """Score random and majority answers, and the upper bounds of a vocabulary and of the OCR."""
    from vqaforge.baselines.heuristics import baseline_table
    from vqaforge.evaluate.images import images_folder
    from vqaforge.evaluate.open_dataset import open_dataset
    from vqaforge.store.opening import store_of

    dataset = open_dataset(gold, store, columns or ())
    learned = open_dataset(train, store, columns or ()) if train else None
    kept = store_of(dataset.path, store) if dataset.release else None
    with console(stderr=True).status("scoring"):
        table = baseline_table(dataset, learned, images_folder(images, dataset), kept, split, vocabulary)
    if not table.rows:
        raise UsageError(f"No baseline can be worked out for {dataset.name}.", "\n".join(table.notes))
    for note in table.notes:
        print_error(note, label="warning")
    if as_json:
        return print_json({name: {key: row[key] for key in ("accuracy", "anls")} for name, row in table.rows.items()})
    say(f"{table.method}\n", style="bold")
    rows = ((name, f"{row['anls']:.3f}", percent(row["accuracy"]), row["about"]) for name, row in table.rows.items())
    return print_table(("Baseline", "ANLS", "Accuracy", "Answers with"), rows, right=(1, 2))


def train(
    model: Annotated[Literal["layoutlm", "m4c"], typer.Argument(metavar="layoutlm|m4c")],
    sources: Annotated[
        list[str], typer.Argument(metavar="RELEASE|FILE...", help="A release, or files: train.json val.json test.json.")
    ],
    preset: Annotated[Literal["paper", "small"], typer.Option(help="The paper's sizes need a GPU.")] = "paper",
    overrides: Overrides = None,
    images: ImageFolder = None,
    store: StoreOption = None,
    columns: Columns = None,
    as_json: Json = False,
) -> None:
    """Train LayoutLM or M4C on the training split, and write its answers to the others."""
    from vqaforge.baselines.examples import open_splits
    from vqaforge.baselines.settings import load_settings
    from vqaforge.flows.hosting.launch import run_flow
    from vqaforge.store.opening import open_store, store_of
    from vqaforge.terminal import TerminalProgress

    load_settings(model, preset, overrides or ())  # Prefect is slow to start, so mistakes are found out first
    questions = open_splits(sources, open_store(store), images, columns or ())["train"].questions
    root = store_of(questions.path, store) if questions.release else open_store(store)
    root.create()
    parameters = {"model": model, "sources": [str(questions.path)] if questions.release else sources}
    options = {"store": str(root.local), "preset": preset, "overrides": overrides, "images": images, "columns": columns}
    progress = TerminalProgress()
    try:
        with progress.status:
            record = run_flow("train", root, progress, parameters | options)
    except KeyboardInterrupt:
        raise VqaforgeError("Interrupted.", "Run the same command to go on from the last checkpoint.") from None
    (print_json if as_json else _print_record)(record)


def _print_record(record: dict[str, Any]) -> None:
    training = record["training"]
    spans = f", {training['questions_with_span']:,} of them with a span" if "questions_with_span" in training else ""
    say(f"\n{record['name']} was trained on {counted(training['questions'], 'question')}{spans}.\n", style="bold")
    rows = (
        (split, f"{one['questions']:,}", "-" if one["anls"] is None else f"{one['anls']:.3f}", percent(one["accuracy"]))
        for split, one in record["splits"].items()
    )
    print_table(("Split", "Questions", "ANLS", "Accuracy"), rows, right=(1, 2, 3))
    say("\nIts answers, for `vqaforge score` or the challenge:")
    for one in record["splits"].values():
        say(f"  {one['predictions']}")
