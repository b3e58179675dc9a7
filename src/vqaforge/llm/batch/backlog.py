"""The requests of a round that wait for a batch."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO

from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request import Request


class Backlog:
    """The requests of a round that wait for a batch. They lie in a temporary file, since there may be a million."""

    def __init__(self, file: IO[bytes], handler: ReplyHandler, advanced: Callable[[int], None]) -> None:
        self._file, self._handler, self._advanced = file, handler, advanced
        self.offsets: dict[str, int] = {}  # by key, in the order in which they came

    def __len__(self) -> int:
        return len(self.offsets)

    def __iter__(self) -> Iterator[Request]:
        return map(self.get, self.offsets)

    def add(self, request: Request) -> None:
        self.offsets[request.key] = self._file.seek(0, os.SEEK_END)
        self._file.write(request.model_dump_json().encode() + b"\n")

    def get(self, key: str) -> Request:
        self._file.seek(self.offsets[key])
        return Request.model_validate_json(self._file.readline())

    @cached_property
    def by_unaddressed_key(self) -> dict[str, str]:
        """The key of each request, by the key that it has without its server's address."""
        return {request.unaddressed.key: request.key for request in self}

    def drop_settled(self) -> None:
        """Drop the requests that have a reply or have failed."""
        before = len(self.offsets)
        self.offsets = {key: offset for key, offset in self.offsets.items() if not self._handler.is_settled(key)}
        self._advanced(before - len(self.offsets))
