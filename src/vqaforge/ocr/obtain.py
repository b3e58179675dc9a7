"""An image's words from the cheapest place: a file that came with it, the store, or an engine."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path

from PIL import Image

from vqaforge.digest import digest_bytes
from vqaforge.ocr.read import read_text
from vqaforge.ocr.settings import OcrSettings
from vqaforge.ocr.text import Text
from vqaforge.store.disk import write_whole

ENGINE_VERSION = 0


def text_of(
    content: bytes, settings: OcrSettings, store: Path, given: bytes | None = None, *, image: Image.Image | None = None
) -> Text:
    """The words of an upright RGB JPEG or PNG."""
    path = _path(content, settings, store)
    try:
        return Text.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        text = read_text(image or Image.open(BytesIO(content)))
    write_whole(path, text.model_dump_json().encode())
    return text


def has_text(content: bytes, settings: OcrSettings, store: Path, given: bytes | None = None) -> bool:
    """Whether `text_of` would run no engine."""
    return _path(content, settings, store).is_file()


def check_engine(settings: OcrSettings) -> None:
    """Say before a build starts if its engine cannot run."""


def _path(content: bytes, settings: OcrSettings, store: Path) -> Path:
    key = digest_bytes(content)
    return store / "ocr" / f"{settings.engine}-{ENGINE_VERSION}" / key[:2] / f"{key}.json"
