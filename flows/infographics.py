"""The infographics flow: InfographicVQA's pipeline, with a dedup that keeps originals and answers that are grounded."""

from __future__ import annotations

from prefect import flow

from vqaforge.flows.runs import Outcome, conduct, forecast, run_name
from vqaforge.infographics.collect.access import Access
from vqaforge.infographics.earlier import Earlier
from vqaforge.llm.spending import Spending
from vqaforge.recipe import Recipe
from vqaforge.store.disk import store_path
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.progress import Built, Forecast
from vqaforge.tasks.infographics.artifacts import show
from vqaforge.tasks.infographics.collect import collect_images
from vqaforge.tasks.infographics.dedup import dedup
from vqaforge.tasks.infographics.filter import filter_questions
from vqaforge.tasks.infographics.generate import generate
from vqaforge.tasks.infographics.hash import HASH
from vqaforge.tasks.infographics.ocr import ocr
from vqaforge.tasks.infographics.release import release
from vqaforge.tasks.infographics.screen import SCREEN
from vqaforge.tasks.infographics.split import split_images
from vqaforge.tasks.shared.gate import Gate
from vqaforge.wiki.online import Online


@flow(name="infographics", flow_run_name=run_name)
def infographics(
    sources: list[str],
    store: str,
    name: str,
    recipe: Recipe,
    limit: int | None = None,
    workers: int | None = 1,
    access: Access | None = None,
    spending: Spending | None = None,
    against: list[str] | None = None,
    ray: str | None = None,
    gate: Gate | None = None,
) -> Outcome:
    """Build a release of infographics with their OCR and, with a model, grounded questions."""
    build = Build(store_path(store), name, recipe, Online(), spending or Spending(), gate, "images")

    def stages() -> Built | Forecast:
        earlier = Earlier(build.store, name, against or (), recipe)
        collected = collect_images(build, sources, access or Access(), limit)
        build.run(HASH)
        ocr(build)
        groups = dedup(build, collected, earlier)
        build.run(SCREEN)
        places = split_images(build, groups, earlier)
        generate(build)
        filter_questions(build)
        if build.calls.spending.dry_run:
            return forecast(build)
        try:
            return release(build, collected.origins, groups, earlier, places)
        finally:
            show(build, groups, earlier)

    return conduct(build, workers, ray, stages)
