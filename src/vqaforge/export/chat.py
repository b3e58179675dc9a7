"""Conversations for fine-tuning, in the form of OpenAI's chat API."""

from __future__ import annotations

from base64 import b64encode
from mimetypes import guess_type
from pathlib import Path

from vqaforge.export.attribution import Attribution
from vqaforge.export.card import FormatNotes
from vqaforge.export.files import write_lines, write_text
from vqaforge.export.prompts import answer_key, system_turn, user_parts
from vqaforge.export.rows import JsonRow, provenance_lists
from vqaforge.export.selection import Selection
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question

_USAGE = """Each split is a file of JSON Lines. A line has only `messages`: how to reply, the evidence with the
question, and the answer. Images are in the line, as `data:` URLs. `SPLIT.ids.txt` has each line's id."""
_SOURCES = " `sources/SPLIT.jsonl` says which of each line's sources vqaforge drew or changed."


def write_chat(selection: Selection, folder: Path, _: Attribution) -> FormatNotes:
    """Write one file for each split, so that nobody trains on the test questions by accident."""
    system = system_turn(selection)
    for split in selection.counts:
        lines = ({"messages": [system, *_turns(selection, question)]} for question in selection.questions(split))
        write_lines(folder / f"{split}.jsonl", lines)
        write_text(folder / f"{split}.ids.txt", "".join(f"{question.id}\n" for question in selection.questions(split)))
        if not selection.of_images:
            origins = (
                {"id": question.id} | provenance_lists(selection, question) for question in selection.questions(split)
            )
            write_lines(folder / "sources" / f"{split}.jsonl", origins)
    return FormatNotes(_USAGE + _SOURCES * (not selection.of_images))


def _turns(selection: Selection, question: Question | ImageQuestion) -> list[JsonRow]:
    content = [_part(selection, part) for part in user_parts(selection, question)]
    return [{"role": "user", "content": content}, {"role": "assistant", "content": answer_key(question)["answers"][0]}]


def _part(selection: Selection, part: JsonRow) -> JsonRow:
    if "text" in part:
        return {"type": "text", **part}
    url = f"data:{guess_type(part['image'])[0]};base64,{b64encode(selection.read(part['image'])).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
