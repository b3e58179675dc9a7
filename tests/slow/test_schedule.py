"""`vqaforge schedule`, with the Prefect server that it starts."""

import re
import shutil
import signal
import subprocess
import time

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

        def ask(path, **body):
            """A server on SQLite answers 503 while it writes."""
            method, options = "POST" if body else "GET", {"json": body or None, "trust_env": False, "timeout": 60}
            while (reply := httpx.request(method, f"{address}/api{path}", **options)).status_code == 503:
                time.sleep(0.5)
            assert reply.is_success, reply.text
            return reply.json()

        def ended(name):
            return until(lambda: ask("/flow_runs/filter", flow_runs={"state": {"name": {"any_": [name]}}}))[0]

        def diff_of(one):
            posted = ask("/artifacts/filter", flow_runs={"id": {"any_": [one["id"]]}})
            return next(artifact["data"] for artifact in posted if artifact["key"] == "diff")

        def started(deployment, **parameters):
            found = ask(f"/deployments/name/{deployment}")
            return ask(f"/deployments/{found['id']}/create_flow_run", parameters=parameters)

        def end_of(one):
            return until(lambda: (now := ask(f"/flow_runs/{one['id']}"))["end_time"] and now)

        first, second = ended("Completed"), ended("Unchanged")
        latest = open_release("minutely", store)
        assert first["auto_scheduled"] and second["auto_scheduled"] and latest.label in first["state"]["message"]
        assert "Nothing changed" in diff_of(second)
        assert len(list(store.glob("releases/minutely/*/"))) == 1

        with locks.hold(store, "queue-minutely"):  # as a scheduled run that waits its turn does
            with locks.hold(store, "build-minutely"):
                said = len(log.read_text())
                bad, other = started("wiki/minutely", limit=1), started("infographics/posters")
                until(lambda: "in use by another run" in log.read_text()[said:])
            bad = end_of(bad)
            assert bad["state_type"] == "FAILED" and "its questions fell" in bad["state"]["message"]
            assert "article-removed" in diff_of(bad) and open_release("minutely", store) == latest
            assert "posters" in end_of(other)["state"]["message"]
            assert "already waiting" in ended("Skipped")["state"]["message"]

        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 0
    finally:
        kill_all(process)
    held = re.search(r"promote (\S+)`", bad["state"]["message"])[1]
    run("promote", held, "--store", store)
    assert open_release("minutely", store).label == held
