"""Question-answering datasets from Wikipedia's tables and charts, each question with a proof.

The names in `__all__` are the public API. They are imported on first use, so that the command starts quickly.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from vqaforge.errors import Rejected, VqaforgeError
    from vqaforge.questions.proof.data import Data
    from vqaforge.questions.proof.prover import prove
    from vqaforge.store.release import open_release
    from vqaforge.store.verify import verify
    from vqaforge.tables import read_tables

__all__ = ["Data", "Rejected", "VqaforgeError", "open_release", "prove", "read_tables", "verify"]

_HOMES = {
    "Data": "questions.proof.data",
    "Rejected": "errors",
    "VqaforgeError": "errors",
    "open_release": "store.release",
    "prove": "questions.proof.prover",
    "read_tables": "tables",
    "verify": "store.verify",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vqaforge' has no attribute {name!r}")
    return getattr(import_module(f"vqaforge.{_HOMES[name]}"), name)
