import json
import shutil
from collections import Counter
from random import Random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from patterned import release_of
from related import family
from reviewing import KEPT

from helpers import run
from vqaforge.evaluate.audit import audit_questions, joined
from vqaforge.evaluate.open_dataset import open_dataset


def choice(question, options="Tarn Velmo Orla Kelp", answer="A", **more):
    return {"question": question, "options": options.split(), "answer": answer, **more}


def saved(tmp_path, rows, name="set.json"):
    (tmp_path / name).write_text(json.dumps(rows))
    return open_dataset(str(tmp_path / name))


def found(audited):
    return [(one["kind"], one["items"]) for one in audited.to_json()["findings"]]


@pytest.mark.parametrize(
    ("rows", "findings"),
    [
        ([choice("Who won?"), choice("who  won", "Kelp Orla Velmo Tarn", "D")], [("duplicate", [0, 1])]),
        (
            [choice("Who won?"), choice("Who won?", answer="B")],
            [("duplicate", [0, 1]), ("conflicting-answers", [0, 1])],
        ),
        ([choice("Which club won in 1990?"), choice("In 1990, which club has won?")], [("near-duplicate", [0, 1])]),
        ([choice("Which club scored most?"), choice("Which club scroed most?")], [("near-duplicate", [0, 1])]),
        ([choice("Who won in 1990?"), choice("Who won in 1991?"), choice("Who lost in 1990?")], []),
        ([choice("Who won?", title="Cup", split="train"), choice("Who won?", title="League", split="test")], []),
        ([choice("Who won?", "Tarn Velmo tarn Kelp")], [("repeated-option", [0])]),
        ([choice("Who won the Tarn Cup?"), choice("Did Tarn or Velmo win?")], [("key-in-question", [0])]),
        ([choice("Is it rising?", "yes no", key, image=f"{key}.png") for key in "AB"], []),
        ([choice("Which type?", "AA Aa aa"), choice("Where?", "Paris Paris. Rome")], [("repeated-option", [1])]),
        ([choice("How many scored 3 or more?", "3 4 5 6")], []),
        ([choice("Who won?"), choice("Who lost?", answer="F"), choice(" ")], [("no-key", [1]), ("empty", [2])]),
        ([choice("Who won?", id="q"), choice("Who lost?", id="Q")], [("duplicate-id", ["q", "q"])]),
        (
            [choice("Who won?", title="Cup", split="train"), choice("Who lost?", title="Cup", split="test")],
            [("split-leak", [0, 1])],
        ),
        (
            [{"question": "Who?", "image": image, "answers": answers} for image, answers in ("ax", "by", "bz")],
            [("duplicate", [1, 2]), ("conflicting-answers", [1, 2])],
        ),
        ([{"question": "Who?", "image": "", "answer": "x"}], [("missing-evidence", [0])]),
    ],
)
def test_each_kind_of_fault_is_found_and_its_likeness_is_not(tmp_path, rows, findings):
    assert found(audit_questions(saved(tmp_path, rows))) == findings


def test_a_table_from_the_hub_is_read_without_its_pictures(tmp_path):
    rows = [
        {"question": "Title?", "image": {"bytes": b"x", "path": name}, "answers": {"text": [name]}} for name in "ab"
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "set.parquet")
    dataset = open_dataset(str(tmp_path / "set.parquet"))
    assert [(one.document, one.answers) for one in dataset.entries] == [("a", ("a",)), ("b", ("b",))]


def test_files_are_audited_together_and_against_their_images(tmp_path):
    (tmp_path / "here.png").touch()
    files = {"train.json": ("here.png", "gone.png"), "test.json": ("here.png",)}
    sets = [
        saved(tmp_path, [{"question": name, "image": one, "answer": "x"} for one in own], name)
        for name, own in files.items()
    ]
    assert found(audit_questions(joined(sets), tmp_path)) == [
        ("split-leak", ["train.json:0", "test.json:0"]),
        ("missing-evidence", ["train.json:1"]),
    ]


