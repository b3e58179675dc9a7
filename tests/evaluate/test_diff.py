import json
from dataclasses import replace

import pytest
from patterned import divided, elsewhere, release_of, separate, single, with_source
from related import family
from reviewing import KEPT, app_of, image_release, revised, reworded, wiki_release

from helpers import run
from vqaforge.core.errors import UsageError
from vqaforge.evaluate.diff import Diff
from vqaforge.evaluate.recipe_diff import RecipeDiff
from vqaforge.recipe import load_recipe
from vqaforge.release.versions import open_release


def changes(old, new):
    return sorted((one.change, one.why) for one in Diff(old, new).changes)


def test_articles_come_go_and_are_revised(built, tmp_path):
    demo = open_release(built[1]["release"])
    question = next(demo.questions())

    def within(title, revision, wording, **fields):
        credit = question.document.model_copy(update={"title": title, "revision": revision})
        return reworded(demo, question, wording, document=credit, **fields)

    before = [within("Cup", 1, "a"), within("Cup", 1, "b"), within("Cup", 1, "c"), within("Old", 1, "d")]
    after = [within("Cup", 2, "a"), within("Cup", 2, "b", options=tuple("wxyz")), within("New", 1, "e")]
    found = Diff(wiki_release(tmp_path, demo, before), wiki_release(tmp_path, demo, after))
    assert [(one.change, one.question, one.why, one.fields) for one in found.changes] == [
        ("added", "e", "article-added", ()),
        ("changed", "b", "article-revised", ("options",)),
        ("removed", "c", "article-revised", ()),
        ("removed", "d", "article-removed", ()),
    ]
    assert found.unchanged == 1


def test_a_changed_recipe_is_named_with_the_reject_that_it_led_to(tmp_path):
    source = open_release(KEPT / "format-3")
    first, second, _ = source.questions()
    stricter = replace(
        source, manifest=source.manifest.model_copy(update={"recipe": source.manifest.recipe | {"seed": 5}})
    )
    found = Diff(wiki_release(tmp_path, source, [first, second]), wiki_release(tmp_path, stricter, [first], [second]))
    [change] = found.changes
    assert (change.why, change.detail) == ("recipe-changed", "seed; rejected at filter (no-source-needed)")


def recorded(*overrides):
    return load_recipe(overrides=overrides).for_kind("wiki")


def test_an_upgrade_is_no_change_of_the_recipe(tmp_path):
    source = open_release(KEPT / "format-3")
    first, second, _ = source.questions()
    models = source.manifest.recipe["models"]
    present = recorded(f"models.name={models['name']}", f"models.base_url={models['base_url']}")["models"]
    questions = source.manifest.recipe["questions"] | {"added_since": 3}
    recipe = source.manifest.recipe | {"models": present, "questions": questions}
    upgraded = replace(source, manifest=source.manifest.model_copy(update={"recipe": recipe}))
    old, new = wiki_release(tmp_path, source, [first, second]), wiki_release(tmp_path, upgraded, [first])
    assert changes(old, new) == [("removed", "generator-changed")]
    assert changes(new, old) == [("added", "generator-changed")]
    found = Diff(old, new)
    assert found.to_json()["recipe"] == {} and "questions.added_since" in found.recipe.unshared
    [line] = found.summary()[1:]
    assert line.startswith("Their versions of vqaforge differ")


@pytest.mark.parametrize(
    ("override", "line"),
    [
        ("seed=5", "seed: 0 → 5"),
        ("snapshots.enabled=true", "snapshots.enabled: false → true"),
        ("models.judge.name=small", 'models.judge.name: unset → "small"'),
        ("models.key_env=OPENAI_API_KEY", 'models.key_env: "auto" → "OPENAI_API_KEY"'),
        ("select.topic_quota={ Sport = 200 }", "select.topic_quota.Sport: unset → 200"),
        ("models.prices={ own = { input = 1, output = 2 } }", "models.prices.own.input: unset → 1.0"),
    ],
)
def test_a_changed_setting_is_shown_by_its_key(override, line):
    found = RecipeDiff(recorded(), recorded(override))
    assert found.lines()[0] == line and not found.unshared
    assert RecipeDiff(recorded(override), recorded()).changed.keys() == found.changed.keys()


def test_a_changed_setting_is_found_across_an_upgrade():
    old = open_release(KEPT / "format-3").manifest.recipe
    changed = RecipeDiff(old, recorded("models.key_env=OWN_KEY")).changed
    assert changed["models.key_env"] == ("OPENAI_API_KEY", "OWN_KEY") and "models.writer" not in changed


@pytest.mark.heavy
def test_a_review_is_told_from_the_rest():
    told = json.loads(run("diff", KEPT / "format-3", KEPT / "format-5-wiki", "--json").stdout)
    assert [len(told[kind]) for kind in ("added", "removed", "changed")] == [1, 1, 1] and told["why"] == {"review": 3}
    assert told["changed"][0]["old_id"] != told["changed"][0]["id"] and "question" in told["changed"][0]["fields"]
    assert {why for _, why in changes(*(open_release(KEPT / one) for one in ("format-5-wiki", "format-3")))} == {
        "review"
    }


def test_images_and_written_questions(tmp_path):
    with app_of(build := image_release(tmp_path, images=2)) as person:
        (one := person("one")).take("write"), one.act("write", question="Which?", spans=["Garden"])
    assert changes(build, revised(build)) == [("added", "review")]
    assert Diff(image_release(tmp_path), build).to_json()["images"] == {"added": ["water-1.png"], "removed": []}
    with pytest.raises(UsageError, match="different kinds"):
        Diff(build, open_release(KEPT / "format-3"))


def test_a_new_pattern_is_a_change_and_a_wording_on_another_article_is_another_question(tmp_path):
    alike = elsewhere(separate().changed(question=single().question.question))
    old, new = release_of(tmp_path, divided(), single()), release_of(tmp_path, divided().changed(pattern="peak"), alike)
    found = [(one.change, one.fields) for one in Diff(old, new).changes]
    assert found == [("added", ()), ("changed", ("pattern",)), ("removed", ())]


def test_twins_come_and_go_within_their_family(tmp_path):
    original, first, second, third = family()
    plain, twinned = release_of(tmp_path, original), release_of(tmp_path, *family())
    assert changes(plain, twinned) == [("added", "twin-added")] * 3
    assert Diff(plain, twinned).summary()[1] == "Twins: 0 → 3, 3 added, 0 removed"
    found = Diff(release_of(tmp_path, original, first, second), release_of(tmp_path, third, second, original))
    assert [(one.change, one.id, one.twin_of) for one in found.changes] == [
        ("added", third.question.id, original.question.id),
        ("removed", first.question.id, original.question.id),
    ]
    replaced = wiki_release(tmp_path, twinned, [first.question], [original.question], stage="twins")
    assert changes(plain, replaced) == [("added", "twin-added"), ("removed", "replaced-by-twins")]


def test_a_twin_is_matched_by_its_key_and_a_new_level_or_picture_is_told(tmp_path):
    def eased(one):
        fewer = (one.question.options[0] + " mm", *one.question.options[1:])
        return with_source(one, 0, form="line").changed(level="easy", extra_sources=(), options=fewer)

    found = Diff(release_of(tmp_path, *family()), release_of(tmp_path, *map(eased, reversed(family()))))
    assert {one.old_id: one.id for one in found.changes} == {
        one.question.id: eased(one).question.id for one in family()
    }
    assert all(one.detail == "level hard → easy; extra sources 1 → 0; source a bar → line" for one in found.changes)
