"""Marking a reply to an open question as `right`, `wrong`, `unable` or `unparsed`. From vqaforge (MIT licence).

    mark("So it is \\boxed{802661}.", Key(("$802,661",), "number")).outcome == "right"

Exports ship this file as it is, so it is one file and uses only the standard library. Its parts, in order, remove a
model's reasoning, read values, compare two short answers, and find the one answer that a reply stands by. The key's
value never decides which answer that is, so naming several earns nothing.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, permutations
from typing import Literal, NamedTuple

Outcome = Literal["right", "wrong", "unable", "unparsed"]


class Key(NamedTuple):
    """What a reply is marked against. Only `answers` is needed."""

    answers: tuple[str, ...]  # any of them is right
    kind: str | None = None  # number, text, date or duration; None to tell by the look of each answer
    tolerance: float = 0  # in the unit of the plain number, or in seconds; a date has none
    language: str | None = None  # it settles what `1.234` means; None for English
    wording: str = ""  # the question, which may name the unit and has numbers that are not the answer
    rivals: tuple[str, ...] = ()  # wrong answers, without which no name may be shortened
    unordered: bool = False  # the items of a list may come in any order


class Verdict(NamedTuple):
    outcome: Outcome
    answer: str | None = None  # the words that were taken for the answer


class Likeness(IntEnum):
    OTHER = 0
    PART = 1  # one name is a part of the other, as `Madrid` is of `Real Madrid`
    LOOSE = 2  # the same value, but only one says what it counts
    SAME = 3


# Reasoning, and the special tokens of chat templates.

_THOUGHT = (
    r"(?:[a-z]{1,10}[:_])??(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|analysis|scratch_?pad|monologue"
    r"|working_out|思考) ?"
)
_REASONING_MARK = re.compile(
    rf"(?P<opens>[<◁【\[][|｜]?(?!end)(?:(?:begin|start)_?(?:of_?)?)?{_THOUGHT}[|｜]?[>▷】\]]"
    r"|<\|channel>|<\|inner_prefix\|>|<unused94>|\Athinking\.\.\.\n|<details type=\"reasoning\"[^>]{0,100}>)"
    rf"|[<◁【\[][|｜]?(?:/|end_?(?:of_?)?){_THOUGHT}[|｜]?[>▷】\]]"
    r"|<channel\|>|<\|inner_suffix\|>|<unused95>|\.\.\.done thinking\.|</details>",
    re.IGNORECASE,
)
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[mK]|\x00")
_FENCED_THOUGHT = re.compile(r"\A```(?:think(?:ing)?|reasoning)\n.*?(?:```|\Z)", re.DOTALL)
# The harmony format of gpt-oss has channels in place of tags. A server that drops the special tokens leaves the names
# of the channels glued to the text, as in `analysisWe count.assistantfinalB`.
_FINAL_CHANNEL = re.compile(
    r"<\|channel\|> ?final(?:[^<]{0,20}(?:<\|constrain\|>[^<]{0,20})?<\|message\|>)?|<\|(?:final|content)\|>"
    r"|assistant ?final(?: ?json(?=\{))?|\Afinal(?=[A-Z0-9{*(\\])"
    r"|\[BEGIN FINAL RESPONSE\]|(?m:^)Here(?: is|'s) my response:"
)
_OTHER_CHANNEL = re.compile(r"<\|channel\|> ?(?:analysis|commentary)|\A(?:assistant)?(?:analysis|commentary)(?=[A-Z])")
_END_TOKEN = re.compile(
    r"<[|｜](?!end_of_box|end_header)[\w▁]{0,20}(?:end|eo[stm]|return|stop|user|observation)[\w▁]{0,20}[|｜]>"
    r"|</s>|<(?:[a-z]+:)?eo[sta]>|<end_of_\w+>|<turn\|>|<extra_id_1>|\[/INST\]"
    r"|\[(?:EOS|EOT|END FINAL RESPONSE|\|endofturn\|)\]|\[e~\[",
    re.IGNORECASE,
)
_TURN_START = re.compile(
    r"(?:<\|(?:im_start|start|start_header_id|start_of_role)\|>|<start_of_turn>|<\|turn>)(?:assistant|model)"
    r"(?:<\|(?:end_header_id|end_of_role)\|>)?"
)
_OTHER_TOKEN = re.compile(
    r"<[|｜](?!(?:begin|end)_of_box)[\w▁]{1,40}[|｜]>|\A\s*<s>|<(?:bos|pad)>|</?(?:response|output|solution)>",
    re.IGNORECASE,
)
ANSWER_TAG = re.compile(
    r"(?is)<(answer|final_answer|final|conclusion)>\s*(?!</)(\S(?:(?!<\1>).){0,2000}?)\s*(?:</\1>|\Z)"
)
BOX = re.compile(
    r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,300}\}){0,300}\}){1,300})\}"
    r"|<\|begin_of_box\|>([^<]{1,300})(?:<\|end_of_box\|>)?"
)


def without_reasoning(text: str) -> str:
    """Return what the model answers, without padding, or "" if it never got past its reasoning."""
    text = _TURN_START.sub("", _TERMINAL_CODES.sub("", text).strip().removeprefix("\ufeff")).strip()
    if final := None if _is_json(text) else _FINAL_CHANNEL.search(text):
        text = text[final.end() :].strip()
    elif not _is_json(text) and _OTHER_CHANNEL.search(text):
        return ""
    text = _outside_reasoning(_FENCED_THOUGHT.sub("", text)).strip()
    if _is_json(text):  # its strings may quote any token
        whole, brace, rest = text.rpartition("}")
        return (whole + brace + _without_tokens(rest)).strip()
    return _without_tokens(text).strip()


def without_latex(text: str) -> str:
    """Return the words of a formula, without the commands that only set their type."""
    text = re.sub(r"\\(?:text|math)[a-z]{0,6}\b|\\(?:bf|rm|boldsymbol|displaystyle|left|right)\b|[{}]", "", text)
    return " ".join(re.sub(r"\\(?=[%$&#])", "", re.sub(r"\\[ ,;:!]|\\quad|~", " ", text)).split())


def _is_json(text: str) -> bool:
    return re.match(r'\s*(?:```(?:json)?\s*)?\{\s*"', text) is not None


def _outside_reasoning(text: str) -> str:
    """Return the last passage that is not reasoning. The first opening tag is often in the prompt, not the reply."""
    said, start, opened = "", 0, ""
    for mark in _REASONING_MARK.finditer(text):
        passage, name = text[start : mark.start()], _tag_name(mark[0])
        if opened:
            if not mark["opens"] and name == opened:
                start, opened = mark.end(), ""
        elif _is_json(passage) or (start and _END_TOKEN.search(passage)):
            break
        elif not mark["opens"]:
            said, start = ("", mark.end()) if name != "details" else (said, start)
        elif not mark[0].startswith(("[", "【")) or "think" in mark[0].lower() or f"/{mark[0][1:]}" in text:
            said, start, opened = passage.strip() or said, mark.end(), name  # `[Analysis]` alone is only a heading
    rest = text[start:]
    if opened:  # a model may forget the closing tag, and still end with its tagged answer
        tagged = [tag[0] for tag in ANSWER_TAG.finditer(rest) if not _without_tokens(rest[tag.end() :]).strip()]
        return tagged[0] if tagged and tagged[0].endswith(">") else said
    return rest if _without_tokens(rest).strip() else said


def _tag_name(mark: str) -> str:
    """Name a tag so that its opening and its closing form have the same name."""
    name = re.search("details|think|thought|reason|reflection|analysis", mark.lower())
    return name[0].replace("thought", "think") if name else "other"


def _without_tokens(text: str) -> str:
    """Drop the special tokens, and whatever a model goes on to write after the end of its turn."""
    return _OTHER_TOKEN.sub("", _END_TOKEN.split(text, maxsplit=1)[0])


# Values: numbers with their units, dates and durations.

_SIGNS = {
    **dict.fromkeys("−–—‑‒﹣", "-"), **dict.fromkeys("’‘′ʼ٬", "'"), **dict.fromkeys("“”„«»″", '"'),
    "⁄": "/", "٫": ".", "٪": "%", "。": ". ", "、": ", ", "ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d",
    "Đ": "D", "ı": "i", "æ": "ae", "Æ": "Ae", "œ": "oe", "ð": "d", "þ": "th", "º": "°", "˚": "°",
}  # fmt: skip
_TYPESET = (
    (r"\\[dt]?frac ?\{([^{}]{1,30})\} ?\{([^{}]{1,30})\}", r"\1/\2"),
    (r"\^ ?\{?\\circ\}?|\\(?:text)?degree", "°"),
    (r"\\(?:text|math)[a-z]{0,6} ?\{([^{}]{0,300})\}", r"\1"),
    (r"\^\{?(st|nd|rd|th)\}?|(?<=[a-z])\^\{?([23])\}?", r"\1\2"),
    (r"\{([,.:])\}|\\([%$&#])", r"\1\2"),
    (r"\\approx", "≈"),
    (r"\\times|\\cdot", "×"),
    (r"\\[()\[\]]|\$\$|\\!|`|</?(?:b|i|u|p|em|strong)>|[\u200b-\u200f§¤⟦⟧⟪⟫]|(?m:^ ?(?:#+|•|\*) )", ""),
    (r"\\[ ,;:]|[^\S\n]+", " "),
    (r"(?<![0-9])\$([^$\n]{0,80}[^$\n (-])\$(?![0-9])", r"\1"),
    (r"\*\*([^*\n]{1,200})\*\*", r"⟪\1⟫"),
    (r"\*{2,}|(?<![\w)])[*_]+(?=\w)|(?<=[\w%.])[*_]+(?![\w(])", ""),
)
_DECIMAL_COMMA = (
    "af az be bg bs ca cs da de el eo es et eu fi fo fr gl hr hu hy id is it ka kk ky lb lt lv mk nb nl nn no pl pt ro"
    " ru sk sl sq sr sv tr uk uz vi"
)
_COUNTS = {
    "en": "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
    " seventeen eighteen nineteen",
    "de": "null eins zwei drei vier funf sechs sieben acht neun zehn elf zwolf",
    "es": "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "fr": "zero un deux trois quatre cinq six sept huit neuf dix onze douze",
    "it": "zero uno due tre quattro cinque sei sette otto nove dieci undici dodici",
    "pt": "zero um dois tres quatro cinco seis sete oito nove dez onze doze",
}
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_PLACES = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth"
    " fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_CARDINALS = {word: n for n, word in enumerate(_COUNTS["en"].split())}
_CARDINALS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_ORDINALS = {word: n for n, word in enumerate(_PLACES.split())}
_ORDINALS |= {f"{word[:-1]}ieth": 10 * n for n, word in enumerate(_TENS.split(), 2)}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_PARTS = {"half": 2, "quarter": 4, "hundredth": 100} | {word: n for word, n in _ORDINALS.items() if 2 < n <= 10}
_SMALL = "|".join(_COUNTS["en"].split()[1:10])
_BELOW_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_SMALL}|{'|'.join(_PLACES.split()[1:10])})"
    rf"|{'|'.join([*_ORDINALS, *_CARDINALS])})\b"
)
_MULTIPLE = rf"(?:{'|'.join(_MULTIPLES)})\b"
_SPELLED = re.compile(
    rf"(?i)\b(?:(?:(?P<above>{_SMALL})[ -])(?P<below>{'|'.join(_PARTS)})s?\b(?![ -](?:place|\w+est))"
    rf"|(?P<whole>(?:{_BELOW_100}|a(?= {_MULTIPLE}))(?:[ -]{_MULTIPLE}(?:,?(?: and)? {_BELOW_100})?){{0,6}})"
    rf"(?: point(?P<decimals>(?: (?:zero|{_SMALL})\b){{1,6}}))?)"
)
_SCALES = {
    r"hundred": 2,
    r"thousands?|k|tausend|tsd|mille|mila|тыс\w*|千": 3,
    r"万|萬|만": 4,
    r"lakhs?|lacs?": 5,
    r"mil+(?:i[oj]+n|on|h[ao]|joen)\w*|mil+|mio|mln|mn|млн|миллион\w*|百万": 6,
    r"crores?|cr": 7,
    r"亿|億|억": 8,
    r"billions?|bil+|bilh\w+|bn|bln|b|mil+[ij]ard\w*|mrd|млрд|миллиард\w*": 9,
    r"trillions?|tn|trn|billionen": 12,
}
# A unit's spellings, its dimension, and its size in that dimension.
_UNITS: dict[str, tuple[str, str]] = {
    r"%(?: points?)?|per ?cent(?:age)?(?: points?)?|pct|pp|prozent\w*|pour ?cent|por ?ci?ento": ("%", "1"),
    r"‰|per mille": ("%", "0.1"),
    r"(?:° ?|deg(?:rees?)? )c(?:elsius)?|celsius|(?-i:C)": ("°C", "1"),
    r"(?:° ?|deg(?:rees?)? )f(?:ahrenheit)?|fahrenheit|(?-i:F)": ("°F", "1"),
    r"°|degrees?": ("°", "1"),
    r"km/h|km ?ph|kph|kilomet(?:er|re)s? (?:per|an) hour": ("speed", "1"),
    r"mph|miles (?:per|an) hour": ("speed", "1.609344"),
    r"m/s": ("speed", "3.6"),
    r"km2|sq(?:uare|\.)? ?(?:kms?|kilomet(?:er|re)s?)": ("area", "1e6"),
    r"m2|sq(?:uare|\.)? ?(?:m|met(?:er|re)s?)": ("area", "1"),
    r"mi2|sq(?:uare|\.)? ?mi(?:les?)?": ("area", "2589988.110336"),
    r"ft2|sq(?:uare|\.)? ?f(?:ee|oo)?t": ("area", "0.09290304"),
    r"ha|hectares?": ("area", "1e4"),
    r"acres?": ("area", "4046.8564224"),
    r"mm|millimet(?:er|re)s?": ("length", "0.001"),
    r"cm|centimet(?:er|re)s?": ("length", "0.01"),
    r"kms?|kilomet(?:er|re)s?": ("length", "1000"),
    r"m|met(?:er|re)s?": ("length", "1"),
    r"inch(?:es)?|in(?! ?\w)": ("length", "0.0254"),
    r"ft|feet|foot": ("length", "0.3048"),
    r"yds?|yards?": ("length", "0.9144"),
    r"mi|miles?": ("length", "1609.344"),
    r"mg|milligrams?": ("mass", "0.001"),
    r"g|grams?": ("mass", "1"),
    r"kgs?|kilo(?:gram)?s?": ("mass", "1000"),
    r"t|tonnes?|(?:metric )?tons?": ("mass", "1e6"),
    r"lbs?": ("mass", "453.59237"),
    r"ml|millilit(?:er|re)s?": ("volume", "0.001"),
    r"l|lit(?:er|re)s?": ("volume", "1"),
    r"gal(?:lons?)?": ("gallon", "1"),
    **{f"{prefix}wh": ("energy", f"1e{3 * n}") for n, prefix in enumerate("kmgt")},
    **{f"{prefix}w|{word}watts?": ("power", f"1e{3 * n}") for n, (prefix, word) in enumerate(
        (("k", "kilo"), ("m", "mega"), ("g", "giga")))},
    **{f"{prefix}b": ("data", f"1e{3 * n}") for n, prefix in enumerate("kmgt")},
    r"(?<![0-9]{3}0)s|secs?|seconds?": ("time", "1"),
    r"ms|milliseconds?": ("time", "0.001"),
    r"mins?|minutes?": ("time", "60"),
    r"h|hrs?|hours?": ("time", "3600"),
    r"days?": ("time", "86400"),
    r"weeks?": ("time", "604800"),
    r"months?": ("months", "1"),
    r"years?|yrs?": ("months", "12"),
    r"(?:us ?)?\$|usd|(?:us )?dollars?": ("$", "1"),
    r"¢|cents?": ("$", "0.01"),
    r"£|gbp": ("£", "1"),
    r"pounds?": ("pound", "1"),
    r"€|eur|euros?": ("€", "1"),
    r"₹|rs\.?|inr|rupees?": ("₹", "1"),
    r"¥|jpy|yen": ("¥", "1"),
}  # fmt: skip
_VAGUE_UNITS = {"°": ("°C", "°F"), "pound": ("£", "mass")}
_MONEY = r"(?:\b(?:us ?|[a-z]{1,2}))?\$|[£€¥฿₠-₿]|\b(?:usd|gbp|eur|inr|jpy|rs\.?)"
_WORD_END = r"(?:(?<![a-z])|(?![a-z]))"
_DIGITS = (
    r"[0-9]{1,3}(?:[ '][0-9]{3}){1,6}(?![0-9])(?:[.,][0-9]{1,20})?|[0-9]{1,30}(?:[.,][0-9]{1,20}){0,7}|\.[0-9]{1,20}"
)
_AMOUNT = re.compile(
    rf"(?i)(?P<sign>(?<![\w%)])(?<![0-9%] )[-+]|\b(?:minus|negative|plus) )?(?:(?P<money>{_MONEY}) ?(?P<sign2>-)?)?"
    rf"(?<![0-9])(?<![0-9]\.)(?:(?:(?P<whole>[0-9]{{1,6}}) )?(?P<above>[0-9]{{1,3}})(?P<over>/| in | out of )"
    rf"(?:every )?(?P<below>[1-9][0-9]{{0,2}})(?:rd|th)?s?(?![0-9/]|[.,][0-9])|(?P<digits>{_DIGITS}))"
    r"(?:(?: ?[x×] ?10\^\{?|e\+?)(?P<power>-?[0-9]{1,2})\}?)?"
    r"(?P<place>(?:st|nd|rd|th|er|eme|e)\b)?(?P<plus>\+(?! ?[0-9]))?"
    rf"(?:[ -]?(?P<scale>{'|'.join(_SCALES)}|m){_WORD_END}(?![/2]))?"
    rf"(?:[ -]?(?P<unit>{'|'.join(_UNITS)}|[฿₠-₿]){_WORD_END})?(?P<plus2>\+(?! ?[0-9]))?"
)
_BELOW = r"<|under|below|(?:less|fewer|lower|younger) than|up ?to|at most|≤"
_ABOVE = r"(?<!-)>|over|above|(?:more|greater|higher|older) than|at least|upwards of|mas de|mehr als|plus de|≥"
_BOUND_BEFORE = re.compile(rf"(?i)(?<![a-z])(?:(?P<below>{_BELOW}|before)|{_ABOVE}|after)=? ?⟪?\Z")
_BOUND_AFTER = re.compile(
    r"(?i) ?(?:or|and|&) (?:(?P<below>less|fewer|under|below|younger)|more|over|above|older|up)\b"
)
_FALL_BEFORE = re.compile(r"(?i)\b(?:fell|fall|drop|decreas|declin|down|loss|lost|deficit)\w*(?: by| of)? ⟪?\Z")
_FALL_AFTER = re.compile(r"(?i)⟫?(?: \w+)? (?:fewer|less|lower|decrease|decline|drop)\b")
_MONTHS = (
    "january januar janvier enero janeiro gennaio januari jan", "february februar fevrier febrero fevereiro febbraio"
    " februari feb", "march marz mars marzo marco maart mar", "april avril abril aprile apr", "may mai mayo maio maggio"
    " mei", "june juni juin junio junho giugno jun", "july juli juillet julio julho luglio jul", "august aout agosto"
    " augustus aug", "september septembre septiembre setembro settembre sept sep", "october oktober octobre octubre"
    " outubro ottobre oct", "november novembre noviembre novembro nov", "december dezember decembre diciembre dezembro"
    " dicembre dec",
)  # fmt: skip
_MONTH_NUMBERS = {name: n for n, names in enumerate(_MONTHS, 1) for name in names.split()}
_MONTH = rf"\b(?P<month>{'|'.join(_MONTH_NUMBERS)})(?![a-z])\.?"
_DAY, _YEAR = r"(?<![0-9])(?P<day>[0-3]?[0-9])(?:st|nd|rd|th|er)?", r"(?<![0-9])(?P<year>[12][0-9]{3})(?![0-9])"
_DATES = [
    re.compile(f"(?i){form}")
    for form in (
        rf"{_YEAR}(?:[-/.]|年)(?P<month>[01]?[0-9])(?:[-/.]|月){_DAY}(?![0-9])",
        rf"{_DAY}(?P<mark>[-/.]) ?(?P<month>[0-3]?[0-9])(?P=mark) ?{_YEAR}",
        rf"{_DAY}\.?[ -]?(?:of |de )?{_MONTH}(?:,?[ -](?:de )?{_YEAR})?",
        rf"{_MONTH} ?(?:the )?{_DAY}\b(?:,? ?{_YEAR})?",
        rf"{_MONTH},?[ -]?(?:of |de )?{_YEAR}",
        rf"{_YEAR}(?:[-/]| - | to )(?P<until>(?:[12][0-9])?[0-9]{{2}})(?![0-9]|[.,][0-9])",
    )
]
_WEEKDAY = re.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b")
_SECONDS = r"(?P<seconds>[0-9]{1,2}(?:[.,][0-9]{1,6})?)"
_DURATIONS = [
    re.compile(rf"(?i)(?<![0-9:.]){form}")
    for form in (
        rf"(?:(?P<hours>[0-9]{{1,3}}):)?(?P<minutes>[0-9]{{1,3}}):(?=[0-5][0-9]){_SECONDS}(?![0-9:])",
        r"(?:(?P<hours>[0-9]{1,3}) ?h(?:ours?|rs?)?,? ?(?:and )?)?(?P<minutes>[0-9]{1,3}) ?(?:min(?:ute)?s?|m|')"
        rf"(?:,? ?(?:and )?{_SECONDS} ?(?:sec(?:ond)?s?\b|s\b|\"|''|\Z)|(?(hours)(?![a-z])|(?!)))",
    )
]


class _Value(NamedTuple):
    start: int
    end: int
    kind: str  # number, date or duration
    number: Fraction = Fraction(0)  # as it is written, without its scale; a duration's seconds
    scale: int = 0  # a power of ten
    unit: str = ""  # its dimension
    size: Fraction = Fraction(1)  # of its unit
    bound: str = ""  # `<` or `>`, if it is only a limit
    date: tuple[int, ...] = ()  # year, month, day and a season's last year, each 0 if it is not given
    form: str = ""  # place, fraction, year, fall, or what else it may mean: metres or hours
    part: int | None = None  # the 5 of `5 out of 12`

    @property
    def amount(self) -> Fraction:
        return self.number * Fraction(10) ** self.scale


def _plain(text: str) -> str:
    """Return a text without accents and markup, in ASCII digits. Bold words stand between `⟪` and `⟫`."""
    text = re.sub(r"(?<=[0-9])(?=[¼-¾⅐-⅞])", " ", text.replace("—", " - ").replace("º", "°"))
    text = re.sub(r"(?<=10)(?=[⁻⁰¹²³⁴-⁹])", "^", text)
    if not text.isascii():
        kept = (c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
        text = "".join(str(unicodedata.decimal(c)) if c.isdecimal() else _SIGNS.get(c, c) for c in kept)
        text = unicodedata.normalize("NFC", text)
    for pattern, plain in _TYPESET:
        text = re.sub(pattern, plain, text)
    return text


def _base(language: str | None) -> str:
    return re.split("[-_]", (language or "en").lower())[0]


def _in_digits(text: str, language: str | None) -> str:
    text = _SPELLED.sub(_spelled, re.sub(r"(?i)\Aa (?=third|quarter|fifth)|\A(?:a )?(?=half\W*\Z)", "one ", text))
    if _base(language) != "en" and (words := _COUNTS.get(_base(language), "").split()):
        text = re.sub(rf"(?i)\b(?:{'|'.join(words)})\b", lambda word: str(words.index(word[0].lower())), text)
    return text


def _spelled(match: re.Match[str]) -> str:
    if match["above"]:
        return f"{_CARDINALS[match['above'].lower()]}/{_PARTS[match['below'].lower()]}"
    words = re.findall("[a-z]+", match["whole"].lower())
    if words == ["second"] and re.search(r"(?:[0-9]|one|per|of a)[ -]\Z", match.string[: match.start()][-5:]):
        return match[0]
    total = group = 0
    for word in words:
        if (multiple := _MULTIPLES.get(word, 0)) >= 1000:
            total, group = total + (group or 1) * multiple, 0
        else:
            group = (group or 1) * multiple if multiple else group + (_CARDINALS | _ORDINALS).get(word, 0)
    decimals = "".join(str(_CARDINALS[word]) for word in (match["decimals"] or "").lower().split())
    return f"{total + group}{'.' * bool(decimals)}{decimals}{'th' * (words[-1] in _ORDINALS)}"


def _number(digits: str, language: str | None) -> Fraction | None:
    """Read digits with the language's decimal mark, or with the other mark if only that makes a number of them."""
    marks = (",", ".") if _base(language) in _DECIMAL_COMMA.split() else (".", ",")
    for point, group in (marks, marks[::-1]):
        whole, _, decimals = digits.partition(point)
        grouped = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
        if re.fullmatch(grouped, whole) and re.fullmatch("[0-9]*", decimals):
            return Fraction(f"0{re.sub('[^0-9]', '', whole)}.{decimals}0")
    return None


