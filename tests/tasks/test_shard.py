import errno

import pytest

from vqaforge.recipe import load_recipe
from vqaforge.store.cache import Cache, Result
from vqaforge.store.opening import open_store
from vqaforge.tasks.engine.output import encode
from vqaforge.tasks.engine.shard import Job, Shard, result_key


def shard_of(store, function, numbers):
    results = [Result(str(number), f"Article {number}", encode(int, number)) for number in numbers]
    job = Job("test", function, None, [int], int, None, load_recipe(), str(store), "test/folder")
    return Shard("test 1/1", job, [(ref,) for ref in Cache(open_store(store)).write("numbers", results)])


def test_a_full_disk_fails_the_shard_and_is_not_blamed_on_a_document(tmp_path):
    def write(work, number):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        shard_of(tmp_path, write, [1])()


def test_a_lost_shard_is_tried_again_and_then_halved_down_to_one_document(tmp_path):
    [again] = shard_of(tmp_path, abs, [1, 2, 3]).after_loss()
    first, rest = again.after_loss()
    assert [(one.label, len(one.inputs)) for one in (again, first, rest)] == [
        ("test 1/1", 3),
        ("test 1/1a", 1),
        ("test 1/1b", 2),
    ]
    assert first.after_loss() == []
    cache = Cache(open_store(tmp_path))
    assert [one[:2] for one in cache.rejects(first.give_up())] == [("Article 1", "error")]
    assert result_key(first.inputs[0]) not in cache.index("test/folder")
