import pytest
from hypothesis import given
from hypothesis import strategies as st

from vqaforge.core.errors import Damaged
from vqaforge.store.base import StorePath
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Cache, Reject, Result, payloads_of
from vqaforge.store.needs import forget_damaged
from vqaforge.store.opening import open_store
from vqaforge.store.scratch import DiskDict


def test_results_are_found_by_key_and_a_damaged_file_is_forgotten(tmp_path):
    cache = Cache(open_store(tmp_path))
    reject = Reject("Tarn#table 2", "no-partner", "none", "Tarn")
    [first] = cache.write("pair/1", [Result("k1", "Tarn", b"pairs", 2, [reject], "note")])
    [second] = cache.write("pair/1", [Result("k2", "Velmo")])
    assert cache.index("pair/1") == {"k1": first, "k2": second}
    assert list(cache.payloads([first])) == [(first, b"pairs")]
    assert list(cache.rejects([first, second])) == [reject]
    assert cache.index("pair/2") == {}

    pack = cache.root / first.pack
    pack.write(pack.read().replace(b"PAR1", b"PAR2", 1))
    assert cache.index("pair/1") == {"k2": second}


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data.replace(b"pairs", b"poirs"), lambda _: b""]
)
def test_a_damaged_payload_is_never_used_and_is_then_made_again(tmp_path, damage):
    cache = Cache(open_store(tmp_path))
    [ref] = cache.write("pair/1", [Result("k1", "Tarn", b"pairs")])
    (path := cache.root / payloads_of(ref.pack)).write(damage(path.read()))
    with pytest.raises(Damaged):
        list(cache.payloads([ref]))
    assert cache.index("pair/1") == {}


def test_results_that_name_a_lost_image_are_forgotten_and_no_others(tmp_path):
    cache, blobs = Cache(open_store(tmp_path)), Blobs(open_store(tmp_path))
    names = [blobs.put(content) for content in (b"sound", b"flipped", b"deleted")]
    refs = [cache.write("hash/1", [Result(name, "", f'["{name}"]'.encode())])[0] for name in names]
    blobs.path(names[1]).write(b"flopped")
    blobs.path(names[2]).remove()
    forget_damaged(open_store(tmp_path), refs)
    assert list(cache.index("hash/1")) == names[:1]
    assert blobs.get(blobs.put(b"flipped")) == b"flipped"


def test_payloads_come_in_any_order_with_each_file_read_once(tmp_path, monkeypatch):
    cache, reads, read = Cache(open_store(tmp_path)), [], StorePath.read
    packs = [cache.write("a", [Result(f"{n}-{k}", "", f"{n} {k}".encode()) for k in range(30)]) for n in range(4)]
    refs = [ref for turn in zip(*packs, strict=True) for ref in turn]
    monkeypatch.setattr(StorePath, "read", lambda path: reads.append(path) or read(path))
    assert list(cache.in_order(refs)) == [ref.key.replace("-", " ").encode() for ref in refs]
    assert len(reads) == 4


@given(st.lists(st.tuples(st.text(max_size=2), st.none() | st.integers())))
def test_a_dict_on_the_disk_is_like_one_in_memory(steps):
    ours, plain = DiskDict((f"k{n}", n) for n in range(210)), {f"k{n}": n for n in range(210)}
    for key, value in steps:
        for one in (ours, plain):
            one.pop(key, None) if value is None else one.update({key: value})
    assert list(ours.items()) == list(plain.items()) and len(ours) == len(plain)
    assert list(ours.by_key()) == sorted(plain.items())
