"""pywikibot, kept from the user's files and terminal, with its requests handed to our client."""

from __future__ import annotations

import io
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

import requests
from requests.adapters import BaseAdapter

from vqaforge.core.errors import VqaforgeError
from vqaforge.net.api_client import ApiClient
from vqaforge.store.disk import write_whole
from vqaforge.store.fetched import unwritable


class Repository:
    """A Wikibase as a pywikibot site. pywikibot is kept from the user's files and terminal."""

    def __init__(self, client: ApiClient, api: str, folder: Path) -> None:
        _import_pywikibot(folder)
        self._site = _site(api)
        self._session = requests.Session()
        self._session.trust_env = False  # or it would read ~/.netrc
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, _ClientAdapter(client, api))

    def load(self, which: dict[str, str], *parts: str) -> dict[str, Any]:
        """The entities of one `wbgetentities` call."""
        from pywikibot.comms import http

        try:
            with _replaced(http, "session", self._session):  # pywikibot's documented way to take another session
                return dict(self._site.loadcontent(which, *parts))
        except ConnectionError as wrapper:
            raise wrapper.args[0] from None


class _ClientAdapter(BaseAdapter):
    """Sends pywikibot's requests through our client, so they keep to the address guard and the shared pace."""

    def __init__(self, client: ApiClient, api: str) -> None:
        self._client, self._api = client, api

    def send(self, request: requests.PreparedRequest, *_: Any, **__: Any) -> requests.Response:
        parameters = dict(parse_qsl(str(request.body or urlsplit(request.url or "").query)))
        try:
            answer = self._client.api(self._api, parameters)
            if "entities" not in answer:
                raise VqaforgeError(f"{self._api} is not a Wikibase API.", "Check the address.")
        except Exception as error:
            raise ConnectionError(error) from None  # pywikibot would retry most other kinds for minutes
        response = requests.Response()
        response.status_code, response.url, response.request = 200, self._api, request
        response.headers["Content-Type"] = "application/json; charset=utf-8"
        response.raw = io.BytesIO(json.dumps({"entities": answer["entities"] or {}, "success": 1}).encode())
        return response

    def close(self) -> None:
        """The connections are the client's, so there is nothing to close."""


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
    """On import pywikibot reads the command line, runs the first user-config.py that it finds, and takes warnings."""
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
