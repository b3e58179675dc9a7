from collections import Counter

import pytest

from vqaforge.questions.quotas import unwanted_articles
from vqaforge.recipe import load_recipe

TOPICS = [(f"en:{topic} {n}", topic) for topic in ("Sport", "Politics", "Science", "Economy") for n in range(100)]
QUOTAS = "select.topic_quota={ Sport = 10, Politics = 0, Science = 1 }"
WRITER = "models.name=gpt-4o"


def unwanted(*overrides, topics=TOPICS):
    return unwanted_articles(topics, load_recipe("default", [QUOTAS, *overrides]))


def lost(found):
    return Counter((dict(TOPICS)[key], why.reason) for key, why in found.items())


@pytest.mark.parametrize("overrides", [(), (WRITER, "select.articles_per_question=0")])
def test_a_topic_with_a_quota_of_nothing_goes_and_no_other(overrides):
    assert lost(unwanted(*overrides)) == {("Politics", "topic-quota"): 100}


def test_a_writer_gets_only_the_articles_that_a_quota_can_need():
    found = unwanted(WRITER)
    assert lost(found) == {
        ("Politics", "topic-quota"): 100,
        ("Sport", "topic-surplus"): 70,
        ("Science", "topic-surplus"): 80,
    }
    assert all("select.topic_quota" in why.detail for why in found.values())


def test_the_choice_follows_the_seed_and_outlasts_another_order_or_a_new_article():
    before = list(unwanted(WRITER))
    assert list(unwanted(WRITER, topics=TOPICS[::-1])) == before
    assert set(unwanted(WRITER, "seed=1")) != set(before)
    after = unwanted(WRITER, topics=[*TOPICS, ("en:New", "Sport")])
    assert len(after.keys() ^ set(before)) == 1
