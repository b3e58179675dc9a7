from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from vqaforge.infographics.splits import assign_splits, settle
from vqaforge.recipe import load_recipe

SHARES = load_recipe().splits


def families_of(sizes):
    return {f"{family}-{n}": str(family) for family, size in enumerate(sizes) for n in range(size)}


@given(st.lists(st.integers(2, 12), max_size=6), st.integers(60, 200), st.integers(0, 9))
def test_the_shares_are_met_to_an_image(sizes, singles, seed):
    families = families_of([*sizes, *[1] * singles])
    splits = assign_splits(families, {}, SHARES, seed)
    counts = Counter(splits[family] for family in families.values())
    assert all(abs(counts[name] - share * len(families)) < 1 for name, share in SHARES.model_dump().items())
    assert splits == assign_splits(dict(reversed(families.items())), {}, SHARES, seed)


def test_settled_families_stay_and_new_ones_make_up_the_shares():
    before = assign_splits(families_of([1] * 50), {}, SHARES, 0)
    after = assign_splits(families_of([1] * 100), before, SHARES, 0)
    assert after.items() >= before.items()
    assert Counter(after.values()) == {"train": 80, "validation": 10, "test": 10}


def test_a_small_release_has_something_in_every_split():
    assert assign_splits(families_of([3, 1, 1]), {}, SHARES, 0)["0"] == "train"
    assert set(assign_splits(families_of([3, 1, 1]), {}, SHARES, 0).values()) == {"train", "validation", "test"}


def test_a_new_image_that_ties_two_splits_is_left_out_and_nothing_moves():
    families = {"old": "x", "older": "x", "tie": "x", "lone": "y", "kin": "y", "new": "z"}
    released = {"old": "train", "older": "test", "lone": "test"}
    apart = settle(families, released, lambda ids: {id_: id_ for id_ in ids})
    assert apart == released | {"tie": None, "kin": "test"}
    together = settle(families, released, lambda ids: dict.fromkeys(ids, "x"))
    assert together == released | {"older": None, "tie": "train", "kin": "test"}


def test_a_split_with_no_share_gets_nothing():
    shares = load_recipe("default", ["splits.train=0", "splits.validation=0", "splits.test=1"]).splits
    assert set(assign_splits(families_of([3, 1, 1]), {}, shares, 0).values()) == {"test"}
