"""Who reviews: known by a name on this machine, and by a token anywhere else."""

from __future__ import annotations

import secrets
import unicodedata
from typing import NamedTuple

from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import UsageError
from vqaforge.review.actions import one_line
from vqaforge.review.log import ReviewLog

_LONGEST_NAME = 60


class Reviewer(NamedTuple):
    name: str
    decides: bool  # may decide disputes, and see everyone's accuracy


def by_name(log: ReviewLog, name: str) -> Reviewer:
    """Find or add a reviewer, ignoring case and spacing in the name. Whoever is at this machine may decide disputes."""
    name, key = _name_and_key(name)
    if not (rows := log.run("SELECT name FROM reviewers WHERE key = ?", key)):
        log.run("INSERT OR IGNORE INTO reviewers VALUES (?, ?, NULL, 0)", key, name)
        return by_name(log, name)
    return Reviewer(rows[0][0], True)


def by_token(log: ReviewLog, token: str) -> Reviewer | None:
    rows = log.run("SELECT name, decides FROM reviewers WHERE token = ?", _hashed(token))
    return Reviewer(rows[0][0], bool(rows[0][1])) if rows else None


def invite(log: ReviewLog, name: str, decides: bool) -> tuple[str, str]:
    """Return the name as stored and a new token, which replaces any earlier one. Only the token's hash is stored."""
    token, name = secrets.token_urlsafe(24), by_name(log, name).name
    log.run("UPDATE reviewers SET token = ?, decides = ? WHERE name = ?", _hashed(token), decides, name)
    return name, token


def revoke(log: ReviewLog, name: str) -> str:
    """End a reviewer's link and leases, and return their name as stored. What they have done still counts."""
    if not (rows := log.run("SELECT name FROM reviewers WHERE key = ? AND token IS NOT NULL", _name_and_key(name)[1])):
        names = ", ".join(one for (one,) in log.run("SELECT name FROM reviewers WHERE token IS NOT NULL"))
        raise UsageError(f"{name} has no link.", f"These have one: {names or 'nobody'}.")
    [[name]] = rows
    log.run("UPDATE reviewers SET token = NULL WHERE name = ?", name)
    log.run("DELETE FROM leases WHERE reviewer = ?", name)
    return str(name)


def _name_and_key(name: str) -> tuple[str, str]:
    name = one_line(name.encode(errors="replace").decode())
    key = "".join(c for c in unicodedata.normalize("NFKC", name).casefold() if unicodedata.category(c) != "Cf")
    if not key.strip() or len(name) > _LONGEST_NAME:
        raise UsageError(f"A reviewer's name has from 1 to {_LONGEST_NAME} characters.", "Give another.")
    return name, key


def _hashed(token: str) -> str:
    return digest_bytes(token.encode(errors="replace"))
