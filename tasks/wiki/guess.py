"""The guess stage: WikiMixQA's thinning of large subtopics to the articles whose file names suggest a chart."""

from __future__ import annotations

from collections import Counter

from vqaforge.core.document import Subject
from vqaforge.core.errors import Rejected
from vqaforge.questions.written.describe import names_a_chart
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.classify import CLASSIFY, subject_note
from vqaforge.tasks.wiki.recognise import RECOGNISE


def _guess(work: Work, subject: Subject, gallery: Gallery | None) -> bool:
    names = [figure.name for figure in (gallery.figures if gallery else ())]
    # A chart whose numbers are in the page has no file, and needs no guess.
    if subject_note(subject) not in work.given or None in names:
        return True
    if not names or not names_a_chart(work.article, list(map(str, names)), work.asker, work.prompts):
        raise Rejected("no-chart-name", f"no chart is seen in its file names: {', '.join(map(str, names))}")
    return True


GUESS = Stage(
    "guess",
    "articles",
    bool,
    _guess,
    (CLASSIFY,),
    wants=(RECOGNISE,),
    prompts=("guess_chart",),
    code=("questions/written",),
    light=True,
)


def guess(build: Build) -> None:
    """The largest subtopics are those with at least the mean number of articles."""
    if (scope := build.recipe.figures.guess) != "none" and build.recipe.has("describer"):
        sizes = Counter(ref.note for ref in build.done[CLASSIFY.name].articles.values())
        build.run(
            GUESS, sorted(name for name, size in sizes.items() if scope == "all" or size * len(sizes) >= sizes.total())
        )
