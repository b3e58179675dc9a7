"""Phrases that every skill uses."""

from __future__ import annotations

import re
from collections.abc import Iterable
from random import Random

from vqaforge.questions import lexicon
from vqaforge.questions.field import Field
from vqaforge.questions.joins import Join
from vqaforge.questions.naming import quoted
from vqaforge.questions.source import Source
from vqaforge.questions.views import View


def capital(text: str) -> str:
    """With its first letter a capital, and the rest untouched."""
    return text[:1].upper() + text[1:]


def listing(items: Iterable[str]) -> str:
    """`a, b and c`."""
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def is_race_time(field: Field) -> bool:
    """Whether the column holds times of which the lowest is the best."""
    return bool(field.is_time and field.header not in ("length", "duration") and field.beside & lexicon.RACE_SIGNS)


def superlative(field: Field, highest: bool) -> str:
    """`highest`; `slowest` in a race, and `longest` of other times and of lengths."""
    if is_race_time(field):
        return "slowest" if highest else "fastest"
    if field.is_time or field.header in ("length", "distance"):
        return "longest" if highest else "shortest"
    return "highest" if highest else "lowest"


def extreme(field: Field, highest: bool) -> str:
    """`highest "Attendance"`, `most "Wins"`, `highest listed "Fee"` where some are blank."""
    if field.counted and field.complete:
        return f"{'most' if highest else 'fewest'} {field.counted}"
    return f"{superlative(field, highest)}{' listed' * (not field.complete)} {field.figure}"


def comparative(field: Field, higher: bool) -> str:
    """What a row has more or less of: `a higher "Attendance"`, `fewer "Goals"`, `a later "Year"`."""
    if field.counted:
        return f"{'more' if higher else 'fewer'} {field.counted}"
    words = ("earlier", "later") if field.column.role == "date" else ("lower", "higher")
    words = {"longest": ("shorter", "longer"), "slowest": ("faster", "slower")}.get(superlative(field, True), words)
    return indefinite(f"{words[higher]} {field.figure}")


def indefinite(phrase: str) -> str:
    """With `a` or `an`, by sound: `an "Area"`, `an "FG%" figure`, `a "US" figure`."""
    vowel = re.match(r'"?(?:[AEFHILMNORSX](?![a-z])|[AEIOaeio]|[Uu][nprl](?!i)|8|1[18]\b)', phrase)
    return f"{'an' if vowel else 'a'} {phrase}"


def is_opponent(source: Source, field: Field) -> bool:
    """Whether the column says whom each game was against."""
    return source.is_games and lexicon.noun_of(field.header) == "opponent"


def value_of(field: Field, row: int) -> str:
    """A cell, as an explanation or an option gives it."""
    if row in field.numbers:
        return field.style.show(field.numbers[row])
    return field.cells[row].text if field.column.type != "text" else str(field.names[row])


def name_of(source: Source, field: Field, name: object) -> str:
    """An entity's name in a sentence: titles of works and of unknown things are quoted."""
    noun = source.noun(field)
    titled = noun in lexicon.WORKS or noun in ("event", "tournament", "chart", "route", "model")
    return quoted(str(name)) if titled or (noun == "entry" and field.header != "name") else str(name)


def row_name(source: Source, row: int) -> str:
    """What an explanation calls a row."""
    dated = (field for field in source.fields if source.is_games and field.header == "date")
    field = source.subject or next(dated, None)
    if field is None or field.names[row] is None:
        return f"row {row + 1}"
    return " ".join(name_of(source, field, field.names[row]).split()) if source.subject else value_of(field, row)


def take(join: Join, row_phrase: str, view: View, rng: Random) -> tuple[str, str]:
    """The sentence that picks an entity in the first source, and how to refer to that entity afterwards."""
    verb = rng.choice(("take", "find"))
    if join.a_key is join.a.subject:
        row_phrase = row_phrase.replace("the entry ", f"the {join.noun} ", 1)
        return f"{verb} {row_phrase} in {view.name}.", f"that {one_of(join)}"
    if is_opponent(join.a, join.a_key):
        return f"{verb} the opponent in {row_phrase} in {view.name}.", f"that {join.noun}"
    noun = join.a_key.phrase if join.noun in ("entry", join.a.row_noun) else join.noun
    return f"find the {join.a_key.phrase} of {row_phrase} in {view.name}.", f"that {noun}"


def tied_to(source: Source, key: Field, entity: str) -> str:
    """How a row points to an entity that is not its subject: `against that team`."""
    if is_opponent(source, key):
        return f"against {entity}"
    # `Pole position` and `Winning driver` both list drivers.
    rivals = (other for other in source.fields if other is not key and other.is_entities)
    alone = not any(key.counts.keys() & other.counts.keys() for other in rivals)
    plain = alone and key.header.split()[-1:] in (["team"], ["club"], ["party"], ["district"], ["manufacturer"])
    return f"listed with {entity}" + ("" if plain and len(key.header) < 10 else f" under {key.phrase}")


def ask_cell(source: Source, key: Field, field: Field, entity: str, view: View, rng: Random) -> str:
    """The question that reads one cell of an entity's row."""
    if key is not source.subject and not key.is_period:
        if field is source.subject and source.row_noun != "entry":
            return f"Which {source.row_noun} in {view.name} is {tied_to(source, key, entity)}?"
        return f"In {view.name}, what is the {field.figure} of the {source.row_noun} {tied_to(source, key, entity)}?"
    # In a record by opponent, the figures are not the opponent's own.
    link = "against" if source.row_noun == "opponent" else "for"
    if field.counted:
        return f"How many {field.counted} does {view.name} give {link} {entity}?"
    if source.noun(field) in lexicon.PEOPLE and not field.numbers:
        return f"Whom does {view.name} list as {field.phrase} for {entity}?"
    if key.is_period or entity.endswith('"') or source.row_noun == "opponent" or rng.random() < 0.4:
        return f"{'What' if field.numbers else 'Which'} {field.figure} does {view.name} give {link} {entity}?"
    return f"What is {entity}'s {field.figure} in {view.name}?"


def by_how_much(field: Field) -> str:
    """The start of a question on a difference, with the unit where it is not that of the values."""
    return f"by how many {gap_unit(field)}" if gap_unit(field) else "by how much"


def gap_unit(field: Field) -> str:
    """The unit of a difference between two percentages or two times."""
    return "seconds" if field.is_time else "percentage points" if field.column.type == "percent" else ""


def one_of(join: Join) -> str:
    """The noun for the entities of a join, as the first source calls them."""
    return join.a.row_noun if join.a.row_noun != "entry" else join.noun