@lru_cache(maxsize=1024)
def _unit(spelling: str) -> tuple[str, Fraction]:
    known = (meaning for form, meaning in _UNITS.items() if re.fullmatch(form, spelling, re.IGNORECASE))
    dimension, size = next(known, (spelling.lower(), "1"))
    return dimension, Fraction(size)


def _power(word: str, language: str | None) -> int:
    if word.lower() == "mil" and _base(language) in ("es", "pt", "ca", "gl"):
        return 3
    return next((power for form, power in _SCALES.items() if re.fullmatch(form, word, re.IGNORECASE)), 6)


def _amount(match: re.Match[str], language: str | None) -> _Value | None:
    text, (start, end) = match.string, match.span()
    if match["above"]:
        number: Fraction | None = int(match["whole"] or 0) + Fraction(int(match["above"]), int(match["below"]))
    else:
        number = _number(match["digits"], language)
    if number is None:
        return None
    scale, unit, form = match["scale"] or "", match["money"] or match["unit"] or "", ""
    if scale == "m" and not unit:  # `5 m` is a length, and `5m` may be one
        spaced = text[match.start("scale") - 1] == " "
        scale, unit, form = ("", "m", "") if spaced else (scale, "", "metres")
    before, after = text[max(0, start - 30) : start], text[end : end + 30]
    if (match["sign2"] or match["sign"] or "+").lower() not in ("+", "plus ") or re.match(" below zero", after):
        number = -number
    elif _FALL_BEFORE.search(before) or _FALL_AFTER.match(after):
        form = form or "fall"
    if match["above"] or match["place"]:
        form = "fraction" if match["above"] else "place"
    elif re.fullmatch("1[0-9]{3}|20[0-9]{2}", match[0]):
        form = "year"
    bound = ">" if match["plus"] or match["plus2"] else ""
    if limit := _BOUND_AFTER.match(after):
        bound, end = "<" if limit["below"] else ">", end + limit.end()
    elif limit := _BOUND_BEFORE.search(before):
        bound, start = "<" if limit["below"] else ">", start - len(limit[0])
    power = int(match["power"] or 0) + (_power(scale, language) if scale else 0)
    part = int(match["above"]) if match["over"] in (" in ", " out of ") else None
    return _Value(start, end, "number", number, power, *_unit(unit), bound, (), form, part)


