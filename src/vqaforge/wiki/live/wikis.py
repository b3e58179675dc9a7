"""Pages, images and credits from live wikis."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.net.client import Web
from vqaforge.net.failures import ApiError, Forbidden, Streak
from vqaforge.net.image_credit import ImageCredit
from vqaforge.net.wikimedia import WIKIDATA_API, wikimedia_api
from vqaforge.store.fetched import FetchCache
from vqaforge.wiki.live.api import Wiki, batches, web_address
from vqaforge.wiki.live.discover import Directory
from vqaforge.wiki.live.images import FetchedImage, Images, WantedImage, find_files
from vqaforge.wiki.live.lookup import Article, Category, Meaning, look_up, members
from vqaforge.wiki.live.revisions import Revisions, Wanted
from vqaforge.wiki.live.targets import Target, plain_title

Entry = tuple[str, Page | Rejected]


@dataclass
class _Walk:
    """One call of `pages`."""

    depth: int
    wanted: Wanted
    seen: dict[tuple[str, str], int | None] = field(default_factory=dict)  # the revision, by API and title


class Wikis:
    """Bare titles are looked up at `api`, else on the Wikipedia of `language`. What is fetched is kept in `folder`."""

    def __init__(self, web: Web, folder: Path, *, api: str | None, language: str) -> None:
        self._web = web
        self._directory = Directory(web, api, language)
        self._kept, self._streak = FetchCache(folder / "pages"), Streak("pages")
        self._images = Images(web, FetchCache(folder / "images", compression=0))
        self._revisions: dict[Wiki, Revisions] = {}
        self.unanswered = False  # whether a wiki that failed for now has cost credits or classes

    def pages(self, targets: Iterable[Target], *, depth: int, wanted: Wanted) -> Iterator[Entry]:
        """Each article once, after its name, in the order of the targets. Only `wanted` pages get their text."""
        walk = _Walk(depth, wanted)
        for batch in batches(targets):
            yield from self._batch([(target, self._wiki_of(target)) for target in batch], walk)

    def current(self, document: Document) -> Page:
        """Today's page for an article that was read elsewhere. Raises `Rejected`."""
        wiki, target = self._home(document), Target(document.title, plain_title(document.title))
        if target.title is None:
            raise Rejected("missing-page", "no page can have this title")
        [(_, page)] = self._batch([(target, wiki)], _Walk(0, lambda _: True), within=True)
        if isinstance(page, Rejected):
            raise page
        return page

    def images(
        self, document: Document, wanted: Sequence[WantedImage], *, non_free: bool
    ) -> list[FetchedImage | Rejected]:
        """Each image with its credit, or why not, in order."""
        if not wanted:
            return []
        try:
            wiki = self._home(document)
        except Rejected as rejected:
            return [rejected] * len(wanted)
        return self._images.fetch(wiki, web_address(wiki.api, document.url) or wiki.api, wanted, non_free)

    def credits(self, document: Document, names: Collection[str]) -> dict[str, ImageCredit]:
        """The credits of those files that the document's wiki has."""
        try:
            files = find_files(self._home(document), names) if names else {}
        except Rejected as rejected:
            self.unanswered |= rejected.reason == "download-failed"
            return {}
        return {name: file.credit for name, file in files.items()}

    def wikidata_api(self, document: Document) -> str | None:
        """Where the items of the document's wiki are, if it has any and we may go there."""
        try:
            wiki = self._home(document)
            if wikimedia_api(wiki.api):
                return WIKIDATA_API
            if wiki.repository and not wikimedia_api(wiki.repository):
                self._web.guard.check(wiki.repository)
        except (Rejected, Forbidden, ApiError) as error:
            self.unanswered |= isinstance(error, Rejected) and error.reason == "download-failed"
            return None
        return wiki.repository and (wikimedia_api(wiki.repository) or wiki.repository)

    def _home(self, document: Document) -> Wiki:
        if document.api:
            return self._directory.at(document.api)
        if self._directory.given:
            return self._directory.given
        try:
            self._web.guard.check_form(document.url or "")
        except Forbidden:
            raise Rejected("no-wiki", "the page does not say which wiki it is from") from None
        return self._directory.find(document.url or "")

    def _wiki_of(self, target: Target) -> Wiki | Rejected:
        if target.url is None:
            return self._directory.default()
        self._web.trust(target.url)
        presumed = self._directory.presumed(target.url)
        if presumed and target.revision and self._of(presumed).has(target.revision):
            return presumed
        try:
            return self._directory.find(target.url)
        except Rejected as rejected:
            return rejected

    def _of(self, wiki: Wiki) -> Revisions:
        return self._revisions.setdefault(wiki, Revisions(wiki, self._kept, self._streak))

    def _batch(self, batch: list[tuple[Target, Wiki | Rejected]], walk: _Walk, within: bool = False) -> Iterator[Entry]:
        """`within` a category, a redirect to another category is not followed."""
        meanings: dict[Target, Meaning] = {}
        categories: dict[Wiki, dict[str, tuple[str, ...]]] = {}
        for wiki in dict.fromkeys(home for _, home in batch if isinstance(home, Wiki)):
            revisions = self._of(wiki)
            asked = [one for one, home in batch if home is wiki and not (one.revision and revisions.has(one.revision))]
            meanings |= (found := look_up(wiki, asked))
            categories[wiki] = revisions.categories(one for one in found.values() if isinstance(one, Article))
        for target, home in batch:
            meaning = meanings.get(target)
            if isinstance(home, Rejected):
                yield target.text, home
            elif isinstance(meaning, Article):
                yield from self._article(home, meaning, categories[home].get(meaning.title, ()), walk)
            elif isinstance(meaning, Category) and not within:
                yield from self._category(home, meaning, walk)
            elif meaning is None:
                yield from self._pinned(home, target, walk)
            elif (home.api, f"#{target.text}") not in walk.seen:  # no title has a #
                walk.seen[home.api, f"#{target.text}"] = None
                yield (
                    target.text,
                    meaning if isinstance(meaning, Rejected) else Rejected("not-an-article", "a category"),
                )

    def _category(self, wiki: Wiki, category: Category, walk: _Walk) -> Iterator[Entry]:
        empty = True
        for titles in batches(members(wiki, category.title, walk.depth)):
            empty = False
            new = [title for title in titles if (wiki.api, title) not in walk.seen]
            yield from self._batch([(Target(title, title), wiki) for title in new], walk, within=True)
        if empty:
            detail = f"the category does not exist, or has no articles down to depth {walk.depth}"
            yield category.title, Rejected("missing-page", detail)

    def _article(self, wiki: Wiki, article: Article, categories: tuple[str, ...], walk: _Walk) -> Iterator[Entry]:
        if (wiki.api, article.title) in walk.seen:
            yield from _repeat(wiki, article.title, article.revision, walk)
            return
        walk.seen[wiki.api, article.title] = article.revision
        page: Page | Rejected
        try:
            page = self._of(wiki).page(article, categories, walk.wanted)
        except Rejected as rejected:
            page = rejected
        yield article.title, page

    def _pinned(self, wiki: Wiki, target: Target, walk: _Walk) -> Iterator[Entry]:
        page = self._of(wiki).kept(target.revision or 0, walk.wanted)
        if page is None:  # removed from the disk this very moment
            yield from self._batch([(target, wiki)], walk)
        elif (wiki.api, title := page.document.title) in walk.seen:
            yield from _repeat(wiki, title, page.document.revision, walk)
        else:
            walk.seen[wiki.api, title] = page.document.revision
            yield title, page


def _repeat(wiki: Wiki, title: str, revision: int | None, walk: _Walk) -> Iterator[Entry]:
    """The same revision again is passed over; another of the same article is turned away."""
    if (first := walk.seen[wiki.api, title]) != revision:
        yield f"{title} (revision {revision})", Rejected("duplicate", f"revision {first} was named first")
