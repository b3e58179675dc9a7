"""A store in S3, on real servers."""

import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
from reviewing import KEPT, Person, app_of, image_release, served, wiki_release

from helpers import run
from services import Machines, Relay, until
from standin.openai_api import ChatServer
from standin.openai_runs import Run, calls, good
from vqaforge import open_release, verify
from vqaforge.core.errors import Paused, UsageError, VqaforgeError
from vqaforge.core.threads import thread_map
from vqaforge.release.versions import list_releases
from vqaforge.review.log import ReviewLog, log_path
from vqaforge.store import lease
from vqaforge.store.base import Busy, refuse
from vqaforge.store.bucket import THREADS, Bucket
from vqaforge.store.opening import open_store

WIKI = open_release(KEPT / "format-3")
QUESTIONS = list(WIKI.questions())


def test_files_are_in_the_bucket_and_not_on_the_disk(s3):
    (store := s3.on("a")).create()
    (path := store / "replies" / "ab" / "ü +.json").write(b"paid")
    assert s3.keys() == {"replies/ab/ü +.json"} and not path.local.exists() and store.settles_races()
    assert path.address == f"{s3.url}/replies/ab/ü +.json"
    other = s3.on("b") / "replies"
    assert (list(other.files()), other.folders()) == ([("ab/ü +.json", 4)], [other / "ab"])
    assert (other / "ab" / "ü +.json").read() == b"paid"
    other.remove_folder()
    assert path.read() is None and not path.exists()


def test_a_pickled_store_and_its_working_folder_lead_to_the_same_bucket(s3):
    ((store := s3.on("a")) / "note").write(b"kept")
    for again in (pickle.loads(pickle.dumps(store)), open_store(store.local)):
        assert again == store and again.address == s3.url and (again / "note").read() == b"kept"
    with pytest.raises(TypeError):
        open(store / "note")  # noqa: SIM115, PTH123


def test_a_release_that_is_opened_by_the_path_of_its_copy_fetches_what_the_copy_lacks(s3):
    made = wiki_release(s3.on("a"), WIKI, QUESTIONS)
    (made.path / "questions.jsonl").unlink()
    assert list(open_release(made.path).questions()) == QUESTIONS


@pytest.mark.slow
def test_a_listing_goes_past_a_thousand(s3):
    folder = s3.on("a") / "many"
    list(thread_map(lambda number: (folder / str(number)).write(b"."), range(1005), THREADS))
    assert sorted(int(name) for name, _ in folder.files()) == list(range(1005))


def test_a_release_opens_on_another_machine_by_name_and_by_address(s3):
    made = wiki_release(s3.on("a"), WIKI, QUESTIONS)
    assert s3.keys() == {"releases/set/latest"} | {
        f"releases/set/{made.manifest.version}/{name}" for name in (*made.manifest.files, "manifest.json")
    }
    for machine, name in enumerate(("set", made.folder.address, f"{s3.url}/releases/set/", made.label[:8])):
        s3.on(str(machine))
        opened = open_release(name, s3.url if "/" not in name else None)
        assert opened.path != made.path and opened.manifest == made.manifest and verify(opened) == []


@pytest.mark.parametrize("step", ["upload", "swap", "copy", "put"])
def test_a_writer_that_dies_leaves_no_release_and_stops_no_other(s3, monkeypatch, step):
    def die(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Bucket, step, die)
        wiki_release(s3.on("a"), WIKI, QUESTIONS[:2], refused=QUESTIONS[2:])
    assert list_releases(s3.on("b"), pytest.fail) == []
    made = wiki_release(s3.on("b"), WIKI, QUESTIONS[:2])
    assert verify(made) == [] and bool(list(made.refused())) == (step in ("copy", "put"))


def test_of_writers_that_race_one_wins_whole(s3):
    stores, ready = [s3.on(name) for name in "abc"], threading.Barrier(3)

    def write(number):
        ready.wait()
        return wiki_release(stores[number], WIKI, QUESTIONS[:1], refused=QUESTIONS[1 : 1 + number])

    with ThreadPoolExecutor(3) as pool:
        made = list(pool.map(write, range(3)))
    seen = open_release("set", s3.on("d"))
    assert all(one.manifest == seen.manifest and verify(one) == [] for one in (*made, seen))
    assert not s3.keys("releases/set/.drafts/")


def test_a_lock_holds_across_machines_and_lapses_with_its_holder(s3, monkeypatch):
    first, second = s3.on("a"), s3.on("b")
    with first.lock("build-set") as check:
        for store in (first, second):
            with pytest.raises(Busy), store.lock("build-set", refuse):
                pass
        check()
        for name in ("LEASE_SECONDS", "RENEW_SECONDS"):  # shorter than its holder's silence
            monkeypatch.setattr(lease, name, 0.001 if name == "LEASE_SECONDS" else 0.2)
        with second.lock("build-set", refuse), pytest.raises(VqaforgeError, match="taken over"):
            check()
    assert not s3.keys("locks/")


def test_the_lease_of_a_killed_process_does_not_hold_up_its_own_machine(s3):
    store = s3.on("a")
    with store.lock("build-set"):
        content = (store / "locks" / "build-set.lock").read()
    s3.put("locks/build-set.lock", content)
    with store.lock("build-set", refuse):
        assert s3.on("b").locked_elsewhere("build-set")


