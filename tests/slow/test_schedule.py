"""`vqaforge schedule`, with the Prefect server that it starts."""

import re
import shutil
import signal
import time
from contextlib import suppress

import httpx
import psutil
import pytest

from helpers import COMMAND, SAMPLE, environment_for, run
from services import kill_all, until
from vqaforge import open_release
from vqaforge.store.opening import open_store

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


def scheduler(file, log):
    environment = environment_for((), PREFECT_RUNNER_POLL_FREQUENCY="2", PYTHONUNBUFFERED="1")
    with log.open("w") as out:
        return psutil.Popen([COMMAND, "schedule", file, "--port", "0"], stdout=out, stderr=out, env=environment)


def address_in(log):
    return until(lambda: re.search(r"runs are at (\S+)\.", log.read_text()))[1]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_a_run_fires_a_second_has_nothing_to_do_a_bad_one_is_held_back_and_kills_are_survived(tmp_path):
    (pages := tmp_path / "pages").mkdir(), (file := tmp_path / "schedule.toml").write_text(SCHEDULE)
    for name in ("gullhaven-airport", "harbour-league"):
        shutil.copy(SAMPLE / f"{name}.html", pages)
    store, process = tmp_path / "store", scheduler(file, log := tmp_path / "log")
    try:
        address = address_in(log)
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

        def waiting(**parameters):
            said, one = len(log.read_text()), started("wiki/minutely", **parameters)
            until(lambda: "in use by another run" in log.read_text()[said:])
            return one

        def answers():
            with suppress(httpx.TransportError):
                return ask("/health")

        def end_of(one):
            return until(lambda: (now := ask(f"/flow_runs/{one['id']}"))["end_time"] and now)

        first, second = ended("Completed"), ended("Unchanged")
        latest = open_release("minutely", store)
        assert first["auto_scheduled"] and second["auto_scheduled"] and latest.label in first["state"]["message"]
        assert "Nothing changed" in diff_of(second)
        assert len(list(store.glob("releases/minutely/*/"))) == 1

        with open_store(store).lock("queue-minutely"):  # as a scheduled run that waits its turn does
            with open_store(store).lock("build-minutely"):
                other = end_of(started("infographics/posters"))
                bad = waiting(limit=1)
                next(one for one in process.children() if "server_process" in " ".join(one.cmdline())).kill()
            until(lambda: "is started again" in log.read_text() and answers())
            bad = end_of(bad)
            assert bad["state_type"] == "FAILED" and "its questions fell" in bad["state"]["message"]
            assert "article-removed" in diff_of(bad) and open_release("minutely", store) == latest
            assert "posters" in other["state"]["message"]
            assert "already waiting" in ended("Skipped")["state"]["message"]

            held = re.search(r"promote (\S+)`", bad["state"]["message"])[1]
            run("promote", held, "--store", store)
            assert open_release("minutely", store).label == held
            run("promote", latest.label, "--store", store)
            assert "which was taken back" in end_of(started("wiki/minutely", limit=1))["state"]["message"]
            assert open_release("minutely", store) == latest

            with open_store(store).lock("build-minutely"):
                orphan, children = waiting(), process.children(recursive=True)
                process.kill()
                until(lambda: not any(map(is_alive, children)))
            process = scheduler(file, log)
            address = address_in(log)
            assert end_of(orphan)["state_type"] == "CRASHED"

        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 0
    finally:
        kill_all(process)
