"""Running a stage's function on a shard of documents, as a worker does. Nothing here knows Prefect."""

from __future__ import annotations

import errno
import gc
import socket
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from vqaforge.core.digest import digest
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import ReplyPending
from vqaforge.llm.prompts import Prompts, load_prompts
from vqaforge.recipe import Recipe
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Cache, Ref, Reject, Result
from vqaforge.store.opening import open_store
from vqaforge.tasks.engine.code_version import difference_from
from vqaforge.tasks.engine.model_calls import Round, encode_usage
from vqaforge.tasks.engine.output import decode, encode

K = TypeVar("K")
T = TypeVar("T")
Inputs = Sequence[Ref | None]  # where one document's results of earlier stages are
ERROR = "error"  # the reject reason of a document on which a stage crashed
RETRY = "retry"  # A result whose key begins with this or with `ERROR` serves one build only.


@dataclass
class Work:
    """What a stage's function is given beside a document's inputs, and where it accounts for what it did."""

    title: str
    recipe: Recipe
    blobs: Blobs
    asker: Asker
    prompts: Prompts
    rejects: list[Reject] = field(default_factory=list)
    kept: int | None = None  # how many things the result counts as; by default the length of a list, or else 1
    retry: bool = False  # set this after a failure that may pass, and the next build works on the document again

    def reject(self, part: str, rejected: Rejected, whole: str = "") -> None:
        """Turn away a part of the document, such as `table 3`. To turn away all of it, raise `Rejected`."""
        item = f"{self.title}#{part}" if part else self.title
        self.rejects.append(Reject(item, rejected.reason, rejected.detail, self.title, whole))

    def ask_each(self, jobs: Mapping[K, Callable[[], T]], part: Callable[[K], str]) -> dict[K, T]:
        """Ask a model about several parts of the document in one round, and turn away the parts whose jobs fail."""
        results = dict(zip(jobs, self.asker.each(jobs.values()), strict=True))
        for key, result in results.items():
            if isinstance(result, Rejected):
                self.reject(part(key), result)
        return {key: result for key, result in results.items() if not isinstance(result, Rejected)}


@dataclass(frozen=True)
class Job:
    """What all shards of one stage have in common."""

    stage: str
    function: Callable[..., Any]
    summarise: Callable[[Any], Any] | None
    input_types: Sequence[Any]
    result_type: Any
    summary_type: Any
    recipe: Recipe
    store: str  # its address, since each machine has a working folder of its own
    folder: str  # in the cache
    installation: dict[str, str | None] | None = None  # of the flow's machine, if a worker may be on another


@dataclass(frozen=True)
class Shard:
    """Some documents that one worker takes at once. Calling it stores their results, and returns where they are."""

    label: str  # its name in the UI
    job: Job
    inputs: list[Inputs]
    round: Round | None = None  # if the stage asks models
    losses: int = 0  # how many workers have died with it, or with the shard that it was part of

    def __call__(self) -> list[Ref]:
        job = self.job
        if job.installation and (fault := difference_from(job.installation)):
            raise VqaforgeError(f"The Ray node {socket.gethostname()} {fault[0]}", fault[1])
        (store := open_store(job.store)).be_patient()
        cache, round_ = Cache(store), self.round or Round()
        payloads = dict(cache.payloads(ref for inputs in self.inputs for ref in inputs if ref))
        gc.collect(1)
        gc.freeze()  # a worker's modules and models need not be searched for garbage again with every table
        prompts = load_prompts(job.recipe.prompts) if self.round else {}
        results, requests = [], []
        for inputs in self.inputs:
            asker = Asker(
                store, job.recipe.models, failed=round_.failed, dry_run=round_.dry_run, asks_ahead=round_.by_hand
            )
            work = Work(title_of(inputs), job.recipe, Blobs(store), asker, prompts)
            if result := _result(job, work, result_key(inputs), [ref and payloads[ref] for ref in inputs]):
                results.append(result)
            requests += asker.missing
        round_.leave(store, requests)
        return cache.write(job.folder, results) if results else []

    def after_loss(self) -> list[Shard]:
        """Return the shards to try after a worker died: this one, then its halves to find the cause, then none."""
        lost, half = replace(self, losses=self.losses + 1), len(self.inputs) // 2
        if self.losses and half:
            parts = {"a": self.inputs[:half], "b": self.inputs[half:]}
            return [replace(lost, label=self.label + letter, inputs=part) for letter, part in parts.items()]
        return [lost] if self.losses < 2 else []

    def give_up(self) -> list[Ref]:
        """Reject the shard's only document, whose worker has died on every try."""
        [inputs] = self.inputs
        title = title_of(inputs)
        reject = Reject(title, ERROR, "its worker died each time, perhaps for want of memory", title)
        result = Result(f"{ERROR}:{result_key(inputs)}", title, rejects=[reject])
        return Cache(open_store(self.job.store)).write(self.job.folder, [result])


def result_key(inputs: Inputs) -> str:
    """Name a result within its stage's folder of the cache, by the content of its inputs."""
    return digest(title_of(inputs), [ref and ref.digest for ref in inputs])[:32]


def title_of(inputs: Inputs) -> str:
    return next(ref.title for ref in inputs if ref)


def _result(job: Job, work: Work, key: str, payloads: list[bytes | None]) -> Result | None:
    """Run the function on one document. It has no result yet if it awaits a model's replies."""
    value = None
    try:
        inputs = (payload and decode(kind, payload) for kind, payload in zip(job.input_types, payloads, strict=True))
        value = job.function(work, *inputs)
    except ReplyPending:
        return None
    except Rejected as rejected:
        work.reject("", rejected)
    except (VqaforgeError, MemoryError):
        raise
    except Exception as error:  # one odd document must not cost the run
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        frame = traceback.extract_tb(error.__traceback__)[-1]
        work.reject("", Rejected(ERROR, f"{error!r} at {Path(frame.filename).name}:{frame.lineno}"))
        key = f"{ERROR}:{key}"
    if (work.retry or work.asker.call_failed or work.asker.missing) and not key.startswith(ERROR):
        key = f"{RETRY}:{key}"
    result = Result(key, work.title, rejects=work.rejects, usage=encode_usage(work.asker.usage))
    if value is not None and value != []:
        result.payload = encode(job.result_type, value)
        result.kept = work.kept if work.kept is not None else len(value) if isinstance(value, list) else 1
        result.summary = encode(job.summary_type, job.summarise(value)).decode() if job.summarise else ""
    return result
