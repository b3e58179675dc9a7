"""A count with its noun, for the messages that people read."""

from __future__ import annotations


def counted(count: int, singular: str, plural: str = "") -> str:
    """Return `1 image` or `1,200 images`. Give the `plural` where adding an s does not make it, as with a verb."""
    return f"{count:,} {singular if count == 1 else plural or f'{singular}s'}"
