"""Which revision of which page a target means, and which articles a category holds."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vqaforge.core.errors import Rejected
from vqaforge.net.wikimedia import wikimedia_api
from vqaforge.wiki.live.api import CATEGORY, Json, Listing, Wiki, flag
from vqaforge.wiki.live.targets import Target, plain_title
from vqaforge.wiki.sources.html import day_of

_FACTS = {
    "prop": "info|pageprops|revisions",
    "rvprop": "ids|timestamp",
    "inprop": "url",
    "ppprop": "disambiguation|wikibase_item",
}


@dataclass(frozen=True)
class ArticleRevision:
    title: str
    revision: int
    facts: Json  # the API's record of the page as it is today

    @property
    def page_id(self) -> int | None:
        return self.facts.get("pageid")

    @property
    def revised(self) -> str | None:
        stamps = (one.get("timestamp") for one in self.facts.get("revisions", ()) if one.get("revid") == self.revision)
        return day_of(next(stamps, None))


@dataclass(frozen=True)
class Category:
    """A category, which may have members though it has no page."""

    title: str


Resolved = ArticleRevision | Category | Rejected


def look_up(wiki: Wiki, targets: Sequence[Target]) -> dict[Target, Resolved]:
    resolved = _revisions(wiki, [target for target in targets if target.revision])
    rest = [target for target in targets if not target.revision]
    numbered = wiki.look_up("pageids", (target.page_id for target in rest if target.page_id), {})
    names = {page.get("pageid"): title for title, page in numbered.pages.items()}
    titles = {target: names.get(target.page_id) if target.page_id else _title(wiki, target) for target in rest}
    listing = wiki.look_up("titles", filter(None, titles.values()), {**_FACTS, "redirects": 1, "converttitles": 1})
    for target, title in titles.items():
        resolved[target] = (
            _resolve(wiki, listing, title) if title else Rejected("missing-page", "no page has this number")
        )
    return resolved


def _title(wiki: Wiki, target: Target) -> str | None:
    """Return a target's title. On a wiki outside Wikimedia, the wiki is asked where in its addresses titles start."""
    if target.path and not wikimedia_api(wiki.api) and "/index.php/" not in target.path:
        before = wiki.site.article_path
        if target.path.startswith(before):
            return plain_title(target.path.removeprefix(before)) or target.title
    return target.title


def _resolve(wiki: Wiki, listing: Listing, asked: str) -> Resolved:
    title = listing.resolve(asked)
    page = listing.pages.get(title or "", {})
    if title is None or flag(page, "redirect"):
        return Rejected("missing-page", "its redirects lead to no article")
    if title in listing.elsewhere:
        return Rejected("not-an-article", f"{title} is on another wiki; give its address")
    if page.get("ns") == CATEGORY:
        return Category(title)
    if outside := _outside(wiki, page):
        return outside
    if flag(page, "missing") or not page.get("lastrevid"):
        return Rejected("missing-page", f"the wiki has no page {title}")
    if "disambiguation" in (page.get("pageprops") or ()):
        return Rejected("disambiguation", f"{title} only lists articles of that name")
    return ArticleRevision(title, page["lastrevid"], page)


def _revisions(wiki: Wiki, targets: Sequence[Target]) -> dict[Target, Resolved]:
    """Look up pinned revisions. One is used even if its page has since become a redirect or a disambiguation."""
    asked = {**_FACTS, "rvprop": "ids|timestamp|sha1"}
    listing = wiki.look_up("revids", (target.revision for target in targets), asked)
    resolved: dict[int | None, Resolved] = {
        revision["revid"]: _outside(wiki, page) or ArticleRevision(title, revision["revid"], page)
        for title, page in listing.pages.items()
        for revision in page.get("revisions", ())
        if not flag(revision, "sha1hidden")
    }
    gone = Rejected("missing-page", "the revision does not exist, or has been deleted or hidden")
    return {target: resolved.get(target.revision, gone) for target in targets}


def _outside(wiki: Wiki, page: Json) -> Rejected | None:
    if page.get("ns") and page["ns"] not in wiki.site.content:
        return Rejected("not-an-article", f"{page['title']} is outside the namespaces of articles")
    return None


def members(wiki: Wiki, category: str, depth: int) -> Iterator[str]:
    """Yield a category's articles level by level, asking as they are used. Each subcategory is listed once."""
    waiting, seen = deque([(category, 0)]), {category}
    while waiting:
        title, level = waiting.popleft()
        spaces = wiki.site.content | {CATEGORY} if level < depth else wiki.site.content
        asked = {"list": "categorymembers", "cmtitle": title, "cmlimit": 500}
        for part in wiki.query({**asked, "cmnamespace": "|".join(map(str, sorted(spaces)))}):
            for member in part.get("categorymembers", ()):
                if member["ns"] in wiki.site.content:
                    yield member["title"]
                elif member["ns"] == CATEGORY and level < depth and member["title"] not in seen:
                    seen.add(member["title"])
                    waiting.append((member["title"], level + 1))
