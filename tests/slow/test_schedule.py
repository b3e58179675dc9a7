"""`vqaforge schedule`, with the Prefect server that it starts."""

import re
import shutil
import signal
import subprocess

import httpx
import pytest

from helpers import COMMAND, SAMPLE, environment_for, run
from services import kill_all, until
from vqaforge import open_release
from vqaforge.store import locks

pytestmark = pytest.mark.slow
SCHEDULE = """
store = "store"

[datasets.minutely]
cron = "* * * * *"
sources = ["pages/*.html"]
workers = 1
set = { pairs.reranker = "none" }

[datasets.posters]
kind = "infographics"
sources = "posters"
"""


def test_a_run_fires_a_second_finds_nothing_to_do_and_a_bad_release_is_held_back(tmp_path):
    (pages := tmp_path / "pages").mkdir(), (file := tmp_path / "schedule.toml").write_text(SCHEDULE)
    for name in ("gullhaven-airport", "harbour-league"):
        shutil.copy(SAMPLE / f"{name}.html", pages)
    store, environment = tmp_path / "store", environment_for((), PREFECT_RUNNER_POLL_FREQUENCY="2")
    with (log := tmp_path / "log").open("w") as out:
        command = [COMMAND, "schedule", file, "--port", "0"]
        process = subprocess.Popen(command, stdout=out, stderr=out, env=environment | {"PYTHONUNBUFFERED": "1"})
    try:
        address = until(lambda: re.search(r"runs are at (\S+)\.", log.read_text()))[1]
        assert "A run of posters would fail now" in log.read_text()
        api = httpx.Client(base_url=f"{address}/api", trust_env=False, timeout=60)

        def ended(name):
            runs = api.post("/flow_runs/filter", json={"flow_runs": {"state": {"name": {"any_": [name]}}}}).json()
            return runs and runs[0]

        def artifacts_of(one):
            return api.post("/artifacts/filter", json={"flow_runs": {"id": {"any_": [one["id"]]}}}).json()

        def started(deployment, **parameters):
            found = api.get(f"/deployments/name/{deployment}").json()
            one = api.post(f"/deployments/{found['id']}/create_flow_run", json={"parameters": parameters}).json()
            return until(lambda: (now := api.get(f"/flow_runs/{one['id']}").json())["end_time"] and now)

        first, second = until(lambda: ended("Completed")), until(lambda: ended("Unchanged"))
        latest = open_release("minutely", store)
        assert first["auto_scheduled"] and second["auto_scheduled"] and latest.label in first["state"]["message"]
        assert "Nothing changed" in {one["key"]: one["data"] for one in artifacts_of(second)}["diff"]
        assert len(list(store.glob("releases/minutely/*/"))) == 1

        bad = started("wiki/minutely", limit=1)
        assert bad["state_type"] == "FAILED" and "its questions fell" in bad["state"]["message"]
        assert "article-removed" in {one["key"]: one["data"] for one in artifacts_of(bad)}["diff"]
        assert open_release("minutely", store) == latest
        with locks.hold(store, "build-minutely"):
            assert "already waiting" in until(lambda: ended("Skipped"))["state"]["message"]
        assert "posters" in started("infographics/posters")["state"]["message"]

        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 0
    finally:
        kill_all(process)
    held = re.search(r"promote (\S+)`", bad["state"]["message"])[1]
    run("promote", held, "--store", store)
    assert open_release("minutely", store).label == held
