"""The wikidata stage: the classes of each article."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from vqaforge.recipe.taxonomy import Taxonomy
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage
from vqaforge.tasks.wiki.extract import EXTRACT, IDENTITY
from vqaforge.wiki.wikidata.entities import classes_of

WIKIDATA = Stage("wikidata", "articles", list[list[str]])
_BATCH = 500


def look_up_classes(build: Build, taxonomy: Taxonomy) -> None:
    """Ask Wikidata, if there is one to ask. Its clients keep the answers."""
    if build.services.has_wikidata:
        build.step(WIKIDATA.name, lambda: build.record(WIKIDATA, _classes(build, taxonomy)))
    if (wikis := build.services.wikis) and wikis.unanswered:
        build.go_without("the classes of some articles", "A wiki did not answer.")


def _classes(build: Build, taxonomy: Taxonomy) -> Iterator[tuple[str, list[list[str]]]]:
    articles = build.done[EXTRACT.name].articles
    waiting, done = iter(articles.items()), 0
    while batch := {key: IDENTITY.validate_json(ref.note) for key, ref in islice(waiting, _BATCH)}:
        knows = {key: build.services.wikidata(document) for key, document in batch.items()}
        for wikidata in dict.fromkeys(knows.values()):
            keys = [key for key in batch if knows[key] is wikidata]
            found = classes_of([batch[key] for key in keys], wikidata, taxonomy) if wikidata else [[] for _ in keys]
            yield from zip(keys, found, strict=True)
        done += len(batch)
        build.progress.advanced(WIKIDATA.name, done, len(articles))
