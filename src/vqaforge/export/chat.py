"""Questions as conversations, for fine-tuning in the form of OpenAI's chat API and for the evaluation tasks."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Iterator
from mimetypes import guess_type
from pathlib import Path

from vqaforge.evaluate.keys import open_key
from vqaforge.evaluate.sources import named_sources, source_picture, source_text
from vqaforge.evaluate.wording import format_question, instruction
from vqaforge.export.card import Attribution, FormatNotes
from vqaforge.export.files import write_lines, write_text
from vqaforge.export.rows import JsonRow, makeup
from vqaforge.export.selection import Selection
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question

_USAGE = """Each split is a file of JSON Lines. A line has only `messages`: how to reply, the evidence with the
question, and the answer. Images are in the line, as `data:` URLs. `SPLIT.ids.txt` has each line's id."""
_SOURCES = """ `sources/SPLIT.jsonl` has each line's pattern, level and family, and says which of its sources are needed
and which vqaforge drew or changed."""


def user_parts(selection: Selection, question: Question | ImageQuestion) -> Iterator[JsonRow]:
    """Yield the parts of the user's turn, each `{"text": ...}` or `{"image": a file of the release}`.

    The question is put with its evidence, as in the oracle setting of `vqaforge evaluate`.
    """
    if isinstance(question, ImageQuestion):
        yield {"image": question.image}
        yield {"text": format_question(question.question, ())}
        return
    for source in named_sources(question):
        yield {"text": source_text(source, selection.tables, selection.read)}
        if picture := source_picture(source, selection.tables):
            yield {"image": picture}
    options = () if selection.answers == "open" else question.options
    yield {"text": format_question(question.question, options, trust=selection.has_twins)}


def system_turn(selection: Selection) -> JsonRow:
    return {"role": "system", "content": instruction(selection.answers)}


def answer_key(selection: Selection, question: Question | ImageQuestion) -> JsonRow:
    """Return what the shipped scorer needs, and the document by which errors are clustered."""
    if isinstance(question, ImageQuestion):
        return {
            "options": [],
            "answers": [*question.answers],
            "answer_source": question.answer_source,
            "document": question.image_id,
            "question": question.question,
        }
    fields = {"answer_source": "", "document": question.document.title}
    if selection.answers == "open" and (key := open_key(dict(question))):
        return {"options": [], "answers": [*key.answers], **fields, "open_key": json.dumps(key._asdict())}
    return {"options": [*question.options], "answers": [question.answer], **fields}


def write_chat(selection: Selection, folder: Path, _: Attribution) -> FormatNotes:
    """Write one file for each split, so that nobody trains on the test questions by accident."""
    system = system_turn(selection)
    for split in selection.counts:
        lines = ({"messages": [system, *_turns(selection, question)]} for question in selection.questions(split))
        write_lines(folder / f"{split}.jsonl", lines)
        write_text(folder / f"{split}.ids.txt", "".join(f"{question.id}\n" for question in selection.questions(split)))
        if not selection.of_images:
            origins = ({"id": question.id} | makeup(selection, question) for question in selection.questions(split))
            write_lines(folder / "sources" / f"{split}.jsonl", origins)
    return FormatNotes(_USAGE + _SOURCES * (not selection.of_images))


def _turns(selection: Selection, question: Question | ImageQuestion) -> list[JsonRow]:
    content = [_part(selection, part) for part in user_parts(selection, question)]
    answer = answer_key(selection, question)["answers"][0]
    return [{"role": "user", "content": content}, {"role": "assistant", "content": answer}]


def _part(selection: Selection, part: JsonRow) -> JsonRow:
    if "text" in part:
        return {"type": "text", **part}
    url = f"data:{guess_type(part['image'])[0]};base64,{b64encode(selection.read(part['image'])).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
