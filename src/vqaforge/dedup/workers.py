"""Processes of one thread each, which never outlive the work."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from vqaforge.errors import VqaforgeError

_THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@contextmanager
def worker_pool(count: int) -> Iterator[ProcessPoolExecutor]:
    """On any error, Ctrl-C too, the workers are ended without finishing their images."""
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start)
    try:
        with _inherited():
            for _ in range(count):
                pool.submit(int)
        yield pool
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        if isinstance(error, BrokenProcessPool):
            remedy = "Run again, with fewer --workers; the words read so far are kept."
            raise VqaforgeError("A worker died, perhaps for want of memory.", remedy) from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _inherited() -> Iterator[None]:
    """What workers need from their first import on: one thread, and no Ctrl-C, which is this process's to handle."""
    before, mask = dict(os.environ), signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    os.environ |= dict.fromkeys(_THREADS, "1")
    try:
        yield
    finally:
        for name in _THREADS:
            del os.environ[name]
        os.environ |= before
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
