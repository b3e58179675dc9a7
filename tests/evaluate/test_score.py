import csv
import gzip
import io
import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reviewing import KEPT

from helpers import run
from vqaforge.core.errors import UsageError
from vqaforge.evaluate.dataset import Sample
from vqaforge.evaluate.marking import mark
from vqaforge.evaluate.metrics import clustered_interval, wilson
from vqaforge.evaluate.open_dataset import open_dataset
from vqaforge.evaluate.predictions import Prediction, open_predictions
from vqaforge.evaluate.score import leaderboard, score

OPTIONS = ("Imports", "A fall in wages", "A rise in exports", "Tolls")
GOLD = [
    {"questionId": id_, "question": question, "image_local_name": image, "answers": [answer], "answer_type": [kind]}
    for id_, question, image, answer, kind in (
        (7, "Où?", "a.png", "zürich", "single span"),
        (8, "How many, in all?", "a.png", "12", "non-extractive"),
        (9, 'Which "two"?', "b.png", "tea, rye", "multi-span"),
    )
]
REPLIES = [
    {"questionId": 7, "answer": "Zürich"},
    {"questionId": 8, "answer": "13"},
    {"questionId": 9, "answer": "rye, tea"},
]


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("Based on the chart, the answer is (C).", "C"),
        ("C. A rise in exports", "C"),
        ("The answer is B. Option A is too low.", "B"),
        ("Answer: **D**", "D"),
        ("Tolls", "D"),
        ("(b)", "B"),
        ("Option C", "C"),
        ('{"answer": "C"}', "C"),
        ("So we get $\\boxed{D}$", "D"),
        ("The correct option is B because wages fell.", "B"),
        ("Exports rose by 4. C is correct.", "C"),
        ("Tolls doubled, and nothing else did.\n\nD", "D"),
        ("<think>The answer is A, or is it?</think>B", "B"),
        ("Unable to determine.", "unable"),
        ("Answer: unable to determine", "unable"),
        ("ANSWER: Don't know", "unparsed"),
        ("Unknown", "unparsed"),
        ("I am unable to see images.", "unparsed"),
        ("A or B", "unparsed"),
        ("Answer: A, B", "unparsed"),
        ("The answer is (A) or (B).", "unparsed"),
        ("The answer is not A.", "unparsed"),
        ("The answer is A. No, the answer is B.", "unparsed"),
        ("A. Imports fell.\nB. Wages did not.", "unparsed"),
        ("B. Tolls", "unparsed"),
        ("A chart shows this", "unparsed"),
        ("Option A: 12\nOption B: 14\nOption C: 19\nSo exports.", "unparsed"),
        ("A) Imports, B) A fall in wages, D) Tolls", "unparsed"),
        ("A. Imports or D. Tolls", "unparsed"),
        ("A. Imports is too low, so it must be Tolls.", "unparsed"),
        ("Options:\nA\nB\nC\nD", "unparsed"),
        ("The answer is A. Tolls", "unparsed"),
        ("The incorrect option is B.", "unparsed"),
        ("Answer A is incorrect.", "unparsed"),
        ("I don't think the answer is B.", "unparsed"),
        ("If the answer is B, wages must be 40.", "unparsed"),
        ("The answer is A (Imports) or D (Tolls).", "unparsed"),
        ("The answer is B. Wait, no.\n\nC", "unparsed"),
        ("Answer: A 40% rise", "unparsed"),
        ("The answer is B.\nUnable to determine", "unparsed"),
        ("\\boxed{A} or \\boxed{B}", "unparsed"),
        ("(A) is wrong. I choose (D).", "D"),
        ("The final answer is \\(\\boxed{D}\\).", "D"),
        ("Thus:\n\\[ \\boxed{\\text{D. Tolls}} \\]", "D"),
        ("They were 40.\n\n**D. Tolls**", "D"),
        ("They were 40. <answer>D</answer>", "D"),
        ("**D**\r\n\r\nWhy:\r\nA. Imports 3\r\nB. Wages 4", "D"),
        ("A. Imports: 3\nD. Tolls: 9\nD. Tolls", "D"),
        ("D (Tolls)", "D"),
        ("D — Tolls", "D"),
        ("The answer is Tolls (D).", "D"),
        ("The answer is D based on the chart.", "D"),
        ("A, B and C are lower, so the answer should be D.", "D"),
        ("{'answer': 'D'}", "D"),
        ("Answer：D", "D"),
        ("<|begin_of_box|>D<|end_of_box|>", "D"),
        ("D. Tolls. Imports fell.", "D"),
        ("D. The chart shows it.", "D"),
        ("Answer:\nD", "D"),
        ("Unable to determine.\n\nNo source is given.", "unable"),
        ("E", "unparsed"),
        ("", "unparsed"),
    ],
)
def test_a_reply_is_read_and_never_guessed_at(reply, read):
    made = mark(Sample("0", "?", OPTIONS, ("C",), ""), Prediction("0", reply))
    assert (made.parsed or made.outcome) == read


