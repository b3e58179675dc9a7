"""The code that this machine runs, as hashes and versions."""

from __future__ import annotations

from functools import cache
from importlib import metadata
from pathlib import Path

import vqaforge
from vqaforge.core.digest import digest, digest_file

INSTALL_ALIKE = "Install on every node what is installed here."
_MAPPED = {"cli", "flows", "prompts", "tasks"}  # in a checkout these lie elsewhere, which must make no difference
_DRAWING = ("babel", "matplotlib", "nh3", "pillow", "resvg-py", "selectolax")
_MODELS = ("onnxruntime", "rapidocr", "sentence-transformers", "torch", "transformers")


@cache
def source_digest(folder: str) -> str:
    """Of a file or a folder of the library."""
    root = Path(vqaforge.__file__).parent / folder
    if root.is_file():
        return digest([digest_file(root)])
    files = (path for path in sorted(root.rglob("*.py")) if path.relative_to(root).parts[0] not in _MAPPED)
    return digest([digest_file(path) for path in files])


@cache
def tasks_digest() -> str:
    """Of every stage's own code."""
    return digest([digest_file(path) for path in sorted(Path(__file__).parent.parent.rglob("*.py"))])


@cache
def installation() -> dict[str, str]:
    """What must be the same on every machine of a build, for its results to be."""
    versions = {name: metadata.version(name).partition("+")[0] for name in ("prefect", *_DRAWING, *_MODELS)}
    return versions | {"vqaforge": digest(source_digest(""), tasks_digest())}


def unlike(other: dict[str, str]) -> tuple[str, str] | None:
    """How this machine differs from another, and the remedy."""
    differing = [name for name, version in installation().items() if other.get(name) != version]
    return (f"has another version of {', '.join(differing)}.", INSTALL_ALIKE) if differing else None
