"""What a build of infographics is asked to do. Light to import."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from vqaforge.net.guard import Access
from vqaforge.tasks.shared.request import BuildRequest, Paths

if TYPE_CHECKING:
    from vqaforge.recipe import Recipe


class InfographicsRequest(BuildRequest):
    """Build a release of infographics with their OCR and, with a model, grounded questions."""

    kind = "infographics"
    roles = ("writer", "judge")
    shorthands = {**BuildRequest.shorthands, "depth": "collect.depth"}  # noqa: RUF012

    sources: Paths = Field(
        min_length=1, description="Folders, images, archives, lists of URLs, web pages or search:WORDS."
    )
    name: str = Field("infographics", description="The dataset's name in the store.")
    limit: int | None = Field(None, ge=1, description="Stop after collecting this many different files.")
    depth: int | None = Field(None, ge=0, description="Links to follow within a site: collect.depth.")
    allow_private: bool = Field(False, description="Also fetch from this machine and its private network.")
    against: Paths = Field([], description="Leave out this release's images, and their copies.")

    @property
    def access(self) -> Access:
        return Access(self.operator, self.allow_private)

    @staticmethod
    def is_path(source: str) -> bool:
        from vqaforge.infographics.collect.sources import is_local

        return is_local(source)

    def _check_sources(self, recipe: Recipe) -> None:
        from vqaforge.infographics.collect.sources import check_sources
        from vqaforge.infographics.earlier import open_images
        from vqaforge.ocr.obtain import check_engine

        check_sources(self.sources, self.access, recipe.collect)
        check_engine(recipe.ocr)
        for release in self.against:
            open_images(release, self.open_store())
