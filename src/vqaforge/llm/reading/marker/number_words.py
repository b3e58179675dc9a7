"""Turning number words into digits."""

from __future__ import annotations

import re

from vqaforge.llm.reading.marker.text import base_language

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


_NEXT_STEP = re.compile(r",? (?:I|we|let|find|identify|look|read|check|calculate|compute)\b")
_IDIOMS = (
    (r"\Aa (?=third|quarter|fifth)|\A(?:a )?(?=half\W*\Z)", "one "),
    (r"\Anone\b(?! of the (?:above|options|tables|charts|sources))", "0"),
    (r"\b(?:did not|didn't) (win|lose|score|gain) any\b", r"\1 0"),
    (r"\bone (?:by one|at a time)\b", "in turn"),
    (r"\ba single\b", "1"),
    (r"(\.[0-9]+):1\b", r"\1 times"),
    (r"\btwice\b", "2 times"),
    (r"\bonce(?=\W*\Z)", "1 time"),
)


def in_digits(text: str, language: str | None) -> str:
    if base_language(language) != "en" and (words := _COUNTS.get(base_language(language), "").split()):
        text = re.sub(rf"(?i)\b(?:{'|'.join(words)})\b", lambda word: str(words.index(word[0].lower())), text)
    for idiom, counted in _IDIOMS:
        text = re.sub(idiom, counted, text, flags=re.IGNORECASE)
    return _SPELLED.sub(_spelled, text)


def _spelled(match: re.Match[str]) -> str:
    if match["above"]:
        return f"{_CARDINALS[match['above'].lower()]}/{_PARTS[match['below'].lower()]}"
    words = re.findall("[a-z]+", match["whole"].lower())
    before, after = match.string[: match.start()][-8:], match.string[match.end() : match.end() + 20]
    if words == ["second"] and re.search(r"(?:[0-9]|one|per|of a)[ -]\Z", before):
        return match[0]
    if words == ["one"] and re.search(r"(?i)\b(?:the|no|this|that|which|each) \Z", before):
        return match[0]
    if words[0] in _ORDINALS and not before.strip("⟪ ") and _NEXT_STEP.match(after):
        return match[0]
    total = group = 0
    for word in words:
        if (multiple := _MULTIPLES.get(word, 0)) >= 1000:
            total, group = total + (group or 1) * multiple, 0
        else:
            group = (group or 1) * multiple if multiple else group + (_CARDINALS | _ORDINALS).get(word, 0)
    decimals = "".join(str(_CARDINALS[word]) for word in (match["decimals"] or "").lower().split())
    return f"{total + group}{'.' * bool(decimals)}{decimals}{'th' * (words[-1] in _ORDINALS)}"