def _date(match: re.Match[str], language: str | None) -> _Value | None:
    parts = {name: (part or "0").lower() for name, part in match.groupdict().items() if name != "mark"}
    year, month, day, until = (
        _MONTH_NUMBERS.get(part) or int(part) for part in (parts.get(name, "0") for name in _DATE_PARTS)
    )
    if (mark := match.groupdict().get("mark")) and month > 12:
        month, day = day, month
    elif mark and mark != "." and _base(language) == "en" and day <= 12 and day != month:
        month, day = -month, -day  # English has both orders, so it equals only a date that is written alike
    if "until" in parts and until < 100:
        until = year + (until - year) % 100
    if month > 12 or day > 31 or ("until" in parts and until <= year):
        return None
    return _Value(*match.span(), "date", date=(year, month, day, until))


_DATE_PARTS = ("year", "month", "day", "until")


def _duration(match: re.Match[str], _: str | None) -> _Value:
    seconds = Fraction((match["seconds"] or "0").replace(",", "."))
    total = 3600 * int(match["hours"] or 0) + 60 * int(match["minutes"]) + seconds
    form = "hours" if re.fullmatch("[0-9]+:[0-9]+", match[0]) else ""
    return _Value(*match.span(), "duration", total, unit="time", form=form)


def _values(text: str, language: str | None) -> list[_Value]:
    """List the values of a plain text whose number words are in digits."""
    readers: list[tuple[re.Pattern[str], Callable[[re.Match[str], str | None], _Value | None]]]
    readers = [*((form, _date) for form in _DATES), *((form, _duration) for form in _DURATIONS), (_AMOUNT, _amount)]
    found: list[_Value] = []
    for pattern, read in readers if re.search("[0-9]", text) else ():
        new = [value for match in pattern.finditer(text) if (value := read(match, language))]
        found, text = found + new, _masked(text, [(one.start, one.end, "_") for one in new])
    return sorted(found)


