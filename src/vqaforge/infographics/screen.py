"""Whether an infographic is worth a question."""

from __future__ import annotations

from PIL import Image

from vqaforge.errors import Rejected
from vqaforge.infographics.screen_settings import ScreenSettings
from vqaforge.ocr.text import Text


def screen(image: Image.Image, text: Text, settings: ScreenSettings) -> str | None:
    """The image's language, if it can be told. Rejects an image that is not worth a question."""
    if len(text.words) < settings.min_words:
        raise Rejected("too-little-text", f"{len(text.words)} words, and screen.min_words is {settings.min_words}")
    return None
