"""Builds on a Ray cluster of two nodes, which share nothing but a bucket."""

import json
from contextlib import suppress

import httpx
import psutil
import pytest
from scripted import Scripted

from helpers import NO_RERANKER, SAMPLE, run, start
from services import RAY, Machines, kill_all, prefect_url, ray_cluster
from standin.openai_api import ChatServer
from vqaforge import open_release, verify

pytestmark = pytest.mark.slow


def with_a_model(node):
    """Its processes that have loaded torch."""
    found = set()
    for process in psutil.Process(node.pid).children(recursive=True):
        with suppress(psutil.Error):
            found |= {process.pid for one in process.memory_maps() if "libtorch_cpu" in one.path}
    return found


def test_a_build_outlives_a_node_and_one_budget_holds_for_all(built, seaweed, tmp_path, monkeypatch):
    s3 = Machines(seaweed, tmp_path, monkeypatch)
    s3.on("driver")
    with ray_cluster() as (address, head, node):
        where = ("--store", s3.url, "--ray", address, "--json")
        with ChatServer(Scripted()) as model:
            asking = ("build", "wiki", SAMPLE, *where, "--name", "asked", *NO_RERANKER, "--model", "gpt-4o")
            asking += ("--base-url", model.url, "--set", "pairs.per_article=1", "--set", "filter.method=none")
            spent = json.loads(run(*asking, "--budget", 0.1, status=3, **RAY).stdout)["spent"]
            assert 0 < spent["usd"] <= 0.1 and spent["calls"] == len(model.calls) == len(s3.keys("replies/"))

        with start("build", "wiki", SAMPLE, *where, **RAY) as process:
            assert any(line.startswith("rank") for line in process.stderr)
            loaded = with_a_model(head)
            assert len(loaded | with_a_model(node)) == 1
            assert any(line.startswith("shortlist") for line in process.stderr)
            kill_all(node)
            told, report = process.stderr.read(), json.loads(process.stdout.read())
    assert process.returncode == 0 and "is done again" in told, told
    assert report["version"] == built[1]["version"]
    assert verify(open_release(report["address"], s3.on("reader"))) == []
    running = {"task_runs": {"state": {"type": {"any_": ["RUNNING"]}}, "name": {"like_": "generate"}}}
    assert httpx.post(f"{prefect_url()}/task_runs/count", json=running, trust_env=False).json() == 0
