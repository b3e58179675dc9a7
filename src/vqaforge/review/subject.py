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
    """The release that a review command was given, with its build, its store and its dataset's log."""

    named: Release
    base: Release  # the build that it was revised from, or else itself
    store: Path
    log: Log


@contextmanager
def open_subject(release: str, store: str | None, *, create: bool) -> Iterator[Subject]:
    """Open a release and its dataset's log. Without `create`, the log must exist."""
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
    """Return the build that a release was revised from, if this log made it, or else the release itself.

    A revision is always made from the build, so that no decision is final.
    """
    revision = named.manifest.review
    if revision is None or not log.made(revision):
        return named
    folders = (named.path.parent / revision.base, store / "releases" / named.manifest.name / revision.base)
    builds = (open_release(folder) for folder in folders if files.exists(folder / MANIFEST))
    return next((one for one in builds if one.manifest.version == revision.base), named)