def test_reviews_go_on_from_another_machine(s3):
    with app_of(wiki_release(s3.on("a"), WIKI, QUESTIONS)) as person:
        (one := person("one")).take(), one.act("answer", letter="A")
    with app_of(open_release("set", s3.on("b"))) as person:
        assert person.service.log.length() == 1


def test_reviews_changed_on_two_machines_are_both_kept(s3):
    paths = [log_path(s3.on(name), "set") for name in "ab"]

    def note(path, value):
        with closing(ReviewLog(path.local)) as log:
            log.set_fact("address", value)
        path.reconcile()

    note(paths[0], "first"), paths[1].reconcile(), note(paths[0], "second")
    with pytest.raises(VqaforgeError, match="changed on another machine"):
        note(paths[1], "third")
    assert len(s3.keys("reviews/")) == 2
    paths[1].local.unlink(), paths[1].reconcile()
    with closing(ReviewLog(paths[1].local)) as log:
        assert log.fact("address") == "second"


def test_a_batch_that_is_out_is_taken_in_by_another_machine_and_paid_once(s3, monkeypatch):
    monkeypatch.setattr("vqaforge.llm.batch.remote.FIRST_POLL", 0.01)
    with ChatServer(good) as server:
        server.desk.hold = True
        with pytest.raises(Paused, match="out with the Batch API"):
            Run(s3.on("a"), server.url, batch="", batch_wait=0)(calls(4))
        server.desk.hold = False
        assert Run(s3.on("b"), server.url, batch="")(calls(4)) == Run(s3.on("c"), server.url)(calls(4)) == [0, 1, 2, 3]
        assert len(server.calls) == 4 and len(s3.keys("replies/")) == 4


def test_a_server_that_is_away_is_waited_for_and_then_given_up(moto, tmp_path, monkeypatch):
    relay = Relay(moto)
    (path := Machines(relay.url, tmp_path, monkeypatch).on("a") / "note").write(b"kept")
    relay.cut(seconds=2)
    assert path.read() == b"kept"
    relay.cut()
    monkeypatch.setenv("VQAFORGE_S3_PATIENCE", "1")
    with pytest.raises(VqaforgeError, match=r"(?s)does not answer.*when it is back"):
        path.read()
    with pytest.raises(VqaforgeError):
        (reply := path.parent / "reply").write_paid(b"paid")
    relay.mend()
    assert reply.read() is None and reply.read_paid() == reply.read() == b"paid"


@pytest.mark.parametrize("address", ["s3:/forge", "s3://", "s3://a b/c", "s3://forge/a/../b", "gs://forge"])
def test_a_wrong_address_is_refused(address):
    with pytest.raises(UsageError, match="s3://"):
        open_store(address)


def test_a_missing_bucket_is_named(moto, tmp_path, monkeypatch):
    Machines(moto, tmp_path, monkeypatch).on("a")
    with pytest.raises(VqaforgeError, match="no bucket absent"):
        list_releases(open_store("s3://absent/store"), pytest.fail)


@pytest.mark.slow
def test_every_command_works_from_a_machine_that_has_only_the_address(seaweed, tmp_path, monkeypatch):
    s3 = Machines(seaweed, tmp_path, monkeypatch)
    built, machines = image_release(s3.on("builder")), iter(range(99))

    def anew(*arguments, **options):
        s3.on(str(next(machines)))
        return run(*arguments, "--store", s3.url, **options)

    s3.on("reviewer")
    with served("set", "--store", s3.url) as (server, address), httpx.Client(base_url=address, trust_env=False) as web:
        assert "already under review" in anew("review", "set", "--port", 0, status=1).stderr
        assert "Run the command there" in anew("invite", "set", "two", "--url", address, status=1).stderr
        (one := Person(web, "one")).take("verify"), one.answer()
        until(lambda: anew("votes", "set", "--history").stdout)
    assert server.returncode == 0 and not s3.keys("locks/")
    made = json.loads(anew("revise", "set", "--json").stdout)
    assert [one["latest"] for one in json.loads(anew("releases", "--json").stdout)].count(True) == 1
    assert len(json.loads(anew("diff", built.label, "set", "--json").stdout)["removed"]) == 1
    assert "released" in anew("why", "set", "water").stdout
    assert json.loads(anew("audit", "set", "--json").stdout)["questions"] == made["questions"] == 2
    with ChatServer(lambda _: "No idea") as model:
        anew("evaluate", "set", "--model", "gpt-4o", "--base-url", model.url)
    assert json.loads(anew("score", "set", "--json").stdout)["questions"] == 2
    anew("report", "set", "--out", page := tmp_path / "report.html")
    assert "gpt-4o" in page.read_text()
    anew("export", "set", "--format", "infographicvqa", "--out", tmp_path / "export")
    assert list((tmp_path / "export").rglob("*.png"))
    assert built.label in anew("promote", built.label).stdout
    assert json.loads(anew("verify", "set", "--json").stdout)["version"] == built.manifest.version
    s3.put(f"releases/set/{built.manifest.version}/README.md", b"altered")
    assert "README.md: checksum" in run("verify", "set", "--store", s3.url, status=1).stdout
