"""The pair stage: tables that share keys, a measure or dates."""

from __future__ import annotations

from vqaforge.pages.extract import Article
from vqaforge.questions.pairs import Pair, find_pairs
from vqaforge.tasks.describe import DESCRIBE
from vqaforge.tasks.extract import EXTRACT
from vqaforge.tasks.stage import Stage, Work


def _pair(work: Work, article: Article, descriptions: dict[int, str]) -> list[Pair] | None:
    pairs = find_pairs(article, descriptions, work.recipe.pairs.linked_only, work.reject)
    work.kept = len({index for pair in pairs for index in (pair.a, pair.b)})
    return pairs or None


PAIR = Stage(
    "pair",
    "tables",
    list[Pair],
    _pair,
    (EXTRACT, DESCRIBE),
    settings=lambda recipe: recipe.pairs.linked_only,
    code=("questions",),
    light=True,
)
