"""The release stage: the screened images with their words, splits and questions, as a folder that stands alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from vqaforge.infographics.contents import ImageContents, Released
from vqaforge.infographics.earlier import Earlier
from vqaforge.release.images import ImageQuestion, ImageRecord
from vqaforge.release.manifest import Origins, version_of
from vqaforge.store.blobs import Blobs, Folder
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.progress import Built
from vqaforge.tasks.infographics.collect import COLLECT
from vqaforge.tasks.infographics.dedup import RELEASED, Groups
from vqaforge.tasks.infographics.filter import FILTER
from vqaforge.tasks.infographics.generate import GENERATE, GROUND
from vqaforge.tasks.infographics.hash import HASH
from vqaforge.tasks.infographics.ocr import OCR
from vqaforge.tasks.infographics.screen import SCREEN
from vqaforge.tasks.infographics.split import Place
from vqaforge.tasks.shared.release import kept_none, publish_build

_REMEDIES = {
    RELEASED: "There is nothing new in the sources.",
    "too-little-text": "Give infographics, or lower screen.min_words.",
    "other-language": 'Name the languages that you want, or keep all: --set "screen.languages=[]"',
}


def release(build: Build, origins: Origins, groups: Groups, earlier: Earlier, places: dict[str, Place]) -> Built:
    """Publish the images, with or without questions, or say which stage lost the last of them."""
    emptied = next((done.report for done in build.done.values() if not done.report.kept), None)
    if not (refs := build.done[SCREEN.name].articles):
        assert emptied
        raise kept_none(build, emptied, "images", _REMEDIES, "Check the sources.")
    if emptied:
        build.warn(str(kept_none(build, emptied, "questions", {}, "The release holds the images alone.")))
    elif GENERATE.name not in build.done:
        way = "asking.per_image is 0" if build.recipe.has("writer") else "With --model, a vision model writes them"
        build.progress.doing(
            f"No questions: the release holds the images and their OCR, to write on in `vqaforge review`. {way}."
        )
    keys = sorted(refs, key=lambda key: (refs[key].article, key))
    version = version_of(one for image in _released(build, keys, places) for one in image.hashes())
    questions = build.done[build.last(GROUND, FILTER).name].report.kept if GENERATE.name in build.done else 0
    contents = ImageContents(_released(build, keys, places), groups.duplicates)
    origins, models = replace(origins, earlier=earlier.labels), {"ocr": build.recipe.ocr.engine}
    return publish_build(build, version, contents, origins, models, questions, len(keys))


def questions_of(build: Build, keys: list[str]) -> Iterator[list[ImageQuestion]]:
    """Those that passed, for each of these images."""
    stage = build.last(GROUND, FILTER) if GROUND.name in build.done else None
    asked = build.done[stage.name].articles if stage else {}
    loaded = build.load(stage, [key for key in keys if key in asked]) if stage else iter(())
    return (next(loaded) if key in asked else [] for key in keys)


def _released(build: Build, keys: list[str], places: dict[str, Place]) -> Iterator[Released]:
    results = (build.load(COLLECT, keys), build.load(HASH, keys), build.load(OCR, keys), build.load(SCREEN, keys))
    for file, image, text, language, questions in zip(*results, questions_of(build, keys), strict=True):
        folder, (family, split) = Folder("ocr", Blobs(build.store)), places[image.id]
        record = ImageRecord(
            **file.origin.model_dump(),
            id=image.id,
            file=image.file,
            ocr=folder.add(text.model_dump_json().encode(), "json"),
            split=split,
            family=family,
            width=text.size[0],
            height=text.size[1],
            words=len(text.words),
            language=language or None,
            look=image.look,
        ).published_from(folder.blobs.get(image.blob))
        asked = [question.model_copy(update={"split": split}) for question in questions]
        yield Released(record, folder.files | {image.file: image.blob}, asked)
