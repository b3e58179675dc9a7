"""Opening the store that a user names."""

from __future__ import annotations

import os
import re
from pathlib import Path

from platformdirs import user_data_path

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import PathName, user_path
from vqaforge.store.base import Store
from vqaforge.store.bucket import Bucket
from vqaforge.store.s3 import S3Path, S3Store, locate, make_working_folder

StoreName = Store | PathName | None
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}")


def open_store(store: StoreName = None) -> Store:
    """Open a folder or an `s3://` address; by default `VQAFORGE_STORE`, or else the user's data folder."""
    if isinstance(store, Store):
        return store
    chosen = os.fspath(store or os.environ.get("VQAFORGE_STORE") or user_data_path("vqaforge"))
    if not is_bucket(chosen) and re.match(r"\w+:/", chosen) and not re.match(r"\w:/", chosen):
        cause = f"The store {chosen} is neither a folder nor in S3."
        raise UsageError(cause, "Give --store a folder, or s3://BUCKET/PREFIX.")
    root = locate(make_working_folder(Bucket.at(chosen)) if is_bucket(chosen) else user_path(chosen).resolve())
    return S3Store(root) if isinstance(root, S3Path) else Store(root)


def store_of(release: Path, store: StoreName = None) -> Store:
    """Open the store for work on a release's folder: the one given, else the one it lies in, else the default."""
    return open_store(release.parents[2] if store is None and release.parent.parent.name == "releases" else store)


def is_bucket(address: str) -> bool:
    return address.strip().lower().startswith("s3:")


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        remedy = "Use up to 80 letters, digits, dots, dashes and underscores."
        raise UsageError(f"{name!r} cannot name a dataset.", remedy)
    return name
