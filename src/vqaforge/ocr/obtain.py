"""An image's words from the cheapest place: a file that came with it, the store, or an engine."""

from __future__ import annotations

from io import BytesIO

from PIL import Image

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Rejected
from vqaforge.ocr.given import given_text
from vqaforge.ocr.read import read_text
from vqaforge.ocr.settings import OcrSettings
from vqaforge.ocr.text import OcrText
from vqaforge.ocr.textract import client, is_paid_for, textract_text
from vqaforge.store.base import Store, StorePath

# Raise it when an engine's words change. Every image is then read again, though Textract is not asked again.
ENGINE_VERSION = 1

_REPLIES = "ocr/textract-replies"


def ocr_image(
    content: bytes, settings: OcrSettings, store: Store, given: bytes | None = None, *, image: Image.Image | None = None
) -> OcrText:
    """Read an upright RGB JPEG or PNG. `given` is the OCR file beside it, and `image` is the picture if decoded."""
    path = _path(content, settings, store)
    if text := _given(content, settings, given) or _stored_text(path):
        return text
    image = image or Image.open(BytesIO(content))
    if settings.engine == "rapidocr":
        text = read_text(image, settings.shrink_to)
    else:
        text = textract_text(content, image, store / _REPLIES)
    path.write(text.model_dump_json().encode())
    return text


def has_text(content: bytes, settings: OcrSettings, store: Store, given: bytes | None = None) -> bool:
    """Whether `ocr_image` needs no engine: the words are given or stored, or the given file is damaged."""
    try:
        if _given(content, settings, given) or _stored_text(_path(content, settings, store)):
            return True
    except Rejected:
        return True
    return settings.engine == "textract" and is_paid_for(content, _size(content), store / _REPLIES)


def check_engine(settings: OcrSettings) -> None:
    """Raise a `UsageError` if Textract is chosen and lacks a region or credentials."""
    if settings.engine == "textract":
        client()


def _given(content: bytes, settings: OcrSettings, given: bytes | None) -> OcrText | None:
    return given_text(given, _size(content)) if given and settings.given else None


def _size(content: bytes) -> tuple[int, int]:
    return Image.open(BytesIO(content)).size


def _path(content: bytes, settings: OcrSettings, store: Store) -> StorePath:
    key, size = digest_bytes(content), f"-{settings.shrink_to}px" if settings.engine == "rapidocr" else ""
    return store / "ocr" / f"{settings.engine}-{ENGINE_VERSION}{size}" / key[:2] / f"{key}.json"


def _stored_text(path: StorePath) -> OcrText | None:
    try:
        return OcrText.model_validate_json(path.read() or b"")
    except (OSError, ValueError):
        return None
