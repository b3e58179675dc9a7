"""What Wikidata says that articles are: their classes, and as many levels above as it takes to find a topic."""

from __future__ import annotations

from collections.abc import Sequence

from vqaforge.pages.page import Document
from vqaforge.pages.taxonomy import Taxonomy
from vqaforge.pages.topics import subject_of
from vqaforge.sources.wikidata import Wikidata

_WIDEST_LEVEL = 200


def classes_of(documents: Sequence[Document], wikidata: Wikidata, taxonomy: Taxonomy) -> list[list[list[str]]]:
    """For each document the ids and labels of its P31 classes, then those of each P279 level. One batch a level."""
    items = wikidata.items(documents)
    known = wikidata.entities({item for item in items if item})
    ahead = [list(known[item].instance_of) if item in known else [] for item in items]
    levels: list[list[list[str]]] = [[] for _ in documents]
    for _ in range(taxonomy.climb + 1):
        known |= wikidata.entities({id_ for ids in ahead for id_ in ids} - known.keys())
        for at, ids in enumerate(ahead):
            if not ids:
                continue
            entities = [known[id_] for id_ in ids if id_ in known]
            levels[at].append([*ids, *(entity.label for entity in entities if entity.label)])
            seen = {name for level in levels[at] for name in level}  # subclasses run in circles too
            above = dict.fromkeys(id_ for entity in entities for id_ in entity.subclass_of if id_ not in seen)
            ahead[at] = [] if subject_of(levels[at][-1], taxonomy) else list(above)[:_WIDEST_LEVEL]
    return levels
