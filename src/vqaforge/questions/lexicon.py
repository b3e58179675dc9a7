"""What English column headers mean. Questions are asked only of columns that are understood here."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from babel import Locale

from vqaforge.core.numbers import RAISED


class Scope(Enum):
    """Where two values of a measure can be compared."""

    ANYWHERE = "in any two tables"  # attendance, population
    ALIKE = "in two tables with the same columns"  # wins in two divisions
    CONTEST = "within one contest"  # times, marks and points awarded
    ENTITY = "only for one entity"  # a share of the vote


class Measure(NamedTuple):
    scope: Scope
    additive: bool  # a sum over entities means something


def _containing(words: str, *whole: str) -> re.Pattern[str]:
    """Compile a pattern for a whole header that contains one of the `words`, or matches a pattern in `whole`."""
    return re.compile("|".join([rf"(?:.*\W)?(?:{'|'.join(words.split()).replace('_', ' ')})(?:\W.*)?", *whole]))


def _set(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


_LAPS = r"(?:fastest |best )?lap|q[123]|(?:run|part|qual) [1-4]"
_MEASURES = {  # the first that matches decides
    _containing("percent(?:age)? pct share", ".*%.*"): Measure(Scope.ENTITY, False),
    _containing(
        "density per_capita income speed age weight wt height elevation altitude depth prominence magnitude rating "
        "viewers viewership life_expectancy average_attendance floors storeys"
    ): Measure(Scope.ANYWHERE, False),
    _containing(
        "average avg ave mean rate ratio per",
        "[prasbm]pg|gaa|era|obp|slg|whip|gd|diff|pd|(?:goal|points?) diff(?:erence)?|highest|lowest|long|lg",
    ): Measure(Scope.ALIKE, False),
    _containing(
        "attendance crowd capacity population pop area enrol?lment passengers cargo revenue sales gross budget gdp "
        "exports imports employees members students speakers tonnage displacement length distance span purse "
        "prize_money earnings fee cost output production visitors households deaths casualties caps days_held "
        "combined_days quantity"
    ): Measure(Scope.ANYWHERE, True),
    _containing("votes? seats delegates electorate"): Measure(Scope.ENTITY, True),
    _containing(
        "won wins lost losses drawn draws tied ties goals assists apps appearances tries runs wickets yards yds "
        "touchdowns tds? rebounds steals blocks saves shutouts podiums poles titles championships medals gold silver "
        "bronze games matches played starts minutes episodes against conceded scored hits receptions sacks tackles",
        "(?:points )?for|w|l|d|t|f|a|g|gf|ga|pf|pa|gp|gs|pld|pim|otl|mins?|reb|ast|stl|blk|hr|rbi|ab|so|bb|ip|sb|int",
        "att|rec|(?:number|no|#) of .+",
    ): Measure(Scope.ALIKE, True),
    _containing("points pts total money"): Measure(Scope.CONTEST, True),
    _containing("time mark result score best duration", _LAPS): Measure(Scope.CONTEST, False),
}
_DERIVED = _containing(
    "change swing growth gap behind gb margin reaction react wind penalty bonus", r".*(?:[±∆δ]|\+/|\+ ?[-−–]).*"
)
TIMES = _containing("time", _LAPS)
COMPETITOR_SIGNS = _set("time result mark lane bib points total_points")
PLACINGS = _set("rank rk pos position place pl p")
CONTEXTUAL = _set("caps members quantity sales deaths")  # of what, only the rest of the table says
RACE_SIGNS = _set("rank pos place lane heat grid driver rider athlete")
GAMES_PLAYED = _set("games games_played played pld gp matches")
RESULTS = _set("w d l t won drawn lost tied wins draws losses ties")
TEAM_STATISTICS = ({"w", "l"}, {"won", "lost"}, {"wins", "losses"}, {"for", "against"})
PLAYER_STATISTICS = _set("apps goals caps gp yds yards td tds assists rebounds tries ppg era hr weight")
# Headers that read as a noun after "a higher". Any other is followed by "figure".
READS_AS_NOUN = re.compile(
    r"(?:.* )?(?:attendance|crowd|capacity|population|area|enrol?lment|revenue|budget|displacement|length|distance"
    r"|fee|cost|time|mark|result|score|age|weight|height|elevation|speed|rating|density|income|average|rate|total"
    r"|percentage|share|difference|money|purse|duration|magnitude|lap)"
)

PEOPLE = _set(
    "actor artist athlete candidate celebrity coach competitor contestant cyclist director driver goalkeeper golfer "
    "gymnast jockey manager member person player rider rower runner skater skier swimmer wrestler"
)
WORKS = _set("album book episode film series single song title track")
NAMED_THINGS = _set("engine chassis car bike role label network sponsor shirt_sponsor")
COUNTRIES = _set("country nation")
PLACES = _set(
    "borough canton city community county district island municipality parish province region state town village"
)
_THINGS = (
    COUNTRIES
    | PLACES
    | _set(
        "airline airport bridge building canal chart circuit club college company constituency constructor couple "
        "department event horse lake language league locomotive manufacturer mine model mountain opponent party peak "
        "race river route school ship stadium station team territory tournament tower university venue ward winner"
    )
)
_SYNONYMS = {
    "noc": "nation", "nationality": "country", "nat": "country",
    "opposition": "opponent", "against": "opponent", "institution": "school", "franchise": "team", "entrant": "team",
    "affiliation": "party", "scorer": "player", "goalscorer": "player", "goaltender": "player", "pitcher": "player",
    "batsman": "player", "bowler": "player", "movie": "film", "champion": "winner", "ground": "stadium",
    "arena": "stadium",
}  # fmt: skip

# What these columns say of a well-known entity, a reader may know without the table.
COMMON_KNOWLEDGE = _containing(
    r"nat nationality nation noc country capital city town location state province region county stadium ground arena "
    r"venue circuit track nickname mascot colou?rs? party affiliation position pos born birth\w* hometown language "
    r"conference division abbreviation code flag translation english native original romanized constructor "
    r"manufacturer leader founded established coach manager captain chair\w* president"
)
# Columns whose values repeat between tables without naming anything.
NOT_ENTITIES = _containing(
    "notes? refs? references? sources? remarks? comments? details description report recap results? res outcome "
    "scores? records? status rounds? stage pos position surface type format class category method reason retired time "
    "h_/_a day month tv tyres? genre certifications? qualification relegation image photo website links? "
    "(?:goal)?scorers sex gender medal fee decision legend"
)
NOT_A_NAME = re.compile(
    r"independents?|ind|others?|none|bye(?: week)?|tb[adc]|n/?a|unknown|vacant|various|unattached|free agent|retired"
    r"|released|non-?partisan|write-ins?|(?:did )?not .*|free transfer|.* / .*|\w+ & \w+|cancell?ed"
    r"|no (?!religion)[a-z]+(?: .*)?|non-album.*|(?:him|her)self|host|guest|cameo|voice",
    re.IGNORECASE,
)
# Columns that hold one side of a game, and so are not what the row is about.
SIDES = re.compile(r"(?:home|away)(?: team| club)?|visitors?|team #?[12]|losers?|runners?[- ]up")
ROUND = re.compile(
    r"\b(?:heats?|(?:semi|quarter)?-?finals?|qualif\w+|preliminar\w+|repechage|first round|round \d|run \d)\b", re.I
)


@lru_cache(maxsize=1 << 14)
def plain(header: str) -> str:
    """Put a header in lower case, and drop its punctuation and any unit in brackets."""
    words = re.sub(rf"\([^()%]*\)|\[[^\[\]]*\]|[.:*†‡{RAISED}]", " ", header.replace("Nᵒ", "No").lower())
    return " ".join(words.split())


def measure_of(headers: Sequence[str], is_money: bool) -> Measure | None:
    """The kind of quantity under these headers, if it is one to ask about."""
    if not headers or _DERIVED.fullmatch(" ".join(headers).lower()):
        return None
    # Under "Population", "2001" is a population; under "Snatch", "2" is an attempt.
    dated = len(headers) > 1 and re.fullmatch(r"[12][0-9]{3}(?: census)?|total|number|no|#", plain(headers[-1]))
    for header in (headers[-2], headers[-1]) if dated else headers[-1:]:
        if measure := _measure(plain(header)):
            return measure
    return Measure(Scope.ENTITY, False) if is_money and re.search("[a-z]{3}", plain(headers[-1])) else None


@lru_cache(maxsize=1 << 12)
def _measure(header: str) -> Measure | None:
    return next((measure for pattern, measure in _MEASURES.items() if pattern.fullmatch(header)), None)


@lru_cache(maxsize=1 << 12)
def noun_of(header: str) -> str | None:
    """Return the noun for what a column with this header lists: `Winning driver` gives `driver`."""
    words = re.findall(
        r"[a-z]+", re.split(r" (?:of|in|by|for|from|to|with) |[/,]", plain(header).removeprefix("name of "))[0]
    )
    if len(words) > 1 and words[-1] in ("name", "title"):
        return noun_of(" ".join(words[:-1])) or noun_of(words[-1])
    for word in (
        (words[-1], words[-1].removesuffix("s"), re.sub("ies$", "y", words[-1]).removesuffix("es")) if words else ()
    ):
        noun = _SYNONYMS.get(word, word)
        if noun in PEOPLE or noun in WORKS or noun in _THINGS:
            return noun
    return None


def are_countries(names: Collection[object]) -> bool:
    """Whether most of the names are those of today's countries."""
    countries = set(Locale("en").territories.values())
    return sum(name in countries for name in names) * 2 >= len(names)


def plural(noun: str) -> str:
    if noun in ("person", "series"):
        return "people" if noun == "person" else noun
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ch", "sh")) else "s")
