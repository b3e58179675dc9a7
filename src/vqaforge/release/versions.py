"""A dataset's versions: finding one by its name, which is the latest, and which are withheld."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.paths import PathName, user_path
from vqaforge.release.manifest import ReleaseKind
from vqaforge.release.reading import Release, UnreadableRelease, read_release
from vqaforge.store.base import MANIFEST, Store, StorePath, is_relative
from vqaforge.store.opening import StoreName, is_bucket, open_store
from vqaforge.store.s3 import locate

Withheld = Literal["held back", "taken back"]  # by a build, or by `promote` of an older one
LATEST = "latest"  # a file beside a dataset's versions that names one of them


def open_release(release: PathName, store: StoreName = None) -> Release:
    """Open a release by its folder or its address in S3, or by `NAME` (the latest) or `NAME@VERSION` in the store."""
    opened = find_release(release, store)
    opened.folder.fetch(opened.manifest.files)
    return opened


def find_release(release: PathName, store: StoreName = None) -> Release:
    """Find a release as `open_release` does, but fetch its files from a bucket only as they are asked for."""
    release = os.fspath(release)
    folder = _at_address(release) if is_bucket(release) else locate(user_path(release).absolute())
    if (folder / MANIFEST).exists() or (folder.local / "questions.jsonl").is_file():
        return read_release(folder)
    name, _, version = release.partition("@")
    root = open_store(store).root
    if is_bucket(name):
        root, dataset = folder.parent.parent, _at_address(name)
    else:
        dataset = folder if (folder.local / LATEST).is_file() else locate(root.local / "releases" / name)
    latest = latest_version(dataset)
    matches = [path for path in versions_of(dataset) if path.name.startswith(version or latest or "")]
    if not (version or latest) and matches and all(map(why_withheld, matches)):
        remedy = f"`vqaforge promote {name}@{matches[0].name}` accepts a release, and NAME@VERSION opens it as it is."
        raise VqaforgeError(f"No release of {name} has passed its gate.", remedy)
    if len(matches) != 1:
        fault = f"names {len(matches)} releases" if matches else "is neither a release's folder nor a release"
        raise VqaforgeError(
            f"{release} {fault} in the store {root.address}.",
            "`vqaforge releases` lists them; --store names the store.",
        )
    return read_release(matches[0])


def list_releases(store: Store, on_error: Callable[[VqaforgeError], None], name: str | None = None) -> list[Release]:
    """List the readable releases of a store, or of one dataset, oldest first."""
    releases = []
    datasets = [store / "releases" / name] if name else (store / "releases").folders()
    for folder in (folder for dataset in datasets for folder in versions_of(dataset)):
        try:
            releases.append(read_release(folder))
        except UnreadableRelease as error:
            on_error(error)
    return sorted(releases, key=lambda release: (release.manifest.name, release.manifest.created))


def released_so_far(store: Store, name: str, on_error: Callable[[VqaforgeError], None]) -> list[Release]:
    """List a dataset's releases without those that are held back, oldest first and the latest last."""
    latest = latest_version(store / "releases" / name)
    releases = (one for one in list_releases(store, on_error, name) if why_withheld(one.folder) != "held back")
    return sorted(releases, key=lambda release: release.manifest.version == latest)


def check_kind(store: Store, name: str, kind: ReleaseKind) -> None:
    releases = (one for folder in versions_of(store / "releases" / name) if (one := _readable(folder)))
    if (other := next(releases, None)) and other.manifest.kind != kind:
        raise UsageError(f"{name} is a dataset of the kind {other.manifest.kind}.", "Choose another --name.")


def latest_version(dataset: StorePath) -> str | None:
    """Return the version that a dataset's name stands for."""
    return ((dataset / LATEST).read() or b"").decode(errors="replace").strip() or None


def latest_release(dataset: StorePath) -> Release | None:
    """Return the release that a dataset's name stands for, if it can be read."""
    return _readable(dataset / version) if (version := latest_version(dataset)) else None


def make_latest(dataset: StorePath, version: str) -> None:
    _marker(dataset / version).remove()
    (dataset / LATEST).write(f"{version}\n".encode())


def withhold(folder: StorePath, why: Withheld) -> None:
    """Mark a release, which need not exist yet, until it is made the latest."""
    _marker(folder).write(why.encode())


@contextmanager
def held_back(folder: StorePath) -> Iterator[None]:
    """Hold back a release that is written meanwhile, unless it exists already. If the writing fails, no mark stays."""
    if not (folder / MANIFEST).exists():
        withhold(folder, "held back")
    try:
        yield
    finally:
        if not (folder / MANIFEST).exists():
            _marker(folder).remove()


def why_withheld(folder: StorePath) -> str | None:
    """Return the `Withheld` with which a release is marked, or None."""
    return (_marker(folder).read() or b"").decode(errors="replace") or None


def promote(release: Release) -> None:
    """Make a release the latest. A newer build that it displaces is not put back by the next gated run."""
    dataset = release.folder.parent
    latest = latest_release(dataset)
    if latest and latest.built != release.built and latest.manifest.created >= release.manifest.created:
        withhold(dataset / latest.built, "taken back")
    accept(release)


def accept(release: Release) -> None:
    """Let its dataset's name stand for a release. Neither it nor its build is withheld any more."""
    _marker(release.folder.parent / release.built).remove()
    make_latest(release.folder.parent, release.manifest.version)


def latest_base(dataset: StorePath) -> str | None:
    """Return the version of the latest release's build, if that release is a revision."""
    latest = latest_release(dataset)
    return latest.manifest.review.base if latest and latest.manifest.review else None


def _marker(folder: StorePath) -> StorePath:
    return folder.parent / f"{folder.name}.withheld"


def _at_address(address: str) -> StorePath:
    store, within, name = address.strip().rstrip("/").rpartition("/releases/")
    if not within or not is_relative(name):
        raise UsageError(f"{address} is not in a store's releases.", "Give s3://BUCKET/PREFIX/releases/NAME/VERSION.")
    return open_store(store) / "releases" / name


def versions_of(dataset: StorePath) -> list[StorePath]:
    return [folder for folder in dataset.folders() if (folder / MANIFEST).exists()]


def _readable(folder: StorePath) -> Release | None:
    try:
        return read_release(folder)
    except UnreadableRelease:
        return None
