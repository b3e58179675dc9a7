"""Running a renderer so that it ends on time, with all that it started."""

from __future__ import annotations

import fcntl
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from vqaforge.core.errors import Rejected

_LOG = "errors.log"
# A renderer sees none of the user's keys, proxies or display: only what finds its libraries and fonts.
_INHERITED = ("PATH", "HOME", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "XDG_DATA_HOME", "XDG_DATA_DIRS")


class Deadline:
    """The time left for one snapshot."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, time.monotonic() + seconds

    def left(self) -> float:
        """Seconds, or the reject if there are none."""
        if (left := self._end - time.monotonic()) <= 0:
            raise self.passed()
        return min(left, 86_400)

    def is_over(self) -> bool:
        return time.monotonic() >= self._end

    def passed(self) -> Rejected:
        return Rejected("snapshot-timeout", f"the page was not drawn within {self._seconds:g} s")


@contextmanager
def running(command: Sequence[str], folder: Path, settings: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """A process that works in `folder`, in a group of its own, which is killed on leaving."""
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # TMPDIR is relative because Chromium puts a socket there, whose path must be short.
    environment |= {"LANG": "C.UTF-8", "TMPDIR": ".", "XDG_RUNTIME_DIR": str(folder), **settings}
    with (folder / _LOG).open("wb") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        try:
            process = subprocess.Popen(
                command,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise Rejected("snapshot-failed", f"{command[0]} cannot be started: {error.strerror}") from None
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            _outlast(folder / _LOG)


def _outlast(log: Path) -> None:
    """Wait for the killed to die, lest one write to the folder later. Each has the log open, and so holds its lock."""
    with log.open("rb") as file:
        for _ in range(1000):
            with suppress(BlockingIOError):
                return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(0.005)
    return None


def failure(what: str, folder: Path) -> Rejected:
    """The reject for a renderer that went wrong, with its last words."""
    lines = (folder / _LOG).read_bytes()[-2000:].decode(errors="replace").strip().splitlines()
    return Rejected("snapshot-failed", ": ".join([what, *(line[:300] for line in lines[-1:])]))
