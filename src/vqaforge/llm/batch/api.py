"""The routes /files and /batches, with retries."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from typing import IO, Any, TypeVar

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_fields import field, parse_json
from vqaforge.llm.batch.state import Out
from vqaforge.llm.call import Role
from vqaforge.llm.client import MAX_WAIT, ModelClient
from vqaforge.llm.errors import PASSING, Fault, explain
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.server import wait_after

T = TypeVar("T")
_TRIES = 5
_CLOCK_SLACK = 86_400  # seconds by which the server's clock may be behind ours


class BatchApi:
    """Faults that last are raised, with their remedy."""

    def __init__(self, lane: ModelClient, role: Role, intake: ReplyHandler) -> None:
        self._lane, self._role, self._intake = lane, role, intake

    def upload(self, file: IO[bytes]) -> str:
        """The file's id. Uploading costs nothing, so it may be repeated."""

        def upload() -> bytes:
            file.seek(0)
            files = self._lane.server.client.files.with_raw_response
            return files.create(file=("requests.jsonl", file), purpose="batch").content

        return self._id(self._sure(self._retried(upload)))

    def create(self, out: Out) -> str | VqaforgeError:
        """The batch's id, or why it was refused. After a lost answer, the batch is looked for before another try."""
        server = self._lane.server

        def create() -> bytes:
            return server.client.batches.with_raw_response.create(
                input_file_id=out.file, endpoint="/v1/chat/completions", completion_window="24h"
            ).content

        tries = 0
        while isinstance(made := server.attempt(create), Fault):
            if made.kind not in PASSING:
                return self._error(made)
            again = self._waited(made, tries := tries + 1)
            if found := self.find(out):
                return found
            if not again:
                raise self._error(made)
        return self._id(made)

    def find(self, out: Out) -> str:
        """The id of the batch that was made of that file, or ""."""
        batches, after = self._lane.server.client.batches.with_raw_response, dict[str, Any]()
        while True:
            page = _json(self._sure(self._retried(lambda: batches.list(limit=100, **after).content)))
            if (listed := field(page, list, "data")) is None:
                raise self._error(Fault("address", "its answer is no list of batches"))
            for batch in listed:
                if field(batch, str, "input_file_id") == out.file:
                    return field(batch, str, "id") or ""
            if not listed or not page.get("has_more") or (last := field(listed[-1], str, "id")) == after.get("after"):
                return ""
            if (field(listed[-1], int, "created_at") or out.created) < out.created - _CLOCK_SLACK:
                return ""
            after["after"] = last

    def retrieve(self, batch: str) -> Any:
        """The batch's JSON, or None if the server does not know it."""
        answer = self._retried(lambda: self._lane.server.client.batches.with_raw_response.retrieve(batch).content)
        if isinstance(answer, Fault) and answer.status == 404:
            return None
        self._id(body := self._sure(answer))
        return _json(body)

    def download(self, file: str) -> Iterator[str]:
        """The lines of a file; none if it has been deleted."""
        with tempfile.TemporaryFile(dir=self._intake.store) as copy:

            def download() -> Fault | None:
                copy.seek(copy.truncate(0))
                with self._lane.server.client.files.with_streaming_response.content(file) as response:
                    chunks = response.iter_bytes()
                    while True:
                        try:
                            chunk = next(chunks, None)
                        except Exception as error:  # the SDK passes on its transport's own errors here
                            return Fault("dropped", type(error).__name__)
                        if chunk is None:
                            return None
                        copy.write(chunk)

            if isinstance(fault := self._retried(download), Fault) and fault.status == 404:
                return
            self._sure(fault)
            copy.seek(0)
            yield from (line.decode("utf-8-sig", "replace") for line in copy)

    def delete(self, file: str) -> None:
        """Tidying only, so a failure is passed over."""
        server = self._lane.server
        server.attempt(lambda: server.client.files.with_raw_response.delete(file))

    def _retried(self, call: Callable[[], T | Fault]) -> T | Fault:
        for tries in count(1):
            answer = self._lane.server.attempt(call)
            if not (isinstance(answer, Fault) and answer.kind in PASSING and self._waited(answer, tries)):
                break
        return answer

    def _waited(self, fault: Fault, tries: int) -> bool:
        wait = wait_after(fault, tries)
        if again := tries < _TRIES and wait <= MAX_WAIT:
            self._intake.stopping.wait(wait)
        return again

    def _sure(self, answer: T | Fault) -> T:
        if isinstance(answer, Fault):
            raise self._error(answer)
        return answer

    def _id(self, answer: bytes) -> str:
        if not (name := field(_json(answer), str, "id")):
            raise self._error(Fault("address", "its answer has no id"))
        return str(name)

    def _error(self, fault: Fault) -> VqaforgeError:
        if fault.kind != "address":
            return explain(fault, self._role, self._lane.target)
        return VqaforgeError(
            f"The server at {self._lane.target.address} has no batch API: {fault}",
            "Run without --batch, or write the requests to a folder with --batch DIR.",
        )


def _json(answer: bytes) -> Any:
    return parse_json(answer.decode(errors="replace"))
