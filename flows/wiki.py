"""The wiki flow: WikiMixQA's pipeline, with proofs."""

from __future__ import annotations

from prefect import flow

from vqaforge.flows.runs import Outcome, conduct, forecast, run_name
from vqaforge.llm.spending import Spending
from vqaforge.recipe import Recipe
from vqaforge.store.disk import store_path
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.progress import Built, Forecast
from vqaforge.tasks.shared.gate import Gate
from vqaforge.tasks.wiki.artifacts import show
from vqaforge.tasks.wiki.classify import give_topics
from vqaforge.tasks.wiki.confirm import confirm
from vqaforge.tasks.wiki.describe import describe
from vqaforge.tasks.wiki.download import download
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.figures import figures
from vqaforge.tasks.wiki.filter import filter_questions
from vqaforge.tasks.wiki.guess import guess
from vqaforge.tasks.wiki.pair import PAIR
from vqaforge.tasks.wiki.prove import write_by_rule
from vqaforge.tasks.wiki.rank import rank
from vqaforge.tasks.wiki.read import read
from vqaforge.tasks.wiki.recognise import recognise
from vqaforge.tasks.wiki.release import release
from vqaforge.tasks.wiki.render import RENDER
from vqaforge.tasks.wiki.reword import reword
from vqaforge.tasks.wiki.select import select
from vqaforge.tasks.wiki.shortlist import shortlist
from vqaforge.tasks.wiki.snapshot import snapshot
from vqaforge.tasks.wiki.tabulate import tabulate
from vqaforge.tasks.wiki.write import write
from vqaforge.wiki.online import Online
from vqaforge.wiki.sources.inputs import Inputs, sort_sources


@flow(name="wiki", flow_run_name=run_name)
def wiki(
    sources: list[str],
    store: str,
    name: str,
    recipe: Recipe,
    limit: int | None = None,
    workers: int | None = 1,
    online: Online | None = None,
    spending: Spending | None = None,
    ray: str | None = None,
    gate: Gate | None = None,
) -> Outcome:
    """Build a release of proved questions from Wikipedia articles."""
    build = Build(store_path(store), name, recipe, online or Online(), spending or Spending(), gate)
    inputs = sort_sources(sources, recipe.read.language)
    return conduct(build, workers, ray, lambda: _stages(build, inputs, limit))


def _stages(build: Build, inputs: Inputs, limit: int | None) -> Built | Forecast:
    origins = read(build, inputs, limit)
    build.run(EXTRACT)
    figures(build)
    download(build)
    classifier = recognise(build)
    give_topics(build)
    guess(build)
    confirm(build)
    tabulate(build)
    describe(build)
    build.run(PAIR)
    reranker = rank(build)
    shortlist(build)
    write_by_rule(build)
    write(build)
    build.run(RENDER)
    reword(build)
    filter_questions(build)
    if build.calls.spending.dry_run:
        return forecast(build)
    selected, splits = select(build)
    chosen, renderer = snapshot(build, selected)
    models = {"reranker": reranker, "figures": classifier, "renderer": renderer}
    try:
        return release(build, chosen, splits, origins, models)
    finally:
        show(build, chosen)
