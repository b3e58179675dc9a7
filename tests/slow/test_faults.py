"""Builds that meet a fault, and then give the release of a build that met none."""

import json
import random
import shutil
import signal
import subprocess
import sys
import time

import pytest

from helpers import (
    FEW_QUESTIONS,
    INFOGRAPHICS,
    NO_RERANKER,
    SAMPLE,
    build,
    build_images,
    environment_for,
    needs,
    recomputed,
    run,
    start,
)
from services import Machines, Relay, kill_all, prefect_url, until
from vqaforge import open_release, verify

pytestmark = pytest.mark.slow
QUICK = (SAMPLE, *NO_RERANKER, *FEW_QUESTIONS, "--workers", 1)
DEADLY = """
import multiprocessing, os, signal, sys
from pathlib import Path
from prefect import flow
from vqaforge.llm.costs import SpendingOptions
from vqaforge.recipe import load_recipe
from vqaforge.store.opening import open_store
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import stage

def double(work, number) -> int:
    return die() if number == 1 else 2 * number

def die():
    with (Path(sys.argv[1]) / "deaths").open("a") as deaths:
        before = deaths.tell()
        deaths.write(".")
    if before == 0:
        sys.exit(1)
    if before == 2:  # in the middle of sending a line of the log
        multiprocessing.current_process()._args[3][0]._wlock.acquire()
    os.kill(os.getpid(), signal.SIGTERM if before == 1 else signal.SIGKILL)

@stage("items")
def first(run):
    return run.record(int, zip("abc", "ABC", range(3)))

@stage("items")
def second(run, numbers):
    return run.map(double, numbers)

@flow
def deadly():
    build = Build(open_store(sys.argv[1]), "set", load_recipe(), SpendingOptions(), "items")
    doubled = build.run(lambda: second(build, first(build)), workers=1)
    print(list(doubled.load("ac")), [one[:2] for one in build.rejects("second")])

if __name__ == "__main__":
    deadly()
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return build(store := tmp_path_factory.mktemp("unbroken"), *QUICK), store


def reach(process, stage):
    assert any(line.startswith(f"{stage}: kept") for line in process.stderr)


def workers_of(process):
    return [one for one in process.children() if "spawn_main" in " ".join(one.cmdline())]


def test_two_kills_at_seeded_moments(unbroken, tmp_path):
    chance = random.Random(8)
    for stage in sorted(chance.sample(range(len(unbroken[0]["stages"]) - 3), 2)):
        with start("build", "wiki", *QUICK, "--store", tmp_path) as process:
            reach(process, unbroken[0]["stages"][stage]["name"])
            time.sleep(chance.random() / 2)
            process.kill()
        assert process.returncode == -signal.SIGKILL
    assert build(tmp_path, *QUICK)["version"] == unbroken[0]["version"]


def test_a_worker_dies_and_s3_and_prefect_are_each_away_for_a_while(unbroken, seaweed, tmp_path, monkeypatch):
    bucket, prefect = Relay(seaweed), Relay(prefect_url())
    (s3 := Machines(bucket.url, tmp_path, monkeypatch)).on("first")
    with start("build", "wiki", *QUICK, "--store", s3.url, "--json", PREFECT_API_URL=prefect.url) as process:
        reach(process, "classify")
        bucket.cut(seconds=6)
        reach(process, "generate")
        until(lambda: workers_of(process))[0].kill()
        said = "".join(iter(lambda: "" if (line := process.stderr.readline()).startswith("prove:") else line, ""))
        reach(process, "render")
        prefect.cut(seconds=6)
        said, report = said + process.stderr.read(), process.stdout.read()
    assert process.returncode == 0 and "A worker died" in said and "Traceback" not in said, said
    assert json.loads(report)["version"] == unbroken[0]["version"]
    s3.on("second")
    run("clean", "--store", s3.url)
    assert set(recomputed(build(s3.url, *QUICK)).values()) == {0}


def test_a_prefect_server_that_stays_away_gives_one_message_and_the_command_ends(tmp_path):
    prefect = Relay(prefect_url())
    options = {"PREFECT_API_URL": prefect.url, "PREFECT_CLIENT_MAX_RETRIES": "1"}
    with start("build", "wiki", *QUICK, "--store", tmp_path, **options) as process:
        reach(process, "describe")  # by now the events have their connection
        prefect.cut()
        try:
            said = process.communicate(timeout=300)[1]
        finally:
            kill_all(process)
    assert process.returncode == 1 and "\nerror: The Prefect server" in said, said
    assert "Traceback" not in said and "Error logging" not in said, said


def test_an_article_that_kills_its_worker_is_the_only_one_lost(tmp_path):
    (script := tmp_path / "deadly.py").write_text(DEADLY)
    environment = environment_for(("build",), PREFECT_HOME=str(tmp_path))
    command = [sys.executable, script, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=300)
    assert done.stdout == "[0, 4] [('B', 'error')]\n", done.stderr
    assert (tmp_path / "deaths").read_text() == "...."


def test_damaged_files_of_the_cache_are_made_again(unbroken, tmp_path):
    store = shutil.copytree(unbroken[1], tmp_path / "store")
    for pattern in ("render/*/*.payloads.parquet", "pair/*/*[0-9a-f].parquet", "describe/*/*.payloads.parquet"):
        (path := next(store.glob(f"cache/{pattern}"))).write_bytes(path.read_bytes()[:-20])
    done = run("build", "wiki", *QUICK, "--store", store, "--name", "again", "--json")
    assert json.loads(done.stdout)["version"] == unbroken[0]["version"] and "is done again" in done.stderr


def test_lost_images_are_collected_again(pictured, tmp_path):
    store = shutil.copytree(pictured[0], tmp_path / "store", ignore=shutil.ignore_patterns("ui"))
    for path in store.glob("cache/blobs/*/*"):
        path.write_bytes(b"damaged")
    again = build_images(store, INFOGRAPHICS, "--name", "again")
    assert again["version"] == pictured[1]["version"] and verify(open_release(again["release"])) == []


def test_a_full_disk_gives_one_message_and_no_release(unbroken, tmp_path):
    def mount(options):
        return subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", tmp_path], capture_output=True)

    cached = sum(one.stat().st_blocks * 512 for one in (unbroken[1] / "cache").rglob("*") if one.is_file())
    needs(shutil.which("mount") and not mount(f"size={cached + 100_000}").returncode, "the right to mount a tmpfs")
    try:
        said = run("build", "wiki", *QUICK, "--store", tmp_path, status=1).stderr
        assert "No space left on device" in said and "Make room" in said
        assert not list(tmp_path.glob("releases/*/*"))
        mount("remount,size=100m")
        assert build(tmp_path, *QUICK)["version"] == unbroken[0]["version"]
    finally:
        subprocess.run(["umount", tmp_path], check=True)
