"""`vqaforge build`."""

from __future__ import annotations

from itertools import pairwise
from typing import Annotated

import typer

from vqaforge.cli import options

app = typer.Typer(help="Build a release.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def wiki(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="Dumps, saved pages, folders, titles, URLs, files of titles, or Category:Name."
        ),
    ],
    store: options.Store = None,
    name: options.Name = "wiki",
    recipe: options.RecipeName = "default",
    overrides: options.Overrides = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many articles with enough tables.")] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    gate: options.Gated = False,
    contact: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", envvar="VQAFORGE_CONTACT", help="Your e-mail address or web page. Needed to fetch anything."
        ),
    ] = None,
    language: Annotated[str | None, typer.Option(help="The Wikipedia that titles are on: read.language.")] = None,
    api: Annotated[str | None, typer.Option(metavar="URL", help="The api.php of another MediaWiki.")] = None,
    depth: Annotated[int | None, typer.Option(min=0, help="Levels of subcategories: read.category_depth.")] = None,
    revised_after: Annotated[
        str | None, typer.Option(metavar="DAY", help="Only articles last revised after it: read.revised_after.")
    ] = None,
    wikidata: Annotated[
        str | None,
        typer.Option(metavar="FILE|URL|none", help="A dump or an API to take topics from. Default: the wiki's own."),
    ] = None,
    model: options.Model = None,
    judge: options.Judge = None,
    base_url: options.BaseUrl = None,
    budget: options.Budget = None,
    dry_run: options.DryRun = False,
    batch: options.Batch = None,
    as_json: options.Json = False,
) -> None:
    """Build a release of proved questions from Wikipedia articles."""
    from vqaforge.cli.job import Job
    from vqaforge.flows.request import Order, model_flags, recipe_of
    from vqaforge.llm.spending import Spending
    from vqaforge.store.disk import store_path
    from vqaforge.tasks.shared.gate import Gate
    from vqaforge.wiki.online import Online

    flags = {"read.language": language, "read.category_depth": depth, **model_flags(model, judge, base_url)}
    settings = recipe_of(recipe, overrides, flags | {"read.revised_after": revised_after})
    spending = Spending(budget, batch, dry_run)
    order = Order(store_path(store), name, settings, spending, limit, workers, ray, Gate() if gate else None)
    job = Job(order, store, as_json)
    job.report(job.wiki(sources, Online(contact, api, wikidata)))


@app.command()
def infographics(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="Folders, images, archives, lists of URLs, web pages or search:WORDS."
        ),
    ],
    store: options.Store = None,
    name: options.Name = "infographics",
    recipe: options.RecipeName = "default",
    overrides: options.Overrides = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after collecting this many different files.")] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    gate: options.Gated = False,
    contact: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", envvar="VQAFORGE_CONTACT", help="Your e-mail address or web page. Wikimedia requires it."
        ),
    ] = None,
    depth: Annotated[int | None, typer.Option(min=0, help="Links to follow within a site: collect.depth.")] = None,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Also fetch from this machine and its private network.")
    ] = False,
    against: Annotated[
        list[str] | None, typer.Option(metavar="RELEASE", help="Leave out this release's images, and their copies.")
    ] = None,
    model: options.Model = None,
    judge: options.Judge = None,
    base_url: options.BaseUrl = None,
    budget: options.Budget = None,
    dry_run: options.DryRun = False,
    batch: options.Batch = None,
    as_json: options.Json = False,
) -> None:
    """Build a release of infographics with their OCR and, with --model, grounded questions."""
    from vqaforge.cli.job import Job
    from vqaforge.flows.request import Order, model_flags, recipe_of
    from vqaforge.infographics.collect.access import Access
    from vqaforge.llm.spending import Spending
    from vqaforge.store.disk import store_path
    from vqaforge.tasks.shared.gate import Gate

    settings = recipe_of(recipe, overrides, {"collect.depth": depth, **model_flags(model, judge, base_url)})
    spending = Spending(budget, batch, dry_run)
    order = Order(store_path(store), name, settings, spending, limit, workers, ray, Gate() if gate else None)
    job = Job(order, store, as_json)
    job.report(job.infographics(sources, Access(contact, allow_private), against or ()))


def with_batch_value(arguments: list[str]) -> list[str]:
    """Typer has no option whose value may be left out, so a bare `--batch` is given an empty one."""
    return [
        "--batch=" if argument == "--batch" and following.startswith("-") else argument
        for argument, following in pairwise([*arguments, "-"])
    ]
