"""Every expected figure is worked out in its comment, or by a plain loop in the test."""

import json
from collections import Counter
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import save_images, save_questions

from helpers import ROOT, run
from vqaforge.baselines.heuristics import baseline_table
from vqaforge.core.errors import UsageError
from vqaforge.evaluate.metrics import Replies, anls, normalize_answer
from vqaforge.evaluate.open_dataset import open_dataset

# Listed: cat 2, dog 2, hound 1, 45% 1. The cat is seen first.
TRAIN = [("x", "One?", " Cat"), ("x", "Two?", "dog", "hound"), ("x", "Three?", "DOG "), ("x", "Four?", "45%", "cat")]
TEST = [("a", "Five?", "cat"), ("a", "Six?", "red fox"), ("b", "Seven?", "45", "forty-five"), ("b", "Eight?", "hound")]


@pytest.fixture
def table(tmp_path):
    def make(test=TEST, train=TRAIN, **options):
        learned = train and open_dataset(save_questions(tmp_path / "train.json", train))
        return baseline_table(open_dataset(save_questions(tmp_path / "val.json", test)), learned, **options)

    return make


def figures(table):
    return {name: pytest.approx((row["accuracy"], row["anls"])) for name, row in table.rows.items()}


def test_a_small_case(table, tmp_path):
    save_images(tmp_path, {"a": ["The Red", "fox cats"], "b": ["45 hounds"]})
    found = table(vocabulary=3)
    assert figures(found) == {
        # Five: cat, 2 of 6. Seven: 45% is 1 edit in 3 from 45. Eight: hound, 1 of 6.
        "random-answer": ((2 / 6 + 1 / 6) / 4, (2 / 6 + 2 / 3 / 6 + 1 / 6) / 4),
        # Five: cats is 3/4 right, 1 of 4 words. Six: 3/7 is too little. Seven: 1 of 2. Eight: 5/6, 1 of 2.
        "random-ocr-token": (1 / 2 / 4, (3 / 4 / 4 + 1 / 2 + 5 / 6 / 2) / 4),
        "majority": (1 / 4, 1 / 4),
        # Of cat, dog and hound; 45% is as rare as hound, but was seen later.
        "vocabulary-bound": (2 / 4, 2 / 4),
        # Six runs over the end of a line.
        "ocr-bound": (2 / 4, (3 / 4 + 1 + 1 + 5 / 6) / 4),
        "both-bound": (1, 1),
    }
    assert not found.notes


def test_a_run_is_of_whole_neighbouring_words_in_any_order_that_counts(table, tmp_path):
    save_images(tmp_path, {"a": ["women like pears, figs most"], "none": []})
    asked = [("a", "Who?", "men"), ("a", "What?", "women pears,"), ("a", "Which?", "figs, pears"), ("none", "?", "a")]
    assert table(asked).rows["ocr-bound"]["accuracy"] == 0
    path = tmp_path / "val.json"
    path.write_text(path.read_text().replace('"Which?"', '"Which?", "answer_type": ["multi-span"]'))
    assert baseline_table(open_dataset(str(path))).rows["ocr-bound"]["accuracy"] == 1 / 4


def test_what_cannot_be_worked_out_is_left_out_with_a_word(table, tmp_path):
    assert list((bare := table()).rows) == ["random-answer", "majority", "vocabulary-bound"]
    assert "No OCR comes with it. Give --images" in bare.notes[0]
    save_images(tmp_path, {"a": ["cat"]})
    assert list((partly := table()).rows) == list(bare.rows)
    assert "1 of 2 images has no OCR that can be read, such as b.json" in partly.notes[0]
    assert list((untrained := table(TEST[:1], None)).rows) == ["random-ocr-token", "ocr-bound"]
    assert "Give --train" in untrained.notes[0]
    assert "2 of these questions are among the training ones" in table(train=TEST[:2]).notes[0]


def test_a_dataset_with_splits_needs_no_other(tmp_path):
    rows = ["split,question,answer", "train,A?,x", "train,B?,y", "train,C?,y", "val,D?,x", "test,E?,y", "test,F?,"]
    (path := tmp_path / "all.csv").write_text("\n".join(rows))
    table = partial(baseline_table, open_dataset(str(path)))
    assert table().rows["majority"]["accuracy"] == 1 and table(split="dev").rows["majority"]["accuracy"] == 0
    assert table().method == "On 1 question of all.csv (test), from the answers to 3 of all.csv."


def test_options_and_questions_without_answers_are_refused(table):
    with pytest.raises(UsageError, match="open questions"):
        baseline_table(open_dataset(str(ROOT / "tests/store/format-5-wiki")))
    with pytest.raises(UsageError, match=r"val\.json has no questions with answers"):
        table([("a", "Secret?")])
    with pytest.raises(UsageError, match=r"train\.json has no questions with answers"):
        table(train=[("a", "Secret?", " ")])


texts = st.lists(st.text("abAß İ", max_size=6), min_size=1, max_size=4)


@given(texts, texts)
def test_many_replies_are_scored_as_each_alone(replies, answers):
    alone = [[normalize_answer(reply) in map(normalize_answer, answers), anls(reply, answers)] for reply in replies]
    assert Replies(replies).worth(answers).tolist() == alone


def test_the_command_on_infographicvqa(corpus, tmp_path):
    items = json.loads((corpus.parent / "infovqa/val.json").read_bytes())["data"]
    for name, own in (("first", items[:2000]), ("rest", items[2000:])):
        (tmp_path / f"{name}.json").write_text(json.dumps({"data": own}))
    done = run("baselines", tmp_path / "rest.json", "--train", tmp_path / "first.json", "--vocabulary", 500, "--json")
    found, counts = json.loads(done.stdout), Counter(a.lower().strip() for q in items[:2000] for a in q["answers"])
    ranked = sorted(counts, key=lambda answer: -counts[answer])
    for name, known in (("majority", ranked[:1]), ("vocabulary-bound", ranked[:500])):
        hits = sum(any(a.lower().strip() in known for a in q["answers"]) for q in items[2000:])
        assert found[name]["accuracy"] == pytest.approx(hits / len(items[2000:])) and hits
    assert list(found) == ["random-answer", "majority", "vocabulary-bound"] and "need OCR are left out" in done.stderr
