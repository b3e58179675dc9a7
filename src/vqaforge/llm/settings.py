"""The [models] section of a recipe, and what it comes to for each role."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, StringConstraints

from vqaforge.core.digest import digest
from vqaforge.core.errors import UsageError
from vqaforge.llm.api_keys import KEY_SHAPE, check_variable, is_openai_key, read_key
from vqaforge.llm.call import Role

OPENAI = "https://api.openai.com/v1"
OPENAI_KEY = "OPENAI_API_KEY"
LOCAL = "local:"
_REASONERS = re.compile(r"(?:.*/)?(?:o\d|gpt-(?:[5-9]|oss)|gemini-(?:2\.5|[3-9])|.*-thinking)", re.IGNORECASE)
_REASONING_ROOM = 4096
_WEIGHTS = (".safetensors", ".bin")


def check_address(address: str) -> str:
    """Return a server's address in a normal form. Errors never repeat it, since it may hold a key."""
    if not (address := address.strip()):
        return ""
    if re.search(r"[@?#]", address) or KEY_SHAPE.search(address):
        raise UsageError(
            "A model's address holds credentials, a key or a query, and addresses are written into manifests.",
            "Give the bare address. Put the key in an environment variable, and that variable's name in key_env.",
        )
    try:
        parts = urlsplit(address)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or " " in address or not address.isprintable():
        raise UsageError("A model's address is not an HTTP address.", "For example: http://localhost:8000/v1")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/chat/completions')}"


Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
Address = Annotated[str, AfterValidator(check_address)]
Variable = Annotated[str, AfterValidator(check_variable)]
Concurrency = Annotated[int, Field(ge=1, le=512)]
Amount = Annotated[int, Field(ge=0)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
ReplyForm = Literal["auto", "schema", "json", "text"]
ReasoningTokens = Annotated[int, Field(ge=0, le=200_000)] | Literal["auto"]
Temperature = Annotated[float, Field(ge=0, le=2)] | Literal["auto"]
Effort = Literal["auto", "none", "minimal", "low", "medium", "high", "xhigh", "max"]
Side = Annotated[int, Field(ge=256, le=8192)]
Tiles = Annotated[int, Field(ge=1, le=64)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Price(_Section):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars
    cached: Dollars | None = None  # input read from the server's prompt cache; else as `input`
    cache_write: Dollars | None = None  # input written to it; else as `input`
    batch: Annotated[float, Field(ge=0, le=1)] = 0.5  # the share of the price that a batch costs
    long_after: Amount = 0  # past so many input tokens, input costs double and output half as much again


class RoleSettings(_Section):
    """The settings in which one role differs from [models]."""

    name: Name | None = None
    base_url: Address | None = None
    same_as: Address | None = None
    key_env: Variable | None = None
    concurrency: Concurrency | None = None
    requests_per_minute: Amount | None = None
    tokens_per_minute: Amount | None = None
    timeout: Seconds | None = None
    replies: ReplyForm | None = None
    reasoning_tokens: ReasoningTokens | None = None
    reasoning_effort: Effort | None = None
    temperature: Temperature | None = None
    image_side: Side | None = None
    image_tiles: Tiles | None = None
    context_tokens: Amount | None = None


@dataclass(frozen=True)
class Target:
    """One role's settings, with every default and "auto" resolved."""

    name: str
    address: str
    # Whose replies these are. Two servers may give different models one name, so it is part of every request's key.
    server: str
    key_env: str
    key_is_named: bool  # the user has paired that variable with this address
    apart: bool  # its address is not that of [models]
    concurrency: int
    requests_per_minute: int
    tokens_per_minute: int
    timeout: float
    replies: ReplyForm
    reasoning_tokens: int
    reasoning_effort: str | None
    temperature: float | None
    image_side: int
    image_tiles: int
    context_tokens: int

    @property
    def is_local(self) -> bool:
        return self.name.startswith(LOCAL)

    @property
    def is_openai(self) -> bool:
        return (urlsplit(self.address).hostname or "").endswith("api.openai.com")

    @property
    def withholds_key(self) -> bool:
        """Whether the variable holds a key of OpenAI's, which nobody has asked to send to this other server."""
        return not (self.key_is_named or self.is_openai) and is_openai_key(read_key(self.key_env))


class ModelSettings(_Section):
    """Which models are called, and how. Each key is explained in data/recipes/default.toml."""

    name: Name = ""
    base_url: Address = ""
    same_as: Address = ""
    key_env: Variable = "auto"
    concurrency: Concurrency = 16
    requests_per_minute: Amount = 0
    tokens_per_minute: Amount = 0
    timeout: Seconds = 300.0
    batch_wait: Annotated[float, Field(ge=0, le=7 * 86_400)] = 3600.0
    replies: ReplyForm = "auto"
    reasoning_tokens: ReasoningTokens = "auto"
    reasoning_effort: Effort = "auto"
    temperature: Temperature = "auto"
    image_side: Side = 1536
    image_tiles: Tiles = 12
    context_tokens: Amount = 0
    prices: dict[str, Price] = {}
    describer: RoleSettings = RoleSettings()
    writer: RoleSettings = RoleSettings()
    judge: RoleSettings = RoleSettings()
    # Read once, so that a worker on another machine names the same server as the process that makes the calls.
    _environment_url: str = PrivateAttr(default_factory=lambda: os.environ.get("OPENAI_BASE_URL", ""))

    @property
    def default_address(self) -> str:
        return check_address(self._environment_url) or OPENAI

    def name_of(self, role: Role) -> str:
        """Return the role's model, or "" if it has none."""
        return self._own(role).name or self.name

    def is_plain(self, role: Role) -> bool:
        """Tell whether the role's model is asked for plain text where a prompt allows it."""
        return self.target(role).replies == "text"

    def fingerprint(self, role: Role) -> dict[str, object]:
        """Return all that changes the role's replies."""
        target = self.target(role)
        names = ("name", "server", "reasoning_tokens", "reasoning_effort", "temperature", "image_side", "image_tiles")
        return {name: getattr(target, name) for name in names} | {"plain": self.is_plain(role)}

    def target(self, role: Role) -> Target:
        """Lay the role's own settings over the shared ones."""
        own = self._own(role)
        values = {name: getattr(self, name) if value is None else value for name, value in own}
        shared = self.base_url or self.default_address
        address = values.pop("base_url") or shared
        values |= {"name": self.name_of(role), "address": address, "apart": address != shared}
        if values["apart"]:
            values |= {"key_env": own.key_env or "", "same_as": own.same_as}
        values["server"] = values.pop("same_as") or address
        values["key_is_named"] = values["key_env"] != "auto" or address == self.default_address
        values["key_env"] = OPENAI_KEY if values["key_env"] == "auto" else values["key_env"]
        values |= {name: None for name in ("temperature", "reasoning_effort") if values[name] == "auto"}
        if values["reasoning_tokens"] == "auto":
            values["reasoning_tokens"] = _REASONING_ROOM if _REASONERS.match(values["name"]) else 0
        if values["name"].startswith(LOCAL):  # it decodes greedily, and cuts up images by itself
            values |= {"temperature": None, "reasoning_effort": None, "image_side": 4096, "image_tiles": 1}
            values["server"] = weights_stamp(values["name"].removeprefix(LOCAL)) if role == "candidate" else ""
            values["replies"] = "text" if values["replies"] == "auto" else values["replies"]
        return Target(**values)

    def _own(self, role: Role) -> RoleSettings:
        """Return the role's own settings. They are empty for a model under test, which has only the shared ones."""
        own: RoleSettings = getattr(self, role, RoleSettings())
        return own


def section_of(role: Role) -> str:
    return f"models.{role}" if role in ModelSettings.model_fields else "models"


@cache
def weights_stamp(model: str) -> str:
    """Return a stamp that tells apart checkpoints saved in turn to one folder. A model from the Hub has none."""
    stats = {path.name: path.stat() for path in Path(model).glob("*") if path.suffix in _WEIGHTS}
    stamps = sorted((name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items())
    return f"weights {digest(stamps)[:12]}" if stamps else ""
