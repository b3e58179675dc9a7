"""Finding the release that is under review, and its dataset's log."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from vqaforge.core.errors import VqaforgeError
from vqaforge.release.reading import Release, open_release
from vqaforge.release.transfer import MANIFEST
from vqaforge.review.log import Log, log_path
from vqaforge.store import files
from vqaforge.store.disk import address_of, check_name, store_of
from vqaforge.store.shared_database import reconcile


class Subject(NamedTuple):
    """What a command works on."""

    named: Release
    base: Release  # the build that it was revised from, or else itself
    store: Path
    log: Log


@contextmanager
def open_subject(release: str, store: str | None, *, create: bool) -> Iterator[Subject]:
    """Without `create`, the dataset must have been under review."""
    named = open_release(release, store)
    name, root = check_name(named.manifest.name), store_of(named.path, store)
    reconcile(path := log_path(root, name))
    if not path.exists() and not create:
        cause = f"Nobody has reviewed {name}: there is no {address_of(path)}."
        raise VqaforgeError(cause, "Start with `vqaforge review`, or give --store the folder that it was given.")
    try:
        with closing(Log(path)) as log:
            yield Subject(named, _base(named, root, log), root, log)
    finally:
        reconcile(path)


def _base(named: Release, store: Path, log: Log) -> Release:
    """A revision is always made from its build, so that no decision is final. That takes the history that made it."""
    made = named.manifest.review
    if made is None or not log.made(made):
        return named
    folders = (named.path.parent / made.base, store / "releases" / named.manifest.name / made.base)
    found = (open_release(folder) for folder in folders if files.exists(folder / MANIFEST))
    return next((one for one in found if one.manifest.version == made.base), named)
