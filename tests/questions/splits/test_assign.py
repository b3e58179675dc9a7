"""Articles that share a source share a split, and stay in it."""

import json
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from reviewing import KEPT, app_of, reasons_of, revised, wiki_release

from helpers import grid, table
from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Rejected
from vqaforge.evaluate.audit import audit_questions
from vqaforge.evaluate.dataset import of_release
from vqaforge.questions.splits import Splitter
from vqaforge.recipe import load_recipe
from vqaforge.release.splits import drawn_split
from vqaforge.release.versions import open_release

SHARES = load_recipe().splits
KEPT_WIKI = open_release(KEPT / "format-3")
MODEL = next(KEPT_WIKI.questions())
FILES = {}


def rows(seed):
    rng = Random(seed)
    return [[f"Club {letter}", rng.randrange(100, 999), rng.randrange(100, 999)] for letter in "abcdefgh"]


def ask(title, *sources, split=None, topic="Sport", page_id=None):
    """A question on some rows, or on pictures that are given by their names."""
    evidence = []
    for at, source in enumerate(sources, 1):
        content = json.dumps({"columns": [], "rows": source}).encode()
        name = f"evidence/{digest_bytes(content)[:20]}"
        FILES[file := f"{name}{len(title)}.html"] = FILES[data := f"{name}.json"] = content
        fields = {"data": None, "picture": source} if isinstance(source, str) else {"data": data}
        evidence.append(MODEL.evidence[0].model_copy(update={"file": file, "table": at, **fields}))
    wording, document = f"{title}: {sources}", MODEL.document.model_copy(update={"title": title, "page_id": page_id})
    fields = {"question": wording, "document": document, "split": split or drawn_split(title, SHARES), "topic": topic}
    return MODEL.model_copy(update=fields | {"id": digest_bytes(wording.encode())[:16], "evidence": tuple(evidence)})


def splits(*questions, earlier=(), tables=None, shares=SHARES, **options):
    """Each question's split, or its reject reason."""
    splitter = Splitter(shares, **options)
    for title in dict.fromkeys(one.document.title for one in questions):
        own = [one for one in questions if one.document.title == title]
        splitter.add(own, FILES.get, (tables or {}).get(title, ()))
    verdicts = splitter.assign(earlier, pytest.fail)
    return [verdict.reason if isinstance(verdict := verdicts[one.id], Rejected) else verdict for one in questions]


@pytest.fixture
def released(tmp_path):
    return lambda *questions: [wiki_release(tmp_path, KEPT_WIKI, questions, more=FILES)]


def leaks(release):
    return [
        one.detail for one in audit_questions(of_release(release, records=False)).findings if one.kind == "split-leak"
    ]


def test_sisters_share_a_split_through_any_chain_and_the_shares_are_met():
    families = [
        (ask(f"League {n}", rows(n)), ask(f"Club {n}", rows(n)[2:6], f"{n}.png"), ask(f"Ground {n}", f"{n}.png"))
        for n in range(200)
    ]
    found = splits(*(one for family in families for one in family))
    assert found[::3] == found[1::3] == found[2::3]
    assert Counter(found[::3]) == pytest.approx({"train": 160, "validation": 20, "test": 20}, abs=10)
    assert splits(*(one for family in families[::-1] for one in family[::-1])) == found[::-1]


def test_charts_of_two_columns_are_tied_by_their_table_as_is_a_table_that_no_question_uses():
    whole, other = (grid(table(["Club", "For", "Against"], *rows(seed))) for seed in (1, 2))
    charts = (ask(title, [[row[0], row[at]] for row in rows(1)]) for title, at in (("For", 1), ("Against", 2)))
    questions = [*charts, ask("Unused", rows(2))]
    assert len(set(splits(*questions))) == 3
    spare = replace(whole, index=1)
    assert len(set(splits(*questions, tables={"For": [whole], "Against": [whole], "Unused": [other, spare]}))) == 1


def test_a_small_release_has_each_topic_in_as_many_splits_as_it_can():
    topics = [*["Sport"] * 3, *["Politics"] * 4, *["Economy"] * 2, "Science"]
    found = splits(*(ask(f"Article {n}", rows(n), topic=topic) for n, topic in enumerate(topics)))
    assert Counter(topic for topic, _ in set(zip(topics, found, strict=True))) == {
        "Sport": 3,
        "Politics": 3,
        "Economy": 2,
        "Science": 1,
    }
    assert len(set(splits(*(ask(topic, rows(topic), topic=topic) for topic in "abc")))) == 3


@pytest.mark.parametrize("split", ["train", "validation", "test"])
def test_an_article_keeps_its_split_under_any_title_and_hands_it_to_its_sisters(released, split):
    earlier = released(*(ask(f"Old {n}", rows(n), split=split, page_id=n or None) for n in range(3)))
    revised_, renamed, sister = ask("Old 0", rows(7)), ask("New", rows(8), page_id=1), ask("Sister", rows(2)[:4])
    assert splits(revised_, renamed, sister, earlier=earlier) == [split] * 3


