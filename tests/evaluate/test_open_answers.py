"""Evaluating and scoring without options, on pictures of tables, and with twins."""

import json
import re
from pathlib import Path

import pytest
from evaluate.twinned import CLOSED, EASY, HARD, ORPHAN, TWIN, twinned
from reviewing import KEPT
from scripted import text_of

import vqaforge
from helpers import run
from standin.openai_api import ChatServer
from vqaforge.api.measure import run_evaluation
from vqaforge.core.errors import UsageError
from vqaforge.evaluate.runs import open_run
from vqaforge.evaluate.wording import TRUST


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return twinned(tmp_path_factory.mktemp("twinned"))


@pytest.fixture
def server():
    with ChatServer(lambda body: "A" if "A. " in text_of(body) else "It is 802661 dollars.") as server:
        yield server


@pytest.fixture
def evaluate(release, server, tmp_path):
    return lambda path=release.path, **options: run_evaluation(
        path, "gpt-4o", base_url=server.url, store=tmp_path, **options
    )


@pytest.mark.parametrize(("answers", "questions", "families"), [("choice", 5, 4), ("open", 4, 3)])
def test_a_model_that_answers_from_memory_is_found_out(evaluate, server, answers, questions, families):
    scored = evaluate(answers=answers)
    assert (scored["questions"], scored["counts"]["right"], scored["anls"]) == (questions, 2, None)
    assert (scored["families"]["count"], scored["families"]["right"]) == (families, 1 / families)
    assert (scored["twins"]["count"], scored["twins"]["original_key"]) == (2, 1)
    assert scored["by"]["level"]["hard"]["accuracy"] == 0.5
    assert scored.get("left_out") == (1 if answers == "open" else None)
    assert open_run(Path(scored["run"])).answers == scored["answers"] == answers
    assert all(TRUST in text_of(body) and ("$15" in text_of(body)) == (answers == "choice") for body in server.calls)


@pytest.mark.parametrize(
    ("answers", "replies", "count", "share"),
    [("choice", ("A", "A"), 1, 1), ("choice", ("B", "A"), 1, 0), ("open", ("15", "It is 44 dollars."), 2, 0.5)],
)
def test_a_twin_that_does_not_offer_its_originals_key_counts_only_when_open(tmp_path, answers, replies, count, share):
    release, path = twinned(tmp_path, orphans_original="$44"), tmp_path / "replies.json"
    path.write_text(json.dumps([{"id": TWIN, "answer": replies[0]}, {"id": ORPHAN, "answer": replies[1]}]))
    sheet = Path(vqaforge.export_release(release.path, "csv", out=tmp_path / "csv")["export"]) / "questions.csv"
    for gold in (release.path, sheet):
        twins = vqaforge.score_predictions(gold, path, answers=answers)["twins"]
        assert (twins["count"], twins["original_key"]) == (count, share)


def test_runs_of_both_kinds_are_kept_and_each_is_scored_as_it_was_asked(release, evaluate, tmp_path):
    choice, opened = evaluate(), evaluate(answers="open")
    board = vqaforge.score_predictions(release.path, store=tmp_path)
    assert {one["name"]: one["accuracy"] for one in board["runs"]} == {
        "gpt-4o (oracle, picture)": choice["accuracy"],
        "gpt-4o (oracle, picture, open)": opened["accuracy"],
    }
    assert vqaforge.score_predictions(release.path, store=tmp_path, answers="open")["name"] == opened["name"]
    assert vqaforge.write_report(release.path, store=tmp_path, out=tmp_path / "report.html")["bytes"]
    with pytest.raises(UsageError, match="was not run with --answers open"):
        vqaforge.score_predictions(release.path, choice["run"], store=tmp_path, answers="open")


@pytest.mark.parametrize(("options", "pictures"), [({}, 3), ({"tables": "html"}, 1), ({"setting": "only-b"}, 2)])
def test_nothing_tells_which_source_is_not_needed(release, evaluate, server, options, pictures):
    evaluate(**options)
    [body] = (body for body in server.calls if "What is a?" in text_of(body))
    shown = [one for one in next(release.questions()).shown if "setting" not in options or one.name != "a"]
    named = re.findall(r'"name": "(\w)", "label": "([^"]*)"', text_of(body))
    assert named == list(zip("abc", (one.label for one in shown), strict=False))
    assert json.dumps(body).count('"type": "image_url"') == pictures


def test_an_older_release_is_asked_as_before_and_has_no_open_answers(evaluate, server):
    assert evaluate(KEPT / "format-3")["name"] == "gpt-4o (oracle)"
    assert all("<table>" in text_of(body) and TRUST not in text_of(body) for body in server.calls)
    for path, options, message in (
        (KEPT / "format-3", {"answers": "open"}, "Build it again"),
        (KEPT / "format-4", {"answers": "choice"}, "no options"),
        (KEPT / "format-3", {"answers": "free"}, "choice or open"),
    ):
        with pytest.raises(UsageError, match=message):
            evaluate(path, **options)


def test_the_command_scores_a_file_against_a_release_or_its_sheet(release, tmp_path):
    replies = {HARD: "802,661", TWIN: "fifteen", ORPHAN: "7,000 or 90", EASY: "I don't know", CLOSED: "D"}
    (path := tmp_path / "replies.json").write_text(json.dumps([{"id": id_, "answer": replies[id_]} for id_ in replies]))
    done = run("score", release.path, path, "--answers", "open", "--store", tmp_path)
    assert "2 right, 1 unable, 1 unparsed" in done.stdout and "Families wholly right: 33.3% of 3" in done.stdout
    assert done.stderr.strip() == "note: 1 question needs its options, and is left out."
    sheet = Path(vqaforge.export_release(release.path, "csv", out=tmp_path / "csv")["export"]) / "questions.csv"
    ours, theirs = (vqaforge.score_predictions(gold, path, answers="open") for gold in (release.path, sheet))
    assert [ours[name] for name in ("counts", "families", "twins")] == [
        theirs[name] for name in ("counts", "families", "twins")
    ]
    assert [vqaforge.mark(replies[one.id], one) for one in release.questions() if one.answer_text][:2] == ["right"] * 2
