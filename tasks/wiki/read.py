"""The read stage: from files and live wikis to pages with enough tables."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple
from pathlib import Path

from vqaforge.core.digest import digest, digest_bytes, digest_file
from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.core.paths import printable_name
from vqaforge.release.manifest import Input, Origins
from vqaforge.release.question import Credit
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Ref, Reject, Result
from vqaforge.store.scratch import DiskDict, DiskList
from vqaforge.tasks.engine.build import Build, Done
from vqaforge.tasks.engine.progress import StageReport
from vqaforge.tasks.engine.stage import Stage
from vqaforge.wiki.live.targets import permalink
from vqaforge.wiki.pages.extract import count_sources
from vqaforge.wiki.sources.assets import OpenImage, with_images
from vqaforge.wiki.sources.dates import why_too_old
from vqaforge.wiki.sources.inputs import Inputs
from vqaforge.wiki.sources.read import Entry, read_pages
from vqaforge.wiki.sources.zim import parts_of

READ = Stage(
    "read",
    "articles",
    Page,
    settings=lambda recipe: (recipe.read.min_tables, recipe.read.language, str(recipe.read.revised_after)),
    code=("sources", "pages"),
)
_PACK_PAGES = 48
_PACK_BYTES = 32 * 2**20
_PACK_REJECTS = 10_000


def read(build: Build, inputs: Inputs, limit: int | None) -> Origins:
    """Stream the sources into the store, up to `limit` articles with enough tables. Returns what was read."""
    reader = _Reader(build, limit)
    build.step(READ.name, lambda: reader.read(inputs))
    return Origins(tuple(reader.inputs), tuple(inputs.named), tuple(reader.revisions), limit)


class _Reader:
    """A page is cached by its content. So is a whole file's list of pages, so that a known file is not unpacked."""

    def __init__(self, build: Build, limit: int | None) -> None:
        self.inputs: list[Input] = []
        self.revisions: list[str] = []
        self._build, self._limit = build, limit
        self._folder = READ.folder(build.recipe)
        self._known, self._new = DiskDict[Ref](), DiskDict[bool]()
        self._pending: dict[str, Result] = {}
        self._pending_bytes = self._pages = self._records = 0

    def read(self, inputs: Inputs) -> Done:
        self._known = self._build.index(self._folder)
        keys = DiskList[str]()
        for path in inputs.files:
            if self._pages != self._limit:
                keys.extend(self._read_file(path))
        if inputs.targets and self._pages != self._limit:
            keys.extend(self._fetch(inputs))
        self._flush()
        done = Done(StageReport(READ.name, READ.unit, 0, 0), results=DiskList(self._known[key] for key in keys))
        titled = _newest((ref for ref in done.results if ref.digest), "title", done.rejects.append)
        done.articles.update((ref.key, ref) for ref in _newest(titled, "page", done.rejects.append))
        done.report.kept = len(done.articles)
        done.report.cached = sum(ref.kept + ref.rejected for ref in done.results if ref.key not in self._new)
        return done

    def _read_file(self, path: Path) -> list[str]:
        checksums = [self._note_input(part, whole=not self._limit) for part in parts_of(path)]
        listing = digest("file", checksums, path.name)[:32]
        keys: list[str] = json.loads(self._known[listing].note) if listing in self._known else []
        if keys and all(key in self._known for key in keys):
            return [*keys, listing]
        before = self._records
        keys = self._stream(read_pages(path, self._build.recipe.read.language, self._attach))
        # A single page is soon read again, and the images beside it are no part of its checksum.
        if all(checksums) and self._records > before + 1:
            keys.append(self._add(Result(listing, "", note=json.dumps(keys))))
        return keys

    def _fetch(self, inputs: Inputs) -> list[str]:
        for path in inputs.lists:
            self._note_input(path, whole=True)
        return self._stream(self._build.services.pages(inputs.targets))

    def _note_input(self, path: Path, *, whole: bool) -> str | None:
        checksum = digest_file(path) if whole else None
        self.inputs.append(Input(name=printable_name(path), bytes=path.stat().st_size, sha256=checksum))
        return checksum

    def _is_wanted(self, page: Page) -> bool:
        settings = self._build.recipe.read
        return not why_too_old(page.document, settings.revised_after) and count_sources(page) >= settings.min_tables

    def _attach(self, page: Page, open_image: OpenImage) -> Page:
        return with_images(page, open_image, Blobs(self._build.store).put) if self._is_wanted(page) else page

    def _stream(self, entries: Iterable[Entry]) -> list[str]:
        settings = self._build.recipe.read
        keys: list[str] = []
        rejects: list[Reject] = []
        for place, page in entries:
            self._records += 1
            self._build.progress.advanced(READ.name, self._records, None)
            if isinstance(page, Rejected):
                rejects.append(Reject(place, page.reason, page.detail))
            elif old := why_too_old(page.document, settings.revised_after):
                rejects.append(Reject(page.document.title, old.reason, old.detail, page.document.title))
            elif (tables := count_sources(page)) < settings.min_tables:
                title = page.document.title
                rejects.append(
                    Reject(
                        title, "too-few-tables", f"it has {tables}, and read.min_tables is {settings.min_tables}", title
                    )
                )
            else:
                keys.append(self._add_page(page))
                if self._pages == self._limit:
                    break
            if len(rejects) == _PACK_REJECTS:
                keys.append(self._add(Result(digest(rejects)[:32], "", rejects=rejects)))
                rejects = []
        return [*keys, self._add(Result(digest(rejects)[:32], "", rejects=rejects))] if rejects else keys

    def _add_page(self, page: Page) -> str:
        self._pages += 1
        document = page.document
        key = digest(astuple(document), digest_bytes(page.html.encode()), page.text, page.images, page.whole)[:32]
        if document.api and (address := permalink(document)):
            self.revisions.append(address)
        if key in self._known:
            return key
        # Two saved pages with one title and no address may well be two articles.
        title = document.key if document.url or document.revision else key
        page_id = f"{document.language}:{Credit.of(document).identity}" if document.page_id else title
        note = json.dumps(
            {"title": title, "page": page_id, "revision": [document.revision or 0, document.revised or ""]}
        )
        return self._add(Result(key, document.title, READ.encode(page), 1, note=note))

    def _add(self, result: Result) -> str:
        if result.key not in self._known:
            self._pending[result.key] = result
            self._pending_bytes += len(result.payload or b"")
        if len(self._pending) >= _PACK_PAGES or self._pending_bytes >= _PACK_BYTES:
            self._flush()
        return result.key

    def _flush(self) -> None:
        if self._pending:
            for ref in self._build.cache.write(self._folder, list(self._pending.values())):
                self._known[ref.key], self._new[ref.key] = ref, True
        self._pending, self._pending_bytes = {}, 0


def _newest(results: Iterable[Ref], by: str, on_repeat: Callable[[Reject], None]) -> Iterator[Ref]:
    """Dumps repeat pages, and pages are renamed. Of those with one `title`, or one `page`, keep the latest revision."""
    best = DiskDict[tuple[list[int | str], str, Ref]]()
    for ref in results:
        note = json.loads(ref.note)
        newer = note["revision"], ref.key, ref
        if earlier := best.get(note[by]):
            older, newer = sorted((earlier, newer))
            title, kept = older[-1].article, newer[-1].article
            detail = "only its latest revision is read" + f", under the title {kept}" * (kept != title)
            on_repeat(Reject(title, "repeated-page", detail, title))
        best[note[by]] = newer
    return (ref for *_, ref in best.values())
