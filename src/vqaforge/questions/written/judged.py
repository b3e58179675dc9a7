"""Questions that a model writes together with their options and key. Nothing but the judge checks them."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from vqaforge.core.errors import Rejected
from vqaforge.core.numbers import read_quantity
from vqaforge.llm.call import BadReply
from vqaforge.llm.reading.structured import one_line
from vqaforge.proof.data import LETTERS, Answer
from vqaforge.questions.draft import Keyed
from vqaforge.questions.shortcuts import shortcut_credits
from vqaforge.questions.written.brief import Brief, mentions
from vqaforge.questions.written.equal_options import equal_options

_LONGEST_OPTION = 300
_PAPER = (("first-source", "a"), ("second-source", "b"), ("both-sources", "ab"))  # each skill, and what it needs
_LABEL = re.compile(r"\(?([A-D])[.):] ")
_ABOUT_OTHERS = re.compile(
    r"(?i:(?:all|none|both|neither) of (?:the above|these|them))|(?:(?i:both) )?[A-D] and [A-D]\.?$"
)


class Turned(NamedTuple):
    """A question that goes no further."""

    wording: str
    why: Rejected


def write_judged(brief: Brief) -> list[Keyed | Turned]:
    """Questions on a pair with a picture whose numbers are not known."""
    return _write(brief, "write_judged", [_PAPER[2]] * brief.desk.recipe.writing.per_pair)


def write_as_paper(brief: Brief) -> list[Keyed | Turned]:
    """WikiMixQA's three: one on each source, and one on both."""
    return _write(brief, "write_paper", list(_PAPER))


def stand_ins(brief: Brief, count: int) -> list[Keyed]:
    """What a dry run shows the judge: as much text as real questions on the pair would be."""
    evidence = tuple(exhibit.evidence for exhibit in brief.exhibits)
    names = " and ".join(exhibit.phrase for exhibit in brief.exhibits)
    wording = f"In {brief.desk.article.document.title}, what would a reader of {names} be asked to work out"
    return [
        Keyed("both-sources", f"{wording}, in question {n}?", tuple("1234"), "A", "", evidence, {})
        for n in range(count)
    ]


def _write(brief: Brief, name: str, kinds: list[tuple[str, str]]) -> list[Keyed | Turned]:
    desk, prompt = brief.desk, brief.desk.prompts[name]

    def read(reply: dict[str, Any]) -> list[dict[str, Any]] | None:
        return [item | {"options": _options(item["options"])} for item in reply["questions"]]

    written = desk.asker.ask(prompt.call(brief.material, read, None, count=len(kinds), language=desk.language))
    if written is None:
        return [*stand_ins(brief, len(kinds))]
    results: list[Keyed | Turned] = []
    for item, (skill, needed) in zip(written, kinds, strict=False):
        try:
            wording = brief.wording(item["question"], brief.exhibits, "" if name == "write_paper" else needed)
            options, answer = _shuffled(brief, wording, item["options"], item["answer"])
            told = brief.explanation(item["explanation"], brief.exhibits), tuple(e.evidence for e in brief.exhibits)
            results.append(
                Keyed(skill, wording, options, answer, *told, _shortcuts(options, answer), author=desk.author(prompt))
            )
        except Rejected as rejected:
            results.append(Turned(item["question"], rejected))
    return results


def _options(texts: list[str]) -> list[str]:
    options = [one_line(text, "an option", _LONGEST_OPTION) for text in texts]
    if all(
        (label := _LABEL.match(option)) and label[1] == letter for letter, option in zip(LETTERS, options, strict=True)
    ):
        options = [_LABEL.sub("", option, count=1) for option in options]
    if len({option.casefold().rstrip(".") for option in options}) < len(LETTERS):
        raise BadReply(f"the options {options} are not four different ones")
    return options


def _shuffled(brief: Brief, wording: str, options: list[str], answer: str) -> tuple[tuple[str, ...], str]:
    """Models favour a letter for the key."""
    key = options[LETTERS.index(answer)]
    if any(map(_ABOUT_OTHERS.match, options)):
        raise Rejected("bad-options", "an option speaks of the others")
    if equal := equal_options(options):
        raise Rejected("bad-options", f"{equal[0]!r} and {equal[1]!r} are the same")
    if len(key) > 4 and [option for option in options if mentions(wording, option)] == [key]:
        raise Rejected("key-in-question", f"the wording contains the answer, {key!r}")
    shuffled = brief.rng(wording).sample(options, len(options))
    return tuple(shuffled), LETTERS[shuffled.index(key)]


def _shortcuts(options: tuple[str, ...], answer: str) -> dict[str, float]:
    """The rules that need no data: a letter, length and size."""
    numbers = [q.with_point for option in options if (q := read_quantity(option)) and q.with_point is not None]
    values: list[Answer] = [*numbers] if len(set(numbers)) == len(options) else [*options]
    return shortcut_credits(options, values, answer, {}, {})
