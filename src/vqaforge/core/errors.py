"""The two ways in which work ends early: the whole command, or one item."""

from __future__ import annotations

import errno
from collections.abc import Callable


class VqaforgeError(Exception):
    """A fault that the user can act on: what went wrong, and what to do about it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}".rstrip()


class UsageError(VqaforgeError):
    """The command was called wrongly."""


class Paused(VqaforgeError):
    """The budget is spent, or batch replies are awaited. The same command goes on from here. Exit status 3."""


class Damaged(VqaforgeError):
    """A file of the cache is missing or damaged. A build does that work again."""


class Rejected(Exception):
    """One item cannot go on. The run does, and the reason is recorded."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


def explained(error: OSError) -> VqaforgeError:
    """Turn an error of the operating system into one with a remedy."""
    cause = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
    full = error.errno in (errno.ENOSPC, errno.EDQUOT)
    remedy = "Make room, as with `vqaforge clean`," if full else "Put that right"
    return VqaforgeError(cause, f"{remedy} and run the command again; finished work is kept.")


OnReject = Callable[[str, Rejected], None]  # takes the name of the item, and why it goes no further
