"""An article's topic: from its classes on Wikidata, else from what its own page says."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from vqaforge.core.document import Article, Lead, TopicLabel
from vqaforge.core.table import Table
from vqaforge.recipe.expressions import whole_words
from vqaforge.recipe.taxonomy import Taxonomy

Classes = Sequence[Sequence[str]]  # the ids and labels of an article's classes, then of their superclasses, and so on

# What ends the first noun phrase of a short description. Only the English Wikipedia's pages have one.
_PHRASE_END = (
    r"$|[,;]| \(| (?:in|of|on|at|by|for|from|to|with|within|between|during|since|near|about|that|which|who"
    r"|based|held|located|created|developed|directed|founded|born|serving|spoken|published|released|headquartered)\b"
)


class _Matcher(NamedTuple):
    subject: TopicLabel
    exact: frozenset[str]
    wild: re.Pattern[str]
    description: re.Pattern[str]
    infobox: re.Pattern[str]
    labels: list[list[re.Pattern[str]]]
    title: re.Pattern[str]
    category: re.Pattern[str]
    heading: re.Pattern[str]


def topic_of(article: Article, classes: Classes, taxonomy: Taxonomy) -> TopicLabel:
    """Find the topic by the surest evidence that a rule matches. data/topics.toml describes each kind of evidence."""
    rules, document = _matchers(taxonomy), article.document
    return (
        next(filter(None, (subject_of(level, taxonomy) for level in classes)), None)
        or _by_description(article.lead.description, rules)
        or next((rule.subject for rule in rules if _fits_infobox(rule, article.lead)), None)
        or next((rule.subject for rule in rules if rule.title.search(document.title)), None)
        or _by_categories(document.categories, taxonomy)
        or _by_headings(article.tables, rules)
        or TopicLabel()
    )


def subject_of(names: Sequence[str], taxonomy: Taxonomy) -> TopicLabel | None:
    """The subject of the rule that names one of these classes, by id or by label."""
    rules, folded = _matchers(taxonomy), [name.casefold() for name in names]
    exact = (rule.subject for rule in rules if not rule.exact.isdisjoint(folded))
    wild = (rule.subject for rule in rules if any(map(rule.wild.fullmatch, folded)))
    return next(exact, None) or next(wild, None)


def _by_description(description: str, rules: Sequence[_Matcher]) -> TopicLabel | None:
    """Match the noun that says what the thing is, so that `War film by a city's mayor` is a film."""
    phrase = re.split(_PHRASE_END, description, maxsplit=1)[0]
    found = [
        (match, rule.subject)
        for rule in rules
        if (match := rule.description.search(description)) and match.start() < len(phrase)
    ]
    return min(found, key=lambda one: (one[0].end(), one[0].start()))[1] if found else None


def _fits_infobox(rule: _Matcher, lead: Lead) -> bool:
    return any(map(rule.infobox.fullmatch, lead.infobox_kinds)) or any(
        all(any(map(label.fullmatch, lead.infobox_labels)) for label in labels) for labels in rule.labels
    )


def _by_categories(categories: Sequence[str], taxonomy: Taxonomy) -> TopicLabel | None:
    rules, ignored = _matchers(taxonomy), whole_words(taxonomy.ignored_categories)
    names = [name for name in categories if not ignored.search(name)]
    votes = (next((rule.subject for rule in rules if rule.category.search(name)), None) for name in names)
    return _winner(votes, taxonomy.category_share * len(names))


def _by_headings(tables: Sequence[Table], rules: Sequence[_Matcher]) -> TopicLabel | None:
    votes = (
        next((rule.subject for rule in rules if any(map(rule.heading.fullmatch, table.section))), None)
        for table in tables
    )
    return _winner(votes, len(tables) / 3)


def _winner(votes: Iterable[TopicLabel | None], fewest: float) -> TopicLabel | None:
    """Return the subject with the most votes, if it has enough of them."""
    return next((subject for subject, count in Counter(filter(None, votes)).most_common(1) if count >= fewest), None)


@cache
def _matchers(taxonomy: Taxonomy) -> list[_Matcher]:
    return [
        _Matcher(
            TopicLabel(*rule.subject),
            frozenset(name.casefold() for name in rule.classes),
            re.compile("|".join(_wildcard(name.casefold()) for name in rule.classes if "*" in name) or "(?!)"),
            re.compile(rf"{whole_words(rule.description).pattern}(?={_PHRASE_END}| and\b)", re.IGNORECASE),
            whole_words(rule.infobox),
            [[whole_words((label,)) for label in labels] for labels in rule.labels],
            whole_words(rule.title),
            whole_words(rule.category),
            whole_words(rule.heading),
        )
        for rule in taxonomy.rule
    ]


def _wildcard(label: str) -> str:
    """Make a label's pattern. A word starts after each `*`, so `*election*` fits `by-elections`, not `selection`."""
    first, *rest = label.split("*")
    return re.escape(first) + "".join(".*" + r"\b" * part[:1].isalnum() + re.escape(part) for part in rest)
