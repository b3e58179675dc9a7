"""The articles of a category and of those below it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

from vqaforge.sources.live.wiki import CATEGORY, Wiki


def members(wiki: Wiki, category: str, depth: int) -> Iterator[str]:
    """Titles in the wiki's order, level by level, asked for as they are used. Each category is listed once."""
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
