from random import Random

import pytest
from drawn import leaflet, poster, sort_out

from vqaforge.infographics.dedup import find
from vqaforge.infographics.dedup.verdict import Comparison, Duplicates
from vqaforge.recipe import load_recipe

ONE, OTHER = poster(), leaflet(1)
SETTINGS = load_recipe("default", []).dedup


def originals(outcome):
    return {name: copy.of for name, copy in outcome.copies.items()}


def test_nothing_and_one_image():
    assert sort_out({}) == Duplicates()
    assert sort_out({"a": ONE.unread()}) == Duplicates({}, {"a": "a"})


def test_the_best_is_kept_in_any_order():
    images = {
        "framed": ONE.bordered(50),
        "large": ONE.scaled(1.4),
        "marked": ONE.veiled(),
        "original": ONE,
        "crop": ONE.cropped(0, 0, 420, 450),
        "sibling": poster(headline="2023: 78%"),
        "other": OTHER,
    }
    outcome = sort_out(images)
    assert originals(outcome) == dict.fromkeys(("framed", "large", "marked", "crop"), "original")
    assert outcome.families == {"original": "original", "sibling": "original", "other": "other"}
    assert sort_out(dict(Random(0).sample(sorted(images.items()), len(images)))) == outcome


def test_each_copy_finds_its_own_member_of_a_family():
    family = {f"day {n}": poster(headline=f"Day {n}: {n * 37}") for n in range(11, 18)}
    copies = {f"small {name}": family[name].scaled(0.7) for name in ("day 11", "day 17")}
    outcome = sort_out(family | copies)
    assert originals(outcome) == {"small day 11": "day 11", "small day 17": "day 17"}
    assert len(set(outcome.families.values())) == 1


@pytest.mark.parametrize("better", [min, max])
def test_a_chain_of_small_changes_does_not_merge_its_ends(better):
    def neighbours_only(one, other, _):
        a, b = int(one.id), int(other.id)
        faults = tuple(("resaved",) if n == better(a, b) else ("cropped",) for n in (a, b))
        return Comparison(True, faults) if abs(a - b) == 1 else Comparison(True)

    outcome = find.group_duplicates([ONE.entry(str(n)) for n in range(6)], SETTINGS, neighbours_only)
    assert outcome.copies
    for name, copy in outcome.copies.items():
        assert abs(int(name) - int(copy.of)) == 1
        assert copy.of not in outcome.copies


def test_new_images_are_checked_against_earlier_releases():
    earlier = {"old": ONE.scaled(0.6), "old again": ONE.scaled(0.6), "unrelated": leaflet(2), "kin": OTHER}
    outcome = sort_out({"new": ONE, "sibling": OTHER.written((30, 480), "2023: 78%")}, earlier=earlier)
    assert originals(outcome) == {"new": "old"}
    assert outcome.families["sibling"] == outcome.families["kin"]
    assert "unrelated" not in outcome.families


def test_earlier_images_are_not_compared_with_each_other():
    entries = [ONE.entry(name, True) for name in "abc"]
    outcome = find.group_duplicates(
        [OTHER.entry("new")], SETTINGS, lambda one, *_: Comparison(one.id != "new" and 1 / 0), entries
    )
    assert outcome == Duplicates({}, {"new": "new"})


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_a_released_image_stays(recipe):
    outcome = sort_out({"released": ONE.jpeg(40), "new": ONE}, released=["released"], recipe=recipe)
    assert originals(outcome) == {"new": "released"}
    assert not sort_out({"released": ONE}, earlier={"old": ONE}, released=["released"], recipe=recipe).copies
    assert originals(sort_out({"new": ONE}, earlier={"old": ONE}, recipe=recipe)) == {"new": "old"}


def test_a_whole_image_is_not_a_copy_of_a_released_crop():
    outcome = sort_out({"whole": ONE}, earlier={"crop": ONE.cropped(0, 0, 420, 400)})
    assert outcome == Duplicates({}, {"crop": "crop", "whole": "crop"})


def test_the_papers_way_deletes_by_hash_and_then_by_words():
    images = {"a": ONE, "b": poster(headline="2023: 78%"), "c": ONE.cropped(0, 130, 420, 560), "d": OTHER}
    outcome = sort_out(images, "dedup.hash_bits=6", recipe="paper")
    assert {name: copy[:2] for name, copy in outcome.copies.items()} == {
        "b": ("a", "same-hash"),
        "c": ("a", "same-words"),
    }
    assert outcome.families == {"a": "a", "d": "d"}


def test_a_shared_footer_makes_no_family():
    outcome = sort_out({str(seed): leaflet(seed) for seed in range(8)})
    assert len(set(outcome.families.values())) == 8
