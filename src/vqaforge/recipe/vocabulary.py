"""The vocabulary: what headers mean, and which measures belong together. data/vocabulary.toml explains its entries."""

from __future__ import annotations

import difflib
import re
from functools import cache, cached_property
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.records import Settings
from vqaforge.core.toml import read_toml
from vqaforge.recipe.expressions import Expressions

NounKind = Literal["people", "works", "places", "groups", "teams", "things"]
_SHIPPED = files("vqaforge") / "data" / "vocabulary.toml"
_OF_DOCUMENTS = files("vqaforge") / "data" / "documents-vocabulary.toml"


def _has_one_gap(words: str) -> str:
    if words and re.findall(r"{}|[{}]", words) != ["{}"]:
        raise ValueError('it needs {} once, for the noun or the name, as in "tallest {}"')
    return words


Template = Annotated[str, AfterValidator(_has_one_gap)]
Word = Annotated[str, Field(min_length=1), AfterValidator(str.lower)]


class Measure(Settings):
    """A quantity that a column may hold."""

    headers: Expressions
    beside: Expressions = ()
    counted: str = ""
    verb: str = "have"
    additive: bool | None = None
    compares: Literal["anywhere", "over like games", "in one contest", "nowhere"] = "nowhere"
    highest: Template = ""
    lowest: Template = ""
    then: tuple[str, ...] | None = None
    famous: bool = False
    part_of: tuple[str, ...] = ()
    made_of: tuple[str, ...] = ()


class Ratio(Settings):
    of: str
    per: str
    share: bool = False
    one: Template = ""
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
    unaltered: Expressions = ()
    counts: tuple[str, ...] = ()
    wholes: tuple[str, ...] = ()
    ordinary: tuple[Word, ...] = ()
    nouns: dict[NounKind, tuple[Word, ...]] = Field({})
    other_words: dict[Word, Word] = Field({})
    roles: dict[str, str] = Field({})
    groups: dict[NounKind | Literal["periods"], dict[str, str]] = Field({})
    measures: dict[str, Measure] = Field({})
    ratios: dict[str, Ratio] = Field({})
    balances: dict[str, Balance] = Field({})

    @cached_property
    def all_measures(self) -> dict[str, Measure]:
        counts = {name: Measure(headers=(re.escape(name),), counted=name) for name in self.counts}
        return self.measures | {name: one for name, one in counts.items() if name not in self.measures}

    @cached_property
    def noun_kinds(self) -> dict[str, NounKind]:
        return {noun: kind for kind, nouns in self.nouns.items() for noun in nouns}

    @cached_property
    def for_documents(self) -> Vocabulary:
        """Add the words of offices, before the shipped entries and after the user's own."""
        shipped = _shipped().model_dump()
        wider = Vocabulary.model_validate(_laid_over(read_toml(_OF_DOCUMENTS, "The vocabulary", ""), shipped))
        return Vocabulary.model_validate(_laid_over(_added(self.model_dump(), shipped), wider.model_dump()))

    @model_validator(mode="after")
    def _names_known_entries(self) -> Self:
        used = [(f"ratios.{key}", name) for key, one in self.ratios.items() for name in (one.of, one.per)]
        used += [(f"balances.{key}", name) for key, one in self.balances.items() for name in (one.of, one.less)]
        for key, one in self.measures.items():
            used += [(f"measures.{key}", name) for name in (*(one.then or ()), *one.part_of, *one.made_of)]
        for entry, name in used:
            if name not in self.all_measures:
                raise ValueError(f"`{entry}` names {name!r}, which is neither under [measures] nor among the counts")
        for word, noun in self.other_words.items():
            if noun not in self.noun_kinds:
                raise ValueError(f"`other_words.{word}` names {noun!r}, which is not under [nouns]")
        return self


def load_vocabulary(path: str = "") -> Vocabulary:
    """Return the vocabulary that ships, with the entries of the file at `path` before its own."""
    if not path:
        return _shipped()
    own = read_toml(user_path(path), f"The vocabulary {path}", "Check questions.vocabulary.")
    try:
        return Vocabulary.model_validate(_laid_over(own, _shipped().model_dump()))
    except ValidationError as error:
        raise _explain(error, path) from None


@cache
def _shipped() -> Vocabulary:
    return Vocabulary.model_validate(read_toml(_SHIPPED, "The vocabulary", ""))


def _laid_over(own: dict[str, Any], shipped: dict[str, Any]) -> dict[str, Any]:
    return _before(own, _without_words_of(own, shipped))


def _added(merged: dict[str, Any], shipped: dict[str, Any]) -> dict[str, Any]:
    """Recover what a user's file has added to the shipped vocabulary."""
    own: dict[str, Any] = {}
    for key, value in merged.items():
        theirs = shipped.get(key) or {}
        if isinstance(value, tuple):
            own[key] = [one for one in value if one not in theirs]
        elif key == "nouns":
            own[key] = _added(value, theirs)
        elif isinstance(value, dict):
            own[key] = {name: one for name, one in value.items() if one != theirs.get(name)}
    return own


def _without_words_of(own: dict[str, Any], shipped: dict[str, Any]) -> dict[str, Any]:
    """Drop what the shipped vocabulary says of the user's nouns, so that each is of the kind that the user gives."""
    lists = own["nouns"].values() if isinstance(own.get("nouns"), dict) else ()
    taken = {str(noun).lower() for nouns in lists if isinstance(nouns, list) for noun in nouns}
    return shipped | {
        "nouns": {kind: tuple(one for one in nouns if one not in taken) for kind, nouns in shipped["nouns"].items()},
        "other_words": {word: noun for word, noun in shipped["other_words"].items() if word not in taken},
    }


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


def _explain(error: ValidationError, path: str) -> UsageError:
    first = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")  # a misspelt key is also missing
    place = [part for part in first["loc"] if isinstance(part, str) and part != "[key]"]
    fault = first["msg"].removeprefix("Value error, ").replace("a valid tuple", "a list").replace("Input", "it")
    remedy = f"Its entries take the form of those in {_SHIPPED}."
    if first["type"] == "missing":
        fault = "it is missing"
    elif first["type"] == "extra_forbidden":
        entries: dict[str, type[Settings]] = {"measures": Measure, "ratios": Ratio, "balances": Balance}
        known = list(entries.get(place[0], Vocabulary).model_fields)
        close = difflib.get_close_matches(place[-1], known, n=1)
        fault = "there is no such key"
        remedy = f"Did you mean {close[0]}?" if close else f"The keys are: {', '.join(known)}."
    where = f" at `{'.'.join(place)}`" if place else ""
    return UsageError(f"The vocabulary {path} is wrong{where}: {fault}.", remedy)
