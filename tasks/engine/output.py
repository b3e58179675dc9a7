"""What a stage hands to later stages: a typed result for each document, which lies in the cache."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, cast

from pydantic import ConfigDict, TypeAdapter
from typing_extensions import TypeVar

from vqaforge.core.errors import VqaforgeError
from vqaforge.store.cache import Cache, Ref
from vqaforge.store.scratch import DiskDict

T = TypeVar("T", covariant=True)
S = TypeVar("S", covariant=True, default=Any)


@dataclass(frozen=True)
class Output(Generic[T, S]):
    """A result of type `T` for each document that a stage has kept. A document is an article or an image.

    Every stage knows a document by the same key. A result may have a small summary of type `S`, which can be read for
    all documents without loading their results.
    """

    refs: DiskDict[Ref]
    cache: Cache
    result_type: Any
    summary_type: Any = None

    def __iter__(self) -> Iterator[str]:
        return iter(self.refs)

    def __contains__(self, key: str) -> bool:
        return key in self.refs

    @property
    def documents(self) -> int:
        return len(self.refs)

    @property
    def kept(self) -> int:
        """How many of the things that the stage counts, such as questions, its results hold."""
        return sum(ref.kept for ref in self.refs.values())

    def title(self, key: str) -> str:
        """Return an article's title, or an image's name."""
        return self.refs[key].title

    def load(self, keys: Iterable[str]) -> Iterator[T]:
        """Stream the results of some documents, in the order of their keys."""
        payloads = self.cache.in_order(self.refs[key] for key in keys)
        return (decode(self.result_type, payload) for payload in payloads)

    def summary(self, key: str) -> S:
        return self._summary_of(self.refs[key])

    def summaries(self) -> Iterator[tuple[str, S]]:
        return ((key, self._summary_of(ref)) for key, ref in self.refs.items())

    def only(self, keys: Iterable[str]) -> Output[T, S]:
        return replace(self, refs=DiskDict((key, self.refs[key]) for key in keys))

    def _summary_of(self, ref: Ref) -> S:
        if not self.summary_type:
            cause = f"A stage needs summaries of the results of {ref.pack.partition('/')[0]}, which has made none."
            raise VqaforgeError(cause, "Pass `summary=` to its `run.map`, as the stage before it does.")
        return cast("S", decode(self.summary_type, ref.summary))


def in_any(*outputs: Output[Any] | None) -> Iterator[str]:
    """Yield the key of each document that has a result in at least one of these outputs."""
    present = [output for output in outputs if output]
    for at, output in enumerate(present):
        yield from (key for key in output if not any(key in earlier for earlier in present[:at]))


@dataclass(frozen=True)
class Maybe:
    """An input that a document may lack, or whose stage may not have run. The stage's function then gets None."""

    output: Output[Any] | None


def encode(kind: Any, value: object) -> bytes:
    return _adapter(kind).dump_json((value,))


def decode(kind: Any, stored: bytes | str) -> Any:
    return _adapter(kind).validate_json(stored)[0]


@cache
def _adapter(kind: Any) -> TypeAdapter[tuple[Any]]:
    # Only a wrapper can take a configuration on behalf of a plain dataclass.
    return TypeAdapter(tuple[kind], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
