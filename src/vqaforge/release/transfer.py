"""Moving a release between the working folder and its bucket, where it exists as soon as its manifest does."""

from __future__ import annotations

import json
import shutil
from collections import deque
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from vqaforge.core.errors import VqaforgeError
from vqaforge.store import files
from vqaforge.store.bucket import ABSENT
from vqaforge.store.disk import in_bucket, temporary_beside, write_whole

MANIFEST = "manifest.json"


def send_release(staging: Path, folder: Path) -> None:
    """Of several writers of one version the first to file a draft wins, and every one of them then completes it.

    Their evidence is the same, being named by content, but their cards and rejects need not be. So nothing that may
    differ goes to its place until the winner is known, and a winner that dies halfway holds nobody up.
    """
    place, drafted = in_bucket(folder), in_bucket(drafts := folder.parent / ".drafts" / folder.name)
    assert place and drafted
    bucket, ours = place.bucket, (staging / MANIFEST).read_bytes()
    there = {name for name, _ in files.below(folder)}  # from a writer that was stopped

    def upload(file: tuple[str, str]) -> None:
        name, checksum = file
        if not _is_named_by(name, checksum):
            bucket.upload(f"{drafted.key}/{checksum}", staging / name)
        elif name not in there:
            bucket.upload(f"{place.key}/{name}", staging / name)

    deque(files.side_by_side(upload, _checksums(ours).items()), 0)
    bucket.swap(f"{drafted.key}/{MANIFEST}", ours, ABSENT)
    winner = files.read(drafts / MANIFEST)
    # Drafts are removed only once the release is there. So if it is still missing, this draft is the first.
    if winner and not files.exists(folder / MANIFEST):
        others = [(name, checksum) for name, checksum in _checksums(winner).items() if not _is_named_by(name, checksum)]
        if all(bucket.copy(f"{drafted.key}/{checksum}", f"{place.key}/{name}") for name, checksum in others):
            files.write(folder / MANIFEST, winner)
    if not (final := files.read(folder / MANIFEST)):
        files.remove_folder(drafts)
        raise VqaforgeError(f"Files of {bucket.address}/{drafted.key} have vanished.", "Run the command again.")
    files.remove_folder(drafts)
    if final == ours and not folder.exists():
        staging.rename(folder)


def fetch_manifest(folder: Path) -> None:
    """A copy under another manifest than the bucket's is of a release that has been deleted since."""
    if not in_bucket(path := folder / MANIFEST):
        return
    content = files.read(path)
    if path.is_file() and path.read_bytes() != content:
        shutil.rmtree(folder, ignore_errors=True)
    if content is not None and not path.is_file():
        write_whole(path, content)


def fetch_files(folder: Path, names: Iterable[str], *, again: bool = False) -> None:
    """Copy those that the working folder lacks; or with `again`, make each what the bucket has now."""
    if not (place := in_bucket(folder)):
        return

    def fetch(name: str) -> None:
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        temporary = temporary_beside(path)
        try:
            if place.bucket.download(f"{place.key}/{name}", temporary):
                temporary.replace(path)
            else:
                path.unlink(missing_ok=True)
        finally:
            temporary.unlink(missing_ok=True)

    wanted = (name for name in names if files.is_relative(name) and (again or not (folder / name).is_file()))
    deque(files.side_by_side(fetch, wanted), 0)


def _checksums(manifest: bytes) -> dict[str, str]:
    return dict(json.loads(manifest)["files"])


def _is_named_by(name: str, checksum: str) -> bool:
    stem = PurePosixPath(name).stem
    return len(stem) >= 16 and checksum.startswith(stem)