def test_new_shares_ask_for_new_splits(released):
    shares = load_recipe("default", ["splits.train=0", "splits.validation=0", "splits.test=1"]).splits
    one = ask("Old", rows(0), split=drawn_split("Old", shares))
    assert splits(one, earlier=released(ask("Old", rows(0), split="train")), shares=shares) == ["test"]


def test_an_article_that_joins_two_splits_loses_questions_and_nothing_moves(released):
    old = ask("League", rows(1)), ask("Cup", rows(2), split="test")
    new = ask("Club", rows(1), rows(3)), ask("Club", rows(2)), ask("Club", rows(2), rows(3)), ask("Club", rows(3))
    found = splits(*old, *new, earlier=(earlier := released(*old)))
    assert found == ["train", "test", "split-leak", "test", "test", "test"]
    assert splits(*old, *new, earlier=earlier, whole_pages=True)[2:] == ["split-leak"] * 4
    second = released(*old, *(one.model_copy(update={"split": "test"}) for one in new[1:]))
    assert leaks(second[0]) == [] and splits(*old, *new, earlier=earlier + second) == found


def test_a_table_whose_excerpts_are_in_two_splits_goes_to_neither(released):
    old = ask("Top", rows(1)[:4]), ask("Bottom", rows(1)[4:], split="test")
    assert splits(*old, ask("League", rows(1)), earlier=released(*old)) == ["train", "test", "split-leak"]


def test_a_leak_of_an_earlier_release_is_found_and_ends_in_the_next(released):
    old = ask("League", rows(1)), ask("Club", rows(1)[:5], split="test"), ask("Club", rows(2), split="test")
    earlier = released(*old)
    assert leaks(earlier[0]) == ["one source is in test and train: Club (test), League (train)"]
    assert splits(*old, earlier=earlier) == ["train", "split-leak", "test"]


@pytest.mark.parametrize("name", ["format-1", "format-2", "format-3", "format-5-wiki"])
def test_a_release_of_each_format_keeps_its_splits(name):
    release, splitter = open_release(KEPT / name), Splitter(SHARES)
    for question in (questions := list(release.questions())):
        splitter.add([question], release.read)
    assert leaks(release) == []
    assert splitter.assign([release], pytest.fail) == {one.id: one.split for one in questions}


def test_a_rescued_question_takes_the_split_of_its_article_or_its_sources(tmp_path):
    first, second, third = KEPT_WIKI.questions()
    kept, sister = first.model_copy(update={"split": "test"}), third.document.model_copy(update={"title": "Sister"})
    build = wiki_release(tmp_path, KEPT_WIKI, [kept], [second, third.model_copy(update={"document": sister})])
    with app_of(build, rejects=1) as person:
        for _ in range(3):
            person("one").vote()
    release = revised(build)
    assert [one.split for one in release.questions()] == ["test"] * 3 and reasons_of(release, "filter") == []


def test_a_table_that_a_source_continues_into_belongs_to_that_source(released):
    earlier = released(ask("Cup", rows(2), split="test"))
    question = ask("League", rows(1), split="train")
    continued = question.model_copy(update={"evidence": (question.evidence[0].model_copy(update={"continued": (2,)}),)})
    tables = {"League": [replace(grid(table(["Club", "For", "Against"], *rows(2))), index=1)]}
    before = released(ask("League", rows(3), split="train"))
    assert splits(question, earlier=earlier + before, tables=tables) == ["train"]
    assert splits(continued, earlier=earlier + before, tables=tables) == ["split-leak"]


def test_an_extra_source_ties_articles_as_a_needed_one_does(released):
    def with_extra(question):
        return question.model_copy(update={"evidence": question.evidence[:1], "extra_sources": question.evidence[1:]})

    hard, sister = with_extra(ask("Hard", rows(1), rows(2), split="test")), ask("Sister", rows(2), split="train")
    assert len(set(splits(hard, sister))) == 1 and splits(sister, earlier=released(hard)) == ["test"]
    assert leaks(released(hard, sister)[0])


def test_a_table_stays_in_the_split_where_only_twins_have_shown_it(released):
    changed = [[club, round(won * 1.03), round(lost * 0.97)] for club, won, lost in rows(1)]
    twin = ask("League", changed, split="test").model_copy(update={"altered": True, "family": "f" * 16})
    sister, stranger = ask("Sister", rows(1), split="train"), ask("Stranger", rows(2), split="train")
    earlier = released(twin, ask("Old", rows(3), split="train"))
    assert splits(sister, earlier=earlier) == ["test"] and splits(stranger, earlier=earlier) == ["train"]
    assert splits(ask("League", rows(1)), ask("Old", rows(1)), earlier=earlier) == ["test", "split-leak"]
