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


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def join_with_and(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def is_race_time(field: Field) -> bool:
    """Whether the column holds times of which the lowest is the best."""
    return bool(
        field.is_time and field.header not in ("length", "duration") and field.table_headers & lexicon.RACE_SIGNS
    )


def superlative(field: Field, highest: bool) -> str:
    """Choose the word for a column's extreme: `highest`, `slowest` in a race, `longest` for other times and lengths."""
    if is_race_time(field):
        return "slowest" if highest else "fastest"
    if field.is_time or field.header in ("length", "distance"):
        return "longest" if highest else "shortest"
    return "highest" if highest else "lowest"


def extreme_phrase(field: Field, highest: bool) -> str:
    """Word a column's extreme: `highest "Attendance"`, `most "Wins"`, or `highest listed "Fee"` if some are blank."""
    if field.count_noun and field.is_complete:
        return f"{'most' if highest else 'fewest'} {field.count_noun}"
    return f"{superlative(field, highest)}{' listed' * (not field.is_complete)} {field.value_noun}"


def comparative(field: Field, higher: bool) -> str:
    """Word what a row has more or less of: `a higher "Attendance"`, `fewer "Goals"`, `a later "Year"`."""
    if field.count_noun:
        return f"{'more' if higher else 'fewer'} {field.count_noun}"
    words = ("earlier", "later") if field.column.role == "date" else ("lower", "higher")
    words = {"longest": ("shorter", "longer"), "slowest": ("faster", "slower")}.get(superlative(field, True), words)
    return with_article(f"{words[higher]} {field.value_noun}")


def with_article(phrase: str) -> str:
    """Put `a` or `an` before a phrase, by its sound: `an "Area"`, `an "FG%" figure`, `a "US" figure`."""
    vowel = re.match(r'"?(?:[AEFHILMNORSX](?![a-z])|[AEIOaeio]|[Uu][nprl](?!i)|8|1[18]\b)', phrase)
    return f"{'an' if vowel else 'a'} {phrase}"


def is_opponent(source: Source, field: Field) -> bool:
    return source.is_games and lexicon.noun_of(field.header) == "opponent"


def cell_text(field: Field, row: int) -> str:
    """Write a cell as an explanation or an option gives it."""
    if row in field.numbers:
        return field.style.show(field.numbers[row])
    return field.cells[row].text if field.column.type != "text" else str(field.names[row])


def entity_phrase(source: Source, field: Field, name: object) -> str:
    """Write an entity's name for a sentence. Titles of works and names of unknown things are quoted."""
    noun = source.noun(field)
    titled = noun in lexicon.WORKS or noun in ("event", "tournament", "chart", "route", "model")
    return quoted(str(name)) if titled or (noun == "entry" and field.header != "name") else str(name)


def joined_entity(join: Join, row: int) -> str:
    return entity_phrase(join.a, join.a_key, join.a_names[row])


def row_name(source: Source, row: int) -> str:
    """Name a row in an explanation, by its subject, its date or its number."""
    dated = (field for field in source.fields if source.is_games and field.header == "date")
    field = source.subject or next(dated, None)
    if field is None or field.names[row] is None:
        return f"row {row + 1}"
    return " ".join(entity_phrase(source, field, field.names[row]).split()) if source.subject else cell_text(field, row)


def ask_to_find(join: Join, row_phrase: str, view: View, rng: Random) -> tuple[str, str]:
    """Return the sentence that picks an entity in the first source, and the words that refer to it afterwards."""
    verb = rng.choice(("take", "find"))
    if join.a_key is join.a.subject:
        row_phrase = row_phrase.replace("the entry ", f"the {join.noun} ", 1)
        return f"{verb} {row_phrase} in {view.name}.", f"that {entity_noun(join)}"
    if is_opponent(join.a, join.a_key):
        return f"{verb} the opponent in {row_phrase} in {view.name}.", f"that {join.noun}"
    noun = join.a_key.phrase if join.noun in ("entry", join.a.row_noun) else join.noun
    return f"find the {join.a_key.phrase} of {row_phrase} in {view.name}.", f"that {noun}"


def relation_phrase(source: Source, key: Field, entity: str) -> str:
    """Word how a row relates to an entity that is not its subject, such as `against that team`."""
    if is_opponent(source, key):
        return f"against {entity}"
    # `Pole position` and `Winning driver` both list drivers.
    rivals = (other for other in source.fields if other is not key and other.is_entities)
    alone = not any(key.counts.keys() & other.counts.keys() for other in rivals)
    plain = alone and key.header.split()[-1:] in (["team"], ["club"], ["party"], ["district"], ["manufacturer"])
    return f"listed with {entity}" + ("" if plain and len(key.header) < 10 else f" under {key.phrase}")


def ask_cell(source: Source, key: Field, field: Field, entity: str, view: View, rng: Random) -> str:
    """Write the question that asks for one cell of an entity's row."""
    if key is not source.subject and not key.is_period:
        relation = relation_phrase(source, key, entity)
        if field is source.subject and source.row_noun != "entry":
            return f"Which {source.row_noun} in {view.name} is {relation}?"
        return f"In {view.name}, what is the {field.value_noun} of the {source.row_noun} {relation}?"
    # In a record by opponent, the figures are not the opponent's own.
    link = "against" if source.row_noun == "opponent" else "for"
    if field.count_noun:
        return f"How many {field.count_noun} does {view.name} give {link} {entity}?"
    if source.noun(field) in lexicon.PEOPLE and not field.numbers:
        return f"Whom does {view.name} list as {field.phrase} for {entity}?"
    if key.is_period or entity.endswith('"') or source.row_noun == "opponent" or rng.random() < 0.4:
        return f"{'What' if field.numbers else 'Which'} {field.value_noun} does {view.name} give {link} {entity}?"
    return f"What is {entity}'s {field.value_noun} in {view.name}?"


def by_how_much(field: Field) -> str:
    """Begin a question on a difference, with the unit where it is not that of the values."""
    return f"by how many {gap_unit(field)}" if gap_unit(field) else "by how much"


def gap_unit(field: Field) -> str:
    """Return the unit of a difference between two percentages or two times. Other columns give an empty string."""
    return "seconds" if field.is_time else "percentage points" if field.column.type == "percent" else ""


def entity_noun(join: Join) -> str:
    """Return the singular noun for the entities of a join, as the first source calls them."""
    return join.a.row_noun if join.a.row_noun != "entry" else join.noun
