"""The screen stage: only legible infographics with real text, in a language that is asked for, go on."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from vqaforge.imaging.decode import decode_image
from vqaforge.infographics.dedup.find import find_duplicates
from vqaforge.infographics.earlier import Earlier
from vqaforge.infographics.screen.rules import screen_image
from vqaforge.infographics.splits import assign_splits, settle
from vqaforge.ocr.text import OcrText
from vqaforge.release.splits import LEAK
from vqaforge.store.cache import Reject
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.infographics.dedup import Groups, picture
from vqaforge.tasks.infographics.files import Hashed


class Placement(NamedTuple):
    family: str  # the least id in it
    split: str


@stage("images")
def screen(
    run: StageRun, images: Output[Hashed], texts: Output[OcrText], groups: Groups, earlier: Earlier
) -> tuple[Output[str], dict[str, Placement]]:
    """Return the language of each image that goes on, and by its id its family and split.

    Splits are settled here, so that no model is paid for an image that could go to none of them without a leak.
    """
    languages = run.map(_screen, images, texts, among=groups.kept, settings=run.recipe.screen, shard_size=None)
    keys = {image.id: key for key, image in zip(languages, images.load(languages), strict=True)}
    placements = _place(run.build, sorted(keys), groups, earlier)
    for name in (images.title(keys[id_]) for id_ in sorted(keys.keys() - placements.keys())):
        run.reject(Reject(name, LEAK, "images of its family were released in different splits", name))
    run.report.kept = len(placements)
    return languages.only(key for id_, key in keys.items() if id_ in placements), placements


def _screen(work: Work, image: Hashed, text: OcrText) -> str:
    return screen_image(decode_image(work.blobs.get(image.blob)), text, work.recipe.screen) or ""


def _place(build: Build, ids: list[str], groups: Groups, earlier: Earlier) -> dict[str, Placement]:
    """Give each image its family and split, leaving out those that would leak in any split."""

    def regroup(released: list[str]) -> Mapping[str, str]:
        entries = list(map(earlier.entry, released))
        found = find_duplicates(entries, build.recipe.dedup, partial(picture, build, {}, earlier))
        return found.families | {id_: found.families.get(copy.of, copy.of) for id_, copy in found.copies.items()}

    settled = settle(groups.families, {id_: one for id_ in groups.families if (one := earlier.split_of(id_))}, regroup)
    names: dict[tuple[str, str | None], str] = {}
    families = {
        id_: names.setdefault((groups.families[id_], settled.get(id_)), id_)
        for id_ in ids
        if settled.get(id_, "") is not None
    }
    kept = {family: split for (_, split), family in names.items() if split}
    splits = assign_splits(families, kept, build.recipe.splits, build.recipe.seed)
    return {id_: Placement(family, splits[family]) for id_, family in families.items()}
