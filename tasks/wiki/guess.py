"""The guess stage: WikiMixQA's thinning of large subtopics to the articles whose file names suggest a chart."""

from __future__ import annotations

from collections import Counter
from dataclasses import astuple
from functools import partial

from vqaforge.core.document import TopicLabel
from vqaforge.core.errors import Rejected
from vqaforge.questions.written.describe import names_a_chart
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.output import Maybe, Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import DOCUMENTS, StageRun, stage


@stage(DOCUMENTS)
def guess(run: StageRun, subjects: Output[TopicLabel, TopicLabel], galleries: Output[Gallery]) -> Output[bool]:
    """Thin out the large subtopics, which are those with at least the mean number of articles."""
    sizes, everywhere = Counter(subject for _, subject in subjects.summaries()), run.recipe.figures.guess == "all"
    large = sorted(
        (one for one, size in sizes.items() if everywhere or size * len(sizes) >= sizes.total()), key=astuple
    )
    return run.map(partial(_guess, large=large), subjects, Maybe(galleries), prompts=["guess_chart"], shard_size=None)


def _guess(work: Work, subject: TopicLabel, gallery: Gallery | None, *, large: list[TopicLabel]) -> bool:
    names = [figure.name for figure in (gallery.figures if gallery else ())]
    # A chart whose numbers are in the page has no file, and needs no guess.
    if subject not in large or None in names:
        return True
    if not names or not names_a_chart(work.title, list(map(str, names)), work.asker, work.prompts):
        raise Rejected("no-chart-name", f"no chart is seen in its file names: {', '.join(map(str, names))}")
    return True
