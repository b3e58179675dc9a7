"""How a sentence speaks of an article's subject, and of one table among others that look like it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from babel import Locale

from vqaforge.core.document import Article
from vqaforge.core.table import Table
from vqaforge.questions.rounds import round_in
from vqaforge.tables.periods import PERIOD, is_one_year, period_in

_DATED_EVENT = re.compile(r"\d{4}(?:[-–/]\d{2,4})? (?!in\b).+")
_AT_GAMES = re.compile(r"(.+?) at the (\d{4} [^–]+?)(?: – (.+))?")
_EVENT_AND_PART = re.compile(r"(\d{4} [^–]+?) – (.+)")
_ELECTION_FIRST = re.compile(r"(.+ (?:elections?|referendum)(?: in [^,]+)?), (\d{4})")
_ASPECT = re.compile(
    r"(?:List of .+ in|.+ pandemic in|(?:Demographics|Economy|Geography|Climate|Population|Languages|Ethnic groups|Religion|Tourism"
    r"|Education|Transport|Energy|Agriculture|Politics|Elections|\w+ divisions|Provinces|Districts|Regions) (?:of|in))"
    r" (?P<place>(?:the )?[A-Z][^(]*?)(?: by .*)?"
)
_SHOW = re.compile(r"List of (.+) episodes|(.+) \(.*(?:TV series|season \d+)\)")
_TEAM_SEASON = re.compile(
    r"\d{4}(?:[-–]\d{2,4})? (.+?)(?: season|(?: (?:wo)?men's)?(?: ice| field)? [a-z]+ (?:team|season))"
)
_COMPETITION = re.compile(
    r"\b(?:League|Liga|Series|Championship|Division|Cup|Tour|Formula|Premiership|Conference|Association|racing|IndyCar"
    r"|Grand Prix|hurricane|typhoon|cyclone|Top \d+)\b|^[A-Z]{3,}(?: Pro)?$|^[a-z]"
)
_TAKES_AN_ARTICLE = re.compile(r" Party\b|^(?:United|Netherlands|Philippines|Soviet|Bahamas)\b|\w Republic$|Islands$")
_ALBUM = re.compile(r"\((?:.* )?(?:album|EP|soundtrack)\)$")
_INSTITUTION = re.compile(r"University|College|Airport|Institute|School")
_OF_A_PLACE = re.compile(r"Population|Capital.*|Area|Electorate|Electors|Mayor", re.IGNORECASE)

_NUMBERED = re.compile(
    r"(?:group|pool|heat|season|series|stage|round|district|semifinal|quarterfinal|ward|division|race|zone|side|disc"
    r"|vol(?:ume|\.)) (?:\d+|[IVX]+|[A-Z]"
    r"|one|two|three|four)\b",
    re.IGNORECASE,
)
_TAKES_THE = re.compile(
    r".*\b(?:division|conference|league|group|section|zone|championship|cup|primary|runoff|election|classification"
    r"|playoffs|postseason|premiership|singles|doubles|half|season|series|final|tournament|competition|edition)|[A-Z]{2,3} (?:East|West|North|South|Central)",
    re.IGNORECASE,
)
_ANY_TABLE = re.compile(
    r"(?:\b(?:final|league|team|current|full|official|overall) )*\b(?:tables?|standings?|results?|statistics|stats|summary|schedule|ladder|matches)$",
    re.IGNORECASE,
)
_NO_PLACE = re.compile(
    r"\b(?:overview|list|schedule|records?|top|leaders|stadi\w+|teams|clubs|scorers|attendances?|climate|demographics"
    r"|population|men|women|overall|total|history|others?|home|away|side|disc|by|of|in|for|the)\b|[\d:,/(]",
    re.IGNORECASE,
)
_NO_PART = re.compile(
    r"|(?:.*\b(?:by|of|per) .*)|(?:final |current )?(?:season|league|division|conference|competition|classification|group|tournament|championship|election|series)",
    re.IGNORECASE,
)
_USUAL_PARTS = {
    "men(?:'s)?": "the men's event",
    "women(?:'s)?": "the women's event",
    "ladies'?": "the ladies' event",
    "pairs": "the pairs event",
    "league": "the league",
    "play-?offs?": "the playoffs",
    "regular season": "the regular season",
    "current (?:squad|roster)": "the current squad",
    "drivers'?(?: championship)?": "the drivers' championship",
    "riders'?(?: championship)?": "the riders' championship",
}
_CLIMATE = re.compile(r"Climate data for ([^,(\d]+)")
_LEAGUE_NAME = re.compile(rf"(?:[A-ZÀ-Ý]\w+ |\d ){{1,4}}{PERIOD.pattern}")
_MAIN_TABLE = re.compile(
    r"(?:official |race |match )?(?:results|classification)|(?:final |league )*table|season(?: stats| schedule)?"
    r"|top (?:goal)?scorers|medal table",
    re.IGNORECASE,
)
_LONGEST_QUOTE = 40  # characters
_ALIKE = 0.6  # of two tables' headers


@dataclass(frozen=True)
class Subject:
    """What an article is about. The name is empty if its title does not fit into a sentence."""

    name: str = ""  # with its article: `the 2031 Harbour League`
    kind: Literal["event", "place", "institution", "person", "show", "album"] = "event"
    team: str = ""  # whose season it is: `the Tarn Otters`
    may_be_running: bool = False  # it is a season, and the page was last revised in one of its years

    def when(self, part: str = "") -> str:
        """Say in which part of a team's season something happened: `in the 2031 regular season`."""
        year = period_in(self.name)
        if part == "the league":
            return f"in the league in {year}"
        if part.startswith("the ") and not PERIOD.search(part):
            return f"in the {year} {part.removeprefix('the ')}"
        if not part or part == year:
            return f"in the {year} season"
        return f"in {part}" if PERIOD.search(part) else f"in {part} of the {year} season"

    def where(self, part: str = "") -> str:
        """Say where something happened, in the subject or in this part of it: `in Group A of the 2031 Harbour Cup`."""
        preposition = {"institution": "at", "person": "for", "show": "of", "album": "on"}.get(self.kind, "in")
        whole = f"{preposition} {self.name}" if self.name else ""
        if not part or not whole:
            return whole or (part and f"in {part}")
        if self.team:
            return f"for {self.team} {self.when(part)}"
        if self.kind == "album":
            return (
                f"on {part} of {self.name}" if _NUMBERED.match(part) else whole if part in self.name else f"in {part}"
            )
        if _DATED_EVENT.fullmatch(part.removeprefix("the ")):
            return f"in {part}"
        if PERIOD.fullmatch(part) or self.kind in ("person", "institution"):
            return whole if part in self.name else f"{whole} in {part}"
        if "election" in self.name and self.kind == "event":
            return whole if part == "the general election" else f"in {part} at {self.name}"
        return f"in {part}" if self.kind == "place" else f"in {part} of {self.name}"


