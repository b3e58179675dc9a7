"""What a table's rows are, and what its columns of names list, by the vocabulary and the table's structure."""

from __future__ import annotations

import re
from collections.abc import Sequence

from vqaforge.core.table import Table
from vqaforge.questions.field import Field, plain
from vqaforge.recipe.vocabulary import Vocabulary
from vqaforge.tables.periods import PERIOD, is_one_year, months_of

# Columns whose words name nothing, or only one side of a game.
_NO_ENTITIES = re.compile(
    r"(?:.*\W)?(?:notes?|refs?|references?|sources?|remarks?|comments?|details|description|report|recap|results?|res"
    r"|outcome|scores?|records?|status|rounds?|pos|position|surface|format|class|category|method|reason|retired|time"
    r"|day|tv|tyres?|certifications?|qualification|relegation|image|photo|picture|portrait|gold|silver|bronze|capital|website|links?|scorers|sex|gender|medal|fee"
    r"|decision|legend|flag|code|statistic|item|unit|event)(?:\W.*)?|(?:home|away)(?: team| club)?"
    r"|visitors?|team #?[12]"
    r"|losers?|runners?[- ]up|h / a"
)
_YEAR = re.compile(r"|(?:academic |fiscal |financial |calendar )?years?|seasons?|census(?: year)?|election")
_GAME = re.compile(r"week|wk|game|gm|#|no|match|matchday|date")
_PLAYERS = frozenset(
    {"apps", "goals", "caps", "gp", "yds", "yards", "td", "assists", "rebounds", "tries", "ppg", "era"}
)
_COMPETITORS = frozenset({"time", "result", "mark", "lane", "bib", "points", "total points"})
_NUMBERED = {"season": "season", "series": "series", "day": "day", "date": "day"}
_SAYS_NOTHING = frozenset(
    {"type", "list", "total", "rank", "term", "subject", "value", "data", "info", "classification"}
)
_TEAMS = ({"w", "l"}, {"won", "lost"}, {"wins", "losses"})


def noun_of(header: str, vocabulary: Vocabulary) -> str | None:
    """Return the vocabulary's noun for what a column with this header lists: `Winning driver` gives `driver`."""
    whole = plain(header).removeprefix("name of ").removesuffix(" name").rstrip("#")
    words = re.findall(r"[a-z]+", re.split(r" (?:of|in|by|for|from|to|with|or|and) |/", whole)[0])
    for phrase in (whole, " ".join(words[-2:]), *words[-1:]):
        for form in (phrase, phrase.removesuffix("s"), re.sub("ies$", "y", phrase).removesuffix("es")):
            if (noun := vocabulary.other_words.get(form, form)) in vocabulary.noun_kinds:
                return noun
    return None


def _lists_ages(field: Field) -> bool:
    """Whether a column has ranges of age that rise, so that none holds another as `15–64` would."""
    ranges = [re.match(r"(\d{1,3})(?: ?[-–] ?| to )?(\d{1,3})?", cell.text) for cell in field.cells]
    ends = [int(age) for one in ranges if one for age in one.groups() if age]
    return field.header in ("age", "age group") and all(ranges) and len(ranges) < len(ends) and ends == sorted(ends)


def read_nouns(
    table: Table, fields: Sequence[Field], title: str, language: str, vocabulary: Vocabulary
) -> tuple[Field | None, dict[str, str]]:
    """Find the column that says what each row is, and a noun for it and for each other column of names."""
    names = [one for one in fields if one.has_names and not _NO_ENTITIES.fullmatch(one.header)]
    repeated = {one.header for one in names if sum(other.header == one.header for other in names) > 1}
    names = [one for one in names if one.header not in repeated]
    nouns = {one.id: noun for one in names if (noun := noun_of(one.header, vocabulary))}
    headers = {one.header for one in fields}
    if not fields:
        return None, {}
    if len(fields[0].cells) == 12 and all(months_of([cell.text for cell in fields[0].cells], language)):
        return fields[0], nouns | {fields[0].id: "month"}
    if "opponent" in nouns.values() and not headers & {"played", "pld", "won", "w", "year", "season"}:
        key = next((one for one in fields if _GAME.fullmatch(one.header) and _tells_rows_apart(one)), None)
        return key, nouns | ({key.id: "game"} if key else {})
    numbers = list(fields[0].numbers.values())
    if (noun := _NUMBERED.get(fields[0].header)) and numbers == list(range(1, len(fields[0].cells) + 1)):
        return fields[0], nouns | {fields[0].id: noun}
    if _lists_ages(fields[0]):
        return fields[0], nouns | {fields[0].id: "age group"}
    if fields[0].header == "stage" and _tells_rows_apart(fields[0]):
        return fields[0], nouns | {fields[0].id: "stage"}
    first = next((one for one in fields if one in names or one.has_periods), None)
    if first and first.has_periods and _tells_rows_apart(first) and (first is fields[0] or first.header == "year"):
        of_works = any(vocabulary.noun_kinds.get(noun) == "works" for noun in nouns.values())
        if not of_works and (_YEAR.fullmatch(first.header) or first is fields[0]):
            noun = next((word for word in ("season", "census", "election") if word in first.header), "year")
            is_yearly = all(is_one_year(str(one)) for one in first.counts if PERIOD.fullmatch(str(one)))
            return first, nouns | {first.id: noun if is_yearly else "period"}
    key = _first_names(names, nouns, vocabulary)
    seasons = (one for one in fields[:2] if one.has_periods and one.header in ("season", "year"))
    if not key and (season := next(filter(_tells_rows_apart, seasons), None)):  # a career, with the club first
        return season, nouns | {season.id: season.header}
    if key and (noun := _row_noun(key, nouns.get(key.id), headers, table, title, vocabulary)):
        nouns[key.id] = noun
    return key, nouns


