"""A request to a model, and the key under which its reply is stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from vqaforge.core.digest import digest
from vqaforge.llm.call import Role


class _Frozen(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ImagePart(_Frozen):
    """An image in a request: its hash among the store's blobs, and how it is to be sized."""

    blob: str
    known_as: str | None = None  # stands for `blob` in the key: the hash of the same picture with its metadata
    scale: float
    side: int  # the longest side of a tile, before `scale`
    tiles: int  # the most tiles
    size: tuple[int, int] = (0, 0)  # of the source; it follows from the blob, and is filled in for counting tokens

    @property
    def key(self) -> tuple[str, float, int, int]:
        return self.known_as or self.blob, self.scale, self.side, self.tiles


class Turn(_Frozen):
    speaker: Literal["system", "user", "assistant"]
    parts: tuple[str | ImagePart, ...]


class Request(_Frozen):
    """Everything that decides a reply. Copy one only with `changed`, since its key is cached."""

    role: Role
    prompt: str
    model: str
    turns: tuple[Turn, ...]
    reply_schema: str | None  # as JSON text, since the order of its properties steers the model
    max_tokens: int  # reasoning included
    typical_tokens: int
    temperature: float | None = None
    reasoning_effort: str | None = None
    attempt: int = 1
    server: str = ""  # which of the models of that name answers; see `Target.server`

    @cached_property
    def key(self) -> str:
        """The name of the reply in the store. Any change to this makes users pay for their replies again."""
        turns = [[turn.speaker, [p if isinstance(p, str) else p.key for p in turn.parts]] for turn in self.turns]
        limits = [self.max_tokens, self.temperature, self.reasoning_effort]
        asked = digest(self.model, self.prompt, turns, self.reply_schema, limits, self.attempt)
        return digest(asked, self.server) if self.server else asked

    @property
    def unaddressed(self) -> Request:
        """The same request to no particular server, which is how a store's older replies are named."""
        return self.changed(server="")

    def changed(self, **changes: object) -> Request:
        """Return a copy with other values, and so with another key."""
        return Request.model_validate({name: getattr(self, name) for name in Request.model_fields} | changes)

    @property
    def texts(self) -> list[str]:
        return [part for turn in self.turns for part in turn.parts if isinstance(part, str)]

    @property
    def images(self) -> list[ImagePart]:
        return [part for turn in self.turns for part in turn.parts if isinstance(part, ImagePart)]


def distinct(requests: Iterable[Request]) -> Iterator[Request]:
    """Yield each request once. Only a number is kept of each, since there may be millions."""
    seen: set[int] = set()
    for request in requests:
        if (number := int(request.key[:30], 16)) not in seen:
            seen.add(number)
            yield request
