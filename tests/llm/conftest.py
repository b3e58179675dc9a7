from functools import partial

import pytest

from standin.openai_api import ChatServer
from standin.openai_runs import Run, good


@pytest.fixture(autouse=True)
def quick_and_keyless(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_ORG_ID", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("vqaforge.net.retry.FIRST_WAIT", 0.002)
    monkeypatch.setattr("vqaforge.llm.batch.remote.FIRST_POLL", 0.01)


@pytest.fixture
def server():
    with ChatServer(good) as running:
        yield running


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def run(store, server):
    """Makes a run on the test's store and server."""
    return partial(Run, store, server.url)
