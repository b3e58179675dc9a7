"""Worker processes that use one thread each, and never outlive the command."""

from __future__ import annotations

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

from vqaforge.core.errors import VqaforgeError

_THREADS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_QUIET = {"TOKENIZERS_PARALLELISM": "false", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_VERBOSITY": "error"}
WORKER_ENVIRONMENT = dict.fromkeys(_THREADS, "1") | _QUIET
_MOST_WORKERS = 8  # by default: each holds a copy of the models


def collect_garbage_rarely() -> None:
    """Spare a process most of the collections that slow the import of torch or Prefect, and those at its exit."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def worker_pool(count: int) -> Iterator[ProcessPoolExecutor]:
    """Yield a pool of workers. On any error, or Ctrl-C, they are killed without finishing their work."""
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), start_worker)
    try:
        with _one_thread(), interrupts_held():
            for _ in range(count):
                pool.submit(int)
        yield pool
    except BaseException as error:
        kill_workers(but=others)
        if isinstance(error, BrokenProcessPool):
            remedy = "Run again, with fewer --workers; the words read so far are kept."
            raise VqaforgeError("A worker died, perhaps for want of memory.", remedy) from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def default_workers() -> int:
    return min(cores(), _MOST_WORKERS)


def kill_workers(but: Collection[BaseProcess]) -> None:
    for worker in set(multiprocessing.active_children()).difference(but):
        worker.kill()


def start_worker() -> None:
    """Set a worker up to use one thread, print nothing, ignore Ctrl-C and exit when its parent does."""
    collect_garbage_rarely()
    os.environ |= WORKER_ENVIRONMENT
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Block Ctrl-C meanwhile. New workers inherit the block, so it cannot interrupt their imports."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Set the thread limits to 1 meanwhile, so that new workers have them from their first import on."""
    before = dict(os.environ)
    os.environ |= dict.fromkeys(_THREADS, "1")
    try:
        yield
    finally:
        for name in _THREADS:
            del os.environ[name]
        os.environ |= before
