from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from vqaforge.core.document import Document
from vqaforge.proof.distractors import shortcut_credits, shortcut_scores
from vqaforge.questions.pairs import Pair, macro_mean, shortlist_pairs
from vqaforge.questions.select import Candidate, select_questions
from vqaforge.recipe import load_recipe
from vqaforge.recipe.sections import SKILLS
from vqaforge.release.splits import drawn_split


def candidate(n, **fields):
    usual = {"wording": str(n), "skill": SKILLS[n % 8], "topic": "Sport", "pair_type": "table-table", "shortcuts": {}}
    return Candidate(id=f"{n:04}", article=f"Article {n // 4}", part="", content=str(n), **usual | fields)


def choose(candidates, *overrides):
    reasons = Counter()
    kept = select_questions(
        candidates, load_recipe("default", overrides).select, lambda _, why: reasons.update([why.reason])
    )
    assert len(kept) + reasons.total() == len(candidates)
    return kept, reasons


def test_a_rule_s_question_gives_way_to_the_writer_s_with_the_same_ending():
    kept, reasons = choose(
        [candidate(0, ending="x"), candidate(1, ending="x", by_model=True), candidate(4, ending="x")]
    )
    assert ({one.id for one in kept}, reasons) == ({"0001", "0004"}, {"duplicate": 1})


def test_of_two_with_one_wording_one_stays():
    assert choose([candidate(1), candidate(2, wording="1")])[1] == {"duplicate": 1}


def test_of_two_with_one_id_on_different_articles_one_stays():
    assert choose([candidate(1), replace(candidate(8), id="0001")])[1] == {"duplicate": 1}


def test_no_pattern_exceeds_its_share_and_questions_without_one_are_spared():
    patterns = ["common"] * 100 + [f"rare {n % 10}" for n in range(70)] + [None] * 100
    candidates = [candidate(n, pattern=pattern) for n, pattern in enumerate(patterns)]
    kept, reasons = choose(candidates)
    assert (reasons, sum(one.pattern == "common" for one in kept), len(kept)) == ({"pattern-share": 70}, 30, 200)
    assert choose(candidates, "select.max_pattern_share=1")[1] == {}


@pytest.mark.parametrize(
    ("fields", "override", "setting"),
    [
        ({"pattern": "common"}, "seed=0", "select.max_pattern_share"),
        ({"skill": "bridge"}, "seed=0", "select.max_skill_share"),
        ({"shortcuts": {"largest": 1.0}}, "seed=0", "select.max_shortcut_score"),
        ({"topic": "Science"}, "select.topic_quota.Science=1", "select.topic_quota allows 1 of Science"),
        ({"pair_type": "chart"}, "select.pair_type_quota.chart=1", "select.pair_type_quota allows 1 of chart"),
        ({}, "select.equal_groups=true", "select.equal_groups allows 100"),
    ],
)
def test_a_reject_names_its_setting(fields, override, setting):
    usual = [candidate(n, pattern=str(n % 9), topic=("Sport", "Politics", "Economy")[n % 3]) for n in range(300)]
    details, more = [], [candidate(n, **fields) for n in range(300, 500)]
    select_questions(usual + more, load_recipe("default", [override]).select, lambda _, why: details.append(why.detail))
    assert details and all(setting in detail for detail in details)


def test_quotas_spare_the_variety_of_articles():
    candidates = [candidate(n, pair_type="chart-chart" if n >= 20 else "table-table") for n in range(28)]
    kept, reasons = choose(candidates, "select.pair_type_quota.table-table=5")
    assert reasons == {"pair-type-quota": 15}
    assert len({one.article for one in kept}) == 7
    assert len(choose(candidates, "select.topic_quota.Sport=3")[0]) == 3


def test_equal_groups_cuts_the_large_ones_to_the_median():
    topics = ["Sport"] * 20 + ["Politics"] * 5 + ["Science"] * 2
    kept, _ = choose([candidate(n, topic=topic) for n, topic in enumerate(topics)], "select.equal_groups=true")
    assert Counter(one.topic for one in kept) == {"Sport": 5, "Politics": 5, "Science": 2}


def test_a_large_release_is_balanced_whatever_the_order():
    candidates = [
        candidate(n, skill="bridge" if n % 2 else SKILLS[n // 2 % 8 + 1], shortcuts={"largest": float(n % 5 < 2)})
        for n in range(400)
    ]
    kept, reasons = choose(candidates)
    assert set(reasons) == {"skill-share", "shortcut-balance"}
    assert len(kept) > 200
    assert sum(one.skill == "bridge" for one in kept) <= 0.33 * len(kept)
    assert shortcut_scores(one.shortcuts for one in kept)["largest"][0] <= 0.275
    assert choose(Random(0).sample(candidates, 400))[0] == kept


def test_shortcuts_share_their_credit_in_a_tie():
    credits = shortcut_credits(["10", "20", "5", "7"], [10, 20, 5, 7], "B", {}, {})
    assert (credits["largest"], credits["longest"], credits["smallest"], credits["always-B"]) == (1, 0.5, 0, 1)


def test_the_band_binds_scored_pairs_and_shared_keys_come_first():
    pairs = [
        Pair(0, n, ("", ""), "", overlap, score)
        for n, (overlap, score) in enumerate([(0.7, 2), (3.2, 0.5), (3.9, 0.1), (3, 5), (3, -3)])
    ]
    assert [pair.b for pair in shortlist_pairs(pairs, (0.3, 0.9), 5, lambda *_: None)] == [1, 2, 0]
    assert macro_mean([("Sport", 0.9, 1), ("Sport", 1.5, 3), ("Science", 0.2, 1)]) == pytest.approx(0.4)


def test_an_article_keeps_its_split_through_revisions():
    splits = load_recipe().splits
    before = [drawn_split(Document(f"Article {n}", "en", revision=1).key, splits) for n in range(2000)]
    assert before == [
        drawn_split(Document(f"Article {n}", "en", "https://example.org", 2).key, splits) for n in range(2000)
    ]
    assert Counter(before) == pytest.approx({"train": 1600, "validation": 200, "test": 200}, abs=45)
