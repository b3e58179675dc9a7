"""Question-answering datasets from Wikipedia's tables and charts, each question with a proof.

The names in `__all__` are the public API. They are imported on first use, so that the command starts quickly.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vqaforge.core.errors import Rejected, VqaforgeError
    from vqaforge.proof.data import Data
    from vqaforge.proof.prover import prove
    from vqaforge.release.reading import open_release
    from vqaforge.verification import verify
    from vqaforge.wiki.articles import read_tables

__all__ = ["Data", "Rejected", "VqaforgeError", "open_release", "prove", "read_tables", "verify"]

_HOMES = {
    "Data": "proof.data",
    "Rejected": "core.errors",
    "VqaforgeError": "core.errors",
    "open_release": "release.reading",
    "prove": "proof.prover",
    "read_tables": "wiki.articles",
    "verify": "verification",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vqaforge' has no attribute {name!r}")
    return getattr(import_module(f"vqaforge.{_HOMES[name]}"), name)
