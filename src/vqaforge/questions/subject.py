"""How a sentence speaks of an article's subject."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from babel import Locale

from vqaforge.core.document import Article
from vqaforge.tables.periods import PERIOD, period_in

DATED_EVENT = re.compile(r"\d{4}(?:[-–/]\d{2,4})? (?!in\b).+")
_AT_GAMES = re.compile(r"(.+?) at the (\d{4} [^–]+?)(?: – (.+))?")
_EVENT_AND_PART = re.compile(r"(\d{4} [^–]+?) – (.+)")
_ELECTION_FIRST = re.compile(r"(.+ (?:elections?|referendum)(?: in [^,]+)?), (\d{4})")
_ASPECT = re.compile(
    r"(?:List of .+ in|.+ pandemic in"
    r"|(?:Demographics|Economy|Geography|Climate|Population|Languages|Ethnic groups|Religion|Tourism"
    r"|Education|Transport|Energy|Agriculture|Politics|Elections|\w+ divisions|Provinces|Districts|Regions) (?:of|in))"
    r" (?P<place>(?:the )?[A-Z][^(]*?)(?: by .*)?"
)
_SHOW = re.compile(r"List of (.+) episodes|(.+) \(.*(?:TV series|season \d+)\)")
_TEAM_SEASON = re.compile(
    r"\d{4}(?:[-–]\d{2,4})? (.+?)(?: season|(?: (?:wo)?men's)?(?: ice| field)? [a-z]+ (?:team|season))"
)
COMPETITION = re.compile(
    r"\b(?:League|Liga|Series|Championship|Division|Cup|Tour|Formula|Premiership|Conference|Association|racing|IndyCar"
    r"|Grand Prix|hurricane|typhoon|cyclone|Top \d+)\b|^[A-Z]{3,}(?: Pro)?$|^[a-z]"
)
_TAKES_AN_ARTICLE = re.compile(r" Party\b|^(?:United|Netherlands|Philippines|Soviet|Bahamas)\b|\w Republic$|Islands$")
_ALBUM = re.compile(r"\((?:.* )?(?:album|EP|soundtrack)\)$")
_INSTITUTION = re.compile(r"University|College|Airport|Institute|School")
_OF_A_PLACE = re.compile(r"Population|Capital.*|Area|Electorate|Electors|Mayor", re.IGNORECASE)

NUMBERED = re.compile(
    r"(?:group|pool|heat|season|series|stage|round|district|semifinal|quarterfinal|ward|division|race|zone|side|disc"
    r"|vol(?:ume|\.)) (?:\d+|[IVX]+|[A-Z]"
    r"|one|two|three|four)\b",
    re.IGNORECASE,
)
CLIMATE = re.compile(r"Climate data for ([^,(\d]+)")


@dataclass(frozen=True)
class Subject:
    """What an article is about. The name is empty if its title does not fit into a sentence."""

    name: str = ""  # with its article: `the 2031 Harbour League`
    kind: Literal["event", "place", "institution", "person", "show", "album"] = "event"
    team: str = ""  # whose season it is: `the Tarn Otters`
    may_be_running: bool = False  # it is a season, and the page was last revised in one of its years
    written: int = 9999  # the year of that revision, if it is known: figures for later years are forecasts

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
            part = f"the {part} edition" if PERIOD.fullmatch(part) else part
            return whole if part in self.name else f"on {part} of {self.name}"
        if re.fullmatch(r"the \d{4} election", part) and self.kind == "place":
            return f"in {part} in {self.name}"
        if DATED_EVENT.fullmatch(part.removeprefix("the ")):
            return f"in {part}"
        if PERIOD.fullmatch(part) or self.kind in ("person", "institution"):
            return whole if part in self.name else f"{whole} in {part}"
        if "election" in self.name and self.kind == "event":
            return whole if part == "the general election" else f"in {part} at {self.name}"
        return f"in {part}" if self.kind == "place" else f"in {part} of {self.name}"


def subject_of(article: Article) -> Subject:
    if article.document.kind == "document":  # its title is no name for a sentence, so an `Origin` opens the question
        return Subject()
    subject, written = _named_by_title(article), int((article.document.revised or "9999")[:4])
    dated = DATED_EVENT.fullmatch(title := article.document.title)
    last_year = int(title[:4]) + (title[4] != " ") if dated else 0
    return replace(subject, written=written, may_be_running=written <= last_year)


def _named_by_title(article: Article) -> Subject:
    title, lead = article.document.title, article.lead
    bare = re.sub(r" \([^()]*\)$", "", title)
    name = f"the {bare}" if lead.definite and not title.startswith("The ") else bare
    has_tracks = any("Track listing" in table.section for table in article.tables)
    if _ALBUM.search(title) or (
        has_tracks and not re.search(r"\((?!.*song)", title) and "Directed by" not in lead.infobox_labels
    ):
        return Subject(bare, "album")
    if match := _AT_GAMES.fullmatch(bare):
        if match[3] and match[3].lower() not in ("results", "qualification"):
            return Subject(f"the {lowered(match[3])} at the {match[2]}")
        return Subject("" if match[1] in known_names() or match[3] else f"{lowered(match[1])} at the {match[2]}")
    if match := _EVENT_AND_PART.fullmatch(bare):
        return Subject(f"the {lowered(match[2])} at the {match[1]}")
    if match := _ELECTION_FIRST.fullmatch(title):
        return Subject(f"the {match[2]} {match[1]}")
    if DATED_EVENT.fullmatch(title):
        name = re.sub(" team$", " season", name)
        return Subject(f"the {name.removeprefix('the ')}", team=_team_of(bare))
    if match := _SHOW.fullmatch(title):
        return Subject(re.sub(r" \(.*\)$", "", match[1] or match[2]), "show")
    if match := _ASPECT.fullmatch(bare):
        return Subject(match["place"], "place")
    if title.startswith("List of "):
        return Subject()
    if (_INSTITUTION.search(title) and "Rankings" not in title) or "Industry" in lead.infobox_labels:
        return Subject(name, "institution")
    if {"Born", "Date of birth"} & set(lead.infobox_labels):
        return Subject(name, "person")
    has_climate = any(CLIMATE.match(table.caption or "") for table in article.tables)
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
    is_of_storms = title.endswith((" hurricane season", " typhoon season", " cyclone season"))
    if not match or is_of_storms or COMPETITION.search(match[1].replace("Rugby League", "")):
        return ""
    return (
        f"the {match[1]}"
        if match[1].endswith("s") and not re.search(r"\b(?:[A-Z]\.?){2,3}(?!\w)", match[1])
        else match[1]
    )


def lowered(words: str) -> str:
    """Put a heading into a sentence. Words such as `MotoGP` keep their capitals."""
    return " ".join(
        word.lower() if word.replace("'", "").isalpha() and word[1:].islower() and word not in known_names() else word
        for word in words.split()
    )


@cache
def known_names() -> frozenset[str]:
    english = Locale("en")
    return frozenset((*english.territories.values(), *english.months["format"]["wide"].values()))
