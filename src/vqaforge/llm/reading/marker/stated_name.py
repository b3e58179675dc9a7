"""Which name a sentence gives as its answer."""

from __future__ import annotations

import re

from vqaforge.llm.reading.marker.cues import (
    ALTERNATIVE,
    APPOSITION,
    ASIDE,
    COPULA,
    DENIED_AFTER,
    DENIED_BEFORE,
    HEDGING,
    NO_NAMES,
    OFFERS,
    SIDE_CLAUSE,
    TOP,
    VERB,
)
from vqaforge.llm.reading.marker.key import UNPARSED, Verdict
from vqaforge.llm.reading.marker.matching import DESIGNATIONS, TELLING, is_right
from vqaforge.llm.reading.marker.sentences import Sentence, Target
from vqaforge.llm.reading.marker.text import bare_text, blanked, words_of

_NAME_BEFORE = re.compile(
    rf"(?i)(?:\A(?:only)?|[,;] ?| - |{COPULA}|\b(?:that|think|believe|but|so|by|in|on|at|from|against|vs\.?|versus|for"
    r"|(?:goes|went|away|home|belong\w*) to|fac(?:ed|ing)|played|hosted|met|called|named|hands of))"
    rf"{HEDGING}(?: ?\b(?:state|city|town|township|municipality|month"
    r"|district|county|team|club|country|region|province) of)?"
    r"(?: (?:no\. |#)[0-9]+)?[ \"'⟪⟫⟦]*\Z"
)
_LOST_TO = re.compile(r"(?i)\b(?:lost|loss|defeat)\b[^,;]{0,20} to (?:the )?⟪?\Z")
_SUBJECT = re.compile(r"\W*(?:The |(?:It|That) (?:is|was|would be) (?:the )?)?([A-Z]\w+(?: [A-Z]\w+)*)")
_SETS_APART = re.compile(
    r"(?i)n't|\b(?:no|not|nobody|never|neither|but|other|apart|besides|without|second|third|runner|also|between)\b"
    r"|. only\b|\b(?:exclud|check|consider|start|begin|compar|look|rul|ignor|skip)"
)
_RUNNER_UP = re.compile(
    r"(?i)(?:\A|(?<=[,;]))[^,;]*\b(?:(?:second|third|next)[ -](?:\w+est|most)|(?:is|was|came) second|runner-up)\b[^,;]*"
)


def offers_names(target: Target, claim: Sentence) -> bool:
    """Tell whether a sentence offers more than one name."""
    outline = claim.outline
    is_about_names = target.key.kind or re.search("[§¤⟦]", outline) or len(outline.split()) <= 5
    if is_about_names and ALTERNATIVE.search(blanked(outline, SIDE_CLAUSE)):
        return True
    offers_another = "§" in outline and OFFERS.search(outline, outline.index("§"))
    return bool(offers_another or re.search(r"§ \(¤+\)|¤ \(§+\)", outline))


def read_name(target: Target, claim: Sentence) -> Verdict:
    """Mark a sentence by the name that it is about, or arrives at."""
    outline = claim.outline
    outside = blanked(outline, ASIDE)
    head = APPOSITION.split(outline)[0]
    names_another = re.match(r"\W+¤|; [A-Z]\w+\W*\Z", outline[len(head) :])
    if head != outline and not names_another and is_right(bare_text(claim.text[: len(head)]), target.key):
        return Verdict("right", claim.text[: len(head)])
    main = blanked(outside, SIDE_CLAUSE)
    if target.key.kind and not re.search(r"(?i)\b(?:2|3)(?:nd|rd|th)\b|runner|next", target.wording):
        main = blanked(main, _RUNNER_UP)
    named = [
        one for one in re.finditer("§+|¤+", main)
        if not DENIED_BEFORE.search(main[: one.start()]) and not DENIED_AFTER.match(main, one.end())
    ]  # fmt: skip
    if any(_is_listed(main, one) for one in named):
        return UNPARSED if target.key.kind else Verdict("wrong", claim.text)
    standing = [one for one in named if _stands_alone(target, main, one) or main.endswith(" and ¤", 0, one.start() + 1)]
    if not standing and len(named) == 1 and _is_only_name(target, claim, main, named[0]):
        standing = named
    topmost = [one for one in standing if TOP.search(re.split("[,;§¤]", main[one.end() :])[0])]
    closing = [one for one in standing if re.search(rf"(?i)(?:{COPULA}){HEDGING}[ ⟪]*\Z", main[: one.start()])]
    chosen = closing or topmost or standing
    if len({one[0][0] for one in chosen}) > 1:
        return UNPARSED
    if chosen:
        return Verdict("right" if "§" in chosen[0][0] else "wrong", claim.text[chosen[0].start() : chosen[0].end()])
    return Verdict("wrong", claim.text)