@given(st.integers(0, 3), st.sampled_from(OPTIONS), st.text(max_size=60))
def test_rotation_changes_no_choice_and_no_reply_breaks_the_parser(turn, option, noise):
    entry, letter = Sample("0", "?", OPTIONS, ("C",), ""), "ABCD"[OPTIONS.index(option)]
    shown = "ABCD"[(OPTIONS.index(option) - turn) % 4]
    assert {mark(entry, Prediction("0", reply, turn)).parsed for reply in (option, shown)} == {letter}
    assert mark(entry, Prediction("0", noise, turn)).parsed in (None, *"ABCD")


def sheet(rows, mark=",", names=None):
    writer = csv.writer(text := io.StringIO(), delimiter=mark)
    writer.writerows(
        [names or rows[0], *([json.dumps(v) if isinstance(v, list) else v for v in r.values()] for r in rows)]
    )
    return text.getvalue()


SAVED = {
    "json": lambda rows: json.dumps(rows).encode(),
    "wrapped, with a mark": lambda rows: json.dumps({"data": rows}, indent=1, ensure_ascii=False).encode("utf-8-sig"),
    "lines": lambda rows: "\r\n\r\n".join(map(json.dumps, rows)).encode(),
    "pasted": lambda rows: f"```json\n// from the run\n{json.dumps(rows)}\n```\n".encode(),
    "loose accents": lambda rows: json.dumps(rows, ensure_ascii=False).replace("Zü", "Zu\u0308").encode(),
    "by columns": lambda rows: json.dumps({k: dict(enumerate(r[k] for r in rows)) for k in rows[0]}).encode(),
    "gzip": lambda rows: gzip.compress(json.dumps(rows).encode()),
    "ids as text": lambda rows: json.dumps([row | {"questionId": f" {row['questionId']}"} for row in rows]).encode(),
    "ids as floats": lambda rows: json.dumps([row | {"questionId": row["questionId"] * 1.0} for row in rows]).encode(),
    "other case": lambda rows: json.dumps([{k.upper(): v for k, v in row.items()} for row in rows]).encode(),
    "csv": lambda rows: sheet(rows).encode(),
    "semicolons": lambda rows: f"sep=;\r\nMy results;\r\n\r\n{sheet(rows, ';')};;\r\n".encode("utf-8-sig"),
    "tabs": lambda rows: sheet(rows, "\t", [f" {name.title()} " for name in rows[0]]).encode(),
}


def scored(tmp_path, gold=GOLD, replies=REPLIES, save=SAVED["json"], **options):
    (tmp_path / "gold.json").write_bytes(gold if isinstance(gold, bytes) else save(gold))
    (tmp_path / "model.json").write_bytes(replies if isinstance(replies, bytes) else save(replies))
    return score(open_dataset(str(tmp_path / "gold.json")), open_predictions(tmp_path / "model.json"), **options)


@pytest.mark.parametrize("way", SAVED)
def test_files_score_the_same_however_they_were_saved(tmp_path, way):
    told = scored(tmp_path, save=SAVED[way]).to_json()
    assert [told[name] for name in ("accuracy", "anls", "anls_paper")] == pytest.approx([2 / 3, 2.5 / 3, 2 / 3])
    assert told["by"]["answer_source"]["multi-span"]["anls"] == 1 and not told["missing"] + told["unknown"]


def test_a_key_beside_the_prediction_is_not_scored_in_its_place(tmp_path):
    made = scored(tmp_path, replies=[row | {"model_output": "12"} for row in REPLIES])
    assert made.to_json()["counts"]["right"] == 1 and "column modeloutput" in made.notes[0]
    assert "not from notes" in scored(tmp_path, replies=[row | {"notes": "12"} for row in REPLIES]).notes[0]