def _tells_rows_apart(field: Field) -> bool:
    return field.unique and len(field.counts) >= 0.8 * len(field.cells)


def _first_names(names: Sequence[Field], nouns: dict[str, str], vocabulary: Vocabulary) -> Field | None:
    """The first column of distinct names, unless it only describes a person or a work that is named before it."""
    if parties := [one for one in names if nouns.get(one.id) == "candidate"]:
        names = parties
    for field in names:
        if not field.column.merged and len(field.counts) >= 0.85 * len(field.cells):
            return field
        if field.header == "name" or vocabulary.noun_kinds.get(nouns.get(field.id, "")) in ("people", "works"):
            return None
    return None


def _row_noun(
    key: Field, noun: str | None, headers: set[str], table: Table, title: str, vocabulary: Vocabulary
) -> str | None:
    """Name the rows by their header or, where that is `Name` or `Title`, by the other columns and the headings."""
    if noun == "title" or key.header.endswith(" title"):
        if any(re.search(r"\bair(?:ed|date)?\b|viewers", header) for header in headers):
            return "episode"
        return "track" if headers & {"length", "time", "duration"} else _listed(table, title, vocabulary)
    has_results = any(pair <= headers for pair in _TEAMS) and not headers & {"pos", "position", "pts", "points"}
    if (
        has_results
        and noun in (None, "team", "club", "nation", "country")
        and not PERIOD.search(title)
        and key.header != "name"
    ):
        return "opponent"  # in an article on one team, whose results they are
    if noun == "city" and (
        wider := re.search("metropolitan area|urban area", f"{table.caption} {table.section[-1:]}".lower())
    ):
        return wider[0]
    if noun:
        return None if key.header.startswith("race") and headers & {"date", "winner", "round"} else noun
    if any(pair <= headers for pair in _TEAMS) and not {"era", "gaa"} & headers:
        return None if key.header == "name" else "team"
    if key.header in ("name", "official name", "") or (re.fullmatch("[A-Z]{6,}", key.column.name)):
        if headers & _PLAYERS or ("points" in headers and headers & {"club", "years"}):
            return "player"
        return "competitor" if headers & _COMPETITORS else _listed(table, title, vocabulary)
    own = key.header.removeprefix("name of ")
    is_a_noun = re.fullmatch(r"(?:[a-z]+ (?:of )?)?[a-z]{3,}(?<![^s]s)", own) and key.column.name[1:].islower()
    return own if is_a_noun and own not in _SAYS_NOTHING and not own.endswith("name") else None


def _listed(table: Table, title: str, vocabulary: Vocabulary) -> str | None:
    """Find the plural that a heading is about, as `canals` is in `Canals in Scotland`."""
    is_bare = not table.columns[0].headers  # as a chart's names are
    for label in (table.caption or "", *table.section[-1:], title if title.startswith("List of ") else ""):
        head = re.split(r" (?:in|of|by|or|and|under) |[:,(]", label.lower().removeprefix("list of "))[0].strip()
        noun = noun_of(head, vocabulary)
        if noun and (head.endswith("s") or vocabulary.noun_kinds[noun] == "groups"):  # `Religion in Norland`
            return noun
        # `Sales by brand`, or `Browser market share`
        if (
            (named := re.search(r"by ([a-z ]+)|([a-z]+) (?:market share|statistics)", label.lower()))
            and (noun := noun_of(named[1] or named[2], vocabulary))
            and is_bare
        ):
            return noun
    return None