def _masked(text: str, spans: Sequence[tuple[int, int, str]]) -> str:
    """Overwrite each span with its sign, so that every position stays as it is."""
    letters = list(text)
    for start, end, sign in spans:
        letters[start:end] = sign * (end - start)
    return "".join(letters)


# Comparing two short answers.

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # in these scripts each character stands alone
_WORD = re.compile(
    rf"(?i)[{_UNSPACED}]|\b(?:[a-z]\.){{1,4}}[a-z]\b\.?|\b(?:[a-z]|ab)-(?!\w)|[0-9]+|&|[§¤]+"
    rf"|(?:(?![{_UNSPACED}])[^\W\d_]|[\u0900-\u0dff]|'(?=[a-z]))+(?:[+#]+(?!\w))?"
)
_SYNONYMS = {
    "&": "and", "st": "saint", "mt": "mount", "utd": "united", "univ": "university", "grey": "gray", "x": "times",
    "usa": "united states", "us": "united states", "uk": "united kingdom", "uae": "united arab emirates",
    "nyc": "new york city", "male": "men", "males": "men", "man": "men", "female": "women", "females": "women",
    "woman": "women", "tv": "television",
    **{name: names.split()[0] for names in _MONTHS for name in names.split() if names.startswith(name)},
}  # fmt: skip
_FILLERS = {"the", "and"}
_ROUGHLY = "about around approximately approx roughly nearly almost circa ca c exactly just only a an to between from"
# An answer with one of these says something else than without it.
_TURNING = (
    "no not non never without neither nor except or either wrong incorrect isnt am pm bc bce s under less fewer below"
    " over more above before after least most minus plus up down half dozen nicht kein keine ohne oder pas sans ou sin"
    " sem nao senza niet nie не без или 不 非 未 无 無 超 以 或"
)
# These tell a name from others like it, and so cannot be left out.
_TELLING = (
    "north south east west northern southern eastern western central new old upper lower great greater little other"
    " state tech jr sr junior senior i ii iii iv b women men reserves youth"
)
_DESIGNATIONS = "fc cf afc sc ac fk if ks club team county district province region municipality party inc ltd mr dr"
_IDLE = "a an at by for in of on through to via with people user"
_COMMON = f"{_TELLING} {_DESIGNATIONS} united city town university college saint san los las la le de of real national"
_LIST = re.compile(r"(?i)(?:[,;] +|,(?![0-9])|\n)(?:and +|& +|- |[0-9]\. )?| +(?:and|&|vs\.?) +")
_LIMIT = re.compile(r"(?i)\b(?:allowed|permitted|limit|up to)\b")  # then `up to 10` is 10
_COUNTED_IN = re.compile(rf"(?i)\bhow many (?:more |fewer )?({'|'.join(_UNITS)})\b")
_MOST_ITEMS = 6


def _tokens(text: str) -> list[tuple[int, int, str]]:
    found = ((*one.span(), re.sub("[.']", "", one[0].casefold())) for one in _WORD.finditer(text))
    named = ((a, b, "state" if word == "st" and not text[b:].strip(". ") else word) for a, b, word in found)
    return [(start, end, word) for start, end, spelt in named for word in _SYNONYMS.get(spelt, spelt).split()]


def _words(text: str) -> list[str]:
    words = [word for _, _, word in _tokens(text)]
    return [word for word in words if word not in _FILLERS] or words


def _stem(word: str) -> str:
    """Give one form to a word's singular and plural, and to its British and American spellings."""
    if len(word) < 4 or word in _TURNING.split() or word.isdigit():
        return word
    for pattern, plain in (("ies$", "y"), ("(?<!s)s$", ""), ("(?<=...)our", "or"), ("iz", "is"), ("tre$", "ter")):
        word = re.sub(pattern, plain, word)
    return re.sub(r"(.)\1", r"\1", word)


class _Answer(NamedTuple):
    values: list[_Value]
    words: list[str]  # all the rest
    leading: list[str]  # those of the words that precede the first value


@lru_cache(maxsize=4096)
def _parsed(text: str, language: str | None) -> _Answer:
    values = _values(text := _in_digits(_plain(text).strip(), language), language)
    if any(one.date[1:3] and all(one.date[1:3]) for one in values):
        text = _blanked(text, _WEEKDAY)
    if not values:
        return _Answer([], _words(text), [])
    rest, idle = _masked(text, [(one.start, one.end, " ") for one in values]), {*_ROUGHLY.split(), *_FILLERS}
    words, leading = ([word for word in _words(part) if word not in idle] for part in (rest, rest[: values[0].start]))
    return _Answer(values, words, leading)


def _asked(wording: str) -> str:
    """Return the question without the words that cannot name its answer's unit, as in `2 million` or `per day`."""
    wording = _plain(wording)
    wording = _masked(wording, [(one.start, one.end, " ") for one in _values(wording, None) if one.form != "year"])
    return re.sub(r"(?i)\b(?:per|each|every) (?!cent)\w+", " ", wording)


def _asks_for(value: _Value, key: Key) -> bool:
    named = re.findall(rf"(?i)(?<![a-z'])(?:{'|'.join(_UNITS)}){_WORD_END}", _asked(key.wording))
    return (value.unit, value.size) in map(_unit, named)


def _asks_in(power: int, key: Key) -> bool:
    named = re.findall(rf"(?i)\b(?:{'|'.join(_SCALES)}|m)\b", _asked(key.wording))
    return any(_power(word, key.language) == power for word in named)


def _meanings(value: _Value) -> Iterator[_Value]:
    yield value
    if value.form == "metres":
        yield value._replace(scale=0, unit="length")
    elif value.form == "hours":
        yield value._replace(number=60 * value.number)
    elif value.form == "fall":
        yield value._replace(number=-value.number)
    if value.unit == "pound":
        yield value._replace(unit="mass", size=_unit("lb")[1])


def _like_values(right: _Value, given: _Value, key: Key) -> Likeness:
    if right.bound != given.bound and not (given.bound == "<" and not right.bound and _LIMIT.search(key.wording)):
        return Likeness.OTHER
    if given.part is not None and right.form != "fraction" and right.unit != "%" and given.part == right.amount:
        return Likeness.LOOSE
    if "date" in (right.kind, given.kind):
        if right.form == "year" and given.date and given.date[0] == right.number and not given.date[3]:
            return Likeness.LOOSE
        if right.date and given.date and not right.date[0] and right.date[1:] == given.date[1:]:
            return Likeness.LOOSE
        return Likeness.SAME if right.date == given.date else Likeness.OTHER
    if right.kind == given.kind == "duration":
        right, given = right._replace(form=right.form * (given.form == "")), given._replace(form="")
    return max(_like_amounts(one, other, key) for one in _meanings(right) for other in _meanings(given))


def _like_amounts(right: _Value, given: _Value, key: Key) -> Likeness:
    tolerance = Fraction(0 if key.kind == "date" else str(key.tolerance))

    def near(amount: Fraction) -> bool:
        return abs(amount - right.amount) <= tolerance

    counted = not right.unit and given.unit and _COUNTED_IN.search(key.wording)
    if counted and (unit := _unit(counted[1]))[0] == given.unit:  # `How many seconds` gives a bare key its unit
        right = right._replace(unit=unit[0], size=unit[1])
    if right.unit and given.unit:
        vague = any(b in _VAGUE_UNITS.get(a, ()) for a, b in permutations((right.unit, given.unit)))
        if right.unit != given.unit and not (vague and right.size == given.size):
            dollars = "$" in (right.unit, given.unit) and right.unit[-1] == given.unit[-1]
            return Likeness.LOOSE if dollars and near(given.amount) else Likeness.OTHER
        given = given._replace(number=given.number * given.size / right.size)
    elif "%" in (right.unit, given.unit):
        share = given if right.unit else right
        as_share = given.amount * 100 / right.size if right.unit else given.amount * given.size / 100
        if (0 < abs(share.amount) < 1 or share.form == "fraction") and near(as_share):
            return Likeness.LOOSE
    rescaled = given.number * Fraction(10) ** right.scale
    lone_scale = bool(right.scale) != bool(given.scale) and near(rescaled) and _asks_in(right.scale + given.scale, key)
    if not (near(given.amount) or lone_scale):
        return Likeness.OTHER
    if given.unit and not right.unit:
        return Likeness.SAME if _asks_for(given, key) else Likeness.LOOSE
    is_sign = not right.unit.isalpha()  # a bare number may stand for `45%` or `$45`
    return Likeness.SAME if given.unit or is_sign or _asks_for(right, key) else Likeness.LOOSE


