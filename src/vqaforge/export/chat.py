"""Conversations for fine-tuning, in the form of OpenAI's chat API."""

from __future__ import annotations

from base64 import b64encode
from mimetypes import guess_type
from pathlib import Path

from vqaforge.export.attribution import Attribution
from vqaforge.export.card import Written
from vqaforge.export.files import write_lines, write_text
from vqaforge.export.prompts import key, prompt, system_turn
from vqaforge.export.rows import Row, makings
from vqaforge.export.selection import Selection
from vqaforge.release.images import ImageQuestion
from vqaforge.release.question import Question

_USAGE = """Each split is a file of JSON Lines. A line has only `messages`: how to reply, the evidence with the
question, and the answer. Images are in the line, as `data:` URLs. `SPLIT.ids.txt` has each line's id."""
_SOURCES = " `sources/SPLIT.jsonl` says which of each line's sources vqaforge drew or changed."


def write(selection: Selection, folder: Path, _: Attribution) -> Written:
    """A file to a split, so that nobody trains on the test questions by accident."""
    system = system_turn(selection)
    for split in selection.counts:
        lines = ({"messages": [system, *_turns(selection, one)]} for one in selection.questions(split))
        write_lines(folder / f"{split}.jsonl", lines)
        write_text(folder / f"{split}.ids.txt", "".join(f"{one.id}\n" for one in selection.questions(split)))
        if not selection.of_images:
            made = ({"id": one.id} | makings(selection, one) for one in selection.questions(split))
            write_lines(folder / "sources" / f"{split}.jsonl", made)
    return Written(_USAGE + _SOURCES * (not selection.of_images))


def _turns(selection: Selection, one: Question | ImageQuestion) -> list[Row]:
    content = [_part(selection, part) for part in prompt(selection, one)]
    return [{"role": "user", "content": content}, {"role": "assistant", "content": key(one)["answers"][0]}]


def _part(selection: Selection, part: Row) -> Row:
    if "text" in part:
        return {"type": "text", **part}
    url = f"data:{guess_type(part['image'])[0]};base64,{b64encode(selection.read(part['image'])).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}
