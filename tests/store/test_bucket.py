"""A store in S3, on real servers."""

import json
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
from vqaforge.release.reading import list_releases
from vqaforge.review.log import ReviewLog, log_path
from vqaforge.store import files, locks
from vqaforge.store.bucket import Bucket
from vqaforge.store.disk import address_of, create_store, settles_races, store_path
from vqaforge.store.shared_database import reconcile

WIKI = open_release(KEPT / "format-3")
QUESTIONS = list(WIKI.questions())


def test_files_are_in_the_bucket_and_not_on_the_disk(s3):
    create_store(store := s3.on("a"))
    files.write(path := store / "replies" / "ab" / "ü +.json", b"paid")
    assert s3.keys() == {"replies/ab/ü +.json"} and not path.exists() and settles_races(store)
    assert address_of(path) == f"{s3.url}/replies/ab/ü +.json"
    other = s3.on("b") / "replies"
    assert (list(files.below(other)), files.folders(other)) == ([("ab/ü +.json", 4)], [other / "ab"])
    assert files.read(other / "ab" / "ü +.json") == b"paid"
    files.remove_folder(other)
    assert files.read(path) is None and not files.exists(path)


@pytest.mark.slow
def test_a_listing_goes_past_a_thousand(s3):
    folder = s3.on("a") / "many"
    list(files.side_by_side(lambda number: files.write(folder / str(number), b"."), range(1005)))
    assert sorted(int(name) for name, _ in files.below(folder)) == list(range(1005))


def test_a_release_opens_on_another_machine_by_name_and_by_address(s3):
    made = wiki_release(s3.on("a"), WIKI, QUESTIONS)
    assert s3.keys() == {"releases/set/latest"} | {
        f"releases/set/{made.manifest.version}/{name}" for name in (*made.manifest.files, "manifest.json")
    }
    for machine, name in enumerate(("set", address_of(made.path), f"{s3.url}/releases/set/", made.label[:8])):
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
    with locks.hold(first, "build-set") as check:
        for store in (first, second):
            with pytest.raises(locks.Busy), locks.hold(store, "build-set", locks.refuse):
                pass
        check()
        for name in ("LEASE_SECONDS", "RENEW_SECONDS"):  # shorter than its holder's silence
            monkeypatch.setattr(locks, name, 0.001 if name == "LEASE_SECONDS" else 0.2)
        with locks.hold(second, "build-set", locks.refuse), pytest.raises(VqaforgeError, match="taken over"):
            check()
    assert not s3.keys("locks/")


def test_the_lease_of_a_killed_process_does_not_hold_up_its_own_machine(s3):
    store = s3.on("a")
    with locks.hold(store, "build-set"):
        lease = files.read(store / "locks" / "build-set.lock")
    s3.put("locks/build-set.lock", lease)
    with locks.hold(store, "build-set", locks.refuse):
        assert locks.held_elsewhere(s3.on("b"), "build-set")


def test_reviews_go_on_from_another_machine(s3):
    with app_of(wiki_release(s3.on("a"), WIKI, QUESTIONS)) as person:
        (one := person("one")).take(), one.act("answer", letter="A")
    with app_of(open_release("set", s3.on("b"))) as person:
        assert person.service.log.length() == 1


def test_reviews_changed_on_two_machines_are_both_kept(s3):
    paths = [log_path(s3.on(name), "set") for name in "ab"]

    def note(path, value):
        with closing(ReviewLog(path)) as log:
            log.set_fact("address", value)
        reconcile(path)

    note(paths[0], "first"), reconcile(paths[1]), note(paths[0], "second")
    with pytest.raises(VqaforgeError, match="changed on another machine"):
        note(paths[1], "third")
    assert len(s3.keys("reviews/")) == 2
    paths[1].unlink(), reconcile(paths[1])
    with closing(ReviewLog(paths[1])) as log:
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
    files.write(path := Machines(relay.url, tmp_path, monkeypatch).on("a") / "note", b"kept")
    relay.cut(seconds=2)
    assert files.read(path) == b"kept"
    relay.cut()
    monkeypatch.setenv("VQAFORGE_S3_PATIENCE", "1")
    with pytest.raises(VqaforgeError, match=r"(?s)does not answer.*when it is back"):
        files.read(path)
    with pytest.raises(VqaforgeError):
        files.write_paid(reply := path.with_name("reply"), b"paid")
    relay.mend()
    assert files.read(reply) is None and files.read_paid(reply) == files.read(reply) == b"paid"


@pytest.mark.parametrize("address", ["s3:/forge", "s3://", "s3://a b/c", "s3://forge/a/../b", "gs://forge"])
def test_a_wrong_address_is_refused(address):
    with pytest.raises(UsageError, match="s3://"):
        store_path(address)


def test_a_missing_bucket_is_named(moto, tmp_path, monkeypatch):
    Machines(moto, tmp_path, monkeypatch).on("a")
    with pytest.raises(VqaforgeError, match="no bucket absent"):
        list_releases(store_path("s3://absent/store"), pytest.fail)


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
