"""Chromium's DevTools protocol, over a pipe: no port is opened."""

from __future__ import annotations

import json
import os
import selectors
import subprocess
from pathlib import Path
from typing import Any

from vqaforge.snapshots.process import Deadline, failure

# Chromium reads descriptor 3 and writes 4. A shell puts our pipes there, which Python cannot safely do among threads.
WITH_PIPES = ("/bin/sh", "-c", 'exec "$@" --remote-debugging-pipe 3<&0 4>&1 </dev/null >&2', "sh")


class Refused(Exception):
    """Chromium answered a call with an error."""


class DevTools:
    """One call at a time, each within the deadline."""

    def __init__(self, process: subprocess.Popen[bytes], folder: Path, deadline: Deadline) -> None:
        assert process.stdin and process.stdout
        self._out, self._in = process.stdin.fileno(), process.stdout.fileno()
        os.set_blocking(self._out, False)
        self._folder, self._deadline = folder, deadline
        self._unread = bytearray()
        self._calls = 0
        self.events: set[str] = set()  # the names of those that have come
        self.session: str | None = None  # the tab to which calls go

    def call(self, method: str, **parameters: Any) -> Any:
        """The method's result."""
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": parameters}
        self._send(json.dumps(message | ({"sessionId": self.session} if self.session else {})).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._calls:
            pass
        if "error" in reply:
            raise Refused(f"{method}: {reply['error'].get('message')}")
        return reply["result"]

    def wait_for(self, event: str) -> None:
        """Return once the event is among `events`."""
        while event not in self.events:
            self._receive()

    def _send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            self._wait(self._out, selectors.EVENT_WRITE)
            try:
                rest = rest[os.write(self._out, rest) :]
            except BrokenPipeError:
                raise failure("Chromium ended early", self._folder) from None

    def _receive(self) -> dict[str, Any]:
        searched = 0
        while (end := self._unread.find(0, searched)) < 0:
            searched = len(self._unread)
            self._wait(self._in, selectors.EVENT_READ)
            if not (data := os.read(self._in, 2**20)):
                raise failure("Chromium ended early", self._folder)
            self._unread += data
        message: dict[str, Any] = json.loads(self._unread[:end])
        del self._unread[: end + 1]
        self.events.add(message.get("method", ""))
        if "Inspector.targetCrashed" in self.events:
            raise failure("Chromium's tab crashed", self._folder)
        return message

    def _wait(self, descriptor: int, event: int) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(descriptor, event)
            if not selector.select(self._deadline.left()):
                raise self._deadline.passed()
