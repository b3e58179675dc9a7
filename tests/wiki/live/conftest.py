import socket

import pytest

from standin import StandIn
from vqaforge.core.errors import Rejected
from vqaforge.net.api_client import ApiClient
from vqaforge.net.retry import Clock
from vqaforge.store.opening import open_store
from vqaforge.wiki.live.targets import parse_target
from vqaforge.wiki.live.wikis import Wikis


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Only this machine resolves, and no proxy is used: no test can reach another host. Gives the names looked up."""
    real, asked = socket.getaddrinfo, []

    def look_up(host, *arguments, **options):
        asked.append(host)
        if host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setenv("no_proxy", "*")
    return asked


@pytest.fixture
def wiki():
    with StandIn() as made:
        yield made


@pytest.fixture
def waits():
    return []


@pytest.fixture
def clock(waits):
    """Time passes only by sleeping, and each sleep is listed in `waits`."""
    return Clock(lambda: sum(waits), waits.append)


@pytest.fixture
def web(clock, wiki):
    made = ApiClient("ann@example.org", clock=clock)
    made.guard.trust(wiki.api)
    return made


@pytest.fixture
def run(wiki, tmp_path, clock):
    """A new run over the same store."""

    def start(api=wiki.api, language="en"):
        return Wikis(
            ApiClient("ann@example.org", clock=clock), open_store(tmp_path / "fetched").root, api=api, language=language
        )

    return start


@pytest.fixture
def fetch(run):
    """In a new run, each name with its page or the reason why it has none."""

    def pages(*texts, depth=0, needs_text=lambda _: True, **options):
        found = run(**options).pages(map(parse_target, texts), depth=depth, needs_text=needs_text)
        return [(name, page.reason if isinstance(page, Rejected) else page) for name, page in found]

    return pages
