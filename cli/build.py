"""`vqaforge build` and `vqaforge demo`."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from importlib.resources import files
from typing import TYPE_CHECKING, Annotated

import typer

from vqaforge.cli.options import Json, Overrides, RecipeName, Store
from vqaforge.cli.output import print_json, print_table, say
from vqaforge.errors import VqaforgeError
from vqaforge.paths import user_path

if TYPE_CHECKING:
    from vqaforge.sources.online import Online
    from vqaforge.tasks.progress import Built, StageReport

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
    as_json: Json = False,
) -> None:
    """Build a release of proved questions from Wikipedia articles."""
    from vqaforge.sources.online import Online

    flags = {"read.language": language, "read.category_depth": depth}
    changes = [*(overrides or []), *(f"{key}={json.dumps(value)}" for key, value in flags.items() if value is not None)]
    built = _build(sources, store, name, recipe, changes, limit, workers, as_json, Online(contact, api, wikidata))
    if as_json:
        _print_json(built, built.stages)
    else:
        _print_funnel(built.stages)
        _print_next_steps(built, name, store)


def demo(store: Store = None) -> None:
    """Build a small release from made-up articles that ship with vqaforge."""
    from vqaforge.sources.online import Online
    from vqaforge.store.release import open_release

    sample = str(files("vqaforge") / "data" / "sample")
    built = _build([sample], store, "demo", "default", [], None, None, False, Online())
    _print_funnel(built.stages)
    questions = list(open_release(built.release).questions())
    first = max(questions, key=lambda question: (question.pair_type == "table-chart", question.skill == "bridge"))
    second = max(questions, key=lambda question: (question.document != first.document, question.difficulty.steps))
    for question in (first, second):
        say(f"\n{question.question}", style="bold")
        say("  " + "   ".join(f"{letter}. {option}" for letter, option in zip("ABCD", question.options, strict=True)))
        say(f"  Answer: {question.answer}. {question.explanation}")
        say(f"  Proof: {question.proof.sql}", style="dim")
        for evidence in question.evidence:
            say(f"  {evidence.name}: {built.release / evidence.file}", style="dim")
    _print_next_steps(built, "demo", store)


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
) -> Built:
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
            return run_wiki(paths, root, name, settings, limit, workers or min(cores, _MOST_WORKERS), progress, online)
    except VqaforgeError:
        if as_json and progress.reports:
            _print_json(None, progress.reports)
        raise
    except BrokenExecutor:
        raise VqaforgeError("A worker died, perhaps for want of memory.", "Run again, with fewer --workers.") from None
    except KeyboardInterrupt:
        raise VqaforgeError("Interrupted.", "Run the same command to go on from the last finished shard.") from None


def _print_json(built: Built | None, stages: Sequence[StageReport]) -> None:
    print_json(
        {
            "release": built and str(built.release),
            "version": built and built.version,
            "questions": built.questions if built else 0,
            "stages": [stage.to_json() for stage in stages],
        }
    )


def _print_funnel(stages: Sequence[StageReport]) -> None:
    rows = [
        (
            stage.name,
            f"{stage.entered:,}",
            stage.unit,
            f"{stage.kept:,}",
            f"{stage.cached:,}",
            ", ".join(f"{reason} {count:,}" for reason, count in stage.reasons.most_common(2)),
        )
        for stage in stages
    ]
    say()
    print_table(("Stage", "In", "", "Kept", "Cached", "Main reasons to reject"), rows, right=(1, 3, 4))


def _print_next_steps(built: Built, name: str, store: str | None) -> None:
    where = f" --store {shlex.quote(store)}" if store else ""
    say(f"\n{built.questions:,} questions in {name}@{built.version}", style="bold")
    say(f"  {built.release}\n")
    say(f"Replay every proof:      vqaforge verify {name}{where}")
    say(f"Follow one article:      vqaforge why {name} TITLE{where}")
    say(f"See each stage's work:   vqaforge ui{where}")
