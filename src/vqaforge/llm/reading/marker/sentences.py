"""Splitting a reply into sentences.

A sentence's text has each box between `⟦` and `⟧`, and bold words between `⟪` and `⟫`. Its outline is as long, and has
`§` over the key's name and `¤` over a rival's, so that no word of a name is taken for a cue.
"""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from vqaforge.llm.reading.marker.compare import parse_answer
from vqaforge.llm.reading.marker.cues import TAKES_BACK
from vqaforge.llm.reading.marker.key import Key
from vqaforge.llm.reading.marker.matching import name_forms
from vqaforge.llm.reading.marker.number_words import in_digits
from vqaforge.llm.reading.marker.reasoning import ANSWER_TAG, BOX, is_json, without_latex
from vqaforge.llm.reading.marker.text import FILLERS, blanked, masked, plain_text, tokens_of, words_of
from vqaforge.llm.reading.marker.values import MONTH, Value

LONGEST_SENTENCE, _MOST_SENTENCES = 600, 120
_SENTENCE_END = re.compile(
    r"\s*\n\s*|(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:St|Mt|Dr|Mr|Jr|No|vs|ca|Rs|sq)\.)(?<!approx\.)(?<!\b[a-z]\.[a-z]\.)"
    rf"(?<!\b[A-Z][a-z]{{2}}\.(?= [0-9]))⟫? +(?![a-z]|(?i:{MONTH} [0-9]{{4}}|Platz))|(?<=°[CF]\.) "
    rf"|(?:,|\.\.\.| -) (?=(?i:{TAKES_BACK}))"
)
_ANSWER_FIELDS = ("final_answer", "answer", "result", "value")
_ITEM_NUMBER = re.compile(r"(?m)^ ?[0-9]{1,2}[.)] (?=\S)")
_REMARK = re.compile("reason|expla|thought|confiden|note|source|evidence|question|unit|error")
_POSSESSIVE = re.compile(r"'s\b")


class Sentence(NamedTuple):
    text: str
    outline: str

    def cut(self, start: int, end: int | None = None) -> Sentence:
        return Sentence(self.text[start:end], self.outline[start:end])


class Target(NamedTuple):
    """A key, made ready for reading a reply."""

    key: Key
    value: Value | None  # the key's, if that is one number, date or duration and no name
    wording: str  # the question as plain text, with its numbers in digits


def target_of(key: Key) -> Target:
    answers = () if key.kind == "text" else (parse_answer(right, key.language) for right in key.answers)
    value = next((one.values[0] for one in answers if len(one.values) == 1 and (key.kind or not one.leading)), None)
    return Target(key, value, in_digits(plain_text(key.wording), key.language))


def sentences_of(target: Target, said: str) -> list[Sentence]:
    """Split a reply that has no reasoning into sentences, and keep the last ones."""
    text = _boxes_marked(_from_json(target, said))
    if target.key.kind and len(_ITEM_NUMBER.findall(text)) > 1:
        text = _ITEM_NUMBER.sub("", text)
    outline, sentences, start = text if target.value else _outline(text, target.key), [], 0
    for end, following in [*(gap.span() for gap in _SENTENCE_END.finditer(outline)), (len(text), len(text))]:
        if re.search(r"[\w§¤]", outline[start:end]):
            sentences.append(Sentence(text, outline).cut(max(start, end - LONGEST_SENTENCE), end))
        start = following
    return sentences[-_MOST_SENTENCES:]


def _from_json(target: Target, said: str) -> str:
    """Return the field of a JSON reply that is named as the answer, or else its only field of the key's type."""
    if not is_json(said):
        return said
    try:
        fields = json.loads(said[said.index("{") : said.rindex("}") + 1], parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return said
    named = {name.lower().replace(" ", "_"): value for name, value in fields.items()}
    fitting = [
        value
        for name, value in named.items()
        if isinstance(value, str)
        and not _REMARK.search(name)
        and bool(re.match(r"\W?[0-9]", value)) == bool(target.value)
    ]
    answers = [named[name] for name in _ANSWER_FIELDS if name in named]
    answer = answers[0] if answers else fitting[0] if len(fitting) == 1 else said
    if isinstance(answer, list):
        return ", ".join(map(str, answer))
    unit = named.get("unit") if target.value and answer is not said else None
    return "unknown" if answer is None else f"{answer} {unit}" if isinstance(unit, str) else str(answer)


def _boxes_marked(said: str) -> str:
    """Return the reply as plain text, in which a tagged answer is a final one and a box is between `⟦` and `⟧`."""
    said = ANSWER_TAG.sub(lambda tag: f"\nFinal answer: {tag[2]}\n", said)
    pieces = BOX.split(re.sub(rf"\$(?=\\(?:boxed|fbox))({BOX.pattern}) ?\$", r"\1", said))
    boxes = [f"⟦{without_latex(plain_text(a or b))}⟧" for a, b in zip(pieces[1::3], pieces[2::3], strict=True)]
    return "".join(plain_text(piece) + box for piece, box in zip(pieces[::3], [*boxes, ""], strict=True))


def _outline(text: str, key: Key) -> str:
    tokens = [token for token in tokens_of(blanked(text, _POSSESSIVE)) if token[2] not in FILLERS]
    words, spans = [word for _, _, word in tokens], []
    whole = [(name, "§") for right in key.answers for name in name_forms(blanked(plain_text(right), _POSSESSIVE), key)]
    whole += [(words_of(blanked(plain_text(rival), _POSSESSIVE)), "¤") for rival in key.rivals]
    for name, sign in sorted((one for one in whole if one[0]), key=lambda one: -len(one[0])):
        for at in range(len(words)):
            if words[at : at + len(name)] == name:
                start, end = tokens[at][0], tokens[at + len(name) - 1][1]
                spans.append((start, end + (text[end : end + 1] == ")" and "(" in text[start:end]), sign))
                words[at : at + len(name)] = [""] * len(name)
    return masked(text, spans)