def likeness(right: str, given: str, key: Key) -> Likeness:
    """Compare two answers that are no more than answers. `key` says how, and its own `answers` are not used."""
    if right.casefold().split() == given.casefold().split():
        return Likeness.SAME if right.strip() else Likeness.OTHER
    one, other = _parsed(right, key.language), _parsed(given, key.language)
    ours, theirs = ([_stem(word) if key.kind is None else word for word in each.words] for each in (one, other))
    if len(one.values) != len(other.values) or not (ours or one.values):
        return Likeness.OTHER
    exact = key._replace(tolerance=0) if key.kind == "text" else key
    pairs = zip(one.values, other.values, strict=True)
    values = min((_like_values(mine, yours, exact) for mine, yours in pairs), default=Likeness.SAME)
    if not values or "".join(ours) == "".join(theirs) or "".join(one.words) == "".join(other.words):
        return values
    if key.kind is None and _is_misspelt(ours, theirs):
        return min(values, Likeness.LOOSE)
    short, long = sorted((ours, theirs), key=len)
    if len(short) > 1 and short == [word for word in long if len(word) > 1 or word in (long[0], long[-1])]:
        return min(values, Likeness.LOOSE)  # it only lacks a middle initial
    extra = set(long) - set(short)
    if not _holds(long, short) or not (short or one.values) or extra & {*_TURNING.split(), *_MONTH_NUMBERS}:
        return Likeness.OTHER
    if one.values and key.kind != "text" and not (one.leading and other.leading):
        if extra <= set(map(_stem, _words(_asked(key.wording)))):
            return values
        return Likeness.PART if one.leading or other.leading or len(extra) > 3 else Likeness.LOOSE
    return Likeness.PART


def _is_misspelt(one: Sequence[str], other: Sequence[str]) -> bool:
    """Tell whether two phrases differ only by one vowel inside a long word."""
    if len(one) != len(other) or len(one) < 2:
        return False
    differing = [pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]]
    if len(differing) != 1 or min(map(len, differing[0])) < 7:
        return False
    mine, yours = (
        {word, *(word[:at] + word[at + 1 :] for at in range(2, len(word) - 2) if word[at] in "aeiou")}
        for word in differing[0]
    )
    return bool(mine & yours)


def _holds(whole: Sequence[str], part: Sequence[str]) -> bool:
    return any(list(whole[at : at + len(part)]) == list(part) for at in range(len(whole) + 1))


def items_of(answer: str) -> list[str]:
    """Split a list into its items."""
    return [item for item in _LIST.split(re.sub(r"\A(?:- |1\. )(?=.*\n)", "", answer.strip())) if item.strip()]


def in_any_order(right: Sequence[str], given: Sequence[str], same: Callable[[str, str], bool]) -> bool:
    """Tell whether two lists have the same items."""
    if len(right) != len(given):
        return False
    fits = [[same(mine, yours) for yours in given] for mine in right]
    orders = permutations(range(len(given))) if len(given) <= _MOST_ITEMS else None
    if orders is None:
        return all(map(any, fits)) and all(map(any, zip(*fits, strict=True)))
    return any(all(row[at] for row, at in zip(fits, order, strict=True)) for order in orders)


def _names(right: str, key: Key) -> list[list[str]]:
    """List the words of each form of a name that can mean nothing else."""
    whole, bare = _words(_plain(right)), _words(re.sub(r"\([^()]*\)", " ", _plain(right)))
    forms = [bare, [word for word in bare if word not in _DESIGNATIONS.split()]]
    if key.rivals and not _LIST.search(right) and not set(bare) & set(_TURNING.split()):
        cuts = (pair for at in range(1, len(bare)) for pair in permutations((bare[:at], bare[at:])))
        forms += [[*bare[2:], bare[0]]] if bare[1:2] == ["of"] else []  # `Tarn University`
        forms += [kept for kept, lost in cuts if not any(word in _TELLING.split() or word.isdigit() for word in lost)]
    rivals = [_words(_plain(rival)) for rival in key.rivals]
    distinct = (form for form in forms if any(word[1:] and word.isalpha() for word in set(form) - set(_COMMON.split())))
    return [whole, *(form for form in distinct if form != whole and not any(_holds(one, form) for one in rivals))]


def _is_same(right: str, given: str, key: Key) -> bool:
    if (found := likeness(right, given, key)) != Likeness.PART:
        return found > Likeness.PART
    ours, theirs = ({*map(_stem, _parsed(text, key.language).words)} for text in (right, given))
    idle = {*map(_stem, _DESIGNATIONS.split())}
    if key.kind is None:  # `Indirect communication` answers `What kind of communication?` as `indirect` does
        idle |= {*map(_stem, _words(_plain(key.wording))), *_IDLE.split()} - {*map(_stem, _TELLING.split())}
    is_list = len(items_of(right)) != len(items_of(given))
    return ours ^ theirs <= idle and not is_list


def _is_right(given: str, key: Key) -> bool:
    """Tell whether a text is the answer and nothing more."""
    if any(likeness(rival, given, key._replace(tolerance=0)) == Likeness.SAME for rival in key.rivals):
        return any(likeness(right, given, key) == Likeness.SAME for right in key.answers)
    return any(
        _is_same(right, given, key)
        or (key.unordered and in_any_order(items_of(right), items_of(given), lambda a, b: _is_same(a, b, key)))
        for right in key.answers
    )


# Finding the answer that a reply stands by. An outline is a text with `§` over the key's name and `¤` over a rival's.

