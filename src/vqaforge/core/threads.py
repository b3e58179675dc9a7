"""Working ahead in threads, and giving the results in the order of the items."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

FIRST_WINDOW, WINDOW = 8, 64
_T = TypeVar("_T")
_R = TypeVar("_R")


def ahead(items: Iterable[_T], work: Callable[[_T], _R], needs: Callable[[_T], bool]) -> Iterator[_R]:
    """Only the work that `needs` one gets a thread. The window starts small, for a reader who wants only a few.

    The threads are not a pool's: there, those that wait for one host would keep out those of the others.
    """
    window: deque[Future[_R]] = deque()
    size = FIRST_WINDOW
    for item in items:
        if not window and not needs(item):
            yield work(item)
            continue
        future: Future[_R] = Future()
        window.append(future)
        if needs(item):
            Thread(target=_run, args=(work, item, future), name="collect", daemon=True).start()
        else:
            _run(work, item, future)
        if len(window) >= size:
            yield window.popleft().result()
            size = min(size + 1, WINDOW)
    while window:
        yield window.popleft().result()


def _run(work: Callable[[_T], _R], item: _T, future: Future[_R]) -> None:
    try:
        future.set_result(work(item))
    except BaseException as error:
        future.set_exception(error)
