"""The dedup stage, which sees every image at once, and those of earlier releases."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

from PIL import Image

from vqaforge.core.digest import digest
from vqaforge.imaging.copies import same_later_frames
from vqaforge.imaging.decode import decode_image, has_frames
from vqaforge.infographics.dedup.entry import entry_of
from vqaforge.infographics.dedup.find import find_duplicates
from vqaforge.infographics.dedup.verdict import Copy, Outcome
from vqaforge.infographics.earlier import Earlier
from vqaforge.release.images import Duplicate, Origin
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Ref, Reject, Result
from vqaforge.store.scratch import DiskList
from vqaforge.tasks.engine.build import Build, Done
from vqaforge.tasks.engine.progress import StageReport
from vqaforge.tasks.engine.stage import Stage
from vqaforge.tasks.infographics.collect import COLLECT, IDENTICAL, Collected, File
from vqaforge.tasks.infographics.hash import HASH, Hashed
from vqaforge.tasks.infographics.ocr import OCR

DUPLICATE, RELEASED, SAME_COVER = "duplicate", "released-before", "same-cover"
_SAME_COVER = "a release holds only a file's first frame, and this one's is that of {}; save its other frames as files"
DEDUP = Stage("dedup", "images", Outcome, settings=lambda recipe: recipe.dedup.model_dump(), code=("dedup",))


@dataclass
class Groups:
    """Copies and families. Images are named by their ids."""

    duplicates: list[Duplicate] = field(default_factory=list)
    blobs: dict[str, str] = field(default_factory=dict)  # of every image, by its id, and of every copy, by its name
    families: dict[str, str] = field(default_factory=dict)


def dedup(build: Build, collected: Collected, earlier: Earlier) -> Groups:
    """Keep the best of each group of copies."""
    groups = Groups()
    report = build.step(DEDUP.name, lambda: _dedup(build, collected, earlier, groups)).report
    if repeats := report.reasons[RELEASED]:
        example = next(one.of_release for one in groups.duplicates if one.of_release)
        way = (
            "" if any(not known.own for known in earlier.images.values()) else " --set dedup.earlier=false keeps them."
        )
        build.warn(f"{repeats:,} images are left out as copies of ones in earlier releases, such as {example}.{way}")
    return groups


def _dedup(build: Build, collected: Collected, earlier: Earlier, groups: Groups) -> Done:
    refs = build.done[OCR.name].articles
    files = dict(zip(refs, build.load(COLLECT, list(refs)), strict=True))
    order = sorted(refs, key=lambda key: files[key].rank)
    images = dict(zip(order, build.load(HASH, order), strict=True))
    barred = {id_ for id_, known in earlier.images.items() if not known.own}
    keys = {images[key].id: key for key in reversed(order) if images[key].id not in barred}  # the first with each id
    outcome, result, cached = _outcome(build, {key: images[key] for key in sorted(keys.values())}, earlier)
    groups.families = outcome.families
    done = Done(StageReport(DEDUP.name, DEDUP.unit, 0, len(refs) * cached), results=DiskList([result]))

    def name_of(id_: str) -> str:
        return files[keys[id_]].origin.name if id_ in keys else earlier.images[id_].record.name

    def shares_only_cover(file: File, copy: Copy) -> bool:
        blobs = Blobs(build.store)
        if not has_frames(content := blobs.get(file.blob)):
            return False
        return copy.of not in keys or not same_later_frames(content, blobs.get(files[keys[copy.of]].blob))

    def record(origin: Origin, copy: Copy, blob: str) -> Duplicate:
        known = None if copy.of in keys else earlier.images[copy.of]
        duplicate = Duplicate(
            **origin.model_dump(),
            of=copy.of,
            of_name=name_of(copy.of),
            of_release=known.release.label if known else None,
            reason=copy.reason,
            detail=copy.detail,
        )
        groups.duplicates.append(duplicate)
        groups.blobs[origin.name] = blob
        return duplicate

    for key, image in images.items():
        groups.blobs[image.id], same = image.blob, Copy(image.id, IDENTICAL, "the same image")
        copy = outcome.copies.get(image.id) or (None if keys.get(image.id) == key else same)
        if copy and shares_only_cover(files[key], copy):
            name = files[key].origin.name
            done.rejects.append(Reject(name, SAME_COVER, _SAME_COVER.format(name_of(copy.of)), name))
            continue
        if copy:
            one = record(files[key].origin, copy, image.blob)
            of = f"{one.of_name} in {one.of_release}" if one.of_release else one.of_name
            reason = RELEASED if one.of_release else DUPLICATE
            done.rejects.append(Reject(one.name, reason, f"of {of}: {one.detail}", one.name))
        else:
            done.articles[key] = refs[key]
        for origin in collected.twins[key]:
            record(origin, copy or same, image.blob)
    groups.duplicates.sort(key=lambda one: (one.of_name, one.name))
    done.report.kept = len(done.articles)
    return done


def _outcome(build: Build, images: dict[str, Hashed], earlier: Earlier) -> tuple[Outcome, Ref, bool]:
    """Also where it is cached, and whether it was."""
    inputs = [[build.done[stage.name].articles[key].digest for key in images] for stage in (HASH, OCR)]
    folder, key = (
        DEDUP.folder(build.recipe),
        digest(inputs, sorted((id_, one.own) for id_, one in earlier.images.items()))[:32],
    )
    if ref := build.index(folder).get(key):
        return DEDUP.decode(next(build.cache.payloads([ref]))[1]), ref, True
    blobs = {image.id: image.blob for image in images.values()}
    entries = [
        entry_of(image.id, image.look, text, image.bytes, image.suffix, image.id in earlier.images)
        for image, text in zip(images.values(), build.load(OCR, list(images)), strict=True)
    ]
    others = list(earlier.entries(but=blobs))
    search = partial(find_duplicates, settings=build.recipe.dedup, load=partial(picture, build, blobs, earlier))
    repeats = {}
    if barred := [one for one in others if not earlier.images[one.id].own]:
        # The dataset's released images yield to no copy, but they do to those of a release that is named.
        released = [replace(one, released=False) for one in entries if one.released]
        repeats = {id_: copy for id_, copy in search(released, earlier=barred).copies.items() if copy.of not in blobs}
    outcome = search([one for one in entries if one.id not in repeats], earlier=others)
    outcome.copies.update(repeats)
    [ref] = build.cache.write(folder, [Result(key, "", DEDUP.encode(outcome))])
    return outcome, ref, False


def picture(build: Build, blobs: dict[str, str], earlier: Earlier, id_: str) -> Image.Image:
    """An image of this build, or else of an earlier release."""
    if id_ in blobs:
        return decode_image(Blobs(build.store).get(blobs[id_]))
    record, release, _ = earlier.images[id_]
    return decode_image(release.file(record.file).read_bytes())
