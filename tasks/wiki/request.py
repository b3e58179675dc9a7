"""What a wiki build is asked to do. Light to import."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, Field, PlainSerializer
from pydantic.json_schema import SkipJsonSchema

from vqaforge.core.errors import UsageError
from vqaforge.core.records import DayOption
from vqaforge.tasks.shared.request import BuildRequest, Paths, PathText, listed
from vqaforge.tasks.wiki.user_patterns import UserPattern, load_patterns

if TYPE_CHECKING:
    from vqaforge.recipe import Recipe
    from vqaforge.wiki.online import Online, Services
    from vqaforge.wiki.sources.reader import Reader


def _packed(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value if isinstance(value, str | UserPattern) else UserPattern.of(value)


GivenPattern = Annotated[
    str | SkipJsonSchema[UserPattern], BeforeValidator(_packed), PlainSerializer(lambda one: getattr(one, "name", one))
]


class TablesRequest(BuildRequest):
    """What the stages of `flows/wiki.py` need of a request, whether its tables are a wiki's or a user's own."""

    roles = ("describer", "writer", "judge")

    patterns: Annotated[list[GivenPattern], BeforeValidator(listed)] = Field(
        [], description="A pattern of your own that writes questions, as FILE.py:NAME, or FILE.py for all in the file."
    )

    def user_patterns(self) -> list[UserPattern]:
        return load_patterns(self.patterns)

    def checked(self) -> Self:
        if (patterns := self.user_patterns()) and not self.load_recipe().drafts:
            raise UsageError("A pattern is given, but only the model writes.", "Pass --set writing.rules=true too.")
        return super().checked().model_copy(update={"patterns": patterns})

    @property
    def online(self) -> Online:
        """The servers that the build may use."""
        raise NotImplementedError

    def readers(self, recipe: Recipe, services: Services) -> list[Reader]:
        raise NotImplementedError

    def _check_sources(self, recipe: Recipe) -> None:
        from vqaforge.wiki.snapshots.renderers import find_renderer

        if recipe.snapshots.enabled:
            find_renderer(recipe.snapshots.renderer)


class WikiRequest(TablesRequest):
    """Build a release of proved questions from Wikipedia articles."""

    kind = "wiki"
    shorthands = {  # noqa: RUF012
        **BuildRequest.shorthands,
        "language": "read.language",
        "depth": "read.category_depth",
        "revised_after": "read.revised_after",
    }

    sources: Paths = Field(
        min_length=1, description="Dumps, saved pages, folders, titles, URLs, files of titles, or Category:Name."
    )
    name: str = Field("wiki", description="The dataset's name in the store.")
    limit: int | None = Field(None, ge=1, description="Stop after this many articles with enough tables.")
    language: str | None = Field(None, description="The Wikipedia that titles are on: read.language.")
    api: str | None = Field(None, description="The api.php of another MediaWiki.")
    depth: int | None = Field(None, ge=0, description="Levels of subcategories: read.category_depth.")
    revised_after: DayOption = Field(None, description="Only articles last revised after this day: read.revised_after.")
    wikidata: PathText | None = Field(
        None, description="A dump or an API to take topics from, or none. Default: the wiki's own."
    )

    @property
    def online(self) -> Online:
        from vqaforge.wiki.online import Online

        return Online(self.operator, self.api, self.wikidata)

    def readers(self, recipe: Recipe, services: Services) -> list[Reader]:
        from vqaforge.wiki.online import LiveArticles
        from vqaforge.wiki.sources.inputs import sort_sources
        from vqaforge.wiki.sources.read import WikiFile

        inputs = sort_sources(self.sources)
        files: list[Reader] = [WikiFile(path, recipe.read.language) for path in inputs.files]
        return [*files, LiveArticles(inputs, services)] if inputs.targets else files

    def reach(self, tell: Callable[[str], None]) -> None:
        from vqaforge.wiki.online import Services
        from vqaforge.wiki.sources.inputs import sort_sources

        if targets := sort_sources(self.sources).targets:
            settings = self.load_recipe().read
            next(Services(self.online, self.open_store(), settings, tell).pages(targets[:1]), None)

    @staticmethod
    def is_path(source: str) -> bool:
        from vqaforge.wiki.sources.inputs import is_path

        return is_path(source)

    def _check_sources(self, recipe: Recipe) -> None:
        from vqaforge.wiki.sources.inputs import sort_sources

        self.online.check(sort_sources(self.sources))
        super()._check_sources(recipe)
