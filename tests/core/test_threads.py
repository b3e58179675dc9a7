import threading
import time

import pytest

from vqaforge.core.threads import thread_map


def test_a_window_of_items_is_worked_on_at_once_and_the_order_holds():
    met = threading.Barrier(4, timeout=20)
    assert list(thread_map(lambda n: (met.wait(), n * n)[1], range(4), 4)) == [0, 1, 4, 9]


def test_the_window_grows_to_its_limit():
    taken = []
    results = thread_map(str, (taken.append(n) or n for n in range(99)), 4, first_window=2)
    assert [(next(results), len(taken)) for _ in range(4)] == [("0", 2), ("1", 4), ("2", 6), ("3", 7)]


def test_only_work_that_needs_a_thread_gets_one():
    here = threading.current_thread()
    inline = thread_map(lambda _: threading.current_thread() is here, range(4), 3, needs_thread=lambda n: n == 1)
    assert list(inline) == [True, False, True, True]


def test_an_error_is_raised_once_the_work_under_way_has_ended():
    done = []

    def work(n):
        time.sleep(0.05 * n)
        done.append(1 / n)

    with pytest.raises(ZeroDivisionError):
        list(thread_map(work, range(99), 3))
    assert sorted(done) == [0.5, 1]
