"""Reading what a table means from its headers, units and arithmetic, with the vocabulary and no model."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from babel import Locale

from vqaforge.core.document import Document
from vqaforge.core.table import Table
from vqaforge.questions.field import Field, fields_of, plain
from vqaforge.questions.meaning import Meaning, TableMeaning
from vqaforge.questions.meaning.abbreviations import spelled_out
from vqaforge.questions.meaning.nouns import read_nouns
from vqaforge.questions.rounds import round_in
from vqaforge.recipe.expressions import whole_words
from vqaforge.recipe.vocabulary import Vocabulary
from vqaforge.tables.games import CONCEDED, SCORED
from vqaforge.tables.header import names_a_rank, read_header
from vqaforge.tables.periods import PERIOD, period_in

_MONTH = r"(?:\d{1,2} )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?(?: \d{1,2},?)?"
_DATED = re.compile(
    rf"(?:\b(?:in|as of|of|fall|fy|census|{_MONTH}) ?)*{PERIOD.pattern}(?: (?:census|est\w*\.?))?", re.IGNORECASE
)
_ASIDE = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]|[*†‡:]|,? in (?:km|sq|mi|thousands|millions|billions|\d)\S*.*$| (?:km[²2]|sq mi)$"
)
# Headers that leave it to the header above, or to the table's heading, to say what is measured.
_GENERIC = re.compile(
    r"|totals?|overall|number|no|#|count|value|amount|figure|%|pct|per ?cent(?:age)?|share"
    r"|% of total|census|est|estimate"
    r"|years?|units|all|size|(?:% |share |percent(?:age)? )of (?:the )?(?:total )?population"
    r"|home attendances?|\w{0,3} ?[$£€]"
)
_RATE = re.compile(r"\b(?:per|rates?|ratio|average|avg|mean|median|index|density|share|percent(?:age)?)\b|[%/]")
_IGNORED = re.compile(r"\b(?:gap|behind|gb|margin|lead|majority|reaction|wind|penalty|bonus|age|net gain|error)\b")
_WORDS = re.compile(r"[^\W\d_]{3,}(?:[ -][^\W\d_]{2,}){0,4}")
_OWNER = re.compile(r"[^\W\d_]{2,}(?:[ -][^\W\d_]{2,}){0,4}")
_PARTY = re.compile(
    r"(?<=\w )(.*\w) (?:Democratic|Republican|Independent|Libertarian|Socialist|Progressive|Green"
    r"|Prohibition|Reform|Constitution|Communist)$"
)
_NO_OWNER = re.compile(r"\b(?:record|statistics|stats|results?|distance|information)$")
_WHOSE_POPULATION = re.compile(r"(?!Historic|Total|Census|Estimated|The|Resident)([A-Z]\w+) population\b")
_OF_PEOPLE = re.compile(r"\b(?:rates?|average|mean|median|income|poverty|literacy|education|wages?|age|crime)\b")
_RESULTS = frozenset(
    {
        "pts",
        "points",
        "w",
        "won",
        "wins",
        "time",
        "laps",
        "time/retired",
        "result",
        "total",
        "score",
        "pld",
        "played",
        "total points",
    }
)


def read_meaning(table: Table, document: Document, vocabulary: Vocabulary) -> TableMeaning:
    fields = fields_of(table)
    key, nouns = read_nouns(table, fields, document.title, document.language, vocabulary)
    reader = _HeaderReader(table, fields, nouns.get(key.id, "") if key else "", document.title, vocabulary)
    quantities = {one.id: meaning for one in fields if one is not key and (meaning := reader.meaning(one))}
    return TableMeaning(key.id if key else None, nouns, quantities)


@dataclass
class _HeaderReader:
    table: Table
    fields: Sequence[Field]
    noun: str  # for the rows
    title: str
    vocabulary: Vocabulary

    def meaning(self, field: Field) -> Meaning | None:
        """Say what a column of numbers holds. None means that it is no quantity to ask about, such as a change."""
        headers = field.column.headers
        if not field.has_numbers or self._has_a_twin(field) or field.column.name in (SCORED, CONCEDED):
            return None
        period = next(filter(None, (period_in(one) or round_in(one) for one in reversed(headers))), "")
        levels = [" ".join(_ASIDE.sub(" ", _DATED.sub(" ", one)).split()) for one in headers if not round_in(one)]
        if levels and (spelled := spelled_out(field, self.fields)):
            levels[-1] = spelled
        if levels[-1:] and plain(levels[-1]) in ("average", "avg") and self._subject in ("attendance", "attendances"):
            levels = ["average attendance"]
        if field.column.role == "rank" or (self._subject.endswith(("ranking", "rankings")) and not any(levels)):
            meaning = self._place(field, levels)
        else:
            meaning = self._quantity(field, levels)
        return meaning and replace(meaning, period=period)

    def _has_a_twin(self, field: Field) -> bool:
        """Whether other numbers share its header. A count and its percentage are told apart by their types."""
        twins = [
            one.column.type for one in self.fields if one.column.headers == field.column.headers and one.has_numbers
        ]
        return len(twins) > 1 and sorted(twins) != ["number", "percent"]

    def _place(self, field: Field, levels: Sequence[str]) -> Meaning | None:
        words = plain(" ".join(levels))
        if words in ("grid", "start", "st"):
            return Meaning("grid position", "grid position")
        if re.fullmatch(r"(?:final )?(?:pos|position|place|pl|rank|rk|finish|fin)", words):
            is_dated = period_in(" ".join([self.title, *self.table.section, self.table.caption or ""]))
            finished = (is_dated and self._headers & _RESULTS) or self._headers & {"pld", "played"} or "finish" in words
            return Meaning("position", "position") if finished else Meaning("ranking", "ranking")
        whole = all(isinstance(number, int) and number > 0 for number in field.numbers.values())
        return Meaning("ranking", "ranking") if whole and not words and not names_a_rank(levels) else None

    def _quantity(self, field: Field, levels: Sequence[str]) -> Meaning | None:
        is_share = field.column.type == "percent"
        said = [level for level in levels if not _GENERIC.fullmatch(plain(level))]
        known: Meaning | None
        if len(said) > 1 and (whole := self._known(" ".join(said), exact=True)):  # `Seats / Won`
            said, known = [], whole
        elif at := [at for at, level in enumerate(said) if self._known(level)]:
            known = self._known(said.pop(at[-1]))
        else:
            known = self._known(levels[-1], exact=True) if levels and not said else None  # `Total`, beside `Bronze`
        if known:  # `Candidates / Elected` has no owner
            said = [level for level in said if not self._known(level, exact=True) and "total" not in plain(level)]
        if self._is_change(field) and not (known and "growth" in known.name):
            return None
        if known is None and len(said) <= 1 and len(said) < len(levels) + (not levels):
            known = self._by_context()
            if known and known.measure in ("votes", "population"):
                known = known if is_share or field.column.scale or max(field.numbers.values()) > 100 else None
            elif said:
                known = None
        if known is None:
            return self._unknown(field, said, is_total="total" in plain(" ".join(levels)))
        if len(said) > 1 or (said and not _is_an_owner(said[0])):
            return None
        if said and _NO_OWNER.search(said[0].lower()):
            twins = sum(one.header == field.header for one in self.fields)
            return known if twins == 1 and not is_share else None
        known = replace(known, owner=self._in_sentence(_PARTY.sub(r"\1", said[0])) if said else "")
        if known.measure in ("running time", "time") and field.column.type != "duration" and not field.style.decimals:
            return None
        if (known.counted or known.measure == "depth") and min(field.numbers.values()) < 0:  # such as goals conceded
            return None
        if known.additive and (
            re.search(r"\([^()]*\bper\b", field.column.name) or (known.counted and field.column.type == "money")
        ):  # `Births (per 1,000)`
            return None
        if (
            known.name == "population"
            and not known.owner
            and (whose := _WHOSE_POPULATION.match(self.table.caption or "".join(self.table.section[-1:])))
        ):
            known = replace(known, owner=whose[1])
        if is_share and (known.counted or known.additive):
            share = {"votes": "vote share", "population": "share of the population"}.get(known.name)
            return Meaning(
                share or f"share of {known.counted or known.name}",
                "vote share" * (known.measure == "votes"),
                owner=known.owner,
            )
        if known.counted and field.style.decimals and not field.column.scale and known.additive:
            # Goals are counted, so with decimals they are an average, or a number with points between its digits.
            return known if known.measure in ("points", "sunshine", "rainy days", "days of precipitation") else None
        return known

    def _known(self, header: str, *, exact: bool = False) -> Meaning | None:
        """Look a header up in the vocabulary. One that only ends with a measure's word keeps its own name."""
        words = re.sub(r"^(?:(?:total|(?:number|no|#) of) )+(?=.)| total$", "", plain(header))
        entries = [
            (name, one)
            for name, one in self.vocabulary.all_measures.items()
            if not one.beside or whole_words(one.beside).search(self._all_headers)
        ]
        for name, one in entries:
            if whole_words(one.headers).fullmatch(words):
                return Meaning(name, name, one.counted, bool(one.counted) if one.additive is None else one.additive)
        if exact or _RATE.search(words) or not _WORDS.fullmatch(words):
            return None
        for name, one in entries:
            if (
                (match := whole_words(one.headers).search(words))
                and match.end() == len(words)
                and len(words.split()) < 4
            ):
                own = self._in_sentence(
                    re.sub(r"(?i)^(?:(?:total|(?:number|no\.?|#) of) )+", "", header), known=match[0]
                )
                own = own.replace(" apps", " appearances")
                counted = own if one.counted and own.endswith(("s", "staff")) else ""
                return Meaning(own, name, counted, bool(one.counted) if one.additive is None else one.additive)
        return None

    def _by_context(self) -> Meaning | None:
        """Find what bare numbers measure, by what the rows are or by the table's caption or heading."""
        labels = [plain(_DATED.sub(" ", one)) for one in (self.table.caption or "", *self.table.section[-1:])]
        is_ballot = (
            re.search(r"election|referendum", " ".join([*labels, self.title.lower()])) or "votes" in self._headers
        )
        if is_ballot and "seat" not in labels[0]:
            return self._known("votes")
        for label in labels:
            subject = label.rpartition(" by ")[2] if self._known(label.rpartition(" by ")[2], exact=True) else label
            if known := self._known(
                re.split(r" (?:in|of|by|at|for|–) ", subject.removeprefix("historical "))[0], exact=True
            ):
                return known
        kind, said = self.vocabulary.noun_kinds.get(self.noun), " ".join(labels)
        is_of_people = (
            kind == "groups"
            or "census" in self._all_headers
            or (kind == "places" and re.search("religio|ethnic", said))
        )
        others = (
            one
            for name, one in self.vocabulary.all_measures.items()
            if name not in ("population", "speakers") and one.headers and not one.beside
        )
        is_of_more = _OF_PEOPLE.search(said) or any(whole_words(one.headers).search(said) for one in others)
        return (
            self._known("speakers" if self.noun == "language" else "population")
            if is_of_people and not is_of_more
            else None
        )

    def _unknown(self, field: Field, said: Sequence[str], *, is_total: bool) -> Meaning | None:
        """Call a quantity that the vocabulary lacks by its header, if that is a few plain words."""
        if not said:
            return Meaning("total" if is_total else "figure", understood=False) if field.column.headers else None
        if len(said) == 2 and said[1] in _proper_words() and _WORDS.fullmatch(said[0]):  # `Coal / Soviet`
            return Meaning(f"figure for {said[0].lower()}", owner=said[1])
        label = " ".join(reversed(said)) if len(said) == 2 else said[-1]
        label = re.sub(r"(?i)^of which |^% (?=of)| ?%$", lambda m: "percentage " * m[0].startswith("% "), label)
        if len(said) > 2 or not _WORDS.fullmatch(label) or (label.isupper() and len(label) < 5):
            return None
        if counted := re.fullmatch(r"(?i)(?:total )?number of (.+s)", label):
            things = self._in_sentence(counted[1])
            return Meaning(things, counted=things, additive=True)
        if len(said) == 1 and (rate := _RATE.search(label.lower())):
            return Meaning(self._in_sentence(label, known=rate[0]), understood=" " in label)
        return Meaning(self._in_sentence(label), understood=False)

    def _is_change(self, field: Field) -> bool:
        return read_header(field.column.headers).changes or bool(_IGNORED.search(plain(field.column.name)))

    def _in_sentence(self, words: str, known: str = "") -> str:
        """Put in lower case those words of a header that are known to be no names."""
        ordinary = {*self.vocabulary.ordinary, *known.split(), "of", "per", "the", "and", "percentage"}
        if known and not any(word in _proper_words() or word.isupper() for word in words.split()):
            return words.lower() if len(words.split()) <= len(known.split()) + 1 else _lower(words, ordinary)
        return _lower(words, ordinary)

    @cached_property
    def _headers(self) -> frozenset[str]:
        return frozenset(one.header for one in self.fields)

    @cached_property
    def _all_headers(self) -> str:
        return " | ".join(plain(header) for column in self.table.columns for header in column.headers)

    @cached_property
    def _subject(self) -> str:
        """The measure that the table's heading speaks of, where its headers are only `Average` or a year."""
        label = plain(" ".join([*self.table.section[-1:], self.table.caption or "", self._all_headers]))
        return next(iter(re.findall(r"attendances?|rankings?\b(?! of)", label)), "")


def _is_an_owner(header: str) -> bool:
    """Whether a header is a few words, initials aside, that can say whose a measure is. An abbreviation cannot."""
    words = re.sub(r"\b[A-Z]\b\.? ?|\.", "", header).strip()
    return bool(_OWNER.fullmatch(words)) and len(words) > 3


def _lower(words: str, ordinary: set[str]) -> str:
    return " ".join(word.lower() if word.lower() in ordinary and not word.isupper() else word for word in words.split())


@cache
def _proper_words() -> frozenset[str]:
    """The words in the English names of countries and languages, which keep their capitals."""
    english = Locale("en")
    names = (*english.territories.values(), *english.languages.values(), "Soviet", "Allied", "Axis")
    return frozenset(word for name in names for word in name.split() if word[0].isupper())
