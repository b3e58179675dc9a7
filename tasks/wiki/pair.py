"""The pair stage: sources that share keys, a measure, dates or, with a picture, a subject."""

from __future__ import annotations

from vqaforge.core.document import Article
from vqaforge.questions.pairs import Pair, find_pairs
from vqaforge.questions.pictured import pictured_sources
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.confirm import CONFIRM
from vqaforge.tasks.wiki.describe import DESCRIBE
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.tabulate import TABULATE, Readings


def _pair(
    work: Work,
    article: Article,
    descriptions: dict[int, str] | None,
    gallery: Gallery | None,
    readings: Readings | None,
) -> list[Pair] | None:
    pictures = pictured_sources(article, gallery, readings, work.reject).values()
    settings = work.recipe.pairs
    pairs = find_pairs(article, descriptions or {}, settings.linked_only, work.reject, pictures, settings.max_rows)
    work.kept = len({index for pair in pairs for index in (pair.a, pair.b)})
    return pairs or None


PAIR = Stage(
    "pair",
    "tables",
    list[Pair],
    _pair,
    (EXTRACT,),
    wants=(DESCRIBE, CONFIRM, TABULATE),
    needs_one=True,
    settings=lambda recipe: (recipe.pairs.linked_only, recipe.pairs.max_rows),
    code=("questions",),
    light=True,
)