@pytest.mark.parametrize("rule", [None, "always-B", "longest", "second-largest", "most-like-question"])
def test_a_rule_that_beats_chance_is_a_finding(tmp_path, rule):
    rng, rows = Random(rule), []
    for number in range(300):
        options, key = [str(one) for one in rng.sample(range(1000, 9000), 4)], rng.randrange(4)
        if number % 3 == 0:
            key = {"always-B": 1, "second-largest": options.index(sorted(options)[2])}.get(rule, key)
            options[key] += {"longest": ".50", "most-like-question": " goals"}.get(rule, "")
        rows.append({"question": f"Goals in game {number}?", "options": options, "answer": "ABCD"[key]})
    strong = {name for name, one in audit_questions(saved(tmp_path, rows)).shortcuts.items() if one.beats_chance}
    assert rule in strong if rule else not strong


def test_a_build_ends_with_an_audit_that_also_tries_each_source_alone(built):
    told = json.loads(run("audit", built[1]["release"], "--json").stdout)
    assert told["findings"] == [] and built[1]["findings"] == {} and "listed-first-in-b" in told["shortcuts"]


@pytest.mark.heavy
def test_a_release_that_has_lost_a_file_fails(tmp_path):
    folder = shutil.copytree(KEPT / "format-4", tmp_path / "release")
    next(folder.glob("evidence/*")).unlink()
    assert "missing-evidence 1" in run("audit", folder, status=1).stdout


def test_the_faults_of_wikimixqa_are_found(corpus):
    audited = audit_questions(open_dataset(str(corpus.parent / "wikimixqa" / "wikimixQA_MCQs.json")))
    kinds = Counter(one.kind for one in audited.findings)
    assert [kinds[kind] for kind in ("duplicate", "conflicting-answers", "repeated-option", "shortcut")] == [
        25,
        10,
        5,
        1,
    ]
    assert round(audited.shortcuts["always-A"].accuracy, 3) == 0.313


def test_the_parts_of_a_divided_table_are_neither_a_leak_nor_duplicates(tmp_path):
    assert found(audit_questions(open_dataset(str(release_of(tmp_path).path)))) == []


@pytest.mark.parametrize(
    ("rows", "findings"),
    [
        ([choice("Who won?", answer=key, family="f") for key in "ABC"], []),
        ([choice("Who won?", answer=key, family="f") for key in "ABA"], [("same-key", [0, 2])]),
        ([choice("Who won?", answer=key, family=name) for name in "fg" for key in "AB"], [("duplicate", [0, 2])]),
        (
            [choice("Who won?", answer=key, family=0, split=split) for key, split in (("A", "train"), ("B", "test"))],
            [("split-leak", [0, 1])],
        ),
        ([choice("Who won?", family="sums", split="train"), choice("Who lost?", family="sums", split="test")], []),
    ],
)
def test_a_file_s_families_are_no_duplicates_but_have_faults_of_their_own(tmp_path, rows, findings):
    assert found(audit_questions(saved(tmp_path, rows))) == findings


def test_twins_neither_hide_a_shortcut_nor_make_one_of_a_few_questions(tmp_path):
    def shortcuts(count, keys):
        rows = [choice(f"Who won in {n}?", answer=key, family=n) for n in range(count) for key in keys]
        return audit_questions(saved(tmp_path, rows)).shortcuts

    many = shortcuts(40, "ABCD")
    assert many["always-A"].beats_chance and many["always-A-on-twins"].accuracy == 0
    assert not any(one.beats_chance for one in shortcuts(20, "ABBB").values())


def test_a_release_s_families_and_pictures(tmp_path):
    def findings(*finished, lost=()):
        release = release_of(tmp_path, *finished)
        for name in lost:
            release.file(name).unlink()
        return [(one.kind, one.detail) for one in audit_questions(open_dataset(str(release.path))).findings]

    original, twin, *_ = family()
    assert findings(*family()) == []
    assert findings(original, twin.changed(split="train")) == [
        ("split-leak", f"the family {original.question.id} is in test and train")
    ]
    assert [kind for kind, _ in findings(twin.changed(original_answer=twin.question.answer_text))] == ["same-key"]
    lost = [twin.question.evidence[1].image, twin.question.extra_sources[0].image]
    assert set(findings(twin, lost=lost)) == {("missing-evidence", f"{name} is not there") for name in lost}
