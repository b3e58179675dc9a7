"""An article's topic: from its classes on Wikidata, else from its title and categories."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from vqaforge.core.document import Document, TopicLabel
from vqaforge.recipe.taxonomy import Taxonomy, whole_words

Classes = Sequence[Sequence[str]]  # the ids and labels of an article's classes, then of their superclasses, and so on


class _Matcher(NamedTuple):
    subject: TopicLabel
    exact: frozenset[str]
    wild: re.Pattern[str]
    title: re.Pattern[str]
    category: re.Pattern[str]


def topic_of(document: Document, classes: Classes, taxonomy: Taxonomy) -> TopicLabel:
    """Find the topic by the nearest class that a rule names, else by the title, else by most categories."""
    rules = _matchers(taxonomy)
    by_class = next(filter(None, (subject_of(level, taxonomy) for level in classes)), None)
    by_title = next((rule.subject for rule in rules if rule.title.search(document.title)), None)
    votes = Counter(
        subject
        for name in document.categories
        if (subject := next((rule.subject for rule in rules if rule.category.search(name)), None))
    )
    return by_class or by_title or max(votes, key=votes.__getitem__, default=TopicLabel())


def subject_of(names: Sequence[str], taxonomy: Taxonomy) -> TopicLabel | None:
    """The subject of the rule that names one of these classes, by id or by label."""
    rules, folded = _matchers(taxonomy), [name.casefold() for name in names]
    exact = (rule.subject for rule in rules if not rule.exact.isdisjoint(folded))
    wild = (rule.subject for rule in rules if any(map(rule.wild.fullmatch, folded)))
    return next(exact, None) or next(wild, None)


@cache
def _matchers(taxonomy: Taxonomy) -> list[_Matcher]:
    return [
        _Matcher(
            TopicLabel(*rule.subject),
            frozenset(name.casefold() for name in rule.classes),
            re.compile("|".join(_wildcard(name.casefold()) for name in rule.classes if "*" in name) or "(?!)"),
            whole_words(rule.title),
            whole_words(rule.category),
        )
        for rule in taxonomy.rule
    ]


def _wildcard(label: str) -> str:
    """Make a label's pattern. A word starts after each `*`, so `*election*` fits `by-elections`, not `selection`."""
    first, *rest = label.split("*")
    return re.escape(first) + "".join(".*" + r"\b" * part[:1].isalnum() + re.escape(part) for part in rest)
