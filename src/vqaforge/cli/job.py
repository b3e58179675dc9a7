"""A build as a command runs it: watched, and reported however it ends."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, cast

from vqaforge.cli.build_summary import print_forecast, print_funnel, print_next_steps, print_report, print_spent
from vqaforge.cli.progress import TerminalProgress
from vqaforge.core.errors import VqaforgeError
from vqaforge.flows.hosting.launch import run_flow
from vqaforge.flows.request import Order
from vqaforge.infographics.collect.access import Access
from vqaforge.release.manifest import Kind
from vqaforge.tasks.engine.progress import Built, Forecast
from vqaforge.wiki.online import Online, Services


class Job:
    """`store` is as it was typed."""

    def __init__(self, order: Order, store: str | None, as_json: bool = False) -> None:
        self.order, self.store, self.as_json, self.progress = order, store, as_json, TerminalProgress()

    def wiki(self, sources: list[str], online: Online) -> Built | Forecast:
        """Build from articles."""
        from vqaforge.wiki.sources.inputs import sort_sources

        parameters, settings = self.order.wiki(sources, online), self.order.recipe.read

        def reach() -> None:  # Prefect is slow to start, so a wiki out of reach is found out first
            if targets := sort_sources(sources, settings.language).targets:
                next(Services(online, self.order.store, settings, self.progress.doing).pages(targets[:1]), None)

        return self._run("wiki", parameters, reach)

    def infographics(self, sources: list[str], access: Access, against: Sequence[str] = ()) -> Built | Forecast:
        """Build from images."""
        return self._run("infographics", self.order.infographics(sources, access, against))

    def report(self, outcome: Built | Forecast) -> None:
        """Print how it ended."""
        if isinstance(outcome, Forecast):
            print_forecast(outcome, self.as_json)
        elif self.as_json:
            print_report(outcome, outcome.stages)
        else:
            print_funnel(outcome.stages)
            print_next_steps(outcome, self.order.name, self.store)

    def _run(
        self, kind: Kind, parameters: dict[str, Any], first: Callable[[], None] = lambda: None
    ) -> Built | Forecast:
        progress = self.progress
        try:
            with progress.status:
                first()
                return cast("Built | Forecast", run_flow(kind, self.order.store, progress, parameters))
        except VqaforgeError:
            print_spent(progress.spent)
            if self.as_json and progress.reports:
                spent = {"spent": asdict(progress.spent)} if progress.spent.calls else {}
                print_report(None, progress.reports, **spent)
            raise
        except KeyboardInterrupt:
            print_spent(progress.spent)
            raise VqaforgeError("Interrupted.", "Run the same command to go on from the last finished shard.") from None
