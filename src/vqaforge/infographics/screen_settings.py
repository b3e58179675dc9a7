"""The recipe's `screen` section."""

from __future__ import annotations

from vqaforge.sections import Quota, Settings


class ScreenSettings(Settings):
    """Which infographics are worth a question."""

    languages: tuple[str, ...]
    min_words: Quota