_LONGEST_READ, _LONGEST_SENTENCE, _MOST_SENTENCES = 20_000, 600, 120  # from a reply's end
_TAKES_BACK = (
    r"(?:no,? )?wait\b(?! time)|actually\b|correction\b|i mean\b|scratch that|on second thoughts?|oops"
    r"|sorry,(?! i| but)|make that|no[,.!] "
)
_SENTENCE_END = re.compile(
    r"\s*\n\s*|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:St|Mt|Dr|Mr|Jr|No|vs|ca|Rs|sq)\.)(?<!approx\.)(?<!\b[a-z]\.[a-z]\.)"
    rf"(?<!\b[A-Z][a-z]{{2}}\.(?= [0-9]))⟫? +(?![a-z]|(?i:{_MONTH} [0-9]{{4}}|Platz))|(?<=°[CF]\.) "
    rf"|(?:,|\.\.\.| -) (?=(?i:{_TAKES_BACK}))"
)
_CORRECTED = re.compile(rf"(?i)\W*(?:(?:but|hmm+|oh),? )?(?:(?:{_TAKES_BACK})\W*)+")
_RETRACTED = re.compile(
    r"(?i)\b(?:that|this|which|it)(?:'s| is| was| would be| seems) (?:wrong|incorrect|a mistake|not (?:right|correct))"
    r"|\bi was wrong|just kidding|\bor not\b"
)
_STATED = re.compile(
    r"(?i)(?P<final>\bfinal |最终)?(?:\b(?:answer|antwort|reponse|respuesta|resposta|risposta|antwoord|ответ)|答案|答え"
    r"|\b(?:best )?guess|\A\W*(?:result|conclusion|a(?=:)))(?: to (?:the|this|your) question)?⟫?"
    r"(?:(?:,? (?:therefore|then|thus|correcta?|finale?),?)? ?(?:is\b|would be|should be|must be|ist\b|lautet|est\b"
    r"|es\b|e\b|是|は)⟫?:?|\"? ?[:=]| -(?= )|\Z)⟫? ?"
)
_SUPPOSED = re.compile(r"(?i)\b(?:if|unless|suppos\w+|assum\w+|wrong|tempting|naive\w*|initial\w*|at first)\b[^,;]*\Z")
_CONCLUDES = re.compile(
    r"(?i)(?:\A\W*|[,;] (?:and )?)(?:so|therefore|thus|hence|in (?:conclusion|summary|total)|that (?:makes|gives|means"
    r"|leaves|is)|this (?:makes|gives|means)|which (?:makes|means)|also(?= ist| sind| betragt)|donc|por lo tanto)\b,?"
)
_OR = r"\b(?:or|oder|ou|oppure|или)\b|或"
_MAYBE = (
    r"\b(?:maybe|perhaps|possibly|alternatively|otherwise|either|vielleicht|peut-etre|quizas?"
    r"|(?:could|might|may)(?: \w+){0,2} (?:be|have been))\b"
)
_OFFERS = re.compile(
    rf"(?i)\A\W*(?:{_OR})|{_MAYBE}|\b(?:also|equally) (?:possible|plausible|likely|fits|correct|be)\b"
    r"|\b(?:is|are) (?:possible|plausible)\b|another possib|(?:can't|cannot) (?:rule out|exclude)|\bif not\b"
)
_UNABLE = re.compile(
    r"(?i)\b(?:unable to|not able to|(?:impossible|not possible|no way) to|hard to (?:say|tell)|no idea|not sure"
    r"|(?:can ?not|can't|could not|couldn't)(?: \w+ly)? (?:be )?(?:determin|tell|say|answer|find|found|see|read|know"
    r"|calculat|comput|identif|provide|work|verif|give|make out|help)|i (?:do not|don't) (?:have|see)"
    r"|(?:do not|don't) know|(?:not enough|insufficient|no) (?:\w+ )?(?:information|data)|unanswerable"
    r"|(?:does|do)(?: not|n't) (?:\w+ly )?(?:show|provide|contain|include|give|list|say|specify|mention|state)"
    r"|(?:not|n't) (?:\w+ly )?(?:shown|provided|given|specified|mentioned|stated|listed|available|visible|legible"
    r"|included)|weiss (?:es )?nicht|nicht (?:\w+ )?(?:bestimm|ermittel|beantwort)|ne (?:sais|peux) pas"
    r"|no (?:lo )?se\b|no (?:puedo|es posible)|nao (?:sei|e possivel))"
    r"|\A\W*(?:unknown|unclear|n/a|no answer)\W*\Z|无法|不知道"
)
_VERB = re.compile(
    r"(?i)\b(?:is|was|are|were|be|ha[sd]|have|did|does|won|lost|got|came|took|saw|led|leads|grew|rose|fell|made|held|beat"
    r"|drew|sold|spent|ran|wins|comes|ranks|shows?|gives|let|need|[a-z]{3,}ed|ist|hat|hatte|war|est|es|tiene|tuvo|foi)\b|'s\b"
)
_ASIDE = re.compile(r"\([^()]*\)")
_SIDE_CLAUSE = re.compile(
    r"(?i)(?:\b(?:because|since|while|whereas|(?:al)?though|compared|(?:versus|vs\.?|against)(?= [0-9])|than|ahead of"
    r"|behind|followed by|out of|(?:up|down) from|beating|unlike|based on|according to|looking at|among|given"
    r"|after(?= [a-z])|as(?= (?:the|it|its|shown)\b))|(?:\A|, )with)\b(?:[^,;:]|,(?=[0-9]))*"
)
_DENIED_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|never|nor|neither|except|rather than|instead of|nicht)|n't)(?: be| in| the)* ⟪?\Z"
)
_DENIED_AFTER = re.compile(r"(?i)⟫? (?:(?:is|was|did|does|would be)(?: not|n't)|(?:is|was) (?:wrong|incorrect))\b")
_LABEL = re.compile(r"(?i)\b(?:table|chart|source|figure|row|column|step|week|round|game|lap|top|line|option) \Z")
_RESULT_BEFORE = re.compile(
    r"(?i)(?:[=≈→]|\bby|\b(?:difference|differential|total|sum|gap|margin|range|increase|decrease|change|share|ratio"
    r"|result)(?: of|:|(?: [^,;=]{0,80})? (?:is|was))|\b(?:gives|giving|makes|making|leaves|leaving|equals|get"
    r"|rounds to|rounded to|totall?ing|comes to|i\.e\.,?|(?:giving|for) an? \w+(?: \w+)? of))"
    r"(?: (?:about|approximately|roughly|around|us|a|an|therefore|thus|then))*⟫? ?⟪?\Z"
)
_RESULT_AFTER = re.compile(
    r"(?i)⟫?(?: \w+)? (?:more|fewer|less|higher|lower|\w+er than|apart|ahead|in (?:total|all)|altogether|combined)\b"
)
_COPULA = r"\b(?:is|was|are|were|be|it's|that's|ist|war|sind|est|es|foi)|:|\bsay"
_HEDGING = (
    r"(?: ?\b(?:the|probably|clearly|therefore|thus|likely|most likely|about|approximately|roughly|around|in)\b)*"
)
_NAME_BEFORE = re.compile(
    rf"(?i)(?:\A|[,;] ?| - |{_COPULA}|\b(?:that|think|believe|but|so|by|in|on|at|from|against|vs\.?|versus|for"
    r"|(?:goes|went|away|home|belong\w*) to|fac(?:ed|ing)|played|hosted|met|called|named|hands of))"
    rf"{_HEDGING}(?: ?\b(?:state|city|town|month|district|county|team|club|country|region|province) of)?"
    r"(?: (?:no\. |#)[0-9]+)?[ \"'⟪⟫⟦]*\Z"
)
_LOST_TO = re.compile(r"(?i)\b(?:lost|loss|defeat)\b[^,;]{0,20} to (?:the )?⟪?\Z")
_SUBJECT = re.compile(r"\W*(?:The |(?:It|That) (?:is|was|would be) (?:the )?)?([A-Z]\w+(?: [A-Z]\w+)*)")
_POSSESSIVE = re.compile(r"'s\b")
_ALTERNATIVE = re.compile(rf"(?i)[\w§¤]\W+(?:{_OR}|{_MAYBE})\W+(?!(?:not|more|less|fewer|so|higher|lower)\b)[\w§¤]")
_GUESS = re.compile(
    r"(?i)\b(?:but|however)\b(?=.*\b(?:think|guess|say|estimate|looks|appears|seems|probably|likely)\b)"
)
_CHATTER = re.compile(r"(?i)\W*(?:(?:sure|certainly|okay|hmm+)\W*\Z|let(?:'s| me| us)\b)")
_APPOSITION = re.compile(r", (?:with|which|who|at|as|because)\b| - | \(|; ")
_NO_NAMES = (
    "The This That These There It Its They Their He His She Her We In On At Of For From To Looking Comparing Although"
    " While"
)
_ERAS = {"am", "pm", "bc", "bce", "s"}  # the last as in 1990s
_TOP = re.compile(r"(?i)\b(?:most|least|fewest|[a-z]{3,}est|best|worst|leads?|led|first|top)\b")


class _Sentence(NamedTuple):
    text: str
    outline: str

    def cut(self, start: int, end: int | None = None) -> _Sentence:
        return _Sentence(self.text[start:end], self.outline[start:end])


_UNPARSED = Verdict("unparsed")


def mark(reply: str, key: Key) -> Verdict:
    """Mark a model's whole reply. One that offers several answers, or none that can be found, is `unparsed`."""
    said = without_reasoning(reply)[-_LONGEST_READ:]
    if not said or not key.answers:
        return _UNPARSED
    if len(said) <= _LONGEST_SENTENCE and not _RETRACTED.search(said) and _is_right(said, key):
        return Verdict("right", said)
    text = _boxes_marked(_from_json(said))
    outline, sentences, start = _outline(text, key), [], 0
    for end, following in [*(gap.span() for gap in _SENTENCE_END.finditer(outline)), (len(text), len(text))]:
        if re.search(r"[\w§¤]", outline[start:end]):
            sentences.append(_Sentence(text, outline).cut(max(start, end - _LONGEST_SENTENCE), end))
        start = following
    return _Reader(key).verdict(sentences[-_MOST_SENTENCES:])


def unwrapped(said: str) -> str:
    """Return what a reply without reasoning tags or boxes, or else all of it. Several different answers give ""."""
    tagged = {tag[2] for tag in ANSWER_TAG.finditer(said)} or {said}
    boxed = {without_latex(latex) or words.strip() for text in tagged for latex, words in BOX.findall(text)}
    answers = boxed or tagged
    return answers.pop() if len(answers) == 1 else ""


