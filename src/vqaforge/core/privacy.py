"""Keeping the paths of the machine, and the secrets in addresses, out of what is published."""

from __future__ import annotations

import os
import re
from typing import Any

_MODEL_PATH = re.compile(r"(local:)?((?:[/\\]|~[\w.-]*[/\\]|\.\.?[/\\]|[A-Za-z]:[/\\]).*)", re.DOTALL)
_FOLDERS = r"(?:[^\s'\"/\\]+(?: [^\s'\"/\\:]+){0,3}[/\\]+)+"  # whose names may have a few words
_PATH = re.compile(rf"(?:(?<![\w/.~%:)\]-])|(?<=local:)|(?<=file://))(?:/(?=([^/]+))|[A-Z]:\\+){_FOLDERS}")
_USER = re.compile(r"(?<=://)[^/?#\s]*@")
_SECRET = re.compile(
    r"(?i)([?&](?:[\w.-]*[_.-])?(?:(?:api|access|auth)?(?:key|token)|secret|passw(?:or)?d|signature|sig|credential)=)"
    r"[^&#\s'\"]{8,}"
)


def without_folders(name: str) -> str:
    """A model's name, or the last part of it if it is a path. A name on a hub, such as `owner/model`, stays whole."""
    if not (path := _MODEL_PATH.fullmatch(name)):
        return name
    return (path[1] or "") + re.split(r"[/\\]", path[2].rstrip("/\\"))[-1]


def without_secrets(text: str) -> str:
    """A text whose addresses have no user, password, key or signature."""
    return _SECRET.sub(r"\1***", _USER.sub("***@", text)) if "://" in text else text


def public_text(text: str) -> str:
    """A message without the secrets of its addresses, and with only the last part of each path of this machine."""
    return _PATH.sub(_folders, without_secrets(text))


def _folders(path: re.Match[str]) -> str:
    """Drop a path's folders. A title or a unit that only looks like a path stays: it starts in no real top folder."""
    return path[0] if path[1] and not os.path.isdir(f"/{path[1]}") else ""  # noqa: PTH112


def public_settings(value: Any) -> Any:
    """Return JSON settings with each path among their keys and values cut to its last part."""
    if isinstance(value, dict):
        return {without_folders(key): public_settings(inner) for key, inner in value.items()}
    return without_folders(value) if isinstance(value, str) else value