def subject_of(article: Article) -> Subject:
    title, lead = article.document.title, article.lead
    name = ("the " if lead.definite and not title.startswith("The ") else "") + re.sub(r" \(.*\)$", "", title)
    has_tracks = any("Track listing" in table.section for table in article.tables)
    if _ALBUM.search(title) or (
        has_tracks and not re.search(r"\((?!.*song)", title) and "Directed by" not in lead.infobox_labels
    ):
        return Subject(re.sub(r" \([^()]*\)$", "", title), "album")
    if match := _AT_GAMES.fullmatch(title):
        if match[3] and match[3].lower() not in ("results", "qualification"):
            return Subject(f"the {_lowered(match[3])} at the {match[2]}")
        return Subject("" if match[1] in _known_names() or match[3] else f"{_lowered(match[1])} at the {match[2]}")
    if match := _EVENT_AND_PART.fullmatch(title):
        return Subject(f"the {_lowered(match[2])} at the {match[1]}")
    if match := _ELECTION_FIRST.fullmatch(title):
        return Subject(f"the {match[2]} {match[1]}")
    if _DATED_EVENT.fullmatch(title):
        last_year = int(title[:4]) + (title[4] != " ")
        is_recent = int((article.document.revised or "9999")[:4]) <= last_year
        return Subject(f"the {name.removeprefix('the ')}", team=_team_of(title), may_be_running=is_recent)
    if match := _SHOW.fullmatch(title):
        return Subject(re.sub(r" \(.*\)$", "", match[1] or match[2]), "show")
    if match := _ASPECT.fullmatch(title):
        return Subject(match["place"], "place")
    if title.startswith("List of "):
        return Subject()
    if (_INSTITUTION.search(title) and "Rankings" not in title) or "Industry" in lead.infobox_labels:
        return Subject(name, "institution")
    if {"Born", "Date of birth"} & set(lead.infobox_labels):
        return Subject(name, "person")
    has_climate = any(_CLIMATE.match(table.caption or "") for table in article.tables)
    labels = (*lead.infobox_labels, *article.infobox)
    if has_climate or any(map(_OF_A_PLACE.fullmatch, labels)):
        return Subject(name.removeprefix("the ") if ", " in name else name, "place")
    return Subject()


