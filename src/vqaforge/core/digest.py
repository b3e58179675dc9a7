"""Hashes of content: the names of cached results, evidence, questions and releases."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path


def digest(*parts: object) -> str:
    """Return a hash of JSON-like values that is the same on every machine and in every release."""
    return digest_bytes(json.dumps(parts, sort_keys=True, separators=(",", ":")).encode())


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seed_from(*parts: object) -> int:
    """A seed that depends on nothing but the parts."""
    return int(digest(*parts)[:12], 16)
