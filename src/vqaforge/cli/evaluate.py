"""`vqaforge evaluate`."""

from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vqaforge.cli.options import BaseUrl, Batch, Budget, DryRun, Json, Overrides, RecipeName, ReleaseName, Split, Store
from vqaforge.cli.output import print_error, print_json, say
from vqaforge.core.errors import VqaforgeError

if TYPE_CHECKING:
    from pathlib import Path

    from vqaforge.evaluate.run_model import ModelRun
    from vqaforge.evaluate.score import Score
    from vqaforge.llm.spending import Spending
    from vqaforge.llm.usage import Usage
    from vqaforge.recipe import Recipe

_SETTINGS = (
    "oracle (default), blind, wikidoc, text, only-a or only-b. For infographics: image (default), ocr, both, blind."
)


def evaluate(
    release: ReleaseName,
    model: Annotated[str, typer.Option(metavar="NAME|local:ID", help="The model under test.")],
    setting: Annotated[str | None, typer.Option(metavar="S", help=_SETTINGS)] = None,
    tables: Annotated[Literal["html", "markdown", "picture"], typer.Option(help="How tables are shown.")] = "html",
    rotate: Annotated[bool, typer.Option("--rotate", help="Ask each question with every option first.")] = False,
    split: Split = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only N questions, the same each time.")] = None,
    store: Store = None,
    recipe: RecipeName = "default",
    overrides: Overrides = None,
    base_url: BaseUrl = None,
    budget: Budget = None,
    batch: Batch = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Put a release's questions to a model, and score its replies."""
    from vqaforge.cli.build_summary import print_forecast, print_spent
    from vqaforge.cli.scores import print_score, warn_of_ids
    from vqaforge.evaluate.dataset import of_release
    from vqaforge.evaluate.material import Material, setting_of
    from vqaforge.evaluate.run_model import ModelRun
    from vqaforge.llm.pending import estimate
    from vqaforge.llm.spending import Spending
    from vqaforge.recipe import load_recipe
    from vqaforge.release.reading import open_release
    from vqaforge.store.disk import address_of, check_name, create_store, store_of
    from vqaforge.tasks.engine.progress import Forecast

    opened, spending = open_release(release, store), Spending(budget, batch, dry_run)
    settings = load_recipe(recipe, overrides or (), {"models.name": model, "models.base_url": base_url})
    check_name(opened.manifest.name), check_name(opened.manifest.version)
    material = Material(opened, setting_of(setting, opened), tables, store_of(opened.path, store))
    trial = ModelRun(of_release(opened), material, settings, rotate, split, limit)
    spending.check(settings.models, ["candidate"])
    create_store(material.store)
    if dry_run:
        calls = estimate(trial.wanted(dry_run=True), settings.models, batch=batch is not None)
        return print_forecast(Forecast((), {"evaluate": calls}), as_json)
    folder, scored, spent = _watched(trial, material.store, settings, spending)
    failures = Counter(reply.failed for one in scored.marked for reply in one.replies if reply.failed)
    warn_of_ids(scored)
    if trial.assumed:
        cause = f"The store's replies of {model} that name no server are taken for those of {trial.run.server}."
        remedy = f"If another server gave them, put its address in {address_of(trial.assumed)}, and run this again."
        print_error(cause, remedy, "warning")
    if failures:
        cause = f"{failures.total():,} of {len(trial.turns):,} calls failed, and count as not right."
        print_error(
            cause, f"For example: {failures.most_common(1)[0][0]}\nThe same command tries them again.", "warning"
        )
    if as_json:
        return print_json({"run": str(folder), **scored.to_json(), "spent": asdict(spent)})
    print_score(scored.to_json())
    print_spent(spent)
    return say(f"\nThe replies are in {folder}")


def _watched(trial: ModelRun, store: Path, recipe: Recipe, spending: Spending) -> tuple[Path, Score, Usage]:
    from vqaforge.cli.build_summary import print_spent
    from vqaforge.cli.progress import TerminalProgress
    from vqaforge.llm.dispatch import Dispatcher

    progress, done = TerminalProgress(), Counter[str]()

    def advance(calls: int = 1) -> None:
        done["calls"] += calls
        progress.answered("evaluate", done["calls"], len(trial.turns))

    dispatcher = Dispatcher(store, recipe.models, spending, progress.doing, advance)
    try:
        with progress.status:
            advance(0)
            return *trial.complete(dispatcher, advance), dispatcher.spent
    except (VqaforgeError, KeyboardInterrupt) as error:
        print_spent(dispatcher.spent)
        if isinstance(error, VqaforgeError):
            raise
        raise VqaforgeError("Interrupted.", "Run the same command to go on; the replies so far are kept.") from None
