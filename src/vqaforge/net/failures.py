"""The ways in which a request fails, and when failures of single items become the run's."""

from __future__ import annotations

from vqaforge.core.errors import Rejected, VqaforgeError

MAX_FAILURES_IN_A_ROW = 5
RESUME = "Run the command again later; what has been fetched is kept."


class Transient(Exception):
    """Another try may succeed. `what` goes after the server's name; `busy` means that it turned the request back."""

    def __init__(self, what: str, retry_after: float | None = None, busy: bool = False) -> None:
        super().__init__(what)
        self.what, self.retry_after, self.busy = what, retry_after, busy


class Offline(VqaforgeError):
    """No connection can be made."""


class Refused(VqaforgeError):
    """The server does not serve this client."""


class Busy(VqaforgeError):
    """The server keeps asking us to wait, or asks for too long a wait."""


class Failed(VqaforgeError):
    """This request failed, though another might not."""


class TooLarge(Failed):
    """The reply is beyond the limit."""


class TooSlow(Failed):
    """The reply took too long."""


class TooManyRedirects(Failed):
    """The redirects do not end."""


class Forbidden(Failed):
    """The address is not one that a page or a reply may send us to."""


class NoApi(Failed):
    """What answered is not MediaWiki's API."""


class ApiError(Failed):
    """The API answered with an error, whose name is `code`."""

    code = ""


class FailureStreak:
    """Counts the items that failed since the last one that did not."""

    def __init__(self, items: str) -> None:
        self._items, self._count = items, 0

    def reset(self) -> None:
        """Start counting afresh, because an item has arrived."""
        self._count = 0

    def reject(self, error: VqaforgeError, *, counts: bool = True) -> Rejected:
        """The reject for one more failure. Raises instead if there have been too many."""
        self._count += counts
        if self._count >= MAX_FAILURES_IN_A_ROW:
            cause = f"{self._count} {self._items} in a row could not be fetched. {error.cause}"
            raise VqaforgeError(cause, error.remedy or RESUME)
        return Rejected("download-failed", f"{error.cause} {error.remedy}".strip())
