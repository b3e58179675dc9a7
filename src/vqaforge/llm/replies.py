"""Paid replies, which the store keeps for good, each in a file of its own."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from vqaforge.core.digest import digest
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_fields import field, parse_json
from vqaforge.llm.usage import Usage
from vqaforge.store import files

REPLY_FORMAT = 1
Ending = Literal["finished", "cut", "refused"]


@dataclass(frozen=True)
class Reply:
    """What a model said, unparsed, and what was paid for it."""

    model: str
    prompt: str
    text: str
    ending: Ending
    input_tokens: int
    output_tokens: int
    usd: float | None  # None if the model had no price
    cached_apart: int = 0  # cached tokens, if its server may have left them out of `input_tokens`

    @property
    def usage(self) -> Usage:
        return Usage(1, self.input_tokens, self.output_tokens, self.usd or 0.0, int(self.usd is None))


_TYPES: dict[str, Any] = {"model": str, "prompt": str, "text": str, "ending": str}
_TYPES |= {"input_tokens": int, "output_tokens": int, "usd": float | int | None}


@dataclass(frozen=True)
class Replies:
    """The `replies` folder of a store."""

    store: Path

    @property
    def aside(self) -> Path:
        """The folder of replies that are to be asked for again."""
        return self.store / "replies" / "aside"

    def get(self, key: str) -> Reply | None:
        """Return the reply, or None if it is missing or damaged."""
        return self._decode(key, files.read_paid(self._path(key)))

    def get_aside(self, key: str, text: str) -> Reply | None:
        """Return the reply with that text, if it has been set aside."""
        return self._decode(key, files.read(self._aside(key, text)))

    def put(self, key: str, reply: Reply) -> None:
        files.write_paid(self._path(key), _encode(key, reply))

    def set_aside(self, key: str, reply: Reply) -> None:
        """Move a reply to where no stage reads it."""
        files.write(self._aside(key, reply.text), _encode(key, reply))
        files.remove(self._path(key))

    def _decode(self, key: str, content: bytes | None) -> Reply | None:
        try:
            record = parse_json((content or b"").decode())
        except UnicodeError:
            return None
        if (version := field(record, int, "format") or 0) > REPLY_FORMAT:
            raise VqaforgeError(f"The reply {self._path(key)} has format {version}.", "Upgrade vqaforge to read it.")
        if version != REPLY_FORMAT or record.get("key") != key or record.get("ending") not in get_args(Ending):
            return None
        if not all(name in record and isinstance(record[name], kind) for name, kind in _TYPES.items()):
            return None
        return Reply(**{name: record[name] for name in _TYPES}, cached_apart=field(record, int, "cached_apart") or 0)

    def _path(self, key: str) -> Path:
        return self.store.joinpath("replies", key[:2], f"{key}.json")

    def _aside(self, key: str, text: str) -> Path:
        return self.aside / f"{key}-{digest(text)[:12]}.json"


def _encode(key: str, reply: Reply) -> bytes:
    return json.dumps({"format": REPLY_FORMAT, "key": key, **asdict(reply)}).encode() + b"\n"
