"""What English column headers mean. Questions are asked only of columns that are understood here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache
from typing import NamedTuple


class Scope(Enum):
    """Where two values of a measure can be compared."""

    ANYWHERE = "in any two tables"  # attendance, population
    ALIKE = "in two tables with the same columns"  # wins in two divisions
    CONTEST = "within one contest"  # times, marks and points awarded
    ENTITY = "only for one entity"  # a share of the vote


class Measure(NamedTuple):
    """A kind of quantity."""

    scope: Scope
    additive: bool  # a sum over entities means something


_MEASURES = [
    (r"(?:.* )?(?:%|percent(?:age)?|pct|share)(?: .*)?|.*%.*", Measure(Scope.ENTITY, False)),
    (r"(?:.* )?(?:density|per capita|income|speed|age|weight|wt|height|elevation|altitude|depth|prominence|magnitude"
     r"|rating|viewers|viewership|life expectancy|average attendance|floors|storeys)(?: .*)?", Measure(Scope.ANYWHERE, False)),
    (r"(?:.* )?(?:average|avg|ave|mean|rate|ratio)(?: .*)?|[prasbm]pg|gaa|era|obp|slg|whip|gd|diff|pd"
     r"|(?:goal|points?) diff(?:erence)?|highest|lowest|long|lg", Measure(Scope.ALIKE, False)),
    (r"(?:.* )?(?:attendance|att|crowd|capacity|population|pop|area|enrol?lment|passengers|revenue|sales|gross|budget"
     r"|gdp|exports|imports|employees|members|students|speakers|tonnage|displacement|length|distance|span|purse"
     r"|prize money|earnings|fee|cost|output|production|visitors|households|deaths|casualties|caps|days held"
     r"|combined days|quantity)(?: .*)?", Measure(Scope.ANYWHERE, True)),
    (r"(?:.* )?(?:votes?|seats|delegates|electorate)(?: .*)?", Measure(Scope.ENTITY, True)),
    (r"(?:.* )?(?:won|wins|lost|losses|drawn|draws|tied|ties|goals|assists|apps|appearances|tries|runs|wickets|yards|yds"
     r"|touchdowns|tds?|rebounds|steals|blocks|saves|shutouts|podiums|poles|titles|championships|medals|gold|silver|bronze"
     r"|games|matches|played|starts|minutes|episodes|for|against|conceded|scored|hits|receptions|rec|sacks|tackles)(?: .*)?"
     r"|w|l|d|t|f|a|g|gf|ga|pf|pa|gp|gs|pld|pim|otl|min|mins|reb|ast|stl|blk|hr|rbi|ab|so|bb|ip|sb|int|ppg|shg|gwg"
     r"|(?:number|no|#) of .+", Measure(Scope.ALIKE, True)),
    (r"(?:.* )?(?:points|pts|total|money)(?: .*)?", Measure(Scope.CONTEST, True)),
    (r"(?:.* )?(?:time|mark|result|score|best|duration)(?: .*)?|(?:fastest |best )?lap|q[123]|(?:run|part|qual) [1-4]",
     Measure(Scope.CONTEST, False)),
]  # fmt: skip
_MEASURE_PATTERNS = [(re.compile(pattern), measure) for pattern, measure in _MEASURES]
_DERIVED = re.compile(r"±|\+/|\+\s?[-−–]|\b(?:change|swing|growth|gap|behind|gb|margin|reaction|react|wind|penalty|bonus)\b|∆|Δ")

PEOPLE = frozenset(
    "athlete candidate coach competitor contestant cyclist driver golfer gymnast jockey manager member person player "  # noqa: SIM905
    "rider rower runner skater skier swimmer wrestler artist actor director goalkeeper celebrity".split()
)
WORKS = frozenset("album book episode film series single song title track".split())  # noqa: SIM905
_THINGS = frozenset(
    "airline airport borough building canton city club college community company constituency constructor country "  # noqa: SIM905
    "county couple department district event horse island lake language league manufacturer mountain municipality nation "
    "opponent parish party peak province race region river school ship stadium state station team territory tournament "
    "winner town university venue village ward circuit locomotive route model chart canal bridge tower mine".split()
)
_SYNONYMS = {
    "noc": "nation", "nationality": "country", "nat": "country", "opposition": "opponent", "against": "opponent",
    "institution": "school", "franchise": "team", "affiliation": "party", "scorer": "player", "goalscorer": "player",
    "goaltender": "player", "pitcher": "player", "batsman": "player", "bowler": "player", "entrant": "team",
    "movie": "film", "champion": "winner", "ground": "stadium", "arena": "stadium", "countries": "country", "cities": "city",
}  # fmt: skip

# What these columns say of a well-known entity, a reader may know without the table.
COMMON_KNOWLEDGE = re.compile(
    r"\b(?:nat|nationality|nation|noc|country|capital|city|town|location|state|province|region|county|stadium|ground|arena"
    r"|venue|circuit|track|nickname|mascot|colou?rs?|party|affiliation|position|pos|born|birth\w*|hometown|language|conference|division"
    r"|abbreviation|code|flag|translation|english|native|original|romanized|constructor|manufacturer|leader|founded|established)\b"
)
# Columns whose values repeat between tables without naming anything.
NOT_ENTITIES = re.compile(
    r"\b(?:notes?|refs?|references?|sources?|remarks?|comments?|details|description|report|recap|results?|res|outcome|scores?"
    r"|records?|status|rounds?|stage|pos|position|surface|type|format|class|category|method|reason|retired|time|h / a|day|month"
    r"|tv|tyres?|genre|certifications?|qualification|relegation|image|photo|website|links?|scorers|sex|gender|medal|fee|decision)\b"
)
NOT_A_NAME = re.compile(
    r"independents?|ind|others?|none|bye(?: week)?|tb[adc]|n/?a|unknown|vacant|various|unattached|free agent|retired|released"
    r"|non-?partisan|no party.*|write-ins?|not .*|did not .*|no [a-z]+(?: .*)?|free transfer|.* / .*|cancell?ed|non-album.*"
    r"|(?:him|her)self|host|guest|cameo|voice",
    re.IGNORECASE,
)
# Columns that hold one side of a game, and so are not what the row is about.
SIDES = re.compile(r"(?:home|away)(?: team| club)?|visitors?|team #?[12]|losers?|runners?[- ]up")
TIMES = re.compile(r"(?:.* )?time(?: .*)?|(?:fastest |best )?lap|q[123]|(?:run|part|qual) [1-4]")
GAMES_PLAYED = frozenset({"games", "games played", "played", "pld", "gp", "matches"})
# Headers that read as a noun after "a higher". Any other is followed by "figure".
READS_AS_NOUN = re.compile(
    r"(?:.* )?(?:attendance|crowd|capacity|population|area|enrol?lment|revenue|budget|displacement|length|distance|fee|cost"
    r"|time|mark|result|score|age|weight|height|elevation|speed|rating|density|income|average|rate|total|percentage|share"
    r"|difference|money|purse|duration|magnitude|lap)"
)
PLAYER_STATISTICS = frozenset("apps goals caps gp yds yards td tds assists rebounds tries ppg era hr weight".split())  # noqa: SIM905
TEAM_STATISTICS = ({"w", "l"}, {"won", "lost"}, {"wins", "losses"}, {"for", "against"})
ROUND = re.compile(r"\b(?:heats?|(?:semi|quarter)?-?finals?|qualif\w+|preliminar\w+|repechage|first round|round \d|run \d)\b", re.I)


@lru_cache(maxsize=1 << 14)
def plain(header: str) -> str:
    """A header in lower case, without units in brackets and punctuation."""
    words = re.sub(r"\([^()%]*\)|\[[^\[\]]*\]|[.:*†‡¹²³]", " ", header.lower())
    return " ".join(words.split())


def measure_of(headers: Sequence[str], is_money: bool) -> Measure | None:
    """The kind of quantity under these headers, if it is one to ask about."""
    if not headers or _DERIVED.search(" ".join(headers).lower()):
        return None
    # Under "Population", "2001" is a population; under "Snatch", "2" is an attempt.
    dated = len(headers) > 1 and re.fullmatch(r"[12][0-9]{3}(?: census)?|total|number|no|#", plain(headers[-1]))
    for header in (headers[-2], headers[-1]) if dated else headers[-1:]:
        if measure := _measure(plain(header)):
            return measure
    return Measure(Scope.ENTITY, False) if is_money and re.search("[a-z]{3}", plain(headers[-1])) else None


@lru_cache(maxsize=1 << 12)
def _measure(header: str) -> Measure | None:
    return next((measure for pattern, measure in _MEASURE_PATTERNS if pattern.fullmatch(header)), None)


@lru_cache(maxsize=1 << 12)
def noun_of(header: str) -> str | None:
    """What a column with this header lists: `Winning driver` lists drivers."""
    words = re.findall(r"[a-z]+", re.split(r" (?:of|in|by|for|from|to) |/", plain(header))[0])
    if len(words) > 1 and words[-1] in ("name", "title"):
        words.pop()
    for word in (words[-1], words[-1].removesuffix("s")) if words else ():
        noun = _SYNONYMS.get(word, word)
        if noun in PEOPLE or noun in WORKS or noun in _THINGS:
            return noun
    return None


def plural(noun: str) -> str:
    """The plural of a noun of this lexicon."""
    if noun in ("person", "series"):
        return "people" if noun == "person" else noun
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("ch", "sh")) else "s")
