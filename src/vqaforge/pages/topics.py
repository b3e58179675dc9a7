"""An article's topic, from rules on its title and categories."""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from vqaforge.pages.page import Document


@dataclass(frozen=True)
class Subject:
    """A place in the WikiMixQA taxonomy."""

    topic: str = "Other"
    subtopic: str = "Other"


def classify(document: Document) -> Subject:
    """The first rule that matches the title; else the rule that matches most categories; else `Other`."""
    rules = _rules()
    by_title = next((subject for subject, title, _ in rules if title.search(document.title)), None)
    votes = Counter(
        subject
        for name in document.categories
        if (subject := next((subject for subject, _, category in rules if category.search(name)), None))
    )
    return by_title or max(votes, key=votes.__getitem__, default=Subject())


@cache
def _rules() -> list[tuple[Subject, re.Pattern[str], re.Pattern[str]]]:
    def pattern(alternatives: list[str]) -> re.Pattern[str]:
        return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives) or '(?!)'})(?!\w)", re.IGNORECASE)

    rules = tomllib.loads((files("vqaforge") / "data" / "topics.toml").read_text("utf-8"))["rule"]
    return [(Subject(*rule["is"]), pattern(rule.get("title", [])), pattern(rule.get("category", []))) for rule in rules]
