"""The read stage: from files to pages with enough tables."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from vqaforge.digest import digest, digest_bytes, digest_file
from vqaforge.errors import Rejected
from vqaforge.pages.locate import count_tables
from vqaforge.pages.page import Page
from vqaforge.sources.read import read_pages
from vqaforge.store.cache import Ref, Reject, Result
from vqaforge.store.manifest import Input
from vqaforge.tasks.build import Build, Done
from vqaforge.tasks.progress import StageReport
from vqaforge.tasks.stage import Stage

READ = Stage("read", "articles", Page, settings=lambda recipe: recipe.read.model_dump(), code=("sources", "pages"))
_PACK_PAGES = 48
_PACK_BYTES = 32 * 2**20
_PACK_REJECTS = 10_000


def read(build: Build, files: Sequence[Path], limit: int | None) -> tuple[Input, ...]:
    """Stream the files into the store, up to `limit` articles with enough tables. Returns what was read."""
    reader = _Reader(build, limit)
    build.step(READ.name, lambda: reader.read(files))
    return tuple(reader.inputs)


class _Reader:
    """A page is cached by its content. So is a whole file's list of pages, so that a known file is not unpacked."""

    def __init__(self, build: Build, limit: int | None) -> None:
        self.inputs: list[Input] = []
        self._build, self._limit = build, limit
        self._folder = READ.folder(build.recipe)
        self._known: dict[str, Ref] = {}
        self._pending: dict[str, Result] = {}
        self._pending_bytes = self._pages = self._records = 0

    def read(self, files: Sequence[Path]) -> Done:
        self._known = self._build.cache.index(self._folder)
        stored = set(self._known)
        keys: list[str] = []
        for path in files:
            if self._pages != self._limit:
                keys += self._read_file(path)
        self._flush()
        refs = [self._known[key] for key in keys]
        newest, repeats = _newest([ref for ref in refs if ref.digest])
        cached = sum(ref.kept + ref.rejected for ref in refs if ref.key in stored)
        return Done(
            StageReport(READ.name, READ.unit, len(newest), cached), {ref.key: ref for ref in newest}, refs, repeats
        )

    def _read_file(self, path: Path) -> list[str]:
        checksum = None if self._limit else digest_file(path)
        self.inputs.append(Input(name=path.name, bytes=path.stat().st_size, sha256=checksum))
        listing = digest("file", checksum, path.name)[:32]
        if listing in self._known and all(key in self._known for key in json.loads(self._known[listing].note)):
            return list(json.loads(self._known[listing].note))
        keys = self._stream(path)
        if checksum:
            self._add(Result(listing, "", note=json.dumps(keys)))
        return keys

    def _stream(self, path: Path) -> list[str]:
        settings = self._build.recipe.read
        keys: list[str] = []
        rejects: list[Reject] = []
        for place, page in read_pages(path, settings.language):
            self._records += 1
            self._build.progress.advanced(READ.name, self._records, None)
            if isinstance(page, Rejected):
                rejects.append(Reject(place, page.reason, page.detail))
            elif (tables := count_tables(page.html)) < settings.min_tables:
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
        key = digest(astuple(document), digest_bytes(page.html.encode()))[:32]
        if key in self._known:
            return key
        # Two saved pages with one title and no address may well be two articles.
        identity = document.key if document.url or document.revision else key
        return self._add(
            Result(key, document.title, READ.encode(page), 1, note=json.dumps([identity, document.revision or 0]))
        )

    def _add(self, result: Result) -> str:
        if result.key not in self._known:
            self._pending[result.key] = result
            self._pending_bytes += len(result.payload or b"")
        if len(self._pending) >= _PACK_PAGES or self._pending_bytes >= _PACK_BYTES:
            self._flush()
        return result.key

    def _flush(self) -> None:
        if self._pending:
            self._known |= {ref.key: ref for ref in self._build.cache.write(self._folder, list(self._pending.values()))}
        self._pending, self._pending_bytes = {}, 0


def _newest(pages: list[Ref]) -> tuple[list[Ref], list[Reject]]:
    """Dumps repeat pages. Of each article, keep the latest revision."""
    best: dict[str, tuple[int, str, Ref]] = {}
    repeats = []
    for ref in pages:
        identity, revision = json.loads(ref.note)
        if identity in best:
            repeats.append(Reject(ref.article, "repeated-page", "only its latest revision is read", ref.article))
        best[identity] = max(best.get(identity, (-1, "", ref)), (revision, ref.key, ref))
    return [ref for *_, ref in best.values()], repeats
