"""How the recipes of two releases differ: in what the user chose, and in what their versions of vqaforge offered."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, get_origin

from pydantic import BaseModel

from vqaforge.llm.settings import OPENAI_KEY
from vqaforge.recipe import Recipe


class _Renamed(NamedTuple):
    """A default that older versions of vqaforge record under another value."""

    key: str
    former: object
    present: object
    came_with: str  # a setting that only the recipes with the present default have


_RENAMED = (_Renamed("models.key_env", OPENAI_KEY, "auto", came_with="models.same_as"),)


class RecipeDiff:
    """Compares two recipes as manifests record them, which is with every setting that their vqaforge had."""

    def __init__(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        before, after = (dict(_settings(one, Recipe)) for one in (old, new))
        for renamed in _RENAMED:
            for older, newer in ((before, after), (after, before)):
                across = renamed.came_with in newer and renamed.came_with not in older
                if across and (older.get(renamed.key), newer.get(renamed.key)) == (renamed.former, renamed.present):
                    older[renamed.key] = renamed.present
        # The old and the new value of what the user changed, by `section.key`.
        self.changed = {
            path: values
            for key in after
            if key in before
            for path, values in _differences(key, before[key], after[key])
        }
        # The settings that only one recipe has, which shows that different versions of vqaforge made them.
        self.unshared = sorted(before.keys() ^ after.keys())

    def lines(self) -> list[str]:
        return [f"{key}: {_shown(before)} → {_shown(after)}" for key, (before, after) in self.changed.items()]


def _settings(values: dict[str, Any], model: type[BaseModel] | None, above: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each setting by its dotted key. A table whose keys the user chooses, such as a quota, is one setting."""
    for key, value in values.items():
        kind = field.annotation if model and (field := model.model_fields.get(key)) else None
        if isinstance(value, dict) and value and get_origin(kind) is not dict:
            section = kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None
            yield from _settings(value, section, f"{above}{key}.")
        else:
            yield above + key, value


def _differences(key: str, before: Any, after: Any) -> Iterator[tuple[str, tuple[Any, Any]]]:
    """Yield the values that differ within one setting. An entry that its table lacks is None."""
    if isinstance(before, dict) or isinstance(after, dict):
        old, new = (one if isinstance(one, dict) else {} for one in (before, after))
        for name in old | new:
            yield from _differences(f"{key}.{name}", old.get(name), new.get(name))
    elif before != after:
        yield key, (before, after)


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)
