"""Each screened image's family and split, which are settled before any model is paid for the image."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from vqaforge.infographics.dedup.find import find_duplicates
from vqaforge.infographics.earlier import Earlier
from vqaforge.infographics.splits import assign_splits, settle
from vqaforge.release.splits import LEAK
from vqaforge.store.cache import Reject
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.infographics.dedup import Groups, picture
from vqaforge.tasks.infographics.hash import HASH
from vqaforge.tasks.infographics.screen import SCREEN


class Place(NamedTuple):
    """Where an image goes."""

    family: str  # the least id in it
    split: str


def split_images(build: Build, groups: Groups, earlier: Earlier) -> dict[str, Place]:
    """The place of each image, by its id. One that would leak joins the screen's rejects, and goes no further."""

    def regroup(ids: list[str]) -> Mapping[str, str]:
        found = find_duplicates(list(map(earlier.entry, ids)), build.recipe.dedup, partial(picture, build, {}, earlier))
        return found.families | {id_: found.families.get(copy.of, copy.of) for id_, copy in found.copies.items()}

    screened = build.done[SCREEN.name]
    keys = {image.id: key for key, image in zip(screened.articles, build.load(HASH, screened.articles), strict=True)}
    settled = settle(groups.families, {id_: one for id_ in groups.families if (one := earlier.split_of(id_))}, regroup)
    names: dict[tuple[str, str | None], str] = {}
    families = {}
    for id_, key in sorted(keys.items()):
        if settled.get(id_, "") is None:
            name = screened.articles.pop(key).article
            screened.rejects.append(Reject(name, LEAK, "images of its family were released in different splits", name))
            screened.report.kept -= 1
            screened.report.reasons[LEAK] += 1
        else:
            families[id_] = names.setdefault((groups.families[id_], settled.get(id_)), id_)
    kept = {family: split for (_, split), family in names.items() if split}
    splits = assign_splits(families, kept, build.recipe.splits, build.recipe.seed)
    return {id_: Place(family, splits[family]) for id_, family in families.items()}
