"""Putting one question to the judge, with all of its sources, some or none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from vqaforge.llm.asker import Asker
from vqaforge.llm.call import BadReply, Part
from vqaforge.llm.prompts import Prompts, quote
from vqaforge.llm.reading.letter import chosen_letter
from vqaforge.proof.data import LETTERS
from vqaforge.questions.entities import folded
from vqaforge.questions.finish import Finished
from vqaforge.questions.written.material import source_parts
from vqaforge.release.question import LONGEST_NOTE, UNKNOWN, Check
from vqaforge.store.blobs import Blobs


def yes_or_no(text: str) -> bool:
    """Read a reply that begins with yes or no."""
    first = folded(text).removeprefix("answer ").partition(" ")[0]
    if first not in ("yes", "no"):
        raise BadReply("answer yes or no")
    return first == "yes"


class JudgeReply(NamedTuple):
    """One reply of the judge, with its reasoning and any flaw that it sees in the question."""

    reply: str  # a letter of the question's own options, `unknown`, `yes` or `no`
    steps: str = ""
    flaw: str = ""


@dataclass
class Hearing:
    """The judge model, ready to be asked about one question."""

    finished: Finished
    asker: Asker
    prompts: Prompts
    blobs: Blobs

    @cached_property
    def sources(self) -> dict[str, list[Part]]:
        """The request parts that show each source, made from the very files that are released."""
        return {
            one.name: source_parts(
                one.name, one.label, one.caption, one.kind, self.finished.content(one.file, self.blobs)
            )
            for one in self.finished.question.evidence
        }

    def answer(self, prompt: str, shown: Sequence[str], turn: int, guess: str) -> JudgeReply:
        """Have the judge choose among the options, rotated by `turn` places. Nothing sent depends on the key."""
        letters = LETTERS[turn:] + LETTERS[:turn]  # the question's own, in the order shown
        options = [self.finished.question.options[LETTERS.index(letter)] for letter in letters]

        def own(letter: str | None) -> str:
            return UNKNOWN if letter is None or letter == UNKNOWN else letters[LETTERS.index(letter)]

        def read(reply: dict[str, Any]) -> JudgeReply:
            flaw = "" if reply.get("sound", True) else reply["flaw"].strip() or "it gives no reason"
            return JudgeReply(own(reply["answer"]), reply["steps"], flaw)

        plain = (lambda text: JudgeReply(own(chosen_letter(text, options)))) if self._plain else None
        return self.asker.ask(
            self.prompts[prompt].call(self._parts(shown, options), read, JudgeReply(guess), plain=plain)
        )

    def confirm(self, prompt: str, *more: Part) -> JudgeReply:
        """Ask the judge a yes-or-no question, with every source shown."""

        def to_reply(yes: bool, steps: str = "") -> JudgeReply:
            return JudgeReply("yes" if yes else "no", steps)

        parts = [*self._parts(list(self.sources), self.finished.question.options), *more]
        plain = (lambda text: to_reply(yes_or_no(text))) if self._plain else None
        call = self.prompts[prompt].call(
            parts, lambda reply: to_reply(reply["yes"], reply["steps"]), to_reply(True), plain=plain
        )
        return self.asker.ask(call)

    def check(self, name: str, prompt: str, replies: Sequence[JudgeReply], passed: bool) -> Check:
        """Make the record of one check, which is released with the question."""
        note = "" if passed else next((one.flaw for one in replies if one.flaw), replies[-1].steps)
        return Check(
            name=name,
            model=self.asker.settings.name_of("judge"),
            prompt=self.prompts[prompt].id,
            replies=tuple(one.reply for one in replies),
            passed=passed,
            note=" ".join(note.split())[:LONGEST_NOTE],
        )

    @property
    def _plain(self) -> bool:
        return self.asker.settings.is_plain("judge")

    def _parts(self, shown: Sequence[str], options: Sequence[str]) -> list[Part]:
        asked = (
            quote("question", self.finished.question.question),
            quote("options", dict(zip(LETTERS, options, strict=True))),
        )
        return [*(part for name in shown for part in self.sources[name]), "\n".join(asked)]