@pytest.mark.parametrize(
    "header",
    ["answer,llm_answer", "Answer,GPT-4o Response", "answer,answer_llava", "answer,guess", "answer,gpt-4o",
     "answer,Modellantwort", "output,llava", "output,prediction", "text,answer", "response,extracted_answer"],
)  # fmt: skip
def test_a_sheet_whose_replies_could_be_in_two_columns_is_refused(tmp_path, header):
    sheet = f'id,{header}\n7,zürich,Bern\n8,12,12\n9,"tea, rye",oats'.encode()
    with pytest.raises(UsageError, match="--reply-column answer=NAME"):
        scored(tmp_path, replies=sheet)
    named = open_predictions(tmp_path / "model.json", (f"answer={header.split(',')[1]}",))
    assert score(open_dataset(str(tmp_path / "gold.json")), named).to_json()["accuracy"] == 1 / 3


@pytest.mark.parametrize(
    "more", [{}, {"question": "?"}, {"model_id": "m", "answer_id": "x", "response_time": 3}, {"gt_answer": "y"}]
)
def test_replies_that_are_all_right_are_scored_if_no_other_column_could_hold_them(tmp_path, more):
    perfect = [{"questionId": row["questionId"], "answer": row["answers"][0]} | more for row in GOLD]
    assert scored(tmp_path, replies=perfect).to_json()["accuracy"] == 1


def test_a_dataset_is_never_marked_against_itself(tmp_path):
    gold = b"id,question,A,B,answer\n1,q,x,y,A\n2,r,x,y,B"
    with pytest.raises(UsageError, match="seems to hold the keys"):
        scored(tmp_path, gold, gold)
    own = tmp_path / "gold.json"
    with pytest.raises(UsageError, match="both the keys and the model's replies"):
        score(open_dataset(str(own)), open_predictions(own, ("answer=answer",)))


def test_replies_beside_a_column_of_true_answers_are_not_taken_for_the_keys(tmp_path):
    (sheet := tmp_path / "run.csv").write_text("question,A,B,answer,ground_truth\nq,x,y,A,x\nr,x,y,A,y")
    with pytest.raises(UsageError, match=r"(?s)line 3.*--column answer=groundtruth"):
        open_dataset(str(sheet))
    gold = open_dataset(str(sheet), columns=["answer=ground_truth"])
    assert score(gold, open_predictions(sheet)).to_json()["accuracy"] == 0.5


def test_an_empty_answer_keeps_its_place_where_there_are_no_ids(tmp_path):
    for replies in (b'answer\nx\n""\n"tea, rye"', b'["x", null, "tea, rye"]'):
        assert [one.marks[0].outcome for one in scored(tmp_path, replies=replies).marked] == [
            "wrong",
            "unparsed",
            "right",
        ]


def test_missing_and_unknown_ids_are_reported(tmp_path):
    replies = b'{"7": "z\\u00fcrich", "8": null, "99": 12}'
    told = scored(tmp_path, replies=replies).to_json()
    assert (told["missing"], told["unknown"], told["accuracy"], told["unparsed"]) == ([9], [99], 1 / 3, 1 / 3)
    assert scored(tmp_path, replies=replies, answered=True).to_json()["accuracy"] == 0.5


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"replies": b""}, "is empty"),
        ({"replies": b'[{"questionId": 7,\n "answer": "x"'}, "not valid JSON: .* line 2"),
        ({"replies": "id,answer\n7,Zürich".encode("cp1252")}, "not UTF-8 text: line 2"),
        ({"replies": b"[" * 100_000}, "nested too deeply"),
        ({"replies": b"PK\x03\x04"}, "workbook"),
        ({"replies": b"id,guess\n7,x"}, "no column of answers, only: id, guess"),
        ({"replies": b"id,answer\n9,tea, rye"}, "line 2: it has 3 cells"),
        ({"replies": b"id,answer\n7,x\n7,y"}, "line 3: question 7 has another answer"),
        ({"replies": b"id,answer\n1.2E+15,x"}, "a spreadsheet has rounded"),
        ({"replies": b"id,answer\n1,x"}, "No id in model"),
        ({"replies": b'["x", "y"]'}, "2 answers without ids, for 3"),
        ({"replies": b'id,answer\n7,"x\n8,y\n9,z'}, "line 2: a quote is never closed"),
        ({"gold": b"question,answer\nq,x\nr,y", "replies": b"id,answer\n1,x\n2,y"}, "count from 1"),
        ({"gold": REPLIES}, "no column of questions"),
        ({"gold": GOLD + GOLD[:1]}, "several questions with the id 7"),
        ({"gold": [{"questionId": 7, "question": "?"}]}, "no answers to score against"),
        ({"gold": b"question,A,B,C,answer\nq,x,y,z,1\nr,x,y,z,2"}, "from 0 or from 1"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, files, message):
    with pytest.raises(UsageError, match=message):
        scored(tmp_path, **files)


