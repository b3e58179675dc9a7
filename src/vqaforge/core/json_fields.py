"""Reading JSON whose shape nobody vouches for."""

from __future__ import annotations

import json
import re
from typing import Any


def parse_json(text: str) -> Any:
    """Return the value, or None if the text is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def field(record: Any, kind: type, *path: str) -> Any:
    """Return the value at a path of keys if it is of that kind, else None. `in_language` also finds `inLanguage`."""
    for key in path:
        if not isinstance(record, dict):
            return None
        record = record[key] if key in record else record.get(re.sub("_(.)", lambda letter: letter[1].upper(), key))
    if kind is int and isinstance(record, str) and record.isascii() and record.isdigit() and len(record) < 18:
        return int(record)
    return record if isinstance(record, kind) else None
