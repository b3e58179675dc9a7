"""`vqaforge evaluate`."""

from __future__ import annotations

from typing import Annotated

import typer

from vqaforge.cli.options import (
    AnswerForm,
    BaseUrl,
    Batch,
    Budget,
    DryRun,
    Json,
    Overrides,
    RecipeName,
    ReleaseName,
    Split,
    StoreOption,
    TableForm,
)
from vqaforge.core.errors import VqaforgeError
from vqaforge.llm.usage import Usage
from vqaforge.terminal import print_json, print_spent, say

_SETTINGS = (
    "oracle (default), blind, wikidoc, text, only-a or only-b. For infographics: image (default), ocr, both, blind."
)


def evaluate(
    release: ReleaseName,
    model: Annotated[str, typer.Option(metavar="NAME|local:ID", help="The model under test.")],
    setting: Annotated[str | None, typer.Option(metavar="S", help=_SETTINGS)] = None,
    tables: TableForm = None,
    answers: AnswerForm = None,
    rotate: Annotated[bool, typer.Option("--rotate", help="Ask each question with every option first.")] = False,
    split: Split = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only N questions, the same each time.")] = None,
    store: StoreOption = None,
    recipe: RecipeName = "default",
    overrides: Overrides = None,
    base_url: BaseUrl = None,
    budget: Budget = None,
    batch: Batch = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Put a release's questions to a model, and score its replies."""
    from vqaforge.api.measure import run_evaluation
    from vqaforge.cli.build_summary import print_estimate
    from vqaforge.cli.scores import print_score

    try:
        scored = run_evaluation(
            release,
            model,
            setting=setting,
            tables=tables,
            answers=answers,
            rotate=rotate,
            split=split,
            limit=limit,
            store=store,
            recipe=recipe,
            set=overrides or (),
            base_url=base_url,
            budget=budget,
            batch=batch,
            dry_run=dry_run,
        )
    except KeyboardInterrupt:
        raise VqaforgeError("Interrupted.", "Run the same command to go on; the replies so far are kept.") from None
    if as_json:
        print_json(scored)
    elif dry_run:
        print_estimate(scored["estimate"])
    else:
        print_score(scored)
        print_spent(Usage(**scored["spent"]))
        say(f"\nThe replies are in {scored['run']}")
