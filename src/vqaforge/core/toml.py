"""TOML files that users write."""

from __future__ import annotations

import tomllib
from importlib.resources.abc import Traversable
from typing import Any

from vqaforge.core.errors import UsageError
from vqaforge.core.text import decode_text


def read_toml(source: Traversable, what: str, remedy: str) -> dict[str, Any]:
    """Parse a TOML file. `what` names it in errors, and `remedy` is the advice if it cannot be opened."""
    try:
        return tomllib.loads(decode_text(source.read_bytes(), what).replace("\r\n", "\n").replace("\r", "\n"))
    except OSError as error:
        raise UsageError(f"{what} cannot be read: {error.strerror}.", remedy) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{what} is not valid TOML: {error}.", "Correct that line.") from None


def parse_override(override: str, example: str) -> dict[str, Any]:
    """Turn one `--set KEY=VALUE` into the nested tables that a file would give."""
    key, equals, text = (part.strip() for part in override.partition("="))
    if not key or not equals:
        raise UsageError(f"--set {override} is not KEY=VALUE.", f"For example: --set {example}")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text  # a bare word, such as a model's name
    for part in reversed(key.split(".")):
        value = {part: value}
    return dict(value)
