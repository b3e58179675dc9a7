"""The wiki flow: WikiMixQA's pipeline, with proofs."""

from __future__ import annotations

from pathlib import Path

from prefect import flow
from prefect.runtime import flow_run

from vqaforge.recipe import Recipe
from vqaforge.sources.inputs import sort_sources
from vqaforge.sources.online import Online
from vqaforge.tasks.artifacts import show
from vqaforge.tasks.build import Build
from vqaforge.tasks.classify import give_topics
from vqaforge.tasks.describe import DESCRIBE
from vqaforge.tasks.download import download
from vqaforge.tasks.extract import EXTRACT
from vqaforge.tasks.figures import figures
from vqaforge.tasks.generate import GENERATE
from vqaforge.tasks.pair import PAIR
from vqaforge.tasks.progress import Built
from vqaforge.tasks.prove import PROVE
from vqaforge.tasks.rank import rank
from vqaforge.tasks.read import read
from vqaforge.tasks.recognise import recognise
from vqaforge.tasks.release import release
from vqaforge.tasks.render import RENDER
from vqaforge.tasks.select import select
from vqaforge.tasks.shortlist import shortlist
from vqaforge.tasks.snapshot import snapshot


def _run_name() -> str:
    first, *others = flow_run.parameters["sources"]
    return f"{flow_run.parameters['name']} from {Path(first).name}" + f" and {len(others)} more" * bool(others)


@flow(name="wiki", flow_run_name=_run_name)
def wiki(
    sources: list[str],
    store: str,
    name: str,
    recipe: Recipe,
    limit: int | None = None,
    workers: int = 1,
    online: Online | None = None,
) -> Built:
    """Build a release of proved questions from Wikipedia articles."""
    build = Build(Path(store), recipe, workers, online or Online())
    origins = read(build, sort_sources(sources, recipe.read.language), limit)
    build.run(EXTRACT)
    figures(build)
    download(build)
    classifier = recognise(build)
    give_topics(build)
    build.run(DESCRIBE)
    build.run(PAIR)
    reranker = rank(build)
    shortlist(build)
    build.run(GENERATE)
    build.run(PROVE)
    build.run(RENDER)
    chosen, renderer = snapshot(build, select(build))
    try:
        return release(
            build, name, chosen, origins, {"reranker": reranker, "figures": classifier, "renderer": renderer}
        )
    finally:
        show(build, chosen)
