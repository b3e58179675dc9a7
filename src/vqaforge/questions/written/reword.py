"""Having the writer reword a question that rules wrote."""

from __future__ import annotations

import re
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import BadReply
from vqaforge.llm.prompts import Prompts, quote
from vqaforge.llm.reading.structured import one_line
from vqaforge.questions.finish import Finished
from vqaforge.questions.written.brief import mentions
from vqaforge.release.question import Author

_QUOTED = re.compile(r'"([^"]+)"')
_NUMBER = re.compile(r"[0-9](?:[0-9,.]*[0-9])?")


def reword(finished: Finished, asker: Asker, prompts: Prompts) -> Finished:
    """Have the writer reword a question that rules wrote. It stays as it was if a name or a number would be lost."""
    question, prompt = finished.question, prompts["reword"]
    before = question.question

    def read(reply: dict[str, Any]) -> str:
        after = re.sub("[“”]", '"', one_line(reply["question"], "the question", 2 * len(before) + 100))
        if lost := [name for name in _QUOTED.findall(before) if name not in after]:
            raise BadReply(f"keep the name {lost[0]!r} exactly as it is")
        if set(_NUMBER.findall(before)) != set(_NUMBER.findall(after)):
            raise BadReply("keep every number as it is, and add none")
        if any(mentions(after, option) and not mentions(before, option) for option in question.options):
            raise BadReply("add no name that the question does not have")
        return after

    try:
        after = asker.ask(prompt.call([quote("question", before)], read, before))
    except Rejected:
        return finished
    author = Author(asker.settings.name_of("writer"), prompt.id)
    return finished if after == before else finished.changed(question=after, original=before, reworded_by=author)
