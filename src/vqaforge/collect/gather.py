"""Collecting the images of all sources, in a fixed order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vqaforge.collect.access import Access
from vqaforge.collect.folders import Disk
from vqaforge.collect.origins import Item
from vqaforge.collect.settings import CollectSettings
from vqaforge.collect.sniff import named_as_archive
from vqaforge.paths import user_path

PASSING = frozenset({"download-failed", "too-slow", "host-busy", "search-failed"})


def collect(
    sources: Sequence[str],
    settings: CollectSettings,
    access: Access,
    store: Path,
    doing: Callable[[str], None] = lambda _: None,
) -> Iterator[Item]:
    """Each image or reject, after its place."""
    disk = Disk()
    for source in sources:
        if (path := user_path(source)).is_dir():
            yield from disk.folder(path, source)
        else:
            yield from (disk.archive if named_as_archive(path.name) else disk.image)(path, source, path.name)
