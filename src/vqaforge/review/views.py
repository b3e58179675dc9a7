"""An item as one reviewer may see it: no key before they have answered, and no vote of another's outside a dispute."""

from __future__ import annotations

from typing import Any

from vqaforge.release.question import Question
from vqaforge.review import open_questions
from vqaforge.review.actions import Answer, Reject, Task, Verify, Vote, Write, bodies
from vqaforge.review.evidence import lit_cells, shown_source
from vqaforge.review.items import PLANTED, Item
from vqaforge.review.reviewers import Reviewer
from vqaforge.review.service import ReviewService

_ONE_SOURCE = ("first-source", "second-source")


def handle_of(item: Item) -> str:
    """How the browser names an item. A planted one must look like any other, so its key is written backwards."""
    return item.key.removeprefix(PLANTED)[::-1] if item.planted else item.key


def key_of(desk: ReviewService, handle: str) -> str:
    """The reverse."""
    return PLANTED + handle[::-1] if PLANTED + handle[::-1] in desk.catalogue.items else handle


def view(desk: ReviewService, reviewer: Reviewer, item: Item, task: Task) -> dict[str, Any]:
    """All that the screen of a task shows of it."""
    shown: dict[str, Any] = {"key": handle_of(item), "id": item.id, "kind": item.kind}
    if item.kind == "choice":
        shown |= _choice(desk, question := desk.catalogue.question(item))
        if task == "decide" or desk.own(reviewer, item, "answer"):
            shown["revealed"] = revealed(desk, reviewer, item, question)
    else:
        shown["image"] = _image(desk, item.image)
    if item.kind == "open":
        asked = open_questions.open_question(desk.catalogue, item)
        shown["question"] = asked.question
        if task == "decide":
            boxes = [box for ground in asked.grounds for box in ground.boxes]
            shown |= {"spans": asked.spans, "boxes": boxes, "explanation": asked.explanation, "author": item.author}
    if item.kind == "image":
        shown |= _questions_on(desk, reviewer, item)
    if task == "decide":
        with desk.lock:
            actions, reason = desk.board.actions(item.key), desk.board.outcome(item).reason
        shown |= {
            "reason": reason,
            "votes": [one.to_json() for one in actions if isinstance(one.body, Vote | Verify | Reject)],
        }
    return shown


def revealed(desk: ReviewService, reviewer: Reviewer, item: Item, question: Question) -> dict[str, Any]:
    """A multiple-choice question's key, with what supports it."""
    answers = bodies(tuple(desk.own(reviewer, item, "answer")), Answer)
    return {
        "answer": question.answer,
        "mine": answers[0].letter if answers else None,
        "explanation": question.explanation,
        "sql": question.proof.sql if question.proof else None,
        "cells": lit_cells(desk.catalogue.release, question),
    }


def _choice(desk: ReviewService, question: Question) -> dict[str, Any]:
    return {
        "question": question.question,
        "options": question.options,
        "title": question.document.title,
        "oneSource": question.skill in _ONE_SOURCE,
        "sources": [shown_source(desk.catalogue.release, one) for one in question.evidence],
    }


def _image(desk: ReviewService, image_id: str) -> dict[str, Any]:
    image, text = desk.catalogue.images[image_id], desk.catalogue.page(image_id).text
    words = [(word.text, word.box) for word in text.words]
    return {"file": image.file, "name": image.name, "width": image.width, "height": image.height, "words": words}


def _questions_on(desk: ReviewService, reviewer: Reviewer, image: Item) -> dict[str, Any]:
    """Their own in full. Of others' only the wording, which they may have to answer blind."""
    with desk.lock:
        items = [desk.board.items[key] for key in desk.board.asked.get(image.id, ())]
        written = desk.own(reviewer, image, "write")
    others = (one for one in items if one.author != reviewer.name and not one.refused)
    return {
        "mine": [
            {"action": one.id, "question": one.body.question, "spans": one.body.spans, "boxes": one.body.boxes}
            for one in written
            if isinstance(one.body, Write)
        ],
        "others": [open_questions.open_question(desk.catalogue, one).question for one in others],
    }
