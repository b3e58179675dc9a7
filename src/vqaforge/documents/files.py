"""A user's files as a build's inputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected, UsageError
from vqaforge.core.file_types import unsupported_type
from vqaforge.core.page_limits import MAX_PAGE_BYTES
from vqaforge.core.paths import printable_name
from vqaforge.core.rows import read_sheets
from vqaforge.core.text import decode_html
from vqaforge.documents.decimal_marks import Mark
from vqaforge.documents.report import report_page
from vqaforge.documents.workbook_page import workbook_page
from vqaforge.release.manifest import Input
from vqaforge.wiki.sources.assets import Attach, without_images
from vqaforge.wiki.sources.files import FileKinds, list_files
from vqaforge.wiki.sources.reader import PlacedPage, input_of

_REPORTS = {".html", ".htm", ".xhtml"}
_SHEETS = {".csv", ".tsv", ".xlsx", ".xlsm"}
_ACCEPTED = "Give HTML reports, CSV or TSV files, Excel workbooks (.xlsx), or a folder of them."
# Every file of a folder is taken, so that one which is not read is rejected by name. Excel's lock files begin with ~$.
_DOCUMENTS = FileKinds("documents", _ACCEPTED, lambda file: not file.name.startswith("~$"))


def list_documents(sources: Iterable[str | Path]) -> list[Path]:
    return list_files(sources, _DOCUMENTS)


@dataclass(frozen=True)
class DocumentFile:
    """The `Reader` of one file, which becomes one page."""

    path: Path
    license: str
    language: str = "en"  # unless a report states its own
    decimal_mark: Mark | None = None  # of numbers such as 1,234, where nothing in a sheet tells

    named = ()
    is_dump = False

    def inputs(self, *, partly: bool) -> list[Input]:
        return [input_of(self.path, checksum=self.path.stat().st_size <= MAX_PAGE_BYTES)]

    def pages(self, attach: Attach = without_images) -> Iterator[PlacedPage]:
        name = printable_name(self.path)
        try:
            yield name, self._page(name)
        except Rejected as rejected:
            yield name, rejected
        except UsageError as error:
            yield name, Rejected("broken-file", f"{error.cause} {error.remedy}")
        except OSError as error:
            yield name, Rejected("broken-file", f"it cannot be read: {error.strerror}")

    def _page(self, name: str) -> Page:
        suffix = self.path.suffix.lower()
        with self.path.open("rb") as file:
            data = file.read(MAX_PAGE_BYTES + 1)
        if (kind := unsupported_type(name, data)) or suffix not in _REPORTS | _SHEETS:
            raise Rejected("unknown-format", f"it is {kind or 'of a kind'} that vqaforge does not read. {_ACCEPTED}")
        if len(data) > MAX_PAGE_BYTES:
            raise Rejected("file-too-large", f"the limit is {MAX_PAGE_BYTES // 2**20} MiB")
        if not data:
            raise Rejected("broken-file", "the file is empty")
        document = Document(name, self.language, license=self.license, kind="document")
        if suffix in _REPORTS:
            return report_page(decode_html(data, strict=True), document)
        return workbook_page(read_sheets(data, name), document, self.decimal_mark)
