"""The operator's contact, which Wikimedia requires in every request."""

from __future__ import annotations

import re
import string
from urllib.parse import quote

from vqaforge.errors import UsageError

GIVE_CONTACT = "Pass --contact with your email address or web page, or set VQAFORGE_CONTACT."
MAX_CONTACT = 200
_REACHABLE = re.compile(r"\w@\w|\w\.[^\W\d]{2}|https?://\S|\w:\w")  # an email, a site, or a wiki's `User:Name`


def check_contact(text: str) -> str:
    """The contact without the space around it, if someone could be reached by it."""
    contact = text.strip()
    if not contact:
        raise UsageError("Fetching from a wiki requires the operator's contact.", GIVE_CONTACT)
    if not contact.isprintable() or len(contact) > MAX_CONTACT:
        raise UsageError(f"A contact is one line of up to {MAX_CONTACT} printable characters.", GIVE_CONTACT)
    if not _REACHABLE.search(contact):
        raise UsageError(f"{contact!r} is not an email address, a web page or a wiki's User:Name.", GIVE_CONTACT)
    return contact


def user_agent(contact: str | None) -> str:
    """In the form that Wikimedia asks for. A header is ASCII, so other letters are percent-encoded."""
    from importlib.metadata import version

    name = f"vqaforge/{version('vqaforge')}"
    return name if contact is None else f"{name} ({quote(check_contact(contact), safe=string.punctuation + ' ')})"
