"""What a build on a user's documents is asked to do. Light to import."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import AfterValidator, Field

from vqaforge.core.licenses import spdx
from vqaforge.tasks.shared.request import BuildRequest, Paths
from vqaforge.tasks.wiki.request import TablesRequest

if TYPE_CHECKING:
    from vqaforge.recipe import Recipe
    from vqaforge.wiki.online import Online, Services
    from vqaforge.wiki.sources.reader import Reader


def _license_name(text: str) -> str:
    """Return the identifier of a licence that we know, and any other as the user wrote it."""
    if not (name := " ".join(text.split())):
        raise ValueError("Name the licence of the documents, such as CC-BY-4.0 or Proprietary")
    return spdx(name) or name


class DocumentsRequest(TablesRequest):
    """Build a release of proved questions from your own HTML reports, CSV files and Excel workbooks."""

    kind = "documents"
    shorthands = {**BuildRequest.shorthands, "language": "read.language"}  # noqa: RUF012
    # One table can be divided. A workbook or a report holds more subjects than an article, and so gets more questions.
    defaults = (
        "read.min_tables=1",
        "pairs.candidates_per_article=24",
        "pairs.per_article=20",
        "questions.per_article=40",
        "questions.per_skill=16",
        "questions.per_pattern=6",
    )
    contact: ClassVar[None] = None  # type: ignore[misc]  # nothing is fetched, so the option is taken away

    sources: Paths = Field(min_length=1, description="HTML reports, CSV and TSV files, Excel workbooks, or folders.")
    name: str = Field("documents", description="The dataset's name in the store.")
    limit: int | None = Field(None, ge=1, description="Stop after this many documents with tables.")
    license: Annotated[str, AfterValidator(_license_name)] = Field(
        description="Required: the licence of the documents, which the release carries, such as CC-BY-4.0."
    )
    language: str | None = Field(None, description="The language of documents that state none: read.language.")
    decimal_mark: Literal["point", "comma"] | None = Field(
        None, description="How to read 1,234 or 1.234 in a sheet whose other numbers do not tell."
    )

    @property
    def online(self) -> Online:
        from vqaforge.wiki.online import Online

        return Online()

    def readers(self, recipe: Recipe, services: Services) -> list[Reader]:
        from vqaforge.documents.decimal_marks import MARKS
        from vqaforge.documents.files import DocumentFile, list_documents

        mark = MARKS[self.decimal_mark] if self.decimal_mark else None
        return [DocumentFile(path, self.license, recipe.read.language, mark) for path in list_documents(self.sources)]

    @staticmethod
    def is_path(source: str) -> bool:
        return True

    def _check_sources(self, recipe: Recipe) -> None:
        from vqaforge.documents.files import list_documents

        list_documents(self.sources)
        super()._check_sources(recipe)
