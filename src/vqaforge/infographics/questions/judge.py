"""InfographicVQA's second stage, done by a model: it answers without the key, and then without the image."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from vqaforge.core.errors import Rejected
from vqaforge.infographics.questions.agree import matching
from vqaforge.infographics.questions.amounts import numbers_in
from vqaforge.infographics.questions.locate import OcrIndex
from vqaforge.infographics.questions.write import every_order
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import Part, Picture
from vqaforge.llm.prompts import Prompts, quote
from vqaforge.llm.reading.structured import checked_line
from vqaforge.recipe.sections import FilterSettings
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import DISAGREES, LONGEST_NOTE, OBJECTS, UNKNOWN, Check

WITH_IMAGE, WITHOUT_IMAGE = "judge_infographic", "judge_no_image"
CANNOT_ANSWER, NO_IMAGE = "cannot-answer", "no-image-needed"
_MEANS = {
    True: "Use what you know of the world, common sense, and hints in the wording.",
    False: "Leave aside any facts that you remember of the subject. Use only common sense and hints in the wording.",
}
_LONGEST_PART = 300


class _JudgeAnswer(NamedTuple):
    parts: tuple[str, ...]  # none if it cannot answer
    steps: str = ""
    flaw: str = ""


@dataclass(frozen=True)
class InfographicJudge:
    content: bytes
    page: OcrIndex
    asker: Asker
    prompts: Prompts
    settings: FilterSettings

    def rule(self, question: ImageQuestion) -> tuple[ImageQuestion, Rejected | None]:
        """Return the question with its checks and the judge's spelling of the answer, and any reason to reject it."""
        reply = self._ask(WITH_IMAGE, question, [Picture(self.content)], question.spans)
        variant = matching(question.spans, reply.parts, self.page, question.question)
        check = self._check("with-image", WITH_IMAGE, reply, bool(variant) and not reply.flaw)
        question = question.model_copy(update={"checks": (check,)})
        if reply.flaw:
            return question, Rejected(OBJECTS, check.note)
        if not reply.parts:
            return question, Rejected(CANNOT_ANSWER, check.note or "the judge finds no answer in the image")
        if not variant:
            detail = f"the key is {', '.join(question.spans)}, and it answers {check.replies[0]}. {check.note}"
            return question, Rejected(DISAGREES, detail.strip())
        answers = tuple(dict.fromkeys((*question.answers, *every_order([variant]))))
        question = question.model_copy(update={"answers": answers})
        if not self.settings.tries:
            return question, None
        reply = self._ask(WITHOUT_IMAGE, question, [], ())
        solved = any(matching(key, reply.parts, self.page, question.question) for key in (question.spans, variant))
        numbers = numbers_in(", ".join(question.spans))
        solved |= bool(numbers) and numbers == numbers_in(", ".join(reply.parts))  # a guess need not know the unit
        second = self._check("no-image", WITHOUT_IMAGE, reply, not solved)
        refusal = Rejected(NO_IMAGE, f"it answers {second.replies[0]} without it. {second.note}".strip())
        return question.model_copy(update={"checks": (check, second)}), refusal if solved else None

    def _ask(self, prompt: str, question: ImageQuestion, shown: list[Part], guess: tuple[str, ...]) -> _JudgeAnswer:
        """Put the question to the judge. Nothing that is sent depends on the key."""

        def read(reply: dict[str, Any]) -> _JudgeAnswer:
            flaw = "" if reply.get("sound", True) else reply["flaw"].strip() or "it gives no reason"
            return _JudgeAnswer(_parts(reply["answer"]), reply["steps"], flaw)

        plain = (lambda text: _JudgeAnswer(_parts([text.strip().rstrip(".")]))) if self._plain else None
        parts, means = [*shown, quote("question", question.question)], _MEANS[self.settings.memory]
        return self.asker.ask(self.prompts[prompt].call(parts, read, _JudgeAnswer(guess), plain=plain, means=means))

    def _check(self, name: str, prompt: str, reply: _JudgeAnswer, passed: bool) -> Check:
        return Check(
            name=name,
            model=self.asker.settings.name_of("judge"),
            prompt=self.prompts[prompt].id,
            replies=(", ".join(reply.parts) or UNKNOWN,),
            passed=passed,
            note="" if passed else " ".join((reply.flaw or reply.steps).split())[:LONGEST_NOTE],
        )

    @property
    def _plain(self) -> bool:
        return self.asker.settings.is_plain("judge")


def _parts(answer: list[str]) -> tuple[str, ...]:
    parts = tuple(checked_line(part, "each part of the answer", _LONGEST_PART) for part in answer if part.strip())
    return () if [part.casefold() for part in parts] == [UNKNOWN] else parts
