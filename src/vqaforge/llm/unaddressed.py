"""Stored replies whose keys say which model was asked, but not at which server."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

from vqaforge.core.digest import digest
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_fields import field, parse_json
from vqaforge.llm.call import Role
from vqaforge.llm.replies import Replies, Reply
from vqaforge.llm.request import Request
from vqaforge.llm.settings import ModelSettings
from vqaforge.store import files
from vqaforge.store.disk import address_of

OWNER_FORMAT = 1


class UnaddressedReplies:
    """Finds older replies, whose keys say which model was asked but not at which server.

    They have been paid for, so they are used, but for one server only. That is the server at which the store's releases
    say the model was called. Where no release says, it is the first server for which one of them is wanted. The choice
    is recorded in `replies/servers`, except in a dry run.
    """

    def __init__(self, store: Path, settings: ModelSettings, *, dry_run: bool = False) -> None:
        self._store, self._settings, self._dry_run = store, settings, dry_run
        self._owners: dict[tuple[str, Role], list[str]] = {}
        self.assumed: Path | None = None  # the record that this object has written without evidence, if any

    def get(self, request: Request) -> Reply | None:
        """Return the reply to the same request without an address, if it counts as that of the request's server."""
        reply = Replies(self._store).get(request.unaddressed.key) if request.server else None
        return reply if reply and self.claim(request) else None

    def claim(self, request: Request) -> bool:
        """Tell whether the model's replies are those of the request's server, which gets them if no other has."""
        name = request.model, request.role
        if name not in self._owners:
            self._owners[name] = self.owners(*name) or self._assign_owners(request)
        return request.server in self._owners[name]

    def owners(self, model: str, role: Role) -> list[str]:
        """Return the servers on record for the model's replies in that role."""
        if (content := files.read(path := self._path(model, role))) is None:
            return []
        record = parse_json(content.decode(errors="replace"))
        if field(record, int, "format") != OWNER_FORMAT or not (servers := field(record, list, "servers")):
            remedy = f"Upgrade vqaforge; or delete the file, and run first with the server that answered as {model}."
            raise VqaforgeError(f"{address_of(path)} is damaged, or of a later format.", remedy)
        return list(servers)

    def _assign_owners(self, request: Request) -> list[str]:
        released = _released_addresses(self._store, request.model, request.role)
        servers = sorted({address or self._settings.default_address for address in released}) or [request.server]
        if not self._dry_run:
            record = {"format": OWNER_FORMAT, "model": request.model, "role": request.role, "servers": servers}
            files.write(path := self._path(request.model, request.role), json.dumps(record, indent=1).encode())
            self.assumed = self.assumed if released else path
        return servers

    def _path(self, model: str, role: Role) -> Path:
        return self._store / "replies" / "servers" / f"{role}-{digest(model)[:16]}.json"


@cache
def _released_addresses(store: Path, model: str, role: Role) -> frozenset[str]:
    """Return the model's `base_url` in each release that was built on replies without an address."""
    if role == "candidate":  # a model under test takes no part in a build
        return frozenset()
    addresses = set()
    for release in (version for name in files.folders(store / "releases") for version in files.folders(name)):
        manifest = parse_json((files.read(release / "manifest.json") or b"").decode(errors="replace"))
        shared = field(manifest, dict, "recipe", "models") or {}
        models = shared | {name: value for name, value in (field(shared, dict, role) or {}).items() if value}
        if models.get("name") == model and "same_as" not in shared:  # that setting came with the addresses
            addresses.add(field(models, str, "base_url") or "")
    return frozenset(addresses)
