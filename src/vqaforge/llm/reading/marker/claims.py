"""Which sentences of a reply give its answer, and whether a later one unsettles that."""

from __future__ import annotations

import re
from typing import NamedTuple

from vqaforge.llm.reading.marker.compare import like_values, parse_answer
from vqaforge.llm.reading.marker.cues import (
    APPOSITION,
    ASIDE,
    CAVEAT,
    CHATTER,
    CONCLUDES,
    CORRECTED,
    ESTIMATE,
    GUESS,
    LEADS_IN,
    NO_NAMES,
    OFFERS,
    RETRACTED,
    STATED,
    SUPPOSED,
    TOP,
    UNABLE,
    VERB,
)
from vqaforge.llm.reading.marker.number_words import in_digits
from vqaforge.llm.reading.marker.sentences import Sentence, Target
from vqaforge.llm.reading.marker.stated_value import candidate_values
from vqaforge.llm.reading.marker.text import bare_text, blanked, words_of
from vqaforge.llm.reading.marker.values import Value, values_in
from vqaforge.llm.reading.marker.working import is_derived, is_result, within


class _Weight(NamedTuple):
    """How much a sentence looks like the answer. Each sign outweighs those after it."""

    fit: int  # 1 if it has the right kind of answer, and 2 if that has the key's unit too
    result: int  # signs of a result
    derived: bool  # its last value follows from earlier ones
    shared: int  # words of the question


def since_correction(sentences: list[Sentence]) -> list[Sentence]:
    """Drop all that precedes the last place where a reply corrects itself."""
    for at in range(len(sentences) - 1, 0, -1):
        if cue := CORRECTED.match(sentences[at].outline):
            return [sentences[at].cut(cue.end()), *sentences[at + 1 :]]
    return sentences


def stated_claims(target: Target, sentences: list[Sentence]) -> list[tuple[int, Sentence]]:
    """Return the answers that the reply gives as such. A final one overrules others, and a stated one a box."""
    claims: list[tuple[int, int, Sentence]] = []
    for at, one in enumerate(sentences):
        cues = [cue for cue in STATED.finditer(one.outline) if not SUPPOSED.search(one.outline[: cue.start()])]
        if cues and (cues[0].end() < len(one.text) or cues[0][0].strip("⟫ ")[-1] == ":" or len(one.text) < 16):
            place, claim = at, one.cut(cues[0].end())
            if not re.search(r"[\w§¤]", claim.outline) and sentences[at + 1 :]:
                place, claim = at + 1, sentences[at + 1]
            if _has_answer(target, claim) or UNABLE.search(claim.outline):
                claims.append((3 if cues[0]["final"] else 2, place, claim))
        elif "⟦" in one.text:
            claims.append((2 if CONCLUDES.search(one.outline) else 1, at, one))
    strongest = max((rank for rank, _, _ in claims), default=0)
    first = next((at for at, claim in enumerate(claims) if claim[0] == strongest), 0)
    return [(at, claim) for _, at, claim in claims[first:]]


def implied_claims(target: Target, sentences: list[Sentence]) -> list[tuple[int, Sentence]]:
    """Return the sentence that answers, where none says that it does."""
    telling = [(at, one) for at, one in enumerate(sentences) if _has_answer(target, one)]
    if any(map(declines, sentences)):
        telling = _despite_declining(target, sentences)
    telling = [(at, one) for at, one in telling if not LEADS_IN.search(one.text)] or telling
    concluding = [(at, one.cut(cues[-1].end())) for at, one in telling if (cues := [*CONCLUDES.finditer(one.outline)])]
    concluding = [(at, one) for at, one in concluding if _has_answer(target, one)]
    if target.key.kind == "text":
        concluding = [(at, one) for at, one in concluding if _name_weight(target, one).fit or _is_bare(target, one)]
    bare = [(at, one) for at, one in telling if _is_bare(target, one) and not (at and OFFERS.search(one.outline))]
    if any(at in (0, len(sentences) - 1) for at, _ in bare):
        return sorted([*bare, *(one for one in concluding[-1:] if one[0] > bare[0][0])])
    if concluding or not telling:
        return concluding[-1:]
    telling = [(at, one) for at, one in telling if not OFFERS.search(one.outline)] or telling
    weights = _weights(target, [one for _, one in telling])
    most = max(weights)
    best = [one for one, weight in zip(telling, weights, strict=True) if weight == most]
    return best[-1:] if most.result and target.value else best