@pytest.mark.parametrize(
    "gold",
    [
        b"Question;A;B;C;Answer\nq;x;y;z;a\nr;x;y;z;(C)",
        b"question,answer1,answer2,answer3,correct\nq,x,y,z,A. x\nr,x,y,z,C. z",
        b"""question,choices,answer\nq,['x' 'y' 'z'],A\nr,['x' 'y' 'z'],C""",
        b'[{"question": "q", "choices": {"text": ["x", "y", "z"], "label": ["A", "B", "C"]}, "answerKey": "A"},'
        b'{"question": "r", "choices": {"C": "z", "A": "x", "B": "y"}, "answerKey": "C"}]',
        b"question,option_1,option_2,option_3,label\nq,x,y,z,1\nr,x,y,z,3",
        b'{"question": "q", "choices": ["x", "y", "z"], "answer": 0}\n'
        b'{"question": "r", "choices": ["x", "y", "z"], "answer": 2}',
        b"""question,options,answer\nq,"['x', 'y', 'z']",X\nr,"['x', 'y', 'z']",z""",
    ],
)
def test_a_key_is_a_letter_a_number_or_a_text_and_questions_without_ids_count_from_0(tmp_path, gold):
    told = scored(tmp_path, gold, [{"questionId": 1, "answer": "z"}, {"questionId": 0, "answer": "B"}]).to_json()
    assert (told["accuracy"], told["wrong"], told["anls"]) == (0.5, 0.5, None)


@pytest.mark.heavy
def test_a_release_is_scored_by_its_own_ids_or_an_exports(tmp_path):
    gold = open_dataset(str(KEPT / "format-3"))
    first, second, third = gold.entries
    replies = {
        first.id.upper(): first.answers[0],
        int(second.id[:13], 16): second.right[0],
        third.id: "Unable to determine",
    }
    (tmp_path / "replies.json").write_text(json.dumps(replies))
    done = run("score", KEPT / "format-3", tmp_path / "replies.json", "--json")
    told = json.loads(done.stdout)
    assert (told["counts"]["right"], told["unable"], told["by"]["check"]["read"]["accuracy"]) == (2, 1 / 3, 1)


@pytest.mark.parametrize("documents", [5, 40])
def test_questions_on_one_document_count_for_less_and_the_interval_keeps_its_promise(documents):
    assert clustered_interval([1, 0] * 50, range(100)) == pytest.approx(wilson(50, 100), abs=0.001)
    assert clustered_interval([0.25] * 99 + [0.5], range(100))[0] < 0.2
    rng, clusters, covered = Random(0), [at // 10 for at in range(10 * documents)], [0, 0]
    for _ in range(300):
        skills = [rng.uniform(0, 1) for _ in range(documents)]
        scores = [float(rng.random() < skills[cluster]) for cluster in clusters]
        for at, (low, high) in enumerate((clustered_interval(scores, clusters), wilson(sum(scores), len(scores)))):
            covered[at] += low <= 0.5 <= high
    assert covered[0] > 0.92 * 300 and covered[1] < 0.8 * 300


def test_runs_are_ranked_and_compared_in_pairs(tmp_path):
    gold = [{"id": n, "question": f"{n}?", "A": "x", "B": "y", "answer": "A"} for n in range(200)]
    runs = [scored(tmp_path, gold, ["AB"[n >= right] for n in range(200)]) for right in (100, 110, 101)]
    board = leaderboard(runs)
    assert [one["accuracy"] for one in board["runs"]] == [0.55, 0.505, 0.5]
    _, widest, narrowest = board["comparisons"]
    assert (
        widest["difference"] == pytest.approx(0.05)
        and widest["interval"][0] > 0
        and widest["p"] < 0.01 < narrowest["p"]
    )


def test_the_challenges_submissions_get_their_known_scores(corpus):
    folder = corpus.parent / "infovqa"
    gold = open_dataset(str(folder / "val.json"))
    for row in csv.DictReader((folder / "expected-anls.tsv").read_text().splitlines(), delimiter="\t"):
        told = score(gold, open_predictions(folder / "submissions" / f"{row['model']}.json")).to_json()
        expected = [float(row[name]) for name in ("challenge_rule", "paper_formula")]
        assert [100 * told["anls"], 100 * told["anls_paper"]] == pytest.approx(expected, abs=0.0001)
