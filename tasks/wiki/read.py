"""The read stage: from a build's inputs to pages with enough tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple
from typing import NamedTuple

from vqaforge.core.digest import digest, digest_bytes
from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.release.manifest import Input, Origins
from vqaforge.release.question import Credit
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Ref, Reject, Result
from vqaforge.store.scratch import DiskDict, DiskList
from vqaforge.tasks.engine.output import Output, decode, encode
from vqaforge.tasks.engine.stage import DOCUMENTS, OnReject, StageRun, stage
from vqaforge.wiki.live.targets import permalink
from vqaforge.wiki.pages.extract import count_sources
from vqaforge.wiki.sources.assets import OpenImage, with_images
from vqaforge.wiki.sources.html import why_too_old
from vqaforge.wiki.sources.reader import PlacedPage, Reader

_PACK_PAGES = 48
_PACK_BYTES = 32 * 2**20
_PACK_REJECTS = 10_000
_MOST_WARNINGS = 10
# The faults of a user's own files, which are worth a warning. Other rejects are normal in a dump.
FILE_FAULTS = (
    *("unknown-format", "broken-file", "file-too-large", "table-too-long"),
    *("ambiguous-number", "formula-without-value", "no-header"),
)


class PageSummary(NamedTuple):
    """What identifies a page and its revision, so that only the newest of its repeats is kept."""

    by_title: str
    by_page_id: str
    revision: tuple[int, str]  # its number and its day
    whole: bool  # False if the dump keeps only the article's tables


@stage(DOCUMENTS)
def read(run: StageRun, readers: Sequence[Reader], limit: int | None) -> tuple[Output[Page, PageSummary], Origins]:
    """Stream up to `limit` articles with enough tables into the store. Return them, and a record of what was read."""
    collector = _Collector(run, limit)
    results = collector.read(readers)
    titled = _newest((ref for ref in results if ref.digest), lambda page: page.by_title, run.reject)
    pages = DiskDict((ref.key, ref) for ref in _newest(titled, lambda page: page.by_page_id, run.reject))
    run.count(
        results, kept=len(pages), cached=sum(ref.kept + ref.rejected for ref in results if ref.key not in collector.new)
    )
    if collector.faults:
        run.build.warn("\n".join(["Some input was left out, and the build goes on.", *collector.faults]))
    named = tuple(name for reader in readers for name in reader.named)
    origins = Origins(tuple(collector.inputs), named, tuple(collector.revisions), limit)
    return Output(pages, run.build.cache, Page, PageSummary), origins


class _Collector:
    """Caches each page by its content, and each file's list of pages, so that a known file is not unpacked again."""

    def __init__(self, run: StageRun, limit: int | None) -> None:
        self.inputs: list[Input] = []
        self.revisions: list[str] = []
        self.faults: list[str] = []  # the first few
        self.new = DiskDict[bool]()  # the keys of the results that were not in the cache
        self._run, self._settings, self._limit = run, run.recipe.read, limit
        self._folder = run.folder(self._settings.model_dump(exclude={"category_depth"}))
        self._known = run.build.index(self._folder)
        self._pending: dict[str, Result] = {}
        self._pending_bytes = self._pages = self._records = 0

    def read(self, readers: Sequence[Reader]) -> DiskList[Ref]:
        keys = DiskList[str]()
        for reader in readers:
            if self._pages != self._limit:
                keys.extend(self._read_one(reader))
        self._flush()
        return DiskList(self._known[key] for key in keys)

    def _read_one(self, reader: Reader) -> list[str]:
        files = reader.inputs(partly=bool(self._limit))
        self.inputs += files
        listing = digest("file", [(file.name, file.sha256) for file in files])[:32]
        keys: list[str] = decode(list[str], self._known[listing].summary) if listing in self._known else []
        if reader.is_dump and keys and all(key in self._known for key in keys):
            return [*keys, listing]
        before = self._records
        keys = self._stream(reader.pages(self._attach))
        # A single page is soon read again, and the images beside it are no part of its checksum.
        if reader.is_dump and all(file.sha256 for file in files) and self._records > before + 1:
            keys.append(self._add(Result(listing, "", summary=encode(list[str], keys).decode())))
        return keys

    def _note_fault(self, place: str, reason: str, detail: str) -> None:
        if reason in FILE_FAULTS and len(self.faults) < _MOST_WARNINGS:
            self.faults.append(f"{place}: {detail.rstrip('.')}.")

    def _why_unwanted(self, page: Page) -> Rejected | None:
        if old := why_too_old(page.document, self._settings.revised_after):
            return old
        if (tables := count_sources(page)) < self._settings.min_tables:
            return Rejected("too-few-tables", f"it has {tables}, and read.min_tables is {self._settings.min_tables}")
        return None

    def _attach(self, page: Page, open_image: OpenImage) -> Page:
        return page if self._why_unwanted(page) else with_images(page, open_image, Blobs(self._run.build.store).put)

    def _stream(self, entries: Iterable[PlacedPage]) -> list[str]:
        keys: list[str] = []
        rejects: list[Reject] = []
        for place, page in entries:
            self._records += 1
            self._run.build.progress.advanced(self._run.name, self._records, None)
            if isinstance(page, Rejected):
                rejects.append(Reject(place, page.reason, page.detail))
                self._note_fault(place, page.reason, page.detail)
            elif why := self._why_unwanted(page):
                rejects.append(Reject(page.document.title, why.reason, why.detail, page.document.title))
            else:
                keys.append(self._add_page(page))
                for part, reason, detail in page.left_out:
                    self._note_fault(f"{place}, {part}" if part else place, reason, detail)
                if self._pages == self._limit:
                    break
            if len(rejects) == _PACK_REJECTS:
                keys.append(self._add(Result(digest(rejects)[:32], "", rejects=rejects)))
                rejects = []
        return [*keys, self._add(Result(digest(rejects)[:32], "", rejects=rejects))] if rejects else keys

    def _add_page(self, page: Page) -> str:
        self._pages += 1
        document = page.document
        html = digest_bytes(page.html.encode())
        key = digest(astuple(document), html, page.text, page.images, page.whole, page.left_out)[:32]
        if document.api and (address := permalink(document)):
            self.revisions.append(address)
        if key in self._known:
            return key
        # Two saved pages with one title and no address may well be two articles.
        title = document.key if document.url or document.revision else key
        page_id = f"{document.language}:{Credit.of(document).identity}" if document.page_id else title
        summary = encode(
            PageSummary, PageSummary(title, page_id, (document.revision or 0, document.revised or ""), page.whole)
        )
        return self._add(Result(key, document.title, encode(Page, page), 1, summary=summary.decode()))

    def _add(self, result: Result) -> str:
        if result.key not in self._known:
            self._pending[result.key] = result
            self._pending_bytes += len(result.payload or b"")
        if len(self._pending) >= _PACK_PAGES or self._pending_bytes >= _PACK_BYTES:
            self._flush()
        return result.key

    def _flush(self) -> None:
        if self._pending:
            for ref in self._run.build.cache.write(self._folder, list(self._pending.values())):
                self._known[ref.key], self.new[ref.key] = ref, True
        self._pending, self._pending_bytes = {}, 0


def _newest(results: Iterable[Ref], identity: Callable[[PageSummary], str], on_repeat: OnReject) -> Iterator[Ref]:
    """Keep the latest revision of the pages with one identity, since dumps repeat pages and pages are renamed."""
    best = DiskDict[tuple[tuple[int, str], str, Ref]]()
    for ref in results:
        page: PageSummary = decode(PageSummary, ref.summary)
        newer = page.revision, ref.key, ref
        if earlier := best.get(identity(page)):
            older, newer = sorted((earlier, newer))
            title, kept = older[-1].title, newer[-1].title
            detail = "only its latest revision is read" + f", under the title {kept}" * (kept != title)
            on_repeat(Reject(title, "repeated-page", detail, title))
        best[identity(page)] = newer
    return (ref for *_, ref in best.values())
