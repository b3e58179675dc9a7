"""The wiki flow: WikiMixQA's pipeline, with proofs."""

from __future__ import annotations

from prefect import flow

from vqaforge.flows.runs import Outcome, conduct, forecast, run_name
from vqaforge.models.chat.spending import Spending
from vqaforge.recipe import Recipe
from vqaforge.sources.inputs import Inputs, sort_sources
from vqaforge.sources.online import Online
from vqaforge.store.disk import store_path
from vqaforge.tasks.artifacts import show
from vqaforge.tasks.build import Build
from vqaforge.tasks.classify import give_topics
from vqaforge.tasks.confirm import confirm
from vqaforge.tasks.describe import describe
from vqaforge.tasks.download import download
from vqaforge.tasks.extract import EXTRACT
from vqaforge.tasks.figures import figures
from vqaforge.tasks.filter import filter_questions
from vqaforge.tasks.gate import Gate
from vqaforge.tasks.guess import guess
from vqaforge.tasks.pair import PAIR
from vqaforge.tasks.progress import Built, Forecast
from vqaforge.tasks.prove import write_by_rule
from vqaforge.tasks.rank import rank
from vqaforge.tasks.read import read
from vqaforge.tasks.recognise import recognise
from vqaforge.tasks.release import release
from vqaforge.tasks.render import RENDER
from vqaforge.tasks.reword import reword
from vqaforge.tasks.select import select
from vqaforge.tasks.shortlist import shortlist
from vqaforge.tasks.snapshot import snapshot
from vqaforge.tasks.tabulate import tabulate
from vqaforge.tasks.write import write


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
