"""Live calls, to a server in threads or to a model in this process."""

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
from vqaforge.llm.pictures import cut_tiles
from vqaforge.llm.reply_handler import ReplyHandler
from vqaforge.llm.request import Request
from vqaforge.llm.request_body import Completion
from vqaforge.llm.settings import LOCAL
from vqaforge.store.blobs import Blobs

_THREADS = 3 * 512  # never reached: threads start as they are needed, and each client limits its own calls


class LiveCalls:
    """The live calls of one round. Leaving the block waits for those in flight, so that what is paid for is stored."""

    def __init__(self, handler: ReplyHandler, advanced: Callable[[int], None]) -> None:
        self._handler, self._advanced = handler, advanced
        self._pool = ThreadPoolExecutor(_THREADS, "model-call")
        self._in_flight = Counter[ModelClient]()
        self._finished: SimpleQueue[tuple[ModelClient, bool]] = SimpleQueue()

    def __enter__(self) -> LiveCalls:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        try:
            if error:
                self._handler.stop(error)
                if not isinstance(error, Exception) and self._in_flight.total():
                    self._handler.tell("Waiting for the calls in flight, so that their replies are kept.")
            while not error and self._in_flight.total():
                self._wait_for_one()
        except BaseException as interruption:
            self._handler.stop(interruption)
            raise
        finally:
            self._pool.shutdown()
        if not error or isinstance(error, Paused):
            self._handler.raise_if_stopped()

    def send(self, request: Request, client: ModelClient) -> None:
        """Start a call once its client has room. A client makes one call at a time until it has had a usable reply."""
        while not self._finished.empty() or self._in_flight[client] >= (
            client.target.concurrency if client.proven else 1
        ):
            self._wait_for_one()
        self._handler.raise_if_stopped()
        self._pool.submit(contextvars.copy_context().run, self._work, request, client)
        self._in_flight[client] += 1

    def run_here(self, request: Request) -> None:
        """Have a `local:` model answer in the calling thread."""
        self._handler.raise_if_stopped()
        self._advanced(self._call_once(request, lambda: _generate(request, self._handler)))

    def _wait_for_one(self) -> None:
        client, settled = self._finished.get()
        self._in_flight[client] -= 1
        self._advanced(settled)

    def _work(self, request: Request, client: ModelClient) -> None:
        settled = 0
        try:
            settled = self._call_once(request, lambda: client.call(request))
        except BaseException as error:
            self._handler.stop(error)
        finally:
            self._finished.put((client, bool(settled)))

    def _call_once(self, request: Request, call: Callable[[], None]) -> int:
        """Make a call under a file lock, so that two builds on one store do not both pay for it.

        Returns 1 if the request is settled, and 0 otherwise. The lock dies with its process.
        """
        handler = self._handler
        lock = FileLock(handler.store / "cache" / "claims" / request.key[:3])
        while not handler.stopping.is_set():
            try:
                lock.acquire(timeout=0.5, poll_interval=0.02)
            except Timeout:
                continue
            try:
                if not handler.is_settled(request.key):
                    call()
            except Rejected as rejected:  # an image that cannot be shown, or a prompt beyond a local model
                fault = Fault("too-long" if rejected.reason == "prompt-too-long" else "invalid", str(rejected))
                handler.fail(PendingRequest.of(request, handler.settings, batch=False), fault)
            finally:
                lock.release()
            return int(not handler.stopping.is_set() or handler.is_settled(request.key))
        return 0


def _generate(request: Request, handler: ReplyHandler) -> None:
    from vqaforge.llm import local

    blobs = Blobs(handler.store)
    turns = [
        (turn.speaker, [part if isinstance(part, str) else cut_tiles(part, blobs)[0] for part in turn.parts])
        for turn in request.turns
    ]
    generated = local.generate(request.model.removeprefix(LOCAL), turns, request.max_tokens)
    completion = Completion(
        generated.text, "finished" if generated.finished else "cut", (generated.input_tokens, generated.output_tokens)
    )
    handler.accept(PendingRequest.of(request, handler.settings, batch=False), completion)
