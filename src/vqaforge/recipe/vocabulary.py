"""The vocabulary: what headers mean, and which measures belong together. data/vocabulary.toml explains its entries."""

from __future__ import annotations

import re
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, Literal, Self

from pydantic import ValidationError, model_validator

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.records import Settings
from vqaforge.core.toml import read_toml
from vqaforge.recipe.expressions import Expressions

NounKind = Literal["people", "works", "places", "groups", "teams", "things"]


class Measure(Settings):
    """A quantity that a column may hold."""

    headers: Expressions
    beside: Expressions = ()
    counted: str = ""
    verb: str = "have"
    additive: bool | None = None
    compares: Literal["anywhere", "over like games", "in one contest", "nowhere"] = "nowhere"
    highest: str = ""
    lowest: str = ""
    then: tuple[str, ...] | None = None
    part_of: tuple[str, ...] = ()


class Ratio(Settings):
    of: str
    per: str
    share: bool = False
    one: str = ""
    highest: str = ""
    lowest: str = ""
    none: str = ""


class Balance(Settings):
    of: str
    less: str
    ahead: str = ""


class Vocabulary(Settings):
    format: Literal[1] = 1
    avoided: Expressions = ()
    counts: tuple[str, ...] = ()
    ordinary: tuple[str, ...] = ()
    nouns: dict[NounKind, tuple[str, ...]] = {}
    other_words: dict[str, str] = {}
    roles: dict[str, str] = {}
    groups: dict[NounKind | Literal["periods"], dict[str, str]] = {}
    measures: dict[str, Measure] = {}
    ratios: dict[str, Ratio] = {}
    balances: dict[str, Balance] = {}

    @cached_property
    def all_measures(self) -> dict[str, Measure]:
        counts = {name: Measure(headers=(re.escape(name),), counted=name) for name in self.counts}
        return self.measures | {name: one for name, one in counts.items() if name not in self.measures}

    @cached_property
    def noun_kinds(self) -> dict[str, NounKind]:
        return {noun: kind for kind, nouns in self.nouns.items() for noun in nouns}

    @model_validator(mode="after")
    def _names_known_measures(self) -> Self:
        used = [name for one in self.ratios.values() for name in (one.of, one.per)]
        used += [name for one in self.balances.values() for name in (one.of, one.less)]
        used += [name for one in self.measures.values() for name in (*(one.then or ()), *one.part_of)]
        if unknown := [name for name in used if name not in self.measures and name not in self.counts]:
            raise ValueError(f"{unknown[0]!r} is neither under [measures] nor among the counts")
        return self


def load_vocabulary(path: str = "") -> Vocabulary:
    """Return the vocabulary that ships, with the entries of the file at `path` before its own."""
    if not path:
        return _shipped()
    own = read_toml(user_path(path), f"The vocabulary {path}", "Check questions.vocabulary.")
    try:
        return Vocabulary.model_validate(_before(own, _shipped().model_dump()))
    except ValidationError as error:
        first = error.errors()[0]
        where = f" at `{'.'.join(map(str, first['loc']))}`" if first["loc"] else ""
        raise UsageError(
            f"The vocabulary {path} is wrong{where}: {first['msg'].removeprefix('Value error, ')}.",
            "Its entries take the form of those in vqaforge's data/vocabulary.toml.",
        ) from None


@cache
def _shipped() -> Vocabulary:
    return Vocabulary.model_validate(read_toml(files("vqaforge") / "data" / "vocabulary.toml", "The vocabulary", ""))


def _before(own: dict[str, Any], shipped: dict[str, Any]) -> dict[str, Any]:
    merged = dict(own)
    for key, theirs in shipped.items():
        ours = own.get(key)
        if isinstance(ours, list) and isinstance(theirs, tuple):
            merged[key] = [*ours, *theirs]
        elif isinstance(ours, dict) and isinstance(theirs, dict):
            merged[key] = _before(ours, theirs) if key in ("nouns", "groups") else ours | theirs | ours
        elif ours is None:
            merged[key] = theirs
    return merged
