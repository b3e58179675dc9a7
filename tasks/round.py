"""What a stage's shards and the flow hand each other about model calls. Workers never call a server."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path

from vqaforge.models.chat.request import Request
from vqaforge.models.chat.usage import Usage
from vqaforge.store.cache import Ref
from vqaforge.store.disk import write_whole


@dataclass(frozen=True)
class Round:
    """One pass over the articles that await replies."""

    folder: Path  # in the store, where shards leave the requests that have no reply
    number: int = 1
    failed: dict[str, str] = field(default_factory=dict)  # why a request will get none in this run, by its key
    dry_run: bool = False

    def leave(self, requests: Sequence[Request]) -> None:
        """Hand a shard's requests to the flow."""
        if requests:
            lines = "".join(request.model_dump_json() + "\n" for request in requests)
            write_whole(self.folder / f"{requests[0].key}-{uuid.uuid4().hex}-{len(requests)}.jsonl", lines.encode())

    def count(self) -> int:
        """How many were left."""
        return sum(int(path.stem.rpartition("-")[2]) for path in self.folder.glob("*.jsonl"))

    def requests(self) -> Iterator[Request]:
        """Those that were left, streamed."""
        for path in sorted(self.folder.glob("*.jsonl")):
            with path.open("rb") as lines:
                yield from map(Request.model_validate_json, lines)


def usage_note(usage: Usage) -> str:
    """As a cached result holds it."""
    return json.dumps(astuple(usage)) if usage.calls else ""


def usage_of(refs: Iterable[Ref]) -> Usage:
    """Of all the replies that these results rest on."""
    return sum((Usage(*json.loads(ref.usage)) for ref in refs if ref.usage), Usage())
