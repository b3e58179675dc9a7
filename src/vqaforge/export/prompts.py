"""A question with its evidence, as the tasks and the chat lines put it to a model: the way of `evaluate`'s oracle."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.evaluate.wording import asked, instruction
from vqaforge.export.rows import Row
from vqaforge.export.selection import Selection
from vqaforge.questions.written.material import source_parts
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question


def prompt(selection: Selection, one: Question | ImageQuestion) -> Iterator[Row]:
    """The user's turn, in order: each part is `{"text": ...}`, or `{"image": a file of the release}`."""
    if isinstance(one, ImageQuestion):
        yield {"image": one.image}
        yield {"text": asked(one.question, ())}
        return
    for source in one.evidence:
        for part in source_parts(source.name, source.label, source.caption, source.kind, selection.read(source.file)):
            yield {"text": part} if isinstance(part, str) else {"image": source.file}
    yield {"text": asked(one.question, one.options)}


def system_turn(selection: Selection) -> Row:
    """How to reply."""
    return {"role": "system", "content": instruction(not selection.of_images)}


def key(one: Question | ImageQuestion) -> Row:
    """What the shipped scorer needs, and the document by which errors are clustered."""
    if isinstance(one, ImageQuestion):
        return {"options": [], "answers": [*one.answers], "answer_source": one.answer_source, "document": one.image_id}
    return {"options": [*one.options], "answers": [one.answer], "answer_source": "", "document": one.document.title}
