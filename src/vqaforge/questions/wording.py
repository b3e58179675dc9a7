"""Phrases that every skill uses."""

from __future__ import annotations

from collections.abc import Iterable
from random import Random

from vqaforge.questions import lexicon
from vqaforge.questions.links import Join
from vqaforge.questions.naming import quoted
from vqaforge.questions.source import Field, Source
from vqaforge.questions.views import View


def capital(text: str) -> str:
    """With its first letter a capital, and the rest untouched."""
    return text[:1].upper() + text[1:]


def listing(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def superlative(field: Field, highest: bool) -> str:
    """`highest`, or `longest` of a time."""
    if field.column.type == "duration" or field.header in ("length", "distance"):
        return "longest" if highest else "shortest"
    return "highest" if highest else "lowest"


def value_of(field: Field, row: int) -> str:
    """A cell, as an explanation or an option gives it."""
    if row in field.numbers:
        return field.style.show(field.numbers[row])
    return field.cells[row].text if field.typed else str(field.names[row])


def name_of(source: Source, field: Field, name: object) -> str:
    """An entity's name in a sentence: titles of works and of unknown things are quoted."""
    noun = source.noun(field)
    return quoted(str(name)) if noun in lexicon.WORKS or (noun == "entry" and field.header != "name") else str(name)


def row_name(source: Source, row: int) -> str:
    """What an explanation calls a row."""
    dated = (field for field in source.fields if source.is_games and field.header == "date")
    field = source.subject or next(dated, None)
    if field is None or field.names[row] is None:
        return f"row {row + 1}"
    return " ".join(name_of(source, field, field.names[row]).split()) if source.subject else value_of(field, row)


def whose(noun: str) -> str:
    """`its`, or `their` of a person."""
    return "their" if noun in lexicon.PEOPLE else "its"


def take(join: Join, row_phrase: str, view: View, rng: Random) -> tuple[str, str]:
    """The sentence that picks an entity in the first source, and how to refer to that entity afterwards."""
    verb = rng.choice(("take", "find"))
    if join.a_key is join.a.subject:
        return f"{verb} {row_phrase} in {view.name}.", f"that {join.a.row_noun if join.a.row_noun != 'entry' else join.noun}"
    noun = join.a_key.phrase if join.noun in ("entry", join.a.row_noun) else join.noun
    return f"find the {join.a_key.phrase} of {row_phrase} in {view.name}.", f"that {noun}"


def ask_cell(source: Source, key: Field, field: Field, entity: str, view: View, rng: Random) -> str:
    """The question that reads one cell of an entity's row."""
    if key is not source.subject and not key.is_period:
        return f"In {view.name}, what is the {field.phrase} of the {source.row_noun} whose {key.phrase} is {entity}?"
    if key.is_period or entity.endswith('"') or rng.random() < 0.4:
        what = f"Which {field.phrase}" if not field.numbers else f"What {field.phrase}" + " figure" * bool(field.measure)
        return f"{what} does {view.name} give for {entity}?"
    return f"What is {entity}'s {field.phrase} in {view.name}?"


def one_of(join: Join) -> str:
    """The noun for the entities of a join, as the first source calls them."""
    return join.a.row_noun if join.a.row_noun != "entry" else join.noun
