"""The recipe's `ocr` section."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from vqaforge.core.records import Settings


class OcrSettings(Settings):
    engine: Literal["rapidocr", "textract"]
    given: bool
    shrink_to: Annotated[int, Field(ge=1000)]
