"""Paid replies, which the store keeps for good, each in a file of its own."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Literal, get_args

from vqaforge.core.digest import digest
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_records import field, parse_json
from vqaforge.llm.call import Role
from vqaforge.llm.request import Request
from vqaforge.llm.settings import ModelSettings
from vqaforge.llm.usage import Usage
from vqaforge.store.base import Store, StorePath

REPLY_FORMAT = 1
Ending = Literal["finished", "cut", "refused"]
OWNER_FORMAT = 1


@dataclass(frozen=True)
class Reply:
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
class ReplyStore:
    store: Store

    @property
    def aside(self) -> StorePath:
        """The folder of replies that are to be asked for again."""
        return self.store / "replies" / "aside"

    def get(self, key: str) -> Reply | None:
        """Return the reply, or None if it is missing or damaged."""
        return self._decode(key, self._path(key).read_paid())

    def get_aside(self, key: str, text: str) -> Reply | None:
        """Return the reply with that text, if it has been set aside."""
        return self._decode(key, self._aside(key, text).read())

    def put(self, key: str, reply: Reply) -> None:
        self._path(key).write_paid(_encode(key, reply))

    def set_aside(self, key: str, reply: Reply) -> None:
        """Move a reply to where no stage reads it."""
        self._aside(key, reply.text).write(_encode(key, reply))
        self._path(key).remove()

    def _decode(self, key: str, content: bytes | None) -> Reply | None:
        try:
            record = parse_json((content or b"").decode())
        except UnicodeError:
            return None
        if (version := field(record, int, "format") or 0) > REPLY_FORMAT:
            raise VqaforgeError(
                f"The reply {self._path(key).local} has format {version}.", "Upgrade vqaforge to read it."
            )
        if version != REPLY_FORMAT or record.get("key") != key or record.get("ending") not in get_args(Ending):
            return None
        if not all(name in record and isinstance(record[name], kind) for name, kind in _TYPES.items()):
            return None
        return Reply(**{name: record[name] for name in _TYPES}, cached_apart=field(record, int, "cached_apart") or 0)

    def _path(self, key: str) -> StorePath:
        return self.store / "replies" / key[:2] / f"{key}.json"

    def _aside(self, key: str, text: str) -> StorePath:
        return self.aside / f"{key}-{digest(text)[:12]}.json"


def _encode(key: str, reply: Reply) -> bytes:
    return json.dumps({"format": REPLY_FORMAT, "key": key, **asdict(reply)}).encode() + b"\n"


class UnaddressedReplies:
    """Finds older replies, whose keys say which model was asked but not at which server.

    They have been paid for, so they are used, but for one server only. That is the server at which the store's releases
    say the model was called. Where no release says, it is the first server for which one of them is wanted. The choice
    is recorded in `replies/servers`, except in a dry run.
    """

    def __init__(self, store: Store, settings: ModelSettings, *, dry_run: bool = False) -> None:
        self._store, self._settings, self._dry_run = store, settings, dry_run
        self._owners: dict[tuple[str, Role], list[str]] = {}
        self.assumed: StorePath | None = None  # the record that this object has written without evidence, if any

    def get(self, request: Request) -> Reply | None:
        """Return the reply to the same request without an address, if it counts as that of the request's server."""
        reply = ReplyStore(self._store).get(request.unaddressed.key) if request.server else None
        return reply if reply and self.claim(request) else None

    def claim(self, request: Request) -> bool:
        """Tell whether the model's older replies belong to the request's server. Unowned ones get an owner now."""
        name = request.model, request.role
        if name not in self._owners:
            self._owners[name] = self.owners(*name) or self._assign_owners(request)
        return request.server in self._owners[name]

    def owners(self, model: str, role: Role) -> list[str]:
        if (content := (path := self._path(model, role)).read()) is None:
            return []
        record = parse_json(content.decode(errors="replace"))
        if field(record, int, "format") != OWNER_FORMAT or not (servers := field(record, list, "servers")):
            remedy = f"Upgrade vqaforge; or delete the file, and run first with the server that answered as {model}."
            raise VqaforgeError(f"{path.address} is damaged, or of a later format.", remedy)
        return list(servers)

    def _assign_owners(self, request: Request) -> list[str]:
        released = _released_addresses(self._store, request.model, request.role)
        servers = sorted({address or self._settings.default_address for address in released}) or [request.server]
        if not self._dry_run:
            record = {"format": OWNER_FORMAT, "model": request.model, "role": request.role, "servers": servers}
            (path := self._path(request.model, request.role)).write(json.dumps(record, indent=1).encode())
            self.assumed = self.assumed if released else path
        return servers

    def _path(self, model: str, role: Role) -> StorePath:
        return self._store / "replies" / "servers" / f"{role}-{digest(model)[:16]}.json"


@cache
def _released_addresses(store: Store, model: str, role: Role) -> frozenset[str]:
    """Return the model's `base_url` in each release that was built on replies without an address."""
    if role == "candidate":  # a model under test takes no part in a build
        return frozenset()
    addresses = set()
    for release in (version for name in (store / "releases").folders() for version in name.folders()):
        manifest = parse_json(((release / "manifest.json").read() or b"").decode(errors="replace"))
        shared = field(manifest, dict, "recipe", "models") or {}
        models = shared | {name: value for name, value in (field(shared, dict, role) or {}).items() if value}
        if models.get("name") == model and "same_as" not in shared:  # that setting came with the addresses
            addresses.add(field(models, str, "base_url") or "")
    return frozenset(addresses)
