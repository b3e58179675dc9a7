"""TOML files that users write."""

from __future__ import annotations

import tomllib
from importlib.resources.abc import Traversable
from typing import Any

from vqaforge.errors import UsageError
from vqaforge.sources.decode import decode


def read_toml(source: Traversable, what: str, remedy: str) -> dict[str, Any]:
    """A file's settings, however it was saved. `what` names it in errors, and `remedy` serves if it cannot be read."""
    try:
        return tomllib.loads(decode(source.read_bytes()).replace("\r\n", "\n").replace("\r", "\n"))
    except OSError as error:
        raise UsageError(f"{what} cannot be read: {error.strerror}.", remedy) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{what} is not valid TOML: {error}.", "Correct that line.") from None
