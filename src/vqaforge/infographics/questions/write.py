"""Having a vision model write questions on an infographic. It is not shown the OCR, which is to check it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from vqaforge.core.digest import digest_bytes
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import Picture
from vqaforge.llm.prompts import Prompt
from vqaforge.llm.reading.structured import one_line
from vqaforge.release.images import AnswerSource, EvidenceType, Operation
from vqaforge.release.question import Author

_LONGEST = 2000  # characters of any field
_WITH_JUDGED = "Include one such question where the picture allows a sound one."
_WITHOUT_JUDGED = "Do not write questions of this last kind."


@dataclass(frozen=True)
class Quotation:
    """Something that the writer says is printed, and the label beside it."""

    text: str
    label: str


@dataclass(frozen=True)
class Proposal:
    """A question as the writer sent it."""

    question: str
    spans: tuple[str, ...]
    source: AnswerSource
    printed: tuple[Quotation, ...]
    arithmetic: str
    evidence: tuple[EvidenceType, ...]
    operations: tuple[Operation, ...]
    explanation: str
    author: Author
    assumed: bool = False  # made up for a dry run


def propose(content: bytes, count: int, judged: bool, asker: Asker, prompt: Prompt) -> list[Proposal]:
    """Ask the writer for up to `count` questions on an image.

    The writer is not shown the OCR, which is to check it. With `judged`, some questions may be counts or about what is
    only drawn.
    """
    author = Author(asker.settings.name_of("writer"), prompt.id)

    def read(reply: dict[str, Any]) -> list[Proposal]:
        return [
            Proposal(
                _line(one["question"]),
                tuple(filter(None, map(_line, one["answer"]))),
                one["source"],
                tuple(Quotation(_line(quoted["text"]), _line(quoted["label"])) for quoted in one["printed"]),
                _line(one["arithmetic"]),
                tuple(sorted(set(one["evidence"]))),
                tuple(sorted(set(one["operations"]))),
                _line(one["explanation"]),
                author,
            )
            for one in reply["questions"][:count]
        ]

    # No two images have the same, since a request that is repeated counts once.
    wording = (
        f"Which of the things that chart {digest_bytes(content)[:12]} compares has the largest share in part {{}}?"
    )
    guess = [
        Proposal(wording.format(n), (str(n),), "non-extractive", (), "", (), (), "", author, assumed=True)
        for n in range(count)
    ]
    unprinted = _WITH_JUDGED if judged else _WITHOUT_JUDGED
    return asker.ask(prompt.call([Picture(content)], read, guess, count=count, unprinted=unprinted))


def _line(text: str) -> str:
    return one_line(text, "each text", _LONGEST) if text.strip() else ""
