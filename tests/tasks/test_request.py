from datetime import date

import pytest

from helpers import SAMPLE
from vqaforge.core.errors import UsageError
from vqaforge.tasks.infographics.request import InfographicsRequest
from vqaforge.tasks.wiki.request import WikiRequest


def test_python_may_give_paths_dictionaries_and_single_items(tmp_path):
    settings = {"questions.per_article": 2, "select.topic_quota": {"Sport": 5}, "read": {"min_tables": 2}}
    options = {"sources": SAMPLE, "store": tmp_path, "set": settings, "gate": True, "revised_after": date(2031, 5, 24)}
    request = WikiRequest.of(options).checked()
    recipe = request.load_recipe()
    assert (request.sources, request.store, request.gate.proofs) == ([str(SAMPLE)], str(tmp_path), True)
    assert (recipe.questions.per_article, recipe.select.topic_quota, recipe.read.min_tables) == (2, {"Sport": 5}, 2)
    assert recipe.read.revised_after == date(2031, 5, 24)


@pytest.mark.parametrize(("batch", "meant"), [(False, None), (None, None), (True, ""), ("", ""), ("out", "out")])
def test_the_ways_to_ask_for_a_batch(batch, meant):
    assert WikiRequest.of({"sources": "x", "batch": batch}).spending.batch == meant


def test_an_empty_contact_overrules_the_environments(monkeypatch):
    monkeypatch.setenv("VQAFORGE_CONTACT", "ann@example.org")
    contacts = [WikiRequest.of({"sources": "x", "contact": given}).operator for given in (None, "")]
    assert contacts == ["ann@example.org", None]


@pytest.mark.parametrize(("given", "meant"), [(None, date(2031, 5, 24)), ("2032-01-02", date(2032, 1, 2)), ("", None)])
def test_the_option_for_a_day_leaves_replaces_or_clears_the_recipes(tmp_path, given, meant):
    (recipe := tmp_path / "recent.toml").write_text("[read]\nrevised_after = 2031-05-24")
    request = WikiRequest.of({"sources": "x", "recipe": recipe, "revised_after": given})
    assert request.load_recipe().read.revised_after == meant


def test_an_option_overrules_a_setting_and_means_each_pipelines_own():
    options = {"sources": "x", "depth": 2, "set": ["read.category_depth=7", "collect.depth=1"]}
    recipes = [kind.of(options).load_recipe() for kind in (WikiRequest, InfographicsRequest)]
    assert [(one.read.category_depth, one.collect.depth) for one in recipes] == [(2, 1), (7, 2)]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"limt": 3}, "Did you mean limit"), ({"workers": 0}, "workers cannot be 0"), ({"sources": []}, "sources cannot")],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(UsageError, match=message):
        WikiRequest.of({"sources": "x", **options})