def _from_json(said: str) -> str:
    if not _is_json(said):
        return said
    try:
        fields = json.loads(said[said.index("{") : said.rindex("}") + 1], parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return said
    named = {name.lower().replace(" ", "_"): value for name, value in fields.items()}
    answer = next((named[name] for name in ("final_answer", "answer", "result", "value") if name in named), said)
    return ", ".join(map(str, answer)) if isinstance(answer, list) else "unknown" if answer is None else str(answer)


def _boxes_marked(said: str) -> str:
    """Return the reply as plain text, in which a tagged answer is a final one and a box is between `⟦` and `⟧`."""
    said = ANSWER_TAG.sub(lambda tag: f"\nFinal answer: {tag[2]}\n", said)
    pieces = BOX.split(re.sub(rf"\$(?=\\(?:boxed|fbox))({BOX.pattern}) ?\$", r"\1", said))
    boxes = [f"⟦{without_latex(_plain(a or b))}⟧" for a, b in zip(pieces[1::3], pieces[2::3], strict=True)]
    return "".join(_plain(piece) + box for piece, box in zip(pieces[::3], [*boxes, ""], strict=True))


def _key_value(key: Key) -> _Value | None:
    """Return the key's value, if the key is one number, date or duration and no name."""
    answers = () if key.kind == "text" else (_parsed(right, key.language) for right in key.answers)
    return next((one.values[0] for one in answers if len(one.values) == 1 and (key.kind or not one.leading)), None)


def _outline(text: str, key: Key) -> str:
    if _key_value(key):
        return text
    tokens = [token for token in _tokens(_blanked(text, _POSSESSIVE)) if token[2] not in _FILLERS]
    words, spans = [word for _, _, word in tokens], []
    whole = [(name, "§") for right in key.answers for name in _names(_blanked(_plain(right), _POSSESSIVE), key)]
    whole += [(_words(_blanked(_plain(rival), _POSSESSIVE)), "¤") for rival in key.rivals]
    for name, sign in sorted((one for one in whole if one[0]), key=lambda one: -len(one[0])):
        for at in range(len(words)):
            if words[at : at + len(name)] == name:
                start, end = tokens[at][0], tokens[at + len(name) - 1][1]
                spans.append((start, end + (text[end : end + 1] == ")" and "(" in text[start:end]), sign))
                words[at : at + len(name)] = [""] * len(name)
    return _masked(text, spans)


def _bare(text: str) -> str:
    return re.sub("[⟦⟧⟪⟫]", "", text).strip(" \n,;:").removesuffix(".").strip()


def _blanked(text: str, pattern: re.Pattern[str]) -> str:
    return pattern.sub(lambda match: " " * len(match[0]), text)


class _Reader:
    """Reads the sentences of one reply."""

    def __init__(self, key: Key) -> None:
        self._key, self._value = key, _key_value(key)
        self._wording = _in_digits(_plain(key.wording), key.language)

    def verdict(self, sentences: list[_Sentence]) -> Verdict:
        corrections = [(at, cue) for at, one in enumerate(sentences) if at and (cue := _CORRECTED.match(one.outline))]
        if corrections:
            at, cue = corrections[-1]
            sentences = [sentences[at].cut(cue.end()), *sentences[at + 1 :]]
        claims = self._stated(sentences) or self._implied(sentences)
        if not claims:
            return Verdict("unable") if any(_UNABLE.search(one.outline) for one in sentences) else _UNPARSED
        verdicts = [self._read(claim) for _, claim in claims]
        places = [at for at, _ in claims]
        later = [one for at, one in enumerate(sentences) if at > places[0] and at not in places]
        if len({one.outcome for one in verdicts}) > 1 or any(map(self._unsettles, later)):
            return _UNPARSED
        return verdicts[-1]

    def _stated(self, sentences: list[_Sentence]) -> list[tuple[int, _Sentence]]:
        """Return the answers that the reply gives as such. A final one overrules others, and a stated one a box."""
        claims: list[tuple[int, int, _Sentence]] = []
        for at, one in enumerate(sentences):
            cues = [cue for cue in _STATED.finditer(one.outline) if not _SUPPOSED.search(one.outline[: cue.start()])]
            if cues and (cues[0].end() < len(one.text) or cues[0][0].strip("⟫ ")[-1] == ":" or len(one.text) < 16):
                place, claim = at, one.cut(cues[0].end())
                if not re.search(r"[\w§¤]", claim.outline) and sentences[at + 1 :]:
                    place, claim = at + 1, sentences[at + 1]
                if self._has_answer(claim) or _UNABLE.search(claim.outline):
                    claims.append((3 if cues[0]["final"] else 2, place, claim))
            elif "⟦" in one.text:
                claims.append((2 if _CONCLUDES.search(one.outline) else 1, at, one))
        strongest = max((rank for rank, _, _ in claims), default=0)
        first = next((at for at, claim in enumerate(claims) if claim[0] == strongest), 0)
        return [(at, claim) for _, at, claim in claims[first:]]

    def _implied(self, sentences: list[_Sentence]) -> list[tuple[int, _Sentence]]:
        """Return the sentence that answers, where none says that it does."""
        telling = [(at, one) for at, one in enumerate(sentences) if self._has_answer(one)]
        if any(map(_declines, sentences)):  # what follows is the working that failed, unless it is a guess
            turns = ((at, one, _GUESS.search(one.outline)) for at, one in enumerate(sentences))
            guesses = [(at, one.cut(cue.end())) for at, one, cue in turns if cue]
            return [(at, one) for at, one in guesses if self._has_answer(one) and not _declines(one)]
        telling = [(at, one) for at, one in telling if not one.text.rstrip("⟫").endswith((":", "?"))] or telling
        concluding = [
            (at, one.cut(cues[-1].end())) for at, one in telling if (cues := [*_CONCLUDES.finditer(one.outline)])
        ]
        concluding = [(at, one) for at, one in concluding if self._has_answer(one)]
        bare = [(at, one) for at, one in telling if self._is_bare(one)]
        if any(at in (0, len(sentences) - 1) for at, _ in bare):
            return sorted([*bare, *(one for one in concluding[-1:] if one[0] > bare[0][0])])
        if concluding or not telling:
            return concluding[-1:]
        weights = [self._weight(one) for _, one in telling]
        best = [one for one, weight in zip(telling, weights, strict=True) if weight == max(weights)]
        return best[-1:] if max(weights)[1] and self._value else best

    def _weight(self, sentence: _Sentence) -> tuple[bool, int, int]:
        """Weigh a sentence: has it the right kind of answer, signs of a result, and the words of the question?"""
        text = _in_digits(sentence.outline, self._key.language)
        if self._value:
            values, units = _values(_blanked(text, _ASIDE), self._key.language), ("", self._value.unit)
            fits = bool(values := [one for one in values if one.unit in units or not self._value.unit])
            is_result = any(_is_result(text, one) for one in values)
            is_result |= self._key.kind == "date" and bool(_TOP.search(text))
            bold = any(_within(text, one, "⟪⟫") and "⟫:" not in text and ":⟫" not in text for one in values)
        else:
            names = re.findall(r"[§¤]|\b[A-Z][a-z]+\b(?! [0-9])", text)
            fits = any(name not in f"{self._wording} {_NO_NAMES}" for name in names)
            is_result, bold = bool(_TOP.search(text)), bool(re.search("⟪[^⟫:]+⟫(?!:)", text))
        shared = {word for word in _words(text) if len(word) > 3} & set(_words(self._wording))
        return fits, 2 * bold + is_result, len(shared)

    def _has_answer(self, sentence: _Sentence) -> bool:
        if self._value and self._key.kind:
            return bool(self._candidates(_in_digits(sentence.text, self._key.language))[1])
        return bool(re.search(r"\w", sentence.text)) and not _CHATTER.match(sentence.text)

    def _is_bare(self, sentence: _Sentence) -> bool:
        text = _blanked(sentence.outline, _ASIDE)
        if self._value:
            answer = _parsed(_bare(text), self._key.language)
            return len(answer.values) == 1 and len(answer.words) <= 2 and not answer.leading
        return len(text.split()) <= 5 and not _VERB.search(text) and not re.search(r"[:=]|- [0-9]", text)

    def _unsettles(self, later: _Sentence) -> bool:
        """Tell whether a sentence after the answer takes that back or offers another."""
        if _RETRACTED.search(later.outline):
            return True
        if not _OFFERS.search(later.outline):
            return False
        if self._value:
            text = _in_digits(later.text, self._key.language)
            return any(not _like_values(self._value, one, self._key) for one in self._candidates(text)[1])
        return bool(re.search(r"¤|(?<=.)\b[A-Z][a-z]|(?i:\A\W*(?:or|maybe|perhaps)\b|also be)", later.outline))

    def _read(self, claim: _Sentence) -> Verdict:
        shown = re.findall("⟦([^⟧]*)⟧", claim.text)
        if _RETRACTED.search(claim.outline):
            return _UNPARSED
        if not shown and _is_right(_bare(claim.text), self._key):
            return Verdict("right", _bare(claim.text))
        if _declines(claim):
            return Verdict("unable")
        outcome, answer = self._read_value(claim) if self._value else self._read_name(claim)
        return _UNPARSED if outcome == "unparsed" else Verdict(outcome, _bare(shown[-1] if shown else answer or ""))

    def _candidates(self, text: str) -> tuple[list[_Value], list[_Value]]:
        """Return all the values of a text, and those that could be an answer."""
        assert self._value
        values = _values(text, self._key.language)
        values = [one for one in values if not _LABEL.search(text[max(0, one.start - 10) : one.start])] or values
        is_place = self._value.form == "place"
        dated = self._key.kind == "date" or self._value.kind == "date"

        def could_be(one: _Value) -> bool:
            before, after = text[max(0, one.start - 40) : one.start], text[one.end : one.end + 40]
            if _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(after):
                return False
            if (label := _LABEL.search(before)) and label[0].lower() not in self._wording.lower():
                return False
            if re.search(r"[A-Za-z]-?\Z", before) and before != "P":  # it is part of a name, but `P3` is a place
                return False
            if re.match(r"(?i)[ -](?:table|chart|source|decimal)\b|s\b", after):
                return False
            if re.match(r"(?i)[ -](?:\w+est|most)\b", after) and not (is_place and len(values) == 1):
                return False
            if not one.start and re.match(r"[.)] \w", after) and one.form != "year" and len(values) > 1:
                return False  # it numbers a step
            return (one.kind == "date" or one.form == "year" or len(values) == 1) if dated else one.kind != "date"

        return values, [one for one in values if could_be(one)]

    def _read_value(self, claim: _Sentence) -> Verdict:
        assert self._value
        key, right, text = self._key, self._value, _in_digits(claim.text, self._key.language)
        values, chosen = self._candidates(text)
        if not chosen:
            return _UNPARSED if key.kind else Verdict("wrong", claim.text)
        outside = _blanked(text, _ASIDE)
        main = _blanked(outside, _SIDE_CLAUSE)
        asked = [(one.amount, one.date) for one in _values(self._wording, key.language)]
        asked += [(Fraction(year), ()) for _, date in asked for year in date[::3]]
        counted = re.search(r"(?i)\bhow many(?: more| fewer)?( \w+)", self._wording)
        verbs = "|".join(word for word in _words(self._wording) if len(word) > 3 and word.isalpha()) or "(?!)"
        preferences: tuple[Callable[[_Value], object], ...] = (
            lambda one: _within(text, one, "⟦⟧"),
            lambda one: not _is_operand(text, one),
            lambda one: _within(text, one, "⟪⟫"),
            lambda one: (
                right.unit and (one.unit, one.size) == (right.unit, right.size) and _has_other_unit(values, one)
            ),
            lambda one: outside[one.start : one.end].strip(),
            lambda one: one.form != "year" or right.form == "year",
            lambda one: (one.amount, one.date) not in asked,
            lambda one: main[one.start : one.end].strip(),
            lambda one: (one.form == "place") == (right.form == "place"),
            lambda one: not one.bound,
            lambda one: one.unit == right.unit if right.unit else one.unit != "%",
            lambda one: re.search(
                r"(?i)(?:≈|rounds? to|rounded to|or (?:about|roughly|approximately)) ?\Z", text[: one.start]
            ),
            lambda one: _is_result(text, one),
            lambda one: key.answers[0].startswith(("+", "-", "−")) and text[one.start] in "+-",
            lambda one: counted and text.startswith(counted[1], one.end),
            lambda one: not one.start and re.match(r"[^0-9=]{0,20}?(?:[,;:]| - | \()", text[one.end :]),
            lambda one: re.search(rf"(?i)(?:{_COPULA}){_HEDGING} ?\Z", text[: one.start]),
            lambda one: not re.search(r"(?i)\b(?:from|of(?: the)?|with|in|at|to) \Z", text[: one.start]),
            lambda one: re.search(rf"(?i)\b(?:{verbs})e?d \Z", text[: one.start]),
        )
        for prefers in preferences:
            chosen = [one for one in chosen if prefers(one)] or chosen
        given = chosen[-1]
        if _is_operand(text, given) or any(not _restates(given, one) for one in chosen) or _hedges(text, values, given):
            return _UNPARSED if key.kind or _ALTERNATIVE.search(text) else Verdict("wrong", claim.text)
        after = _words(text[given.end :])

        def fits(answer: _Answer) -> bool:
            if len(answer.values) != 1 or _ERAS & set(after[:1]) != _ERAS & set(answer.words):
                return False
            counts_another_thing = answer.words and after and len(values) == 1 and not _VERB.search(text)
            if not key.kind and (answer.leading or counts_another_thing):
                return False
            return bool(_like_values(answer.values[0], given, key))

        is_right = any(fits(_parsed(one, key.language)) for one in key.answers)
        return Verdict("right" if is_right else "wrong", text[given.start : given.end] if key.kind else claim.text)

    def _read_name(self, claim: _Sentence) -> Verdict:
        outline = claim.outline
        is_about_names = self._key.kind or re.search("[§¤⟦]", outline) or len(outline.split()) <= 5
        if is_about_names and _ALTERNATIVE.search(_blanked(outline, _SIDE_CLAUSE)):
            return _UNPARSED
        offers_another = "§" in outline and _OFFERS.search(outline, outline.index("§"))
        if offers_another or re.search(r"§ \(¤+\)|¤ \(§+\)", outline):
            return _UNPARSED
        if boxes := list(re.finditer("⟦([^⟧]*)⟧", outline)):
            verdicts = {self._read(claim.cut(*box.span(1))) for box in boxes}
            return verdicts.pop() if len({one.outcome for one in verdicts}) == 1 else _UNPARSED
        outside = _blanked(outline, _ASIDE)
        head = _APPOSITION.split(outline)[0]
        names_another = re.match(r"\W+¤|; [A-Z]\w+\W*\Z", outline[len(head) :])
        if head != outline and not names_another and _is_right(_bare(claim.text[: len(head)]), self._key):
            return Verdict("right", claim.text[: len(head)])
        main = _blanked(outside, _SIDE_CLAUSE)
        named = [
            one for one in re.finditer("§+|¤+", main)
            if not _DENIED_BEFORE.search(main[: one.start()]) and not _DENIED_AFTER.match(main, one.end())
        ]  # fmt: skip
        if any(_is_listed(main, one) for one in named):
            return _UNPARSED if self._key.kind else Verdict("wrong", claim.text)
        standing = [one for one in named if self._stands_alone(main, one)]
        topmost = [one for one in standing if _TOP.search(re.split("[,;§¤]", main[one.end() :])[0])]
        closing = [one for one in standing if re.search(rf"(?i)(?:{_COPULA}){_HEDGING}[ ⟪]*\Z", main[: one.start()])]
        chosen = closing or topmost or standing
        if len({one[0][0] for one in chosen}) > 1:
            return _UNPARSED
        if chosen:
            return Verdict("right" if "§" in chosen[0][0] else "wrong", claim.text[chosen[0].start() : chosen[0].end()])
        return Verdict("wrong", claim.text)

    def _stands_alone(self, main: str, name: re.Match[str]) -> bool:
        """Tell whether a name is what a sentence is about or arrives at, and not a piece of a longer name."""
        before, after = main[: name.start()], main[name.end() :].lstrip("⟫\"'")
        if _LOST_TO.search(before) and re.search(r"(?i)\b(?:defeat|los[est]+|whom|opponent)\b", self._wording):
            return True
        if not _NAME_BEFORE.search(before) or re.match(r"[-/]\w| [0-9]+\W*\Z", after):
            return False
        first = re.search(r"(?:[,;]|\bbut)(?: the)? ⟪?\Z", before) and _VERB.search(before) and _SUBJECT.match(before)
        if first and first[1] not in f"{self._wording} {_NO_NAMES}" and not _TOP.search(after):
            return False  # the sentence is about another name, and goes on to this one
        is_answer = re.search(r"(?:\bthink|\A[\w ⟪]+:)\W*\Z", before) is not None
        following = re.match(r" ([^\W\d_]+)", after)
        if following and following[1].lower() not in f"{_DESIGNATIONS} with at by in on for".split():
            return following[1].islower() and bool(_VERB.search(main) or len(main.split()) > 3)
        return bool(_VERB.search(main)) or not re.search(r"\w", _NAME_BEFORE.sub("", before)) or is_answer


def _declines(sentence: _Sentence) -> bool:
    return _UNABLE.search(sentence.outline) is not None


def _within(text: str, value: _Value, brackets: str) -> bool:
    return text.rfind(brackets[0], 0, value.start + 1) > text.rfind(brackets[1], 0, value.start + 1)


def _is_operand(text: str, value: _Value) -> bool:
    before, after = text[max(0, value.start - 20) : value.start], text[value.end : value.end + 120]
    operator = r"(?:[+×*÷]| [-/x] |\b(?:minus|plus|times|divided by)\b)"
    if re.search(rf"[0-9][^0-9,=]{{0,8}}{operator} ?\(?\Z", before):
        return True
    if text.startswith(("minus", "plus"), value.start) and re.search(r"[0-9]%? \Z", before):
        return True
    return bool(re.match(rf"\)? ?{operator} ?\(?-?\W?[0-9]|[-+/×*0-9.,() ]*[=≈] ?\W{{0,2}}[0-9]", after))


def _is_result(text: str, value: _Value) -> bool:
    return bool(
        _RESULT_BEFORE.search(text[max(0, value.start - 120) : value.start]) or _RESULT_AFTER.match(text, value.end)
    )


def _has_other_unit(values: Sequence[_Value], value: _Value) -> bool:
    return any(
        one.unit and (one.unit, one.size) != (value.unit, value.size) and _restates(one, value) for one in values
    )


def _restates(one: _Value, other: _Value) -> bool:
    """Tell whether two values are one: the same, one rounded to the other, or one in another unit."""
    if one.date or other.date or one.form == "year":
        return (one.date, one.amount) == (other.date, other.amount)
    if {one.unit, other.unit} == {"°C", "°F"}:
        celsius, fahrenheit = (one.amount, other.amount) if one.unit == "°C" else (other.amount, one.amount)
        return any(abs(celsius * 9 / 5 + zero - fahrenheit) < 1 for zero in (0, 32))
    if one.unit and one.unit == other.unit and one.size != other.size:
        return abs(one.amount * one.size - other.amount * other.size) <= abs(one.amount * one.size) / 25
    if {one.unit, other.unit} == {"%", ""}:
        share, percentage = (other, one) if one.unit else (one, other)
        return _rounds_to(share._replace(scale=2), percentage) or one.amount == other.amount
    return one.amount == other.amount


def _rounds_to(exact: _Value, rough: _Value) -> bool:
    return any(round(exact.amount, places) == rough.amount for places in range(-9, 7)) and bool(rough.amount)


def _hedges(text: str, values: Sequence[_Value], given: _Value) -> bool:
    """Tell whether another value is offered beside the given one, as an alternative or as the other end of a range."""
    for one, other in pairwise(values):
        gap = re.sub("[⟦⟧⟪⟫]", "", text[one.end : other.start])
        rounded = re.search(r"(?i)(?:about|roughly|approximately|around|~) ?\Z", gap) and _rounds_to(one, other)
        is_count = gap[:1] == " " or text.endswith(" of ", 0, one.start)
        as_share = is_count and other.unit == "%" != one.unit and ", or " in gap  # `3 of 25, or 12%`
        if _restates(one, other) or rounded or as_share:
            continue
        listed = re.fullmatch(r"(?i) ?(?:[-/,;~]|,? ?(?:to|and|bis|o|y|e|und|et)) ?| ", gap)
        beside = gap == " (" and text.startswith(")", other.end) and (one.unit, one.form) == (other.unit, other.form)
        partner = other if given == one else one
        is_context = (one.form == "year") != (other.form == "year") or _is_operand(text, partner)
        if given in (one, other) and (listed or beside) and not is_context:
            return True
        if re.search(rf"(?i)(?:{_OR}){_HEDGING}\W*\Z", gap) and (given in (one, other) or one.start > given.start):
            return True
        if other.start > given.start and (_OFFERS.search(gap) or _OFFERS.search(text[other.end : other.end + 30])):
            return True
    return False


def _is_listed(main: str, name: re.Match[str]) -> bool:
    """Tell whether a name stands in a list of names."""
    joint = r"[⟫\"]?(?:,? (?:and|&) |, |; (?!the )| ?/ ?| - (?=[§¤]))(?:the )?[⟪\"]?"
    before = re.search(rf"(?:[§¤]|(?:\A|(?:{_COPULA}) )(?:[A-Z][\w.]* ?){{1,4}}){joint}\Z", main[: name.start()])
    opener = re.search(
        r"(?i)\b(?:\w+ly|so|thus|hence|therefore|overall|however|yes|well|here|no)\W*\Z", main[: name.start()]
    )
    return bool((before and not opener) or re.match(rf"{joint}(?:[§¤]|[A-Z])", main[name.end() :]))
