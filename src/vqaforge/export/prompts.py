"""A question with its evidence, as the tasks and the chat lines put it to a model: the way of `evaluate`'s oracle."""

from __future__ import annotations

from collections.abc import Iterator

from vqaforge.evaluate.wording import asked, instruction
from vqaforge.export.rows import JsonRow
from vqaforge.export.selection import Selection
from vqaforge.questions.written.material import source_parts
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question


def user_parts(selection: Selection, question: Question | ImageQuestion) -> Iterator[JsonRow]:
    """Yield the parts of the user's turn, each `{"text": ...}` or `{"image": a file of the release}`.

    The question is put with its evidence, as in the oracle setting of `vqaforge evaluate`.
    """
    if isinstance(question, ImageQuestion):
        yield {"image": question.image}
        yield {"text": asked(question.question, ())}
        return
    for source in question.evidence:
        for part in source_parts(source.name, source.label, source.caption, source.kind, selection.read(source.file)):
            yield {"text": part} if isinstance(part, str) else {"image": source.file}
    yield {"text": asked(question.question, question.options)}


def system_turn(selection: Selection) -> JsonRow:
    return {"role": "system", "content": instruction(not selection.of_images)}


def answer_key(question: Question | ImageQuestion) -> JsonRow:
    """Return what the shipped scorer needs, and the document by which errors are clustered."""
    if isinstance(question, ImageQuestion):
        return {
            "options": [],
            "answers": [*question.answers],
            "answer_source": question.answer_source,
            "document": question.image_id,
        }
    return {
        "options": [*question.options],
        "answers": [question.answer],
        "answer_source": "",
        "document": question.document.title,
    }
