import os
import time
from types import SimpleNamespace

import pytest

from standin.textract import Textract


@pytest.fixture
def textract(monkeypatch):
    """The stand-in, with boto3 pointed at it alone. `waits` are the pauses between retries, which are not made."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    with Textract() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        server.waits = []
        monkeypatch.setattr("botocore.endpoint.time", SimpleNamespace(sleep=server.waits.append, time=time.time))
        yield server
