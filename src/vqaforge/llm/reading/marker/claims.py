"""Which sentences of a reply give its answer, and whether a later one unsettles that."""

from __future__ import annotations

import re

from vqaforge.llm.reading.marker.compare import like_values, parse_answer
from vqaforge.llm.reading.marker.cues import (
    ASIDE,
    CHATTER,
    CONCLUDES,
    CORRECTED,
    GUESS,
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
from vqaforge.llm.reading.marker.stated_value import candidate_values, is_result, within
from vqaforge.llm.reading.marker.text import bare_text, blanked, words_of
from vqaforge.llm.reading.marker.values import values_in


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
    if any(map(declines, sentences)):  # what follows is the working that failed, unless it is a guess
        turns = ((at, one, GUESS.search(one.outline)) for at, one in enumerate(sentences))
        guesses = [(at, one.cut(cue.end())) for at, one, cue in turns if cue]
        return [(at, one) for at, one in guesses if _has_answer(target, one) and not declines(one)]
    telling = [(at, one) for at, one in telling if not one.text.rstrip("⟫").endswith((":", "?"))] or telling
    concluding = [(at, one.cut(cues[-1].end())) for at, one in telling if (cues := [*CONCLUDES.finditer(one.outline)])]
    concluding = [(at, one) for at, one in concluding if _has_answer(target, one)]
    bare = [(at, one) for at, one in telling if _is_bare(target, one)]
    if any(at in (0, len(sentences) - 1) for at, _ in bare):
        return sorted([*bare, *(one for one in concluding[-1:] if one[0] > bare[0][0])])
    if concluding or not telling:
        return concluding[-1:]
    weights = [_weight(target, one) for _, one in telling]
    best = [one for one, weight in zip(telling, weights, strict=True) if weight == max(weights)]
    return best[-1:] if max(weights)[1] and target.value else best


def _weight(target: Target, sentence: Sentence) -> tuple[bool, int, int]:
    """Weigh a sentence: has it the right kind of answer, signs of a result, and the words of the question?"""
    text = in_digits(sentence.outline, target.key.language)
    if target.value:
        values, units = values_in(blanked(text, ASIDE), target.key.language), ("", target.value.unit)
        fits = bool(values := [one for one in values if one.unit in units or not target.value.unit])
        concludes = any(is_result(text, one) for one in values)
        concludes |= target.key.kind == "date" and bool(TOP.search(text))
        bold = any(within(text, one, "⟪⟫") and "⟫:" not in text and ":⟫" not in text for one in values)
    else:
        names = re.findall(r"[§¤]|\b[A-Z][a-z]+\b(?! [0-9])", text)
        fits = any(name not in f"{target.wording} {NO_NAMES}" for name in names)
        concludes, bold = bool(TOP.search(text)), bool(re.search("⟪[^⟫:]+⟫(?!:)", text))
    shared = {word for word in words_of(text) if len(word) > 3} & set(words_of(target.wording))
    return fits, 2 * bold + concludes, len(shared)


def _has_answer(target: Target, sentence: Sentence) -> bool:
    if target.value and target.key.kind:
        return bool(candidate_values(target, in_digits(sentence.text, target.key.language))[1])
    return bool(re.search(r"\w", sentence.text)) and not CHATTER.match(sentence.text)


def _is_bare(target: Target, sentence: Sentence) -> bool:
    text = blanked(sentence.outline, ASIDE)
    if target.value:
        answer = parse_answer(bare_text(text), target.key.language)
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
    return bool(re.search(r"¤|(?<=.)\b[A-Z][a-z]|(?i:\A\W*(?:or|maybe|perhaps)\b|also be)", later.outline))


def declines(sentence: Sentence) -> bool:
    return UNABLE.search(sentence.outline) is not None
