"""An HTTP request and its reply."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from urllib3 import HTTPHeaderDict

Peek = Callable[["HTTPHeaderDict", bytearray], None]  # sees a reply of status 200 as it grows, and may raise


@dataclass(frozen=True)
class Reply:
    """What a server sent. The body of a redirect or an error is cut short."""

    url: str
    status: int
    headers: HTTPHeaderDict
    content: bytes


@dataclass(frozen=True)
class Request:
    """A GET, or a POST if it has a `form` or `json`."""

    url: str
    limit: int = 64 * 2**20  # bytes of the reply, after decompression
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)  # may hold a key, so they follow no redirect
    form: Mapping[str, str] | None = None
    json: Mapping[str, object] | None = None
    connect_seconds: float = 6.0  # for all of a host's addresses together
    silence_seconds: float = 70.0  # a wiki may take a minute to render a long page
    seconds: float = 180.0  # for the whole exchange
    peek: Peek = lambda *_: None
    check: Callable[[Reply], None] = lambda _: None  # sees the whole reply, and may raise `Transient` to get another
