"""A build as a command or a schedule asks for it, checked before anything starts. Light to import."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import absolute, user_path
from vqaforge.infographics.collect.access import Access
from vqaforge.llm.call import Role
from vqaforge.llm.spending import Spending
from vqaforge.recipe import Recipe, load_recipe
from vqaforge.release.manifest import Kind
from vqaforge.release.reading import check_kind
from vqaforge.store.disk import address_of, check_name, create_store
from vqaforge.tasks.engine.ray_address import check_address
from vqaforge.tasks.shared.gate import Gate
from vqaforge.wiki.online import Online


def recipe_of(recipe: str, overrides: Sequence[str] | None, flags: Mapping[str, object]) -> Recipe:
    """`flags` are the options that stand for settings, by their keys."""
    given = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in flags.items() if value is not None)
    return load_recipe(recipe, [*(overrides or ()), *given])


def model_flags(model: str | None, judge: str | None, base_url: str | None) -> dict[str, str | None]:
    """By the settings that they stand for."""
    return {"models.name": model, "models.judge.name": judge, "models.base_url": base_url}


@dataclass(frozen=True)
class Order:
    """What both kinds of build are given. Its methods make the store, and return the parameters of their flows."""

    store: Path
    name: str
    recipe: Recipe
    spending: Spending
    limit: int | None = None
    workers: int | None = None
    ray: str | None = None
    gate: Gate | None = None

    def wiki(self, sources: list[str], online: Online) -> dict[str, Any]:
        """For a build from articles."""
        from vqaforge.wiki.snapshots.renderers import find_renderer
        from vqaforge.wiki.sources.inputs import is_path, sort_sources

        self._check("wiki", ("describer", "writer", "judge"))
        online.check(sort_sources(sources, self.recipe.read.language))
        if self.recipe.snapshots.enabled:
            find_renderer(self.recipe.snapshots.renderer)
        return self._parameters(sources, is_path) | {"online": online}

    def infographics(self, sources: list[str], access: Access, against: Sequence[str] = ()) -> dict[str, Any]:
        """For a build from images."""
        from vqaforge.infographics.collect.sources import check_sources, is_local
        from vqaforge.infographics.earlier import open_images
        from vqaforge.ocr.obtain import check_engine

        self._check("infographics", ("writer", "judge"))
        check_sources(sources, access, self.recipe.collect)
        check_engine(self.recipe.ocr)
        releases = [str(open_images(one, self.store).path) for one in against]
        return self._parameters(sources, is_local) | {"access": access, "against": releases}

    def _check(self, kind: Kind, used: Sequence[Role]) -> None:
        check_name(self.name)
        roles = [role for role in used if self.recipe.has(role)]
        if not roles and (self.spending.batch is not None or self.recipe.models.base_url):
            raise UsageError("A server or a batch is named, but no model.", "Pass --model NAME too.")
        self.spending.check(self.recipe.models, roles)
        if self.ray is not None:
            if self.workers:
                raise UsageError("--workers does not apply with --ray.", "Each CPU of the cluster is a worker.")
            check_address(self.ray)
        check_kind(self.store, self.name, kind)

    def _parameters(self, sources: list[str], is_path: Callable[[str], bool]) -> dict[str, Any]:
        create_store(self.store)
        whole = [str(absolute(user_path(source))) if is_path(source) else source for source in sources]
        return vars(self) | {"store": address_of(self.store), "sources": whole}
