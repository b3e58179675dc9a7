"""The OCR stage. The words are also kept outside the cache, by the image's content, so that they are read only once."""

from __future__ import annotations

from vqaforge.core.errors import UsageError
from vqaforge.core.plural import counted
from vqaforge.ocr.obtain import has_text, ocr_image
from vqaforge.ocr.settings import OcrSettings
from vqaforge.ocr.text import OcrText
from vqaforge.store.base import Store
from vqaforge.store.blobs import Blobs
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.infographics.files import Hashed


@stage("images")
def ocr(run: StageRun, images: Output[Hashed]) -> Output[OcrText]:
    """Read each image's words. A dry run pays for nothing, so it stops rather than call Textract."""
    settings, blobs = run.recipe.ocr, Blobs(run.build.store)
    paid = images.load(images) if run.build.dry_run and settings.engine == "textract" else ()
    if unread := sum(not has_text(*_arguments(image, settings, blobs)) for image in paid):
        raise UsageError(
            f"{counted(unread, 'image')} would go to Textract, which AWS charges for, and a dry run pays for nothing.",
            "Estimate the model's calls with --set ocr.engine=rapidocr, or build once without --model.",
        )
    return run.map(_ocr, images, settings=settings, shard_size=3)


def _ocr(work: Work, image: Hashed) -> OcrText:
    return ocr_image(*_arguments(image, work.recipe.ocr, work.blobs))


def _arguments(image: Hashed, settings: OcrSettings, blobs: Blobs) -> tuple[bytes, OcrSettings, Store, bytes | None]:
    return blobs.get(image.blob), settings, blobs.store, blobs.get(image.given_ocr) if image.given_ocr else None
