"""What can be told about a wiki from an address alone."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

WIKIDATA_API = "https://www.wikidata.org/w/api.php"
_PROJECTS = "wikipedia|wiktionary|wikibooks|wikinews|wikiquote|wikisource|wikiversity|wikivoyage"
_WIKIMEDIA = re.compile(
    rf"(?:(?!m\.)([a-z0-9-]+)\.)?(?:m\.|zero\.)?({_PROJECTS}|wikimedia|wikidata|wikifunctions|mediawiki)\.org"
)
_RENAMED = {"be-tarask": "be-x-old"}  # the host moved, and the site's id stayed


def host_of(url: str) -> str:
    """In lower case and without the port; empty if the address has none."""
    try:
        return (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def wikimedia_api(url: str) -> str | None:
    """The API of the Wikimedia wiki that an address is on, mobile or not; None for any other host."""
    match = _WIKIMEDIA.fullmatch(host_of(url))
    return match and f"https://{match[1] or 'www'}.{match[2]}.org/w/api.php"


def site_id(url: str | None, language: str) -> str:
    """Wikidata's name for the wiki at an address, such as `dewiki`; elsewhere, for the language's Wikipedia."""
    match = _WIKIMEDIA.fullmatch(host_of(url or ""))
    code, project = (match[1] or language, match[2]) if match else (language, "wikipedia")
    return _RENAMED.get(code, code).replace("-", "_") + ("wiki" if project in ("wikipedia", "wikimedia") else project)
