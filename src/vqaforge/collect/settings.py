"""The recipe's `collect` section."""

from __future__ import annotations

from vqaforge.sections import Count, Quota, Settings


class CollectSettings(Settings):
    """Which images are collected."""

    licenses: tuple[str, ...]
    depth: Quota
    max_pages: Count
    results: Count