def _despite_declining(target: Target, sentences: list[Sentence]) -> list[tuple[int, Sentence]]:
    """Return the guesses of a reply that declines, or its estimates if it only declines to be exact.

    All else in it is the working that failed.
    """
    is_caveat = all(CAVEAT.search(one.outline) for one in sentences if declines(one))
    kept = []
    for at, one in enumerate(sentences):
        if cue := GUESS.search(one.outline):
            kept.append((at, one.cut(cue.end())))
        elif is_caveat and (re.search(f"(?i){ESTIMATE}", one.outline) or CONCLUDES.search(one.outline)):
            kept += [(at, one)] if _has_keys_unit(target, one) else []
    return [(at, one) for at, one in kept if _has_answer(target, one) and not declines(one)]


def _has_keys_unit(target: Target, sentence: Sentence) -> bool:
    return not (target.value and target.value.unit) or _weights(target, [sentence])[0].fit == 2


def _weights(target: Target, sentences: list[Sentence]) -> list[_Weight]:
    if not (right := target.value):
        return [_name_weight(target, one) for one in sentences]
    weights, earlier = [], list[Value]()
    for sentence in sentences:
        text = in_digits(sentence.outline, target.key.language)
        values = values_in(blanked(text, ASIDE), target.key.language)
        values = [one for one in values if one.unit in ("", right.unit) or not right.unit]
        fitting = [one for one in values if (one.form == "place") == (right.form == "place")]
        fit = bool(fitting) + any(one.unit == right.unit for one in fitting if right.unit)
        concludes = any(is_result(text, one) for one in values)
        concludes |= target.key.kind in ("date", "duration") and bool(TOP.search(sentence.outline))
        bold = any(within(text, one, "⟪⟫") and "⟫:" not in text and ":⟫" not in text for one in values)
        earlier += [one for one in values if one.start or len(values) == 1]  # not a step's number
        derived = bool(values) and is_derived(earlier[:-1], values[-1])
        weights.append(_Weight(fit, 2 * bold + concludes, derived, _shared_words(target, text)))
    return weights


def _name_weight(target: Target, sentence: Sentence) -> _Weight:
    text = sentence.outline
    names = re.findall(r"[§¤]|\b[A-Z][a-z]+\b(?! [0-9])", text)
    fits = any(name not in f"{target.wording} {NO_NAMES}" for name in names)
    tops = {word.lower() for word in TOP.findall(text)}
    as_asked, bold = bool(tops & set(words_of(target.wording))), bool(re.search("⟪[^⟫:]+⟫(?!:)", text))
    return _Weight(fits, 3 * bold + bool(tops) + as_asked, False, _shared_words(target, text))


def _shared_words(target: Target, text: str) -> int:
    return len({word for word in words_of(text) if len(word) > 3} & set(words_of(target.wording)))


def _has_answer(target: Target, sentence: Sentence) -> bool:
    if target.value and target.key.kind:
        return bool(candidate_values(target, in_digits(sentence.text, target.key.language))[1])
    return bool(re.search(r"\w", sentence.text)) and not CHATTER.match(sentence.text)


def _is_bare(target: Target, sentence: Sentence) -> bool:
    text = blanked(sentence.outline, ASIDE)
    if "|" in text:  # a row of a table
        return False
    if target.value:
        answer = parse_answer(bare_text(APPOSITION.split(text)[0]), target.key.language)
        return len(answer.values) == 1 and len(answer.words) <= 2 and not answer.leading
    return len(text.split()) <= 5 and not VERB.search(text) and not re.search(r"[:=]|- [0-9]", text)


def unsettles(target: Target, later: Sentence) -> bool:
    """Tell whether a sentence after the answer takes that back or offers another."""
    if RETRACTED.search(later.outline):
        return True
    if not OFFERS.search(later.outline):
        return False
    if target.value:
        text = in_digits(later.text, target.key.language)
        return any(not like_values(target.value, one, target.key) for one in candidate_values(target, text)[1])
    subject = re.match(r"([A-Z]\w+) (?:is|could|might|may)\b", later.outline)
    if subject and subject[1] not in NO_NAMES.split():
        return True
    return bool(re.search(r"¤|(?<=.)\b[A-Z][a-z]|(?i:\A\W*(?:or|maybe|perhaps)\b|also be)", later.outline))


def declines(sentence: Sentence) -> bool:
    return UNABLE.search(sentence.outline) is not None
