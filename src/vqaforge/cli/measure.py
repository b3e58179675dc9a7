"""Commands that measure a dataset or a model: `audit`, `score` and `diff`."""

from __future__ import annotations

from collections import Counter
from typing import Annotated, Literal

import typer

from vqaforge.cli.options import AnswerForm, Json, Split, StoreOption
from vqaforge.terminal import print_json, say

Columns = Annotated[
    list[str] | None, typer.Option("--column", metavar="OURS=THEIRS", help="Name a column, such as question=Frage.")
]
_DATASET = "A release, or a dataset as JSON, JSON Lines, CSV or Parquet."
_SHOWN = 5  # of each kind


def audit(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help=f"{_DATASET} Several files are its splits.")],
    store: StoreOption = None,
    columns: Columns = None,
    images: Annotated[str | None, typer.Option(metavar="DIR", help="Check that a file's images are there.")] = None,
    as_json: Json = False,
) -> None:
    """Find duplicates, conflicting keys, leaks and shortcuts in a dataset. Exits 1 if there are any."""
    from vqaforge.api.measure import run_audit
    from vqaforge.cli.scores import print_audit

    found = run_audit(paths, store, columns or (), images)
    print_json(found.to_json()) if as_json else print_audit(found)
    if found.findings:
        raise typer.Exit(1)


def score(
    gold: Annotated[str, typer.Argument(help=_DATASET)],
    predictions: Annotated[
        list[str] | None,
        typer.Argument(metavar="PREDICTIONS...", help="Files, or folders of `evaluate`. Default: all the release's."),
    ] = None,
    store: StoreOption = None,
    split: Split = None,
    answered: Annotated[bool, typer.Option("--answered", help="Leave out questions without a prediction.")] = False,
    answers: AnswerForm = None,
    anls: Annotated[Literal["challenge", "paper"], typer.Option(help="Whose rule for ANLS.")] = "challenge",
    columns: Columns = None,
    reply_columns: Annotated[
        list[str] | None,
        typer.Option("--reply-column", metavar="id|answer=NAME", help="Name a column of the predictions."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Score predictions: accuracy and ANLS with intervals. Several give a leaderboard."""
    from vqaforge.api.measure import score_predictions
    from vqaforge.cli.scores import print_leaderboard, print_score

    scored = score_predictions(
        gold,
        *predictions or (),
        store=store,
        split=split,
        answered=answered,
        answers=answers,
        anls=anls,
        columns=columns or (),
        reply_columns=reply_columns or (),
    )
    (print_json if as_json else print_score if "name" in scored else print_leaderboard)(scored)


def diff(
    old: Annotated[str, typer.Argument(help="A release's folder, NAME or NAME@VERSION.")],
    new: Annotated[str, typer.Argument(help="Another.")],
    store: StoreOption = None,
    as_json: Json = False,
) -> None:
    """Say which questions were added, removed and changed between two releases, and why."""
    from vqaforge.evaluate.diff import Diff
    from vqaforge.release.versions import find_release

    found = Diff(find_release(old, store), find_release(new, store))
    if as_json:
        return print_json(found.to_json())
    for number, line in enumerate(found.summary()):
        say(line, style="" if number else "bold")
    for (change, why), count in Counter((one.change, one.why) for one in found.changes).most_common():
        say(f"\n{count:,} {change}: {why}", style="bold")
        for one in [one for one in found.changes if (one.change, one.why) == (change, why)][:_SHOWN]:
            say(f"  {one.id}  {one.document}  {'; '.join(filter(None, (', '.join(one.fields), one.detail)))}")
    return None
