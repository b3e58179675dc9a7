"""Turning away the articles that the quotas of topics leave no use for, before any work is spent on them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from vqaforge.core.digest import digest
from vqaforge.core.errors import Rejected
from vqaforge.recipe import Recipe

SURPLUS = "topic-surplus"
FEWEST_ARTICLES = 20  # fewer may all fail to give a question by chance


def unwanted_articles(topics: Iterable[tuple[str, str]], recipe: Recipe) -> dict[str, Rejected]:
    """Take each article's key and topic, and return why to leave out some, by their keys.

    A topic is thinned only if a model writes, since rules cost nothing. Its articles are ranked by a seeded hash of
    their keys, so their order makes no difference, and a new article displaces at most one other.
    """
    quotas, each = recipe.select.topic_quota, recipe.select.articles_per_question
    ranked = sorted((digest(recipe.seed, "quota", key), key, topic) for key, topic in topics if topic in quotas)
    seen: Counter[str] = Counter()
    unwanted = {}
    for _, key, topic in ranked:
        seen[topic] += 1
        if not quotas[topic]:
            unwanted[key] = Rejected("topic-quota", f"select.topic_quota allows 0 of {topic}")
        elif recipe.writes and each and seen[topic] > (most := max(FEWEST_ARTICLES, each * quotas[topic])):
            why = f"select.topic_quota and select.articles_per_question allow {most:,} articles of {topic}"
            unwanted[key] = Rejected(SURPLUS, why)
    return unwanted
