"""What a stage's shards and the flow hand each other about model calls. Workers never call a server."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path

from vqaforge.llm.request import Request
from vqaforge.llm.usage import Usage
from vqaforge.store import files
from vqaforge.store.cache import Ref


@dataclass(frozen=True)
class Round:
    """One pass over the articles that await replies."""

    number: int = 1
    failed: dict[str, str] = field(default_factory=dict)  # why a request will get none in this run, by its key
    dry_run: bool = False
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def folder(self, store: Path) -> Path:
        """Where shards leave the requests that have no reply."""
        return store / "cache" / f".requests-{self.id}"

    def leave(self, store: Path, requests: Sequence[Request]) -> None:
        """Hand a shard's requests to the flow."""
        if requests:
            lines = "".join(request.model_dump_json() + "\n" for request in requests)
            name = f"{requests[0].key}-{uuid.uuid4().hex}-{len(requests)}.jsonl"
            files.write(self.folder(store) / name, lines.encode())

    def count(self, store: Path) -> int:
        """How many were left."""
        return sum(int(path.stem.rpartition("-")[2]) for path in self._files(store))

    def requests(self, store: Path) -> Iterator[Request]:
        """Those that were left, a shard's at a time."""
        for path in self._files(store):
            yield from map(Request.model_validate_json, (files.read(path) or b"").splitlines())

    def _files(self, store: Path) -> list[Path]:
        folder = self.folder(store)
        return sorted(folder / name for name, _ in files.below(folder) if name.endswith(".jsonl"))


def usage_note(usage: Usage) -> str:
    """As a cached result holds it."""
    return json.dumps(astuple(usage)) if usage.calls else ""


def usage_of(refs: Iterable[Ref]) -> Usage:
    """Of all the replies that these results rest on."""
    return sum((Usage(*json.loads(ref.usage)) for ref in refs if ref.usage), Usage())
