"""The routes /files and /batches, with retries."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from itertools import count
from typing import IO, Any, TypeVar

from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_records import field, parse_json
from vqaforge.llm.batch.lines import ENDPOINT
from vqaforge.llm.batch.state import RemoteBatch
from vqaforge.llm.call import Role
from vqaforge.llm.client import MAX_WAIT, ModelClient
from vqaforge.llm.errors import TRANSIENT, Fault, explain
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.server import wait_after
from vqaforge.net.retry import retry

T = TypeVar("T")
_TRIES = 5
_CLOCK_SLACK = 86_400  # seconds by which the server's clock may be behind ours


class _Transient(Exception):
    """A call failed and is worth another try. The argument is its `Fault`."""


class BatchApi:
    """One server's Batch API. Transient faults are retried, and the others are raised with their remedy."""

    def __init__(self, client: ModelClient, role: Role, handler: ReplyHandler) -> None:
        self._client, self._role, self._handler = client, role, handler

    def upload(self, file: IO[bytes]) -> str:
        """Upload a file and return its id. Uploading costs nothing, so it may be repeated."""

        def upload() -> bytes:
            file.seek(0)
            files = self._client.server.client.files.with_raw_response
            return files.create(file=("requests.jsonl", file), purpose="batch").content

        return self._id(self._or_raise(self._retried(upload)))

    def create(self, batch: RemoteBatch) -> str | VqaforgeError:
        """Return the new batch's id, or the refusal. After a lost response, look for the batch before retrying."""
        server = self._client.server

        def create() -> bytes:
            return server.client.batches.with_raw_response.create(
                input_file_id=batch.file, endpoint=ENDPOINT, completion_window="24h"
            ).content

        tries = count()

        def attempt() -> str | VqaforgeError:
            if next(tries) and (batch_id := self.find(batch)):
                return batch_id
            created = self._attempt(create)
            return self._error(created) if isinstance(created, Fault) else self._id(created)

        try:
            return retry(attempt, _Transient, _wait_after, self._handler.stopping.wait)
        except _Transient as error:
            return self.find(batch) or self._or_raise(error.args[0])

    def find(self, batch: RemoteBatch) -> str:
        """Return the id of the batch that was made from this one's input file, or ""."""
        batches, after = self._client.server.client.batches.with_raw_response, dict[str, Any]()
        while True:
            page = _json(self._or_raise(self._retried(lambda: batches.list(limit=100, **after).content)))
            if (listed := field(page, list, "data")) is None:
                raise self._error(Fault("address", "its answer is no list of batches"))
            for entry in listed:
                if field(entry, str, "input_file_id") == batch.file:
                    return field(entry, str, "id") or ""
            if not listed or not page.get("has_more") or (last := field(listed[-1], str, "id")) == after.get("after"):
                return ""
            if (field(listed[-1], int, "created_at") or batch.created) < batch.created - _CLOCK_SLACK:
                return ""
            after["after"] = last

    def retrieve(self, batch_id: str) -> Any:
        """Return the batch's JSON, or None if the server does not know it."""
        answer = self._retried(lambda: self._client.server.client.batches.with_raw_response.retrieve(batch_id).content)
        if isinstance(answer, Fault) and answer.status == 404:
            return None
        self._id(body := self._or_raise(answer))
        return _json(body)

    def download(self, file: str) -> Iterator[str]:
        """Yield the lines of a file, or none if it has been deleted."""
        with tempfile.TemporaryFile(dir=self._handler.store.local) as copy:

            def download() -> Fault | None:
                copy.seek(copy.truncate(0))
                with self._client.server.client.files.with_streaming_response.content(file) as response:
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
            self._or_raise(fault)
            copy.seek(0)
            yield from (line.decode("utf-8-sig", "replace") for line in copy)

    def delete(self, file: str) -> None:
        """Delete a file. This is only tidying, so a failure is ignored."""
        server = self._client.server
        server.attempt(lambda: server.client.files.with_raw_response.delete(file))

    def _retried(self, call: Callable[[], T | Fault]) -> T | Fault:
        try:
            return retry(lambda: self._attempt(call), _Transient, _wait_after, self._handler.stopping.wait)
        except _Transient as error:
            raise self._error(error.args[0]) from None

    def _attempt(self, call: Callable[[], T | Fault]) -> T | Fault:
        if isinstance(answer := self._client.server.attempt(call), Fault) and answer.kind in TRANSIENT:
            raise _Transient(answer)
        return answer

    def _or_raise(self, answer: T | Fault) -> T:
        if isinstance(answer, Fault):
            raise self._error(answer)
        return answer

    def _id(self, answer: bytes) -> str:
        if not (name := field(_json(answer), str, "id")):
            raise self._error(Fault("address", "its answer has no id"))
        return str(name)

    def _error(self, fault: Fault) -> VqaforgeError:
        if fault.kind != "address":
            return explain(fault, self._role, self._client.target)
        return VqaforgeError(
            f"The server at {self._client.target.address} has no batch API: {fault}",
            "Run without --batch, or write the requests to a folder with --batch DIR.",
        )


def _wait_after(error: _Transient, tries: int) -> float:
    if (wait := wait_after(error.args[0], tries)) > MAX_WAIT or tries >= _TRIES:
        raise error
    return wait


def _json(answer: bytes) -> Any:
    return parse_json(answer.decode(errors="replace"))
