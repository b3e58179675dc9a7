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
    """A reply that begins with one of the two."""
    first = folded(text).removeprefix("answer ").partition(" ")[0]
    if first not in ("yes", "no"):
        raise BadReply("answer yes or no")
    return first == "yes"


class Verdict(NamedTuple):
    """One reply."""

    reply: str  # a letter of the question's own options, `unknown`, `yes` or `no`
    steps: str = ""
    flaw: str = ""


@dataclass
class Hearing:
    """One question before the judge."""

    finished: Finished
    asker: Asker
    prompts: Prompts
    blobs: Blobs

    @cached_property
    def sources(self) -> dict[str, list[Part]]:
        """The very files that are released."""
        return {
            one.name: source_parts(
                one.name, one.label, one.caption, one.kind, self.finished.content(one.file, self.blobs)
            )
            for one in self.finished.question.evidence
        }

    def answer(self, prompt: str, shown: Sequence[str], turn: int, guess: str) -> Verdict:
        """The judge's choice among the options, rotated by `turn` places. Nothing sent depends on the key."""
        letters = LETTERS[turn:] + LETTERS[:turn]  # the question's own, in the order shown
        options = [self.finished.question.options[LETTERS.index(letter)] for letter in letters]

        def own(letter: str | None) -> str:
            return UNKNOWN if letter is None or letter == UNKNOWN else letters[LETTERS.index(letter)]

        def read(reply: dict[str, Any]) -> Verdict:
            flaw = "" if reply.get("sound", True) else reply["flaw"].strip() or "it gives no reason"
            return Verdict(own(reply["answer"]), reply["steps"], flaw)

        plain = (lambda text: Verdict(own(chosen_letter(text, options)))) if self._plain else None
        return self.asker.ask(self.prompts[prompt].call(self._parts(shown, options), read, Verdict(guess), plain=plain))

    def confirm(self, prompt: str, *more: Part) -> Verdict:
        """The judge's yes or no, given every source."""

        def verdict(yes: bool, steps: str = "") -> Verdict:
            return Verdict("yes" if yes else "no", steps)

        parts = [*self._parts(list(self.sources), self.finished.question.options), *more]
        plain = (lambda text: verdict(yes_or_no(text))) if self._plain else None
        call = self.prompts[prompt].call(
            parts, lambda reply: verdict(reply["yes"], reply["steps"]), verdict(True), plain=plain
        )
        return self.asker.ask(call)

    def check(self, name: str, prompt: str, verdicts: Sequence[Verdict], passed: bool) -> Check:
        """The record of a trial."""
        note = "" if passed else next((one.flaw for one in verdicts if one.flaw), verdicts[-1].steps)
        return Check(
            name=name,
            model=self.asker.settings.name_of("judge"),
            prompt=self.prompts[prompt].id,
            replies=tuple(one.reply for one in verdicts),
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
