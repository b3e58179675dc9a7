"""The generate and ground stages: the writer's questions on each image, and those that the OCR words bear out."""

from __future__ import annotations

from collections.abc import Iterable

from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.infographics.questions.ground import ground_all
from vqaforge.infographics.questions.locate import Page
from vqaforge.infographics.questions.write import Proposal, propose
from vqaforge.ocr.text import Text
from vqaforge.recipe import Recipe
from vqaforge.release.images import ImageQuestion
from vqaforge.store.cache import Ref, Reject
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.infographics.hash import HASH, Hashed
from vqaforge.tasks.infographics.ocr import OCR
from vqaforge.tasks.infographics.screen import SCREEN

_PROMPT = "write_infographic"
_HOPELESS = 8  # images without one usable reply


def _allows_judged(recipe: Recipe) -> bool:
    return recipe.asking.judged and recipe.filters


def _generate(work: Work, image: Hashed) -> list[Proposal]:
    content, count = work.blobs.get(image.blob), work.recipe.asking.per_image
    if not (proposals := propose(content, count, _allows_judged(work.recipe), work.asker, work.prompts[_PROMPT])):
        raise Rejected("no-question", "the writer sees no sound question in it. The image stays")
    return proposals


def _ground(work: Work, image: Hashed, text: Text, proposals: list[Proposal]) -> list[ImageQuestion] | None:
    questions = ground_all(proposals, Page(text), image.id, image.file, _allows_judged(work.recipe), work.reject)
    work.kept = len(questions)
    return questions or None


GENERATE = Stage(
    "generate",
    "images",
    list[Proposal],
    _generate,
    (HASH,),
    among=(SCREEN,),
    prompts=(_PROMPT,),
    settings=lambda recipe: (recipe.asking.per_image, _allows_judged(recipe)),
    code=("infographics/write.py",),
    light=True,
)
GROUND = Stage(
    "ground",
    "questions",
    list[ImageQuestion],
    _ground,
    (HASH, OCR, GENERATE),
    settings=_allows_judged,
    code=("infographics", "pages/numbers.py", "pages/units.py"),
    light=True,
)


def generate(build: Build) -> None:
    """Stops after a few images if nothing that the writer sends can be read."""

    def watch(results: Iterable[Ref], rejects: Iterable[Reject]) -> None:
        faults = [reject for reject in rejects if reject.reason not in ("no-question", "call-failed")]
        if len(faults) >= _HOPELESS and not any(ref.kept for ref in results):
            raise VqaforgeError(
                f"None of the first {len(faults):,} replies of {build.recipe.models.name_of('writer')} can be used. "
                f"For example, {faults[0].item}: {faults[0].reason}: {faults[0].detail[:300]}",
                "Choose a stronger vision model, or leave the writing to people by building without --model.",
            )

    if build.recipe.has("writer") and build.recipe.asking.per_image:
        build.run(GENERATE, watch=watch)
        build.run(GROUND)
