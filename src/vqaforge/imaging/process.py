"""Running a renderer in a child process, since native code cannot otherwise be stopped or kept from crashing ours."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from subprocess import PIPE, Popen, TimeoutExpired, run
from typing import Any

from vqaforge.core.errors import Rejected

REJECTED = 65  # the exit status of a child that has written a reject's reason and detail, a line each


@contextmanager
def child_process(command: Sequence[str], **options: Any) -> Iterator[Popen[bytes]]:
    """Start a process with pipes to and from it. On leaving, it is killed with every process that it started."""
    with Popen(command, stdin=PIPE, stdout=PIPE, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)


def last_line(errors: bytes) -> str:
    """The last line of a renderer's standard error, which is the likeliest to say why it failed."""
    return errors[-2000:].decode(errors="replace").strip().rpartition("\n")[2]


def draw_in_child(kind: str, arguments: Sequence[str], data: bytes, seconds: float) -> bytes:
    """Give a file to a new Python with these arguments, and return what that writes. Rejects call the file `kind`."""
    try:  # in our own process group, so that a signal which ends the command ends it too
        process = run([sys.executable, "-P", *arguments], input=data, capture_output=True, timeout=seconds)
    except TimeoutExpired:
        raise Rejected("image-too-large", f"the {kind} takes over {seconds} s to draw") from None
    output, errors = process.stdout, process.stderr
    if process.returncode == REJECTED:
        raise Rejected(*output.decode().split("\n", 1))
    if process.returncode:
        cause = last_line(errors)[:200] or "the renderer crashed"
        raise Rejected("broken-image", f"the {kind} cannot be drawn ({cause})")
    return output
