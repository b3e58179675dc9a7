"""Having the writer put a pattern's question into other English words."""

from __future__ import annotations

import re
from typing import Any

from vqaforge.core.errors import Rejected
from vqaforge.llm.asker import Asker
from vqaforge.llm.prompts import Prompts, quote
from vqaforge.llm.reading.structured import checked_line
from vqaforge.questions.finish import FinishedQuestion
from vqaforge.questions.written.kept import check_names, check_no_option, check_numbers, names_in, numbers_in
from vqaforge.release.question import Author


def reword_question(finished: FinishedQuestion, asker: Asker, prompts: Prompts) -> FinishedQuestion:
    """Reword a question. It stays as it was if a name or a number would be lost."""
    question, prompt = finished.question, prompts["reword"]
    before = question.question

    def read(reply: dict[str, Any]) -> str:
        after = re.sub("[“”]", '"', checked_line(reply["question"], "the question", 2 * len(before) + 100))
        check_names(after, names_in(before, finished), "the question")
        check_numbers(numbers_in(before), {}, numbers_in(after), "the question")
        check_no_option(before, after, question.options)
        return after

    try:
        after = asker.ask(prompt.call([quote("question", before)], read, before))
    except Rejected:
        return finished
    author = Author(asker.settings.name_of("writer"), prompt.id)
    return finished if after == before else finished.changed(question=after, original=before, reworded_by=author)
