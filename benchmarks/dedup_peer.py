"""imagededup's hashing, without its CNN. Install it with `pip install --no-deps imagededup`."""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any


def phasher() -> Any:
    """Its `PHash`, or None if it is not installed. Its `__init__` files import torchvision, so are skipped."""
    if "imagededup" not in sys.modules:
        if not (spec := find_spec("imagededup")) or not spec.origin:
            return None
        for name in ("imagededup", "imagededup.methods", "imagededup.utils"):
            sys.modules[name] = ModuleType(name)
            sys.modules[name].__path__ = [str(Path(spec.origin).parent.joinpath(*name.split(".")[1:]))]
    return import_module("imagededup.methods.hashing").PHash(verbose=False)