def with_article(name: str) -> str:
    """Put "the" before the name of a party or a country that takes it."""
    return f"the {name}" if _TAKES_AN_ARTICLE.search(name) else name


def possessive(name: str) -> str:
    return name + ("'" if name.endswith("s") else "'s")


def _team_of(title: str) -> str:
    """Name the team whose season an article is about. A plural nickname takes "the", and a club does not."""
    match = _TEAM_SEASON.fullmatch(title)
    if not match or _COMPETITION.search(match[1].replace("Rugby League", "")):
        return ""
    return (
        f"the {match[1]}"
        if match[1].endswith("s") and not re.search(r"\b(?:[A-Z]\.?){2,3}(?!\w)", match[1])
        else match[1]
    )


def _lowered(words: str) -> str:
    """Put a heading into a sentence. Words such as `MotoGP` keep their capitals."""
    return " ".join(
        word.lower() if word.replace("'", "").isalpha() and word[1:].islower() and word not in _known_names() else word
        for word in words.split()
    )


def qualifiers_of(tables: Sequence[Table]) -> dict[int, str | None]:
    """Name the part of the subject that each table is about, such as `Group A` or `2030`, if others look like it.

    The name is empty if none is needed, and None if the table cannot be told from its lookalikes.
    """
    layouts = [_Layout.of(table) for table in tables]
    names = [list(dict.fromkeys(_part_names(table))) for table in tables]
    sizes, uses = Counter(layouts), dict[_Layout, Counter[str]]()
    for layout, own in zip(layouts, names, strict=True):
        uses.setdefault(layout, Counter()).update(own)
    alike = {layout: [other for other in sizes if layout.looks_like(other)] for layout in sizes}
    return {
        table.index: next((name for name in own if sum(uses[other][name] for other in alike[layout]) == 1), None)
        if sum(sizes[other] for other in alike[layout]) > 1
        else ""
        for table, layout, own in zip(tables, layouts, names, strict=True)
    }


