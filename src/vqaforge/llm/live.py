"""Live calls: one first, then many at once; and calls to a model in this process."""

from __future__ import annotations

import contextvars
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from filelock import FileLock, Timeout

from vqaforge.core.errors import Paused, Rejected
from vqaforge.llm.client import ModelClient
from vqaforge.llm.errors import Fault
from vqaforge.llm.pending import PendingRequest
from vqaforge.llm.pictures import cut
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request import Request
from vqaforge.llm.request_body import Completion
from vqaforge.llm.settings import LOCAL
from vqaforge.store.blobs import Blobs

_THREADS = 3 * 512  # never reached: threads start as they are needed, and the lanes bound the need


class Live:
    """The calls of one round. Leaving it waits for those in flight, so that what is paid for is stored."""

    def __init__(self, intake: ReplyHandler, advanced: Callable[[int], None]) -> None:
        self._intake, self._advanced = intake, advanced
        self._pool = ThreadPoolExecutor(_THREADS, "model-call")
        self._flying = Counter[ModelClient]()
        self._landed: SimpleQueue[tuple[ModelClient, bool]] = SimpleQueue()

    def __enter__(self) -> Live:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            if error:
                self._intake.stop(error)
                if not isinstance(error, Exception) and self._flying.total():
                    self._intake.tell("Waiting for the calls in flight, so that their replies are kept.")
            while not error and self._flying.total():
                self._land()
        except BaseException as interruption:
            self._intake.stop(interruption)
            raise
        finally:
            self._pool.shutdown()
        if not error or isinstance(error, Paused):
            self._intake.check()

    def send(self, request: Request, lane: ModelClient) -> None:
        """Start a call, once its lane has room."""
        while not self._landed.empty() or self._flying[lane] >= (lane.target.concurrency if lane.proven else 1):
            self._land()
        self._intake.check()
        self._pool.submit(contextvars.copy_context().run, self._work, request, lane)
        self._flying[lane] += 1

    def run_here(self, request: Request) -> None:
        """A `local:` model answers in the calling thread."""
        self._intake.check()
        self._advanced(self._claimed(request, lambda: _generate(request, self._intake)))

    def _land(self) -> None:
        lane, settled = self._landed.get()
        self._flying[lane] -= 1
        self._advanced(settled)

    def _work(self, request: Request, lane: ModelClient) -> None:
        settled = 0
        try:
            settled = self._claimed(request, lambda: lane.call(request))
        except BaseException as error:
            self._intake.stop(error)
        finally:
            self._landed.put((lane, bool(settled)))

    def _claimed(self, request: Request, call: Callable[[], None]) -> int:
        """Under a lock that dies with its process, so that two builds on one store do not both pay. 1 if settled."""
        intake = self._intake
        lock = FileLock(intake.store / "cache" / "claims" / request.key[:3])
        while not intake.stopping.is_set():
            try:
                lock.acquire(timeout=0.5, poll_interval=0.02)
            except Timeout:
                continue
            try:
                if not intake.is_settled(request.key):
                    call()
            except Rejected as rejected:  # an image that cannot be shown, or a prompt beyond a local model
                fault = Fault("too-long" if rejected.reason == "prompt-too-long" else "invalid", str(rejected))
                intake.fail(PendingRequest.of(request, intake.settings, batch=False), fault)
            finally:
                lock.release()
            return int(not intake.stopping.is_set() or intake.is_settled(request.key))
        return 0


def _generate(request: Request, intake: ReplyHandler) -> None:
    from vqaforge.llm import local

    blobs = Blobs(intake.store)
    turns = [
        (turn.speaker, [part if isinstance(part, str) else cut(part, blobs)[0] for part in turn.parts])
        for turn in request.turns
    ]
    made = local.generate(request.model.removeprefix(LOCAL), turns, request.max_tokens)
    completion = Completion(made.text, "finished" if made.finished else "cut", (made.input_tokens, made.output_tokens))
    intake.accept(PendingRequest.of(request, intake.settings, batch=False), completion)
