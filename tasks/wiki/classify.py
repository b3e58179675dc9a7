"""The classify stage: an article's topic, and whether the recipe wants such an article."""

from __future__ import annotations

from functools import partial

from vqaforge.core.document import OTHER, Article, TopicLabel
from vqaforge.core.errors import Rejected
from vqaforge.recipe.taxonomy import Taxonomy, load_taxonomy
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.output import Maybe, Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import DOCUMENTS, StageRun, stage
from vqaforge.wiki.pages.topics import Classes, topic_of


@stage(DOCUMENTS)
def classify(
    run: StageRun, articles: Output[Article], galleries: Output[Gallery], classes: Output[Classes] | None
) -> Output[TopicLabel, TopicLabel]:
    """Give each article a topic by its Wikidata classes if they are known, and else by what its page says."""
    recipe = run.recipe
    return run.map(
        partial(_classify, taxonomy=load_taxonomy(recipe.topics.taxonomy)),
        articles,
        Maybe(galleries),
        Maybe(classes),
        settings=(recipe.figures.required, recipe.topics.required),
        summary=_itself,
        shard_size=None,
    )


def _classify(
    work: Work, article: Article, gallery: Gallery | None, classes: Classes | None, *, taxonomy: Taxonomy
) -> TopicLabel:
    if work.recipe.figures.required and all(figure.diagram for figure in (gallery.figures if gallery else ())):
        raise Rejected("no-chart", "no chart or data map of its own was found, and figures.required is on")
    subject = topic_of(article, classes or (), taxonomy)
    if work.recipe.topics.required and subject.topic == OTHER:
        tried = f"its classes ({', '.join(classes[0])}) or its page" if classes else "its page"
        raise Rejected("no-topic", f"no rule gives a topic to {tried}, and topics.required is on")
    return subject


def _itself(subject: TopicLabel) -> TopicLabel:
    return subject
