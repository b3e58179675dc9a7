import sys

import numpy as np
import pytest
from drawn import poster
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from helpers import ROOT, needs
from vqaforge.imaging.hashes import Look, look_of
from vqaforge.infographics.dedup import candidates
from vqaforge.infographics.dedup.entry import NUMBER, entry_of, key_of
from vqaforge.infographics.dedup.find import group_duplicates
from vqaforge.infographics.dedup.verdict import Comparison
from vqaforge.recipe import load_recipe

sys.path.append(str(ROOT / "benchmarks"))

from dedup_peer import phasher
from dedup_scale import Records

ONE = poster()


def test_the_hash_is_imagededups(tmp_path):
    peer, dice = needs(phasher(), "pip install --no-deps imagededup"), np.random.default_rng(0)
    noise = [Image.fromarray(dice.integers(0, 256, (*dice.integers(1, 90, 2), 3), np.uint8)) for _ in range(40)]
    even = Image.new("RGB", (64, 64), "white")  # most of its coefficients are equal to their median
    even.paste("black", (16, 16, 48, 48))
    for image in [*noise, even, Image.new("RGB", (9, 9), "red"), ONE.image, ONE.bordered(30).image]:
        image.save(path := tmp_path / "image.png")
        assert look_of(image).phash == peer.encode_image(path)


@pytest.mark.filterwarnings("ignore:Parameter num_enc_workers")
def test_the_papers_hash_step_removes_what_imagededup_does():
    peer, dice = needs(phasher(), "pip install --no-deps imagededup"), np.random.default_rng(0)
    hashes = {f"{n:03}": f"{dice.integers(2**14):016x}" for n in range(300)}
    look, text = look_of(ONE.image), ONE.unread().text()
    entries = [entry_of(n, look.model_copy(update={"phash": code}), text, 1, "png") for n, code in hashes.items()]
    ours = group_duplicates(entries, load_recipe("paper", ["dedup.hash_bits=2"]).dedup, None).copies
    assert set(ours) == set(
        peer.find_duplicates_to_remove(encoding_map=hashes, max_distance_threshold=2, num_dist_workers=0)
    )
    assert 50 < len(ours) < 280


def test_a_border_leaves_the_core_as_it_is():
    look, framed = look_of(ONE.image), look_of(ONE.bordered(9, "white").bordered(50).image)
    assert (framed.core_hash, framed.core) == (look.core_hash, tuple(side + 59 for side in look.core))
    assert Look.model_validate_json(look.model_dump_json()) == look


@given(st.lists(st.integers(0, 255), max_size=12), st.integers(0, 8), st.integers(0, 12))
def test_near_hashes_are_those_of_trying_all_pairs(numbers, bits, start):
    found = candidates.near_hashes(candidates.codes_of(f"{n:016x}" for n in numbers), bits, start=start)
    pairs = {frozenset(pair) for ones, others in found for pair in zip(ones, others, strict=True)}
    near = [
        (a, b) for a in range(start, len(numbers)) for b in range(a) if (numbers[a] ^ numbers[b]).bit_count() <= bits
    ]
    assert pairs == set(map(frozenset, near))


def test_a_large_family_takes_few_comparisons_and_its_copies_are_found(monkeypatch):
    monkeypatch.setattr(candidates, "_BLOCK", 100)
    monkeypatch.setattr(candidates, "_SLICE", 5000)
    records, calls = Records(400, family=150, share_in_families=0.5, misread=0), []

    def compare(one, other, _):
        calls.append(one)
        return records.compare(one, other, _)

    outcome = group_duplicates(records.entries, load_recipe("default", []).dedup, compare)
    assert len(outcome.copies) >= records.copies - 2 == 38  # a crop may lack the one number that names its original
    assert len(calls) < 4 * 240
    assert records.mixed(outcome) == 0


def test_unrelated_images_are_not_compared():
    records = Records(300, share_in_families=0, share_of_copies=0)
    outcome = group_duplicates(records.entries, load_recipe("default", []).dedup, lambda *_: Comparison(1 / 0))
    assert len(set(outcome.families.values())) == 300


@pytest.mark.parametrize(("one", "other"), [("Ferry,", "ferry"), ("(41%)", "41%"), ("−3", "-3"), ("ﬁve", "five")])
def test_equal_words(one, other):
    assert key_of(one) == key_of(other)


@pytest.mark.parametrize(("one", "other"), [("4.1", "41"), ("-3", "3"), ("41%", "41"), ("$5", "€5"), ("1/2", "12")])
def test_unequal_numbers(one, other):
    assert key_of(one) != key_of(other)
    assert key_of(one) & NUMBER


@given(st.text(max_size=12))
def test_any_word_has_a_key(word):
    assert 0 <= key_of(word) < 2**32


def test_among_very_many_hashes_nearly_all_close_pairs_are_found(monkeypatch):
    monkeypatch.setattr(candidates, "_EXACT", 1000)
    monkeypatch.setattr(candidates, "_CELLS", 256)
    codes = np.random.default_rng(0).integers(0, 256, (5000, 8), np.uint8)
    close = codes ^ np.array([1, 0, 0, 8, 0, 0, 0, 0], np.uint8)
    found = list(candidates.near_hashes(np.concatenate([codes, close]), 2))
    assert 4750 < sum(int((ones - others == 5000).sum()) for ones, others in found) <= 5000
