"""pywikibot, kept from the user's files and terminal, with its requests handed to our client."""

from __future__ import annotations

import json
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from vqaforge.core.errors import VqaforgeError
from vqaforge.net.client import Web
from vqaforge.store.disk import write_whole
from vqaforge.store.fetched import unwritable


class Repository:
    """A Wikibase as a pywikibot site."""

    def __init__(self, web: Web, api: str, folder: Path) -> None:
        _import_pywikibot(folder)
        self._web, self._api, self._site = web, api, _site(api)

    def load(self, which: dict[str, str], *parts: str) -> dict[str, Any]:
        """The entities of one `wbgetentities` call."""
        from pywikibot.comms import http

        try:
            with _replaced(http, "session", SimpleNamespace(request=self._relay)):
                return dict(self._site.loadcontent(which, *parts))
        except _Carried as carried:
            raise carried.args[0] from None

    def _relay(self, method: str, url: str, data: str | None = None, **_: object) -> Any:
        import requests

        try:
            answer = self._web.api(self._api, dict(parse_qsl(data or urlsplit(url).query)))
        except Exception as error:
            raise _Carried(error) from None
        if "entities" not in answer:
            raise _Carried(VqaforgeError(f"{self._api} is not a Wikibase API.", "Check the address."))
        response = requests.Response()
        response.status_code, response.url = 200, url
        response.request = requests.Request(method, url).prepare()
        response.headers["Content-Type"] = "application/json; charset=utf-8"
        response._content = json.dumps({"entities": answer["entities"] or {}, "success": 1}).encode()
        return response


class _Carried(ConnectionError):
    """Takes our error out through pywikibot, which would retry any other kind for minutes."""


def _site(api: str) -> Any:
    import pywikibot
    from pywikibot.data.api import Request

    class ReadOnly(pywikibot.site.DataSite):  # type: ignore[misc]
        throttle = SimpleNamespace(retry_after=0)  # pywikibot's own writes a file; the pacing is our client's

        def login(self, *_: object, **__: object) -> None:
            """Stay anonymous, and read no cookies."""

        def simple_request(self, **parameters: object) -> Any:
            # With the method given, pywikibot does not fetch the API's description to keep on the disk.
            return Request(self, throttle=False, use_get=True, parameters=parameters)

    family = pywikibot.family.AutoFamily("repository", f"{api.rpartition('/')[0]}/api.php")
    return ReadOnly(family.code, family)


def _import_pywikibot(folder: Path) -> None:
    """On import it reads the command line, runs the first user-config.py that it finds, and takes over warnings."""
    if "pywikibot" in sys.modules:
        return
    try:
        write_whole(config := folder / "user-config.py", b"")
        config.chmod(0o600)
    except OSError as error:
        raise unwritable(folder, error) from None
    before = os.environ.get("PYWIKIBOT_DIR")
    os.environ["PYWIKIBOT_DIR"] = str(folder)
    their_handlers = _replaced(logging.getLogger("py.warnings"), "handlers", [])
    try:
        with _replaced(sys, "argv", ["vqaforge"]), their_handlers, warnings.catch_warnings():
            import pywikibot

            pywikibot.debug("Its first message sets up its logging.")
            logging.captureWarnings(False)
    finally:
        del os.environ["PYWIKIBOT_DIR"]
        os.environ.update({} if before is None else {"PYWIKIBOT_DIR": before})
    logging.getLogger("pywiki").handlers = [logging.NullHandler()]


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)
