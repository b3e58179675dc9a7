"""The OCR stage. The words are also kept outside the cache, by the image's content, so that they are read only once."""

from __future__ import annotations

from pathlib import Path

from vqaforge.core.errors import UsageError
from vqaforge.ocr.obtain import has_text, text_of
from vqaforge.ocr.settings import OcrSettings
from vqaforge.ocr.text import Text
from vqaforge.store.blobs import Blobs
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.infographics.hash import HASH, Hashed


def _arguments(image: Hashed, settings: OcrSettings, blobs: Blobs) -> tuple[bytes, OcrSettings, Path, bytes | None]:
    return blobs.get(image.blob), settings, blobs.store, blobs.get(image.given_ocr) if image.given_ocr else None


def _ocr(work: Work, image: Hashed) -> Text:
    return text_of(*_arguments(image, work.recipe.ocr, work.blobs))


OCR = Stage(
    "ocr",
    "images",
    Text,
    _ocr,
    (HASH,),
    settings=lambda recipe: recipe.ocr.model_dump(),
    code=("ocr",),
    smallest_shard=3,
)


def ocr(build: Build) -> None:
    """A dry run pays for nothing, so it stops rather than call Textract."""
    settings, blobs = build.recipe.ocr, Blobs(build.store)
    if build.calls.spending.dry_run and settings.engine == "textract":
        images = build.load(HASH, list(build.done[HASH.name].articles))
        if unread := sum(not has_text(*_arguments(image, settings, blobs)) for image in images):
            raise UsageError(
                f"{unread:,} images would go to Textract, which AWS charges for, and a dry run pays for nothing.",
                "Estimate the model's calls with --set ocr.engine=rapidocr, or build once without --model.",
            )
    build.run(OCR)
