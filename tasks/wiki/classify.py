"""The classify stage: an article's topic, and whether the recipe wants such an article."""

from __future__ import annotations

import json
from functools import cache

from vqaforge.core.document import OTHER, Article, Subject
from vqaforge.core.errors import Rejected
from vqaforge.recipe.taxonomy import Taxonomy, load_taxonomy
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.extract import EXTRACT
from vqaforge.tasks.wiki.recognise import RECOGNISE
from vqaforge.tasks.wiki.wikidata import WIKIDATA, look_up_classes
from vqaforge.wiki.pages.topics import Classes, classify

_taxonomy = cache(Taxonomy.model_validate_json)  # once a worker, not once an article


def subject_note(subject: Subject) -> str:
    """The stage's note on an article."""
    return json.dumps([subject.topic, subject.subtopic])


def _classify(work: Work, article: Article, gallery: Gallery | None, classes: Classes | None) -> Subject:
    if work.recipe.figures.required and all(figure.diagram for figure in (gallery.figures if gallery else ())):
        raise Rejected("no-chart", "no chart or data map of its own was found, and figures.required is on")
    subject = classify(article.document, classes or (), _taxonomy(work.given))
    if work.recipe.topics.required and subject.topic == OTHER:
        tried = f"its classes ({', '.join(classes[0])}), title or categories" if classes else "its title or categories"
        raise Rejected("no-topic", f"no rule names {tried}, and topics.required is on")
    work.note = subject_note(subject)
    return subject


CLASSIFY = Stage(
    "classify",
    "articles",
    Subject,
    _classify,
    (EXTRACT,),
    wants=(RECOGNISE, WIKIDATA),
    settings=lambda recipe: (recipe.figures.required, recipe.topics.required),
    code=("pages/topics.py", "pages/taxonomy.py"),
    light=True,
)


def give_topics(build: Build) -> None:
    """By Wikidata's classes where they can be had, else by title and categories."""
    taxonomy = load_taxonomy(build.recipe.topics.taxonomy)
    look_up_classes(build, taxonomy)
    build.run(CLASSIFY, taxonomy.model_dump_json())
