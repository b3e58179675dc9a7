"""The screen stage: only legible infographics with real text, in a language that is asked for, go on."""

from __future__ import annotations

from vqaforge.imaging.decode import decode_image
from vqaforge.infographics.screen.rules import screen
from vqaforge.ocr.text import Text
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.infographics.dedup import DEDUP
from vqaforge.tasks.infographics.hash import HASH, Hashed
from vqaforge.tasks.infographics.ocr import OCR


def _screen(work: Work, image: Hashed, text: Text) -> str:
    """Its language, or nothing."""
    return screen(decode_image(work.blobs.get(image.blob)), text, work.recipe.screen) or ""


SCREEN = Stage(
    "screen",
    "images",
    str,
    _screen,
    (HASH, OCR),
    among=(DEDUP,),
    settings=lambda recipe: recipe.screen.model_dump(),
    code=("infographics",),
    light=True,
)