def _stands_alone(target: Target, main: str, name: re.Match[str]) -> bool:
    """Tell whether a name is what a sentence is about or arrives at, and not a piece of a longer name."""
    before, after = main[: name.start()], main[name.end() :].lstrip("⟫\"'")
    if _LOST_TO.search(before) and re.search(r"(?i)\b(?:defeat|los[est]+|whom|opponent)\b", target.wording):
        return True
    if not _NAME_BEFORE.search(before) or re.match(r"[-/]\w| [0-9]+\W*\Z", after):
        return False
    first = re.search(r"(?:[,;]|\bbut)(?: the)? ⟪?\Z", before) and VERB.search(before) and _SUBJECT.match(before)
    if first and first[1] not in f"{target.wording} {NO_NAMES}" and not TOP.search(after):
        return False  # the sentence is about another name, and goes on to this one
    is_answer = re.search(r"(?:\bthink|\A[\w ⟪]+:)\W*\Z", before) is not None
    is_full_name = target.key.rivals and all(" " in right for right in target.key.answers)
    following = None if is_full_name and after.startswith((" of ", " from ")) else re.match(r" ([^\W\d_]+)", after)
    if following and following[1].lower() not in f"{DESIGNATIONS} with at by in on for".split():
        return following[1].islower() and bool(VERB.search(main) or len(main.split()) > 3)
    return bool(VERB.search(main)) or not re.search(r"\w", _NAME_BEFORE.sub("", before)) or is_answer


def _is_only_name(target: Target, claim: Sentence, main: str, name: re.Match[str]) -> bool:
    """Tell by the capitals whether a sentence brings in no name but this one, with which a clause ends."""
    if not target.key.kind or not claim.text[name.start()].isupper() or _SETS_APART.search(main):
        return False
    before, after = main[: name.start()], main[name.end() :]
    if re.search(r"(?:[-/]|\b[A-Z][\w.]* (?:of )?)\Z", re.sub(rf"\A(?:{NO_NAMES.replace(' ', '|')}) ", "", before)):
        return False
    if not re.match(r"\W*\Z|,| [0-9]+-[0-9]", after) or set(words_of(before)[-1:]) & set(TELLING.split()):
        return False
    known = set(words_of(f"{target.wording} {NO_NAMES}"))
    return all(set(words_of(word)) <= known | {"the"} for word in re.findall(r"\b[A-Z][a-z]+", main))


def _is_listed(main: str, name: re.Match[str]) -> bool:
    """Tell whether a name stands in a list of names."""
    joint = r"[⟫\"]?(?:,? (?:and|&) |, |; (?!the )| ?/ ?| - (?=[§¤]))(?:the )?[⟪\"]?"
    before = re.search(rf"(?:[§¤]|(?:\A|(?:{COPULA}) )(?:[A-Z][\w.]* ?){{1,4}}){joint}\Z", main[: name.start()])
    opener = re.search(
        r"(?i)\b(?:\w+ly|so|thus|hence|therefore|overall|however|yes|well|here|no)\W*\Z", main[: name.start()]
    )
    return bool((before and not opener) or re.match(rf"{joint}(?:[§¤]|[A-Z])", main[name.end() :]))
