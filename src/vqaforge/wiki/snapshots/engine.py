"""What the renderers share: a snapshot's measures and deadline, their interface, and how they are run."""

from __future__ import annotations

import fcntl
import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Rect
from vqaforge.imaging.process import child_process, last_line

PAGE_WIDTH = 1024
MARGIN = 16
SLICE_HEIGHT = 768
OVERLAP = 32
STEP = SLICE_HEIGHT - OVERLAP
MAX_WIDTH = 32_000  # wkhtmltoimage stops widening at 32,768
MAX_HEIGHT = 900_000  # and lengthening at 1,000,000
MAX_PIXELS = 2_000_000_000
BOX = "data-box"  # the attribute that numbers the elements to be measured
_LOG = "errors.log"
# A renderer sees none of the user's keys, proxies or display: only what finds its libraries and fonts.
_INHERITED = ("PATH", "HOME", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "XDG_DATA_HOME", "XDG_DATA_DIRS")


@dataclass(frozen=True)
class Layout:
    """How large a page turned out, and where its numbered elements are. One that is not shown has no box."""

    width: int
    height: int
    boxes: dict[int, Rect]


class Engine(Protocol):
    """A running renderer, which lays a page out and draws it."""

    band_height: int  # the most rows that it draws reliably at once

    def load(self, html: str, boxes: int) -> Layout:
        """Lay out a document whose elements are numbered from 0 to below `boxes`."""

    def draw(self, top: int, height: int) -> Image.Image:
        """Draw `height` rows of the loaded document from `top`, at its whole width."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, time.monotonic() + seconds

    def left(self) -> float:
        """The seconds that are left. Raises `snapshot-timeout` if there are none."""
        if (left := self._end - time.monotonic()) <= 0:
            raise self.passed()
        return min(left, 86_400)

    def is_over(self) -> bool:
        return time.monotonic() >= self._end

    def passed(self) -> Rejected:
        return Rejected("snapshot-timeout", f"the page was not drawn within {self._seconds:g} s")


@contextmanager
def running(command: Sequence[str], folder: Path, settings: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Start a renderer in `folder`. After leaving, neither it nor any child of it is alive."""
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    # TMPDIR is relative because Chromium puts a socket there, whose path must be short.
    environment |= {"LANG": "C.UTF-8", "TMPDIR": ".", "XDG_RUNTIME_DIR": str(folder), **settings}
    with ExitStack() as stack:
        with (folder / _LOG).open("wb") as log:
            fcntl.flock(log, fcntl.LOCK_EX)
            stack.callback(_wait_for_exits, folder / _LOG)
            try:
                process = stack.enter_context(
                    child_process(command, bufsize=0, stderr=log, cwd=folder, env=environment)
                )
            except OSError as error:
                raise Rejected("snapshot-failed", f"{command[0]} cannot be started: {error.strerror}") from None
        yield process


def _wait_for_exits(log: Path) -> None:
    """Wait for killed processes to die, so that none writes to the folder later. Each of them holds the log's lock."""
    with log.open("rb") as file:
        for _ in range(1000):
            with suppress(BlockingIOError):
                return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(0.005)
    return None


def failure(what: str, folder: Path) -> Rejected:
    cause = last_line((folder / _LOG).read_bytes())[:300]
    return Rejected("snapshot-failed", f"{what}: {cause}" if cause else what)