def part_name(label: str, *, any_name: bool = False) -> str | None:
    """Turn a heading into words that can follow "in": `Premier Division table` gives `the Premier Division`.

    With `any_name`, a heading that may be a proper name is taken for one, as is safe for the wards of an election.
    """
    label = _ANY_TABLE.sub("", re.sub(r" ?\(.*\)| [-–] \d+ seats?$|: ?\d+[-–]\d.*", "", label)).strip(" :")
    if name := round_in(label):
        return name
    if match := _NUMBERED.match(label):
        name = match[0].lower() if match[0].lower().startswith(("season", "series", "side", "disc")) else match[0]
        name = re.sub(r" [a-z]$", lambda letter: letter[0].upper(), name)
        return name if label[match.end() :].lstrip()[:1] in ("", ":") else None
    if district := re.search(r"\b(\d+(?:st|nd|rd|th)) (?:\w+ ){0,3}district election", label):
        return f"the {district[1]} district"
    if named := next((name for said, name in _USUAL_PARTS.items() if re.fullmatch(said, label.lower())), None):
        return named
    if _DATED_EVENT.fullmatch(label) and _COMPETITION.search(label) and len(label.split()) <= 6:
        return f"the {label}"
    if len(label.split()) > 4 or PERIOD.search(label) or _NO_PART.fullmatch(label):
        return None
    if ballot := re.search(r"\b(?:mayoral(?:ty)?|vice mayoral(?:ty)?|general) election$", label.lower()):
        return f"the {ballot[0]}"
    if _TAKES_THE.fullmatch(label):
        label = re.sub(r"^(\d+ ?cc|Moto\w+) classification", r"\1 race", label)
        is_proper = label.istitle() or re.match(r"Democratic|Republican|[A-Z]{2}", label)
        return f"the {label if is_proper and ' ' in label else _lowered(label)}"
    is_name = any_name and re.fullmatch(r"[A-Z][\w'.]*(?:[ -](?:and |& )?[A-Z][\w'.]*)*", label)
    return label if (is_name and not _NO_PLACE.search(label)) or label in _known_names() else None


@cache
def _known_names() -> frozenset[str]:
    english = Locale("en")
    return frozenset((*english.territories.values(), *english.months["format"]["wide"].values()))


def own_part(table: Table) -> str:
    """Name the part of the subject that a table's own header, caption or headings speak of, if any."""
    labels = (_league_header(table), table.caption or "", *reversed(table.section[-2:]))
    return next(filter(None, map(part_name, labels)), "")


def _league_header(table: Table) -> str:
    """Return the header over a table's teams if it names their league, as `Atlantic Division` does."""
    header = next((column.headers[0] for column in table.columns if column.role == "key" and column.headers), "")
    return header if " " in header and header.endswith(("Division", "Conference", "League")) else ""


def _part_names(table: Table) -> Iterator[str]:
    """List the names that a table could go by, the most natural first. The last only quotes a heading."""
    caption, is_ballot = table.caption or "", any(column.name == "Candidate" for column in table.columns)
    if station := _CLIMATE.match(caption):
        yield station[1].strip()
        return
    labels = (caption, *reversed(table.section[-2:]))
    parts = list(filter(None, (part_name(label, any_name=is_ballot) for label in (_league_header(table), *labels))))
    yield from parts
    yield from (f"{inner} of {outer}" for inner, outer in pairwise(parts) if inner != outer)
    if (
        {"Pld", "Played"} & {column.name for column in table.columns}
        and table.section[-1:]
        and _LEAGUE_NAME.fullmatch(table.section[-1])
    ):
        yield table.section[-1]
    yield from (period for label in labels[:2] if (period := period_in(label)) and is_one_year(period))
    if _MAIN_TABLE.fullmatch(caption or "".join(table.section[-1:])):
        yield ""
    for label in labels:
        if 3 < len(label) <= _LONGEST_QUOTE and '"' not in label and not _ANY_TABLE.fullmatch(label):
            yield f'the "{label}" {"table" if table.form == "table" else "chart"}'


class _Layout(NamedTuple):
    headers: frozenset[str]
    measures: frozenset[str]
    key: str  # the header of its first column of names
    is_ranked: bool

    @classmethod
    def of(cls, table: Table) -> _Layout:
        league = _league_header(table)
        names = [(column.role, column.name.removeprefix(league).strip(" /").casefold()) for column in table.columns]
        key = next((name for role, name in names if role == "key"), "")
        measures = frozenset(name for role, name in names if role == "measure")
        return cls(frozenset(name for _, name in names), measures, key, any(role == "rank" for role, _ in names[:2]))

    def looks_like(self, other: _Layout) -> bool:
        if self.is_ranked and other.is_ranked and self.key == other.key:  # a race, and the standings after it
            return True
        alike = len(self.headers & other.headers) >= _ALIKE * max(len(self.headers), len(other.headers))
        return (
            alike
            and (other.key in self.headers or not other.key or not self.key)
            and (not self.measures or bool(self.measures & other.measures))
        )
