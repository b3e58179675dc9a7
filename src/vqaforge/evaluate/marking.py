"""What one reply is worth."""

from __future__ import annotations

import re
from itertools import permutations
from string import ascii_uppercase
from typing import Literal, NamedTuple

from vqaforge.evaluate.anls import anls, plain
from vqaforge.evaluate.dataset import Entry
from vqaforge.evaluate.predictions import Prediction
from vqaforge.evaluate.wording import UNABLE
from vqaforge.models.chat.call import BadReply
from vqaforge.models.chat.reading import without_thoughts
from vqaforge.questions.written.letter import chosen_letter

Outcome = Literal["right", "wrong", "unable", "unparsed", "failed", "missing"]
_UNABLE = re.compile(UNABLE.lower())
_MOST_PARTS = 6


class Mark(NamedTuple):
    """A reply, read and scored. Only `right` earns accuracy."""

    outcome: Outcome
    parsed: str | None = None  # the letter of the question's own option, or the answer's words
    anls: float = 0.0
    anls_paper: float = 0.0


def rotated(options: tuple[str, ...], rotation: int) -> tuple[str, ...]:
    """As they are shown."""
    turn = rotation % max(1, len(options))
    return options[turn:] + options[:turn]


def mark(entry: Entry, prediction: Prediction) -> Mark:
    """A model's thinking aloud is no part of its answer."""
    if prediction.failed:
        return Mark("failed")
    reply = without_thoughts(prediction.reply) if re.search("</?think", prediction.reply) else prediction.reply
    if entry.options:
        return _choice(entry, reply, prediction.rotation)
    if not reply.strip():
        return Mark("unparsed")
    answers = every_order(entry)
    right = plain(reply) in map(plain, answers)
    outcome: Outcome = "right" if right else "unable" if plain(reply).rstrip(".") == UNABLE.lower() else "wrong"
    return Mark(outcome, reply.strip(), anls(reply, answers), anls(reply, answers, paper=True))


def _choice(entry: Entry, reply: str, rotation: int) -> Mark:
    try:
        shown = chosen_letter(reply, rotated(entry.options, rotation), unable=_UNABLE)
    except BadReply:
        return Mark("unparsed")
    if shown is None:
        return Mark("unable")
    letter = ascii_uppercase[(ascii_uppercase.index(shown) + rotation) % len(entry.options)]
    return Mark("right" if letter in entry.answers else "wrong", letter)


def every_order(entry: Entry) -> tuple[str, ...]:
    """The answers that count: those listed, and a multi-span's parts in any order."""
    if not any("multi" in source.casefold() for source in entry.tags.get("answer_source", ())):
        return entry.answers
    lists = {tuple(sorted(answer.split(", "))) for answer in entry.answers}
    orders = (", ".join(order) for parts in lists if len(parts) <= _MOST_PARTS for order in permutations(parts))
    return (*entry.answers, *orders)
