from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from vqaforge.infographics.splits import assign_splits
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


def test_a_split_with_no_share_gets_nothing():
    shares = load_recipe("default", ["splits.train=0", "splits.validation=0", "splits.test=1"]).splits
    assert set(assign_splits(families_of([3, 1, 1]), {}, shares, 0).values()) == {"test"}
