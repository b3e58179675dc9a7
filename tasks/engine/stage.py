"""What a stage is, and running one over a shard of articles. Nothing here knows Prefect.

In a build of infographics, an image takes the place of the article.
"""

from __future__ import annotations

import errno
import gc
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ConfigDict, TypeAdapter

from vqaforge.core.digest import digest
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import Awaited
from vqaforge.llm.prompts import Prompts, load_prompts
from vqaforge.recipe import Recipe
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Cache, Ref, Reject, Result, stage_folder
from vqaforge.tasks.engine.code_version import source_digest, tasks_digest
from vqaforge.tasks.engine.requests import Round, usage_note

K = TypeVar("K")
T = TypeVar("T")
Inputs = Sequence[Ref | None]  # one article's results of the stages that another needs and wants
ERROR = "error"  # the reason of an item on which a stage crashed; such a result is never reused
AGAIN = "again"  # nor is one whose key begins so
_BYTES_AS_TEXT = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


@dataclass
class Work:
    """One article's passage through a stage."""

    article: str
    recipe: Recipe
    given: Any  # what the flow worked out from every article, for the stages that need such a thing
    blobs: Blobs
    asker: Asker
    prompts: Prompts
    rejects: list[Reject] = field(default_factory=list)
    kept: int = 1
    note: str = ""
    again: bool = False  # something failed that may pass, so the result serves this build only

    def reject(self, part: str, rejected: Rejected, whole: str = "") -> None:
        """Turn away a part of the article, such as `table 3`, or with no part the whole of it."""
        item = f"{self.article}#{part}" if part else self.article
        self.rejects.append(Reject(item, rejected.reason, rejected.detail, self.article, whole))

    def each(self, jobs: Mapping[K, Callable[[], T]], part: Callable[[K], str]) -> dict[K, T]:
        """Ask a model about several parts of the article in one round. Those that fail are turned away."""
        results = dict(zip(jobs, self.asker.each(jobs.values()), strict=True))
        for key, result in results.items():
            if isinstance(result, Rejected):
                self.reject(part(key), result)
        return {key: result for key, result in results.items() if not isinstance(result, Rejected)}


@dataclass(frozen=True)
class Stage(Generic[T]):
    """A function of one article's earlier results, and what decides its own."""

    name: str
    unit: str  # what it counts
    output: type[T]
    # Takes a `Work`, then the result of each stage in `needs` and `wants`; a result of None ends the article. A stage
    # that sees every article at once has no such function, and runs through `Build.step`.
    run: Callable[..., T | None] | None = None
    needs: tuple[Stage[Any], ...] = ()
    wants: tuple[Stage[Any], ...] = ()  # an article without a result of theirs goes on, with None in its place
    among: tuple[Stage[Any], ...] = ()  # only the articles that each of these kept, if it ran
    needs_one: bool = False  # only those with a result of at least one stage in `wants`
    prompts: tuple[str, ...] = ()  # those that it sends to models
    settings: Callable[[Recipe], object] = lambda _: None  # those that affect the result
    code: tuple[str, ...] = ()  # library folders whose source is the stage's version
    packages: tuple[str, ...] = ()  # and libraries whose versions change its bytes
    light: bool = False  # so quick that one shard a worker is best
    smallest_shard: int = 12  # articles

    def folder(self, recipe: Recipe, given: Any = None) -> str:
        """Where its results are cached."""
        versions = [source_digest(""), *map(metadata.version, self.packages), tasks_digest()]
        if self.prompts:
            prompts = [prompt for name, prompt in load_prompts(recipe.prompts).items() if name in self.prompts]
            asked = [(prompt.version, recipe.models.fingerprint(prompt.role)) for prompt in prompts]
            versions += [digest(asked)]
        return stage_folder(self.name, versions, self.settings(recipe), given)

    def encode(self, value: T) -> bytes:
        """A result as stored."""
        return self._adapter.dump_json((value,))

    def decode(self, payload: bytes) -> T:
        """A stored result."""
        return self._adapter.validate_json(payload)[0]

    @cached_property
    def _adapter(self) -> TypeAdapter[tuple[T]]:
        # Only a wrapper can take a configuration on behalf of a plain dataclass.
        return TypeAdapter(tuple[self.output], config=_BYTES_AS_TEXT)  # type: ignore[name-defined]


def result_key(inputs: Inputs) -> str:
    """A result's key within its stage's folder: the content of its inputs."""
    return digest(article_of(inputs), [ref and ref.digest for ref in inputs])[:32]


def work_shard(
    stage: Stage[T], shard: Sequence[Inputs], recipe: Recipe, given: Any, store: Path, round_: Round | None = None
) -> list[Ref]:
    """Run a stage on each article of a shard, and store the results together.

    An article that awaits a model's replies has no result yet. Its requests are left with the round.
    """
    assert stage.run
    cache_ = Cache(store)
    payloads = dict(cache_.payloads(ref for inputs in shard for ref in inputs if ref))
    gc.collect(1)
    gc.freeze()  # a worker's modules and models need not be searched for garbage again with every table
    results, wanted, round_ = [], [], round_ or Round()
    prompts = load_prompts(recipe.prompts) if stage.prompts else {}
    for inputs in shard:
        asker = Asker(store, recipe.models, failed=round_.failed, dry_run=round_.dry_run)
        work, key, value = (
            Work(article_of(inputs), recipe, given, Blobs(store), asker, prompts),
            result_key(inputs),
            None,
        )
        try:
            earlier = zip((*stage.needs, *stage.wants), inputs, strict=True)
            value = stage.run(work, *(need.decode(payloads[ref]) if ref else None for need, ref in earlier))
        except Awaited:
            wanted += asker.wanted
            continue
        except Rejected as rejected:
            work.reject("", rejected)
        except (VqaforgeError, MemoryError):
            raise
        except Exception as error:  # one odd article must not cost the run
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            frame = traceback.extract_tb(error.__traceback__)[-1]
            work.reject("", Rejected(ERROR, f"{error!r} at {Path(frame.filename).name}:{frame.lineno}"))
            key = f"{ERROR}:{key}"
        if (work.again or asker.again or asker.wanted) and not key.startswith(ERROR):
            key = f"{AGAIN}:{key}"
        wanted += asker.wanted  # in a dry run
        payload = None if value is None else stage.encode(value)
        kept = work.kept if payload else 0
        results.append(Result(key, work.article, payload, kept, work.rejects, work.note, usage_note(asker.usage)))
    round_.leave(store, wanted)
    return cache_.write(stage.folder(recipe, given), results) if results else []


def article_of(inputs: Inputs) -> str:
    """Its title."""
    return next(ref.article for ref in inputs if ref)
