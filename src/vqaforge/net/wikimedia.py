"""Wikimedia's hosts, their rate limits, and the operator's contact that they require in every request."""

from __future__ import annotations

import re
import string
from urllib.parse import quote, urlsplit

from vqaforge.core.errors import UsageError

WIKIDATA_API = "https://www.wikidata.org/w/api.php"
_PROJECTS = "wikipedia|wiktionary|wikibooks|wikinews|wikiquote|wikisource|wikiversity|wikivoyage"
_WIKIMEDIA = re.compile(
    rf"(?:(?!m\.)([a-z0-9-]+)\.)?(?:m\.|zero\.)?({_PROJECTS}|wikimedia|wikidata|wikifunctions|mediawiki)\.org"
)
_RENAMED = {"be-tarask": "be-x-old"}  # the host moved, and the site's id stayed
GIVE_CONTACT = "Pass --contact with your email address or web page, or set VQAFORGE_CONTACT."
MAX_CONTACT = 200
_REACHABLE = re.compile(r"\w@\w|\w\.[^\W\d]{2}|https?://\S|\w:\w")  # an email, a site, or a wiki's `User:Name`
REQUEST_INTERVAL = 60 / 200  # Wikimedia allows an identified client 200 requests a minute, over all its hosts
BYTES_A_SECOND = 25_000_000 / 8
THUMBNAIL_WIDTHS = (20, 40, 60, 120, 250, 330, 500, 960, 1280, 1920, 3840)  # of thumbnails; Wikimedia serves no others


def host_of(url: str) -> str:
    """An address's host in lower case and without the port; empty if it has none."""
    try:
        return (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def wikimedia_api(url: str) -> str | None:
    """The API of the Wikimedia wiki that an address is on, mobile or not; None for any other host."""
    match = _WIKIMEDIA.fullmatch(host_of(url))
    return match and f"https://{match[1] or 'www'}.{match[2]}.org/w/api.php"


def site_id(url: str | None, language: str) -> str:
    """Return Wikidata's name for the wiki at an address, such as `dewiki`, or else for the language's Wikipedia."""
    match = _WIKIMEDIA.fullmatch(host_of(url or ""))
    code, project = (match[1] or language, match[2]) if match else (language, "wikipedia")
    return _RENAMED.get(code, code).replace("-", "_") + ("wiki" if project in ("wikipedia", "wikimedia") else project)


def check_contact(text: str) -> str:
    """Return the contact, trimmed. Raises `UsageError` unless someone could be reached by it."""
    contact = text.strip()
    if not contact:
        raise UsageError("Fetching from a wiki requires the operator's contact.", GIVE_CONTACT)
    if not contact.isprintable() or len(contact) > MAX_CONTACT:
        raise UsageError(f"A contact is one line of up to {MAX_CONTACT} printable characters.", GIVE_CONTACT)
    if not _REACHABLE.search(contact):
        raise UsageError(f"{contact!r} is not an email address, a web page or a wiki's User:Name.", GIVE_CONTACT)
    return contact


def user_agent(contact: str | None) -> str:
    """The User-Agent in the form that Wikimedia asks for. A header is ASCII, so other letters are percent-encoded."""
    from importlib.metadata import version

    name = f"vqaforge/{version('vqaforge')}"
    return name if contact is None else f"{name} ({quote(check_contact(contact), safe=string.punctuation + ' ')})"
