"""A build as a command runs it: checked before anything starts, watched, and reported however it ends."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import asdict

from vqaforge.cli.progress import TerminalProgress
from vqaforge.cli.report import print_forecast, print_funnel, print_next_steps, print_report, print_spent
from vqaforge.collect.access import Access
from vqaforge.errors import UsageError, VqaforgeError
from vqaforge.flows.launch import run_flow
from vqaforge.models.chat.call import Role
from vqaforge.models.chat.spending import Spending
from vqaforge.paths import absolute, user_path
from vqaforge.recipe import Recipe, load_recipe
from vqaforge.sources.online import Online, Services
from vqaforge.store.disk import check_name, create_store, store_path
from vqaforge.store.manifest import Kind
from vqaforge.store.release import check_kind
from vqaforge.tasks.progress import Built, Forecast
from vqaforge.workers import cores

_MOST_WORKERS = 8  # by default: each holds a copy of the models


def recipe_of(recipe: str, overrides: Sequence[str] | None, flags: Mapping[str, object]) -> Recipe:
    """`flags` are the options that stand for settings, by their keys."""
    given = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in flags.items() if value is not None)
    return load_recipe(recipe, [*(overrides or ()), *given])


class Job:
    """What both kinds of build are given."""

    def __init__(
        self,
        store: str | None,
        name: str,
        recipe: Recipe,
        spending: Spending,
        limit: int | None = None,
        workers: int | None = None,
        as_json: bool = False,
    ) -> None:
        self.store, self.root, self.name, self.recipe = store, store_path(store), check_name(name), recipe
        self.spending, self.limit, self.as_json = spending, limit, as_json
        self.workers, self.progress = workers or min(cores(), _MOST_WORKERS), TerminalProgress()

    def wiki(self, sources: list[str], online: Online) -> Built | Forecast:
        """Build from articles."""
        from vqaforge.snapshots.renderers import find_renderer
        from vqaforge.sources.inputs import is_path, sort_sources

        self._check("wiki", ("describer", "writer", "judge"))
        inputs = sort_sources(sources, self.recipe.read.language)
        online.check(inputs)
        if self.recipe.snapshots.enabled:
            find_renderer(self.recipe.snapshots.renderer)

        def reach() -> None:  # Prefect is slow to start, so a wiki out of reach is found out first
            if inputs.targets:
                next(Services(online, self.root, self.recipe.read, self.progress.doing).pages(inputs.targets[:1]), None)

        return self._run("wiki", _absolute(sources, is_path), reach, online=online)

    def infographics(self, sources: list[str], access: Access, against: Sequence[str] = ()) -> Built | Forecast:
        """Build from images."""
        from vqaforge.collect.sources import check_sources, is_local
        from vqaforge.infographics.earlier import open_images
        from vqaforge.ocr.obtain import check_engine

        self._check("infographics", ("writer", "judge"))
        check_sources(sources, access, self.recipe.collect)
        check_engine(self.recipe.ocr)
        releases = [str(open_images(one, self.root).path) for one in against]
        return self._run("infographics", _absolute(sources, is_local), lambda: None, access=access, against=releases)

    def report(self, outcome: Built | Forecast) -> None:
        """Print how it ended."""
        if isinstance(outcome, Forecast):
            print_forecast(outcome, self.as_json)
        elif self.as_json:
            print_report(outcome, outcome.stages)
        else:
            print_funnel(outcome.stages)
            print_next_steps(outcome, self.name, self.store)

    def _check(self, kind: Kind, used: Sequence[Role]) -> None:
        roles = [role for role in used if self.recipe.has(role)]
        if not roles and (self.spending.batch is not None or self.recipe.models.base_url):
            raise UsageError("A server or a batch is named, but no model.", "Pass --model NAME too.")
        self.spending.check(self.recipe.models, roles)
        check_kind(self.root, self.name, kind)

    def _run(self, kind: Kind, sources: list[str], first: Callable[[], None], **more: object) -> Built | Forecast:
        create_store(self.root)
        progress = self.progress
        shared = {"sources": sources, "name": self.name, "recipe": self.recipe, "limit": self.limit}
        try:
            with progress.status:
                first()
                return run_flow(kind, self.root, self.workers, progress, **shared, spending=self.spending, **more)
        except VqaforgeError:
            print_spent(progress.spent)
            if self.as_json and progress.reports:
                spent = {"spent": asdict(progress.spent)} if progress.spent.calls else {}
                print_report(None, progress.reports, **spent)
            raise
        except BrokenExecutor:
            remedy = "Run again, with fewer --workers."
            raise VqaforgeError("A worker died, perhaps for want of memory.", remedy) from None
        except KeyboardInterrupt:
            print_spent(progress.spent)
            raise VqaforgeError("Interrupted.", "Run the same command to go on from the last finished shard.") from None


def _absolute(sources: list[str], is_path: Callable[[str], bool]) -> list[str]:
    return [str(absolute(user_path(source))) if is_path(source) else source for source in sources]
