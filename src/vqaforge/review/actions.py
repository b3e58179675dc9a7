"""What a reviewer can do. As JSON, these are what the browser sends and what the log keeps."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.geometry import Box
from vqaforge.infographics.questions.ground import MOST_SPANS
from vqaforge.release.images import AnswerSource, EvidenceType, Operation

Task = Literal["choice", "write", "verify", "decide"]
Letter = Literal["A", "B", "C", "D"]
Label = Literal["correct", "edit", "wrong", "invalid"]
ImageFault = Literal["illegible", "dummy-text", "other-language", "not-an-infographic", "duplicate", "other"]
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


class Refused(VqaforgeError):
    """An action that cannot be taken. Nothing of it is kept."""


class Gone(Refused):
    """The reviewer no longer has the item, and should be given the next."""


def one_line(text: str) -> str:
    """What was typed or pasted, without line breaks, control characters or spare spaces."""
    return " ".join(_CONTROLS.sub(" ", unicodedata.normalize("NFC", text)).split())


Short = Annotated[str, Field(max_length=300), AfterValidator(one_line)]
Long = Annotated[str, Field(max_length=2000), AfterValidator(one_line)]
Spans = Annotated[tuple[Short, ...], Field(max_length=MOST_SPANS)]


class Message(BaseModel):
    """Something that a browser sends."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Edit(Message):
    """The fields of a question that change."""

    question: Long | None = None
    options: tuple[Short, Short, Short, Short] | None = None
    answer: Letter | None = None
    explanation: Long | None = None


class Answer(Message):
    """A choice made before the key was shown; none if the reviewer only asked for the key."""

    kind: Literal["answer"] = "answer"
    letter: Letter | Literal["unknown"] | None = None


class Vote(Message):
    """A verdict on a multiple-choice question."""

    kind: Literal["vote"] = "vote"
    valid: bool = True
    verdict: Literal["correct", "wrong", "edit"]
    edit: Edit | None = None
    flagged: Annotated[tuple[Letter, ...], Field(max_length=4)] = ()  # implausible options that it does not rewrite
    note: Long = ""

    @property
    def label(self) -> Label:
        """Both of its marks in one word."""
        return self.verdict if self.valid else "invalid"


class Write(Message):
    """A new question on an image."""

    kind: Literal["write"] = "write"
    question: Long
    spans: Spans
    # The first word that was clicked for each span. Unlike its number, its place outlasts a change of OCR.
    boxes: Annotated[tuple[Box | None, ...], Field(max_length=MOST_SPANS)] = ()


class Finish(Message):
    """An image has its questions."""

    kind: Literal["finish"] = "finish"


class Reject(Message):
    """An image is unfit."""

    kind: Literal["reject"] = "reject"
    reason: ImageFault
    note: Long = ""
    asked: bool = False  # whether the release had questions on it then; set by the server


class Verify(Message):
    """A blind answer to a question on an image, with its types. No spans mean that it cannot be answered."""

    kind: Literal["verify"] = "verify"
    spans: Spans = ()
    source: AnswerSource | None = None
    evidence: Annotated[tuple[EvidenceType, ...], Field(max_length=5)] = ()
    operations: Annotated[tuple[Operation, ...], Field(max_length=3)] = ()
    note: Long = ""
    agrees: bool = False  # with the key; set by the server, and kept so that later rules do not change a decision


class Decide(Message):
    """The last word on a dispute."""

    kind: Literal["decide"] = "decide"
    keep: bool
    edit: Edit | None = None
    answers: Annotated[tuple[Spans, ...], Field(max_length=20)] = ()  # that count, on an image; the first is the key
    note: Long = ""


class Skip(Message):
    """An item is given back for others."""

    kind: Literal["skip"] = "skip"


class Look(Message):
    """The reviewer has been shown the others' votes, and so can no longer vote."""

    kind: Literal["look"] = "look"


class Undo(Message):
    """An earlier action no longer counts."""

    kind: Literal["undo"] = "undo"
    of: int


Sent = Answer | Vote | Write | Finish | Reject | Verify | Decide | Skip
Body = Sent | Look | Undo
BODY: TypeAdapter[Body] = TypeAdapter(Annotated[Body, Field(discriminator="kind")])
TASKS: dict[str, Task] = {
    "answer": "choice",
    "vote": "choice",
    "write": "write",
    "finish": "write",
    "reject": "write",
    "verify": "verify",
    "decide": "decide",
}
B = TypeVar("B", bound=Message)


@dataclass(frozen=True, slots=True)
class Action:
    """A line of the history."""

    id: int
    at: str
    reviewer: str
    release: str  # the version that was under review
    item: str  # its key
    subject: str  # the id of the question or image
    body: Body

    def to_json(self) -> dict[str, object]:
        """As `vqaforge votes --history` prints it."""
        told = {"id": self.id, "at": self.at, "reviewer": self.reviewer, "release": self.release}
        return told | {"item": self.item, "subject": self.subject} | self.body.model_dump(mode="json")


def is_objection(body: Body) -> bool:
    """Whether an action may lead to a question's being dropped, disputed or edited."""
    if isinstance(body, Vote):
        return body.label != "correct"
    return not body.agrees if isinstance(body, Verify) else isinstance(body, Decide)


def bodies(actions: tuple[Action, ...], kind: type[B]) -> list[B]:
    """What these actions of one kind say."""
    return [action.body for action in actions if isinstance(action.body, kind)]
