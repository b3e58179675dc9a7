"""What one reply is worth."""

from __future__ import annotations

import re
from itertools import permutations
from string import ascii_uppercase
from typing import Literal, NamedTuple

from vqaforge.evaluate.dataset import Sample
from vqaforge.evaluate.metrics import anls, normalize_answer
from vqaforge.evaluate.predictions import Prediction
from vqaforge.evaluate.wording import UNABLE
from vqaforge.llm.call import BadReply
from vqaforge.llm.reading.letter import chosen_letter
from vqaforge.llm.reading.reasoning import ANSWER_TAG, BOX, without_latex, without_reasoning

MarkOutcome = Literal["right", "wrong", "unable", "unparsed", "failed", "missing"]
_UNABLE = re.compile(UNABLE.lower())
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s|(?<![:\n])\n")
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[mK]|\x00")
_MAX_PARTS = 6


class Mark(NamedTuple):
    outcome: MarkOutcome
    parsed: str | None = None  # the letter of the question's own option, or the answer's words
    anls: float = 0.0
    anls_paper: float = 0.0


def rotated(options: tuple[str, ...], rotation: int) -> tuple[str, ...]:
    turn = rotation % max(1, len(options))
    return options[turn:] + options[:turn]


def mark(entry: Sample, prediction: Prediction) -> Mark:
    """Read a reply and score it. A model's reasoning and its end tokens are no part of its answer."""
    if prediction.failed:
        return Mark("failed")
    reply = without_reasoning(_TERMINAL_CODES.sub("", prediction.reply))
    if entry.options:
        return _choice(entry, reply, prediction)
    if not (reply := _unwrapped(reply)):
        return Mark("unparsed")
    answers = accepted_answers(entry)
    right = normalize_answer(reply) in map(normalize_answer, answers)
    outcome: MarkOutcome = (
        "right" if right else "unable" if normalize_answer(reply).rstrip(".") == UNABLE.lower() else "wrong"
    )
    scored = prediction.reply if reply == prediction.reply.strip() else reply  # the challenge counts padding
    return Mark(outcome, reply, anls(scored, answers), anls(scored, answers, paper=True))


def _unwrapped(reply: str) -> str:
    """Return the open answer that a reply tags or boxes, or else the whole reply. Several different ones give ""."""
    tagged = {tag[2] for tag in ANSWER_TAG.finditer(reply)} or {reply}
    boxed = {without_latex(latex) or words.strip() for text in tagged for latex, words in BOX.findall(text)}
    answers = boxed or tagged
    return answers.pop() if len(answers) == 1 else ""


def _choice(entry: Sample, reply: str, prediction: Prediction) -> Mark:
    options = rotated(entry.options, prediction.rotation)
    try:
        shown = chosen_letter(reply, options, unable=_UNABLE)
        # A reply that was cut off may be reasoning whose opening tag was in the prompt, so its choice must lead.
        if prediction.cut and chosen_letter(_SENTENCE_END.split(reply)[0], options, unable=_UNABLE) != shown:
            return Mark("unparsed")
    except BadReply:
        return Mark("unparsed")
    if shown is None:
        return Mark("unable")
    letter = ascii_uppercase[(ascii_uppercase.index(shown) + prediction.rotation) % len(entry.options)]
    return Mark("right" if letter in entry.answers else "wrong", letter)


def accepted_answers(entry: Sample) -> tuple[str, ...]:
    """The answers that count: those listed, and a multi-span's parts in any order."""
    if not any("multi" in source.casefold() for source in entry.tags.get("answer_source", ())):
        return entry.answers
    lists = {tuple(sorted(answer.split(", "))) for answer in entry.answers}
    orders = (", ".join(order) for parts in lists if len(parts) <= _MAX_PARTS for order in permutations(parts))
    return (*entry.answers, *orders)
