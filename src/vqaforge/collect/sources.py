"""What each of a build's sources is, and whether it can be used."""

from __future__ import annotations

from collections.abc import Sequence

from vqaforge.collect.access import Access
from vqaforge.collect.addresses import has_scheme
from vqaforge.collect.settings import CollectSettings
from vqaforge.errors import UsageError
from vqaforge.paths import user_path


def is_local(source: str) -> bool:
    """Whether a source is a path, rather than an address or a search."""
    return not has_scheme(source) and not source.lower().startswith("search:")


def check_sources(sources: Sequence[str], access: Access, settings: CollectSettings | None = None) -> None:
    """Raise `UsageError` for a source that cannot work. Nothing is fetched."""
    for source in filter(is_local, sources):
        if not user_path(source).exists():
            raise UsageError(f"{source} does not exist.", "Give a folder, an archive or an image.")
