"""The filter stage: the judge's two trials of each question. What it refuses is kept whole."""

from __future__ import annotations

import json
from collections.abc import Iterable
from functools import partial

from vqaforge.core.errors import VqaforgeError
from vqaforge.infographics.questions.judge import CANNOT_ANSWER, WITH_IMAGE, WITHOUT_IMAGE, Bench
from vqaforge.infographics.questions.locate import Page
from vqaforge.ocr.text import Text
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import DISAGREES, OBJECTS
from vqaforge.store.cache import Ref, Reject
from vqaforge.store.scratch import DiskList
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.infographics.generate import GROUND
from vqaforge.tasks.infographics.hash import HASH, Hashed
from vqaforge.tasks.infographics.ocr import OCR

_ENOUGH_TO_TELL = 20  # questions


def _filter(work: Work, image: Hashed, text: Text, questions: list[ImageQuestion]) -> list[ImageQuestion] | None:
    bench = Bench(work.blobs.get(image.blob), Page(text), work.asker, work.prompts, work.recipe.filter)
    passed = []
    for question, refusal in work.each({one.part: partial(bench.rule, one) for one in questions}, str).values():
        if refusal:
            work.reject(question.part, refusal, json.dumps([question.model_dump_json(), {}]))
        else:
            passed.append(question)
    work.kept = len(passed)
    return passed or None


FILTER = Stage(
    "filter",
    "questions",
    list[ImageQuestion],
    _filter,
    (HASH, OCR, GROUND),
    prompts=(WITH_IMAGE, WITHOUT_IMAGE),
    settings=lambda recipe: (recipe.filter.memory, bool(recipe.filter.tries)),
    code=("infographics", "pages/numbers.py", "pages/units.py"),
    light=True,
)


def filter_questions(build: Build) -> None:
    """Stops after a few images if the two models seldom agree, before the rest is paid for."""

    def watch(results: Iterable[Ref], rejects: DiskList[Reject]) -> None:
        heard = len(rejects) + sum(ref.kept for ref in results)
        missed = sum(one.reason in (DISAGREES, OBJECTS, CANNOT_ANSWER) for one in rejects)
        if heard >= _ENOUGH_TO_TELL and missed > build.recipe.filter.max_missed * heard:
            judge = build.recipe.models.name_of("judge")
            raise VqaforgeError(
                f"The judge, {judge}, misses or faults {missed:,} of {heard:,} questions.",
                "Choose a stronger --judge or --model, or go on with --set filter.max_missed=1",
            )

    if build.recipe.filters and GROUND.name in build.done:
        build.run(FILTER, watch=watch)
