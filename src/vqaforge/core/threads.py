"""A `map` that works ahead in threads."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

_T = TypeVar("_T")
_R = TypeVar("_R")


def thread_map(
    work: Callable[[_T], _R],
    items: Iterable[_T],
    window: int,
    *,
    first_window: int | None = None,
    needs_thread: Callable[[_T], bool] = lambda _: True,
    daemon: bool = False,
) -> Iterator[_R]:
    """Yield the results in the order of the items, working on up to `window` of them at once.

    With `first_window` the window starts that small and grows by one with each result, for a reader who may want only
    a few. After an error or an early close, the work under way is waited for, unless it is `daemon` work.
    The threads are not a pool's: there, those that wait for one host would keep out those of the others.
    """
    pending: deque[Future[_R]] = deque()
    size = first_window or window
    try:
        for item in items:
            future: Future[_R] = Future()
            if needs_thread(item):
                Thread(target=_run, args=(work, item, future), name="thread_map", daemon=daemon).start()
            elif pending:
                _run(work, item, future)
            else:
                yield work(item)
                continue
            pending.append(future)
            if len(pending) >= size:
                yield pending[0].result()
                pending.popleft()
                size = min(size + 1, window)
        while pending:
            yield pending[0].result()
            pending.popleft()
    finally:
        if not daemon:
            wait(pending)


def _run(work: Callable[[_T], _R], item: _T, future: Future[_R]) -> None:
    try:
        future.set_result(work(item))
    except BaseException as error:
        future.set_exception(error)
