"""`vqaforge build` and `vqaforge demo`."""

from __future__ import annotations

import json
import os
from concurrent.futures import BrokenExecutor
from dataclasses import asdict
from importlib.resources import files
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from vqaforge.cli.options import Json, Overrides, RecipeName, Store
from vqaforge.cli.output import say
from vqaforge.cli.report import print_forecast, print_funnel, print_next_steps, print_report, print_spent
from vqaforge.errors import UsageError, VqaforgeError
from vqaforge.models.chat.call import Role
from vqaforge.paths import user_path

if TYPE_CHECKING:
    from vqaforge.models.chat.spending import Spending
    from vqaforge.recipe import Recipe
    from vqaforge.sources.online import Online
    from vqaforge.tasks.progress import Built, Forecast

app = typer.Typer(help="Build a release.", no_args_is_help=True, rich_markup_mode=None)
_MOST_WORKERS = 8  # by default: each holds a copy of the reranker


@app.command()
def wiki(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="Dumps, saved pages, folders, titles, URLs, files of titles, or Category:Name."
        ),
    ],
    store: Store = None,
    name: Annotated[str, typer.Option(help="The dataset's name in the store.")] = "wiki",
    recipe: RecipeName = "default",
    overrides: Overrides = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many articles with enough tables.")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=256, help="Processes. Default: one a core, up to 8.")
    ] = None,
    contact: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", envvar="VQAFORGE_CONTACT", help="Your e-mail address or web page. Needed to fetch anything."
        ),
    ] = None,
    language: Annotated[str | None, typer.Option(help="The Wikipedia that titles are on: read.language.")] = None,
    api: Annotated[str | None, typer.Option(metavar="URL", help="The api.php of another MediaWiki.")] = None,
    depth: Annotated[int | None, typer.Option(min=0, help="Levels of subcategories: read.category_depth.")] = None,
    wikidata: Annotated[
        str | None,
        typer.Option(metavar="FILE|URL|none", help="A dump or an API to take topics from. Default: the wiki's own."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME|local:ID", help="The model that describes, writes and judges: models.name."),
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another model as judge: models.judge.name.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenAI-compatible server: models.base_url. Default: OpenAI.")
    ] = None,
    budget: Annotated[
        float | None, typer.Option(metavar="USD", help="Pause rather than spend more in this run.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print calls, tokens and cost, and call no model.")
    ] = False,
    batch: Annotated[
        str | None,
        typer.Option(metavar="[DIR]", help="Use the Batch API; or write its requests to DIR, and read outputs there."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Build a release of proved questions from Wikipedia articles."""
    from vqaforge.models.chat.spending import Spending
    from vqaforge.sources.online import Online
    from vqaforge.tasks.progress import Forecast

    flags = {"read.language": language, "read.category_depth": depth}
    flags |= {"models.name": model, "models.judge.name": judge, "models.base_url": base_url}
    changes = [
        *(overrides or []),
        *(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in flags.items() if value is not None),
    ]
    online, spending = Online(contact, api, wikidata), Spending(budget, batch, dry_run)
    outcome = _build(sources, store, name, recipe, changes, limit, workers, as_json, online, spending)
    if isinstance(outcome, Forecast):
        print_forecast(outcome, as_json)
    elif as_json:
        print_report(outcome, outcome.stages)
    else:
        print_funnel(outcome.stages)
        print_next_steps(outcome, name, store)


def with_batch_value(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out, so a bare `--batch` is given an empty one."""
    return [
        "--batch=" if argument == "--batch" and following.startswith("-") else argument
        for argument, following in pairwise([*arguments, "-"])
    ]


def demo(store: Store = None) -> None:
    """Build a small release from made-up articles that ship with vqaforge."""
    from vqaforge.models.chat.spending import Spending
    from vqaforge.sources.online import Online
    from vqaforge.store.release import open_release
    from vqaforge.tasks.progress import Built

    sample = str(files("vqaforge") / "data" / "sample")
    built = _build([sample], store, "demo", "default", [], None, None, False, Online(), Spending())
    assert isinstance(built, Built)
    print_funnel(built.stages)
    questions = list(open_release(built.release).questions())
    first = max(questions, key=lambda question: (question.pair_type == "table-chart", question.skill == "bridge"))
    second = max(
        questions, key=lambda one: (one.document != first.document, one.difficulty.steps if one.difficulty else 0)
    )
    for question in (first, second):
        assert question.proof
        say(f"\n{question.question}", style="bold")
        say("  " + "   ".join(f"{letter}. {option}" for letter, option in zip("ABCD", question.options, strict=True)))
        say(f"  Answer: {question.answer}. {question.explanation}")
        say(f"  Proof: {question.proof.sql}", style="dim")
        for evidence in question.evidence:
            say(f"  {evidence.name}: {built.release / evidence.file}", style="dim")
    print_next_steps(built, "demo", store)


def _build(
    sources: list[str],
    store: str | None,
    name: str,
    recipe: str,
    overrides: list[str],
    limit: int | None,
    workers: int | None,
    as_json: bool,
    online: Online,
    spending: Spending,
) -> Built | Forecast:
    from vqaforge.cli.progress import TerminalProgress
    from vqaforge.flows.launch import run_wiki
    from vqaforge.recipe import load_recipe
    from vqaforge.snapshots.renderers import find_renderer
    from vqaforge.sources.inputs import is_path, sort_sources
    from vqaforge.sources.online import Services
    from vqaforge.store.disk import check_name, create_store, store_path

    # All that can be wrong with the command is found before anything starts.
    settings, root = load_recipe(recipe, overrides), store_path(store)
    check_name(name)
    _check_spending(settings, spending)
    inputs = sort_sources(sources, settings.read.language)
    online.check(inputs)
    if settings.snapshots.enabled:
        find_renderer(settings.snapshots.renderer)
    create_store(root)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    paths = [str(user_path(source).absolute()) if is_path(source) else source for source in sources]
    progress = TerminalProgress()
    try:
        with progress.status:
            if inputs.targets:  # Prefect is slow to start, so a wiki out of reach is found out first
                next(Services(online, root, settings.read, progress.doing).pages(inputs.targets[:1]), None)
            return run_wiki(
                paths, root, name, settings, limit, workers or min(cores, _MOST_WORKERS), progress, online, spending
            )
    except VqaforgeError:
        print_spent(progress.spent)
        if as_json and progress.reports:
            print_report(None, progress.reports, **({"spent": asdict(progress.spent)} if progress.spent.calls else {}))
        raise
    except BrokenExecutor:
        raise VqaforgeError("A worker died, perhaps for want of memory.", "Run again, with fewer --workers.") from None
    except KeyboardInterrupt:
        print_spent(progress.spent)
        raise VqaforgeError("Interrupted.", "Run the same command to go on from the last finished shard.") from None


def _check_spending(recipe: Recipe, spending: Spending) -> None:
    roles = [role for role in get_args(Role) if recipe.has(role)]
    if not roles and (spending.batch is not None or recipe.models.base_url):
        raise UsageError("A server or a batch is named, but no model.", "Pass --model NAME too.")
    spending.check(recipe.models, roles)
