import os

import pytest
from reviewing import KEPT, wiki_release

from services import Machines
from vqaforge import open_release
from vqaforge.core.errors import VqaforgeError
from vqaforge.release.clean import clean
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Cache, Reject, Result
from vqaforge.store.needs import needs_path, write_needs, write_unfinished
from vqaforge.store.opening import open_store

pytestmark = pytest.mark.heavy
WIKI = open_release(KEPT / "format-3")
PRECIOUS = ("replies/ab/abc.json", "reviews/set.sqlite", "ocr/x/a.json", "fetched/pages/a.gz", "cache/failed-calls/a/b")


@pytest.fixture(params=["disk", "moto"])
def store(request, tmp_path, monkeypatch):
    """Two releases, each with a result and an image of its own, and one of each that none needs."""
    on_disk = request.param == "disk"
    store = (
        open_store(tmp_path) if on_disk else Machines(request.getfixturevalue("moto"), tmp_path, monkeypatch).on("a")
    )
    cache, blobs = Cache(store), Blobs(store)
    results = [
        Result(key, key, f'["{blobs.put(key.encode() * 99)}"]'.encode(), 1, [Reject(key, "odd")], "note")
        for key in ("old", "new", "spare")
    ]
    for count, ref in enumerate(cache.write("pair/1", results)[:2], 1):
        release = wiki_release(store, WIKI, list(WIKI.questions())[:count])
        write_needs(needs_path(store, "set", release.manifest.version), [ref])
    cache.write("pair/0", results)
    for name in (*PRECIOUS, "cache/.requests-1/a.jsonl"):
        (store / name).write(b"content")
    return store


def listing(store):
    return {name: size for part in store.root.folders() for name, size in part.files() if part.name != "locks"}


def blobs_in(store):
    return sorted((store / "cache/blobs" / name).read()[:3] for name, _ in (store / "cache/blobs").files())


def test_a_dry_run_says_the_same_and_changes_nothing(store):
    before, told = listing(store), clean(store, only_latest=False, dry_run=True)
    assert listing(store) == before and set(+told.removed) == {"pair", "blobs", "leftovers"}
    assert clean(store, only_latest=False, dry_run=False) == told


@pytest.mark.parametrize(("only_latest", "left"), [(False, ["new", "old"]), (True, ["new"])])
def test_only_what_no_release_needs_is_removed(store, only_latest, left):
    cache, releases = Cache(store), dict((store / "releases").files())
    wanted = cache.results([cache.index("pair/1")[key] for key in left])
    clean(store, only_latest=only_latest, dry_run=False)
    assert cache.results([ref for _, ref in cache.index("pair/1").by_key()]) == wanted
    assert not cache.index("pair/0") and blobs_in(store) == [key.encode() for key in left]
    assert dict((store / "releases").files()) == releases
    assert all((store / name).read() == b"content" for name in PRECIOUS)
    assert not +clean(store, only_latest=only_latest, dry_run=False).removed


def test_the_work_of_a_stopped_build_stays_unless_it_is_given_up(store):
    write_unfinished(store, "other", ["pair/0"])
    clean(store, only_latest=True, dry_run=False)
    assert len(Cache(store).index("pair/0")) == len(blobs_in(store)) == 3
    clean(store, only_latest=True, dry_run=False, unfinished=True)
    assert not Cache(store).index("pair/0") and blobs_in(store) == [b"new"]


def test_it_does_not_run_beside_a_build(store):
    with store.lock("build-other"), pytest.raises(VqaforgeError, match="is using the store"):
        clean(store, only_latest=False, dry_run=False)


def test_a_release_that_is_being_written_is_left_and_an_abandoned_one_is_not(store):
    for name in (".new.tmp", ".old.tmp"):
        (store.local / "releases" / "set" / name).mkdir()
    os.utime(store.local / "releases" / "set" / ".old.tmp", (0, 0))
    clean(store, only_latest=False, dry_run=False)
    assert [one.name for one in store.local.glob("releases/set/.*.tmp")] == [".new.tmp"]


def test_a_folder_that_is_no_store_is_left_alone(tmp_path):
    (theirs := open_store(tmp_path) / "cache" / "thumbnails" / "a.png").write(b"of another program")
    (tmp_path / "releases" / "v1").mkdir(parents=True)
    with pytest.raises(VqaforgeError, match="Nothing has been built"):
        clean(open_store(tmp_path), only_latest=False, dry_run=False)
    assert theirs.exists()
