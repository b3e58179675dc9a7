"""The Python API, which does what the commands do."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from posters import Poster

import vqaforge
from helpers import INFOGRAPHICS, SAMPLE, environment_for
from services import prefect_url
from standin.openai_api import ChatServer

# It has no guard around its main code, and runs within an event loop, as a notebook's cell does.
SCRIPT = """
import asyncio, json, sys
import vqaforge

BANNED = {"Gullhaven", "Erlenquell"}

def no_airports(question, read):
    assert read(question.evidence[0].file)
    return "airport" if any(word in question.document.title for word in BANNED) else None

async def cell():
    return vqaforge.build_wiki(sys.argv[1], store=sys.argv[2], workers=1, filters=[no_airports])

release = asyncio.run(cell())
print(json.dumps({"path": str(release.path), "titles": [one.document.title for one in release.questions()]}))
"""
PATTERNED = """
import sys
import vqaforge
from vqaforge.patterns import Ask, Best, TwoTimes, minus, pattern

NTH, WORD = 2, "second"

@pattern(TwoTimes, "change")
def second_largest_gain(r):
    if r.after.counted:
        yield Ask(Best(minus(r.after, r.before), nth=NTH), f"{r.rows.which} gained the {WORD} most {r.after.counted}?")

@pattern(TwoTimes, "change")
def never(r):
    return []

caps = {"questions": {"skills": ["change"], **dict.fromkeys(("per_article", "per_pair", "per_skill"), 40)}}
patterns = [second_largest_gain, never]
print(vqaforge.build_wiki(sys.argv[1], store=sys.argv[2], workers=1, set=caps, patterns=patterns).path)
"""


@pytest.fixture
def copy(tmp_path):
    return lambda store: Path(shutil.copytree(store, tmp_path / "store", ignore=shutil.ignore_patterns("prefect")))


def test_a_script_builds_with_a_filter_of_its_own_which_is_cached_and_whose_rejects_are_kept(built, copy, tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    command, environment = [sys.executable, script, SAMPLE, store := copy(built[0])], environment_for(("build",))
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert "filter-no_airports: kept" in done.stderr and "Traceback" not in done.stderr, done.stderr
    made = json.loads(done.stdout)
    assert made["titles"] and not [title for title in made["titles"] if "Gullhaven" in title]
    refused = [row for row in vqaforge.open_release(made["path"]).rejects() if row["stage"] == "filter-no_airports"]
    assert refused and {row["reason"] for row in refused} == {"airport"}
    cached = sorted(store.glob("cache/filter-no_airports/*/*"))
    assert subprocess.run(command, capture_output=True, text=True, env=environment).stdout == done.stdout
    assert sorted(store.glob("cache/filter-no_airports/*/*")) == cached


def test_a_script_builds_with_a_pattern_of_its_own_whose_drafts_are_cached_until_it_changes(built, copy, tmp_path):
    script, store = tmp_path / "script.py", copy(built[0])

    def build(source):
        script.write_text(source)
        command = [sys.executable, script, SAMPLE / "velmarch-province.html", store]
        done = subprocess.run(command, capture_output=True, text=True, env=environment_for(("build",)))
        assert done.returncode == 0, done.stderr
        return vqaforge.open_release(done.stdout.strip()), len(list(store.glob("cache/generate/*"))), done.stderr

    release, folders, printed = build(PATTERNED)
    assert release.manifest.models["patterns"] == ["never", "second-largest-gain"] and not vqaforge.verify(release.path)
    assert "No question of the release comes from never." in printed
    assert {"second most" in one.question for one in release.questions() if one.pattern == "second-largest-gain"} == {
        True
    }
    assert build(PATTERNED)[1] == folders
    assert "third most" in build(PATTERNED.replace('2, "second', '3, "third'))[0].file("questions.jsonl").read_text(
        "utf-8"
    )


def test_infographics_take_a_filter_too(pictured, copy, monkeypatch):
    monkeypatch.setenv("PREFECT_API_URL", prefect_url())
    with ChatServer(Poster()) as server:
        options = {"store": copy(pictured[0]), "name": "asked", "model": "gpt-4o", "base_url": server.url, "workers": 1}
        release = vqaforge.build_infographics(
            INFOGRAPHICS / "water.png", filters=lambda one, read: bool(read(one.image) and one.arithmetic), **options
        )
    [row] = vqaforge.questions_table(release).to_pylist()
    assert row["arithmetic"] == "38 + 24" and Path(row["files"][0]).is_file()


def test_an_error_arrives_as_an_exception(tmp_path):
    with pytest.raises(vqaforge.VqaforgeError, match="not named as a page"):
        vqaforge.find_duplicates(INFOGRAPHICS, html=tmp_path / "sheet.txt", store=tmp_path)


def test_dedup(pictured, copy):
    found = vqaforge.find_duplicates(INFOGRAPHICS, store=copy(pictured[0]), workers=1)
    assert [(Path(one["path"]).name, Path(one["of"]).name) for one in found["duplicates"]] == [
        ("water-repost.jpg", "water.png")
    ]


def test_a_release_is_tabled_audited_evaluated_scored_reported_and_exported(built, copy, tmp_path):
    release = vqaforge.open_release("wiki", copy(built[0]))
    frame = vqaforge.questions_table(release).to_pandas()
    assert list(frame["id"]) == [one.id for one in release.questions()]
    assert vqaforge.questions_table(release, split="train").num_rows == (frame["split"] == "train").sum()
    assert vqaforge.audit_dataset(release)["findings"] == vqaforge.verify(release.path) == []
    with ChatServer(lambda body: "A") as server:
        options = {"base_url": server.url, "setting": "blind"}
        assert vqaforge.evaluate_model(release, "mine", dry_run=True, **options)["estimate"]["total"]["calls"] == len(
            frame
        )
        evaluated = vqaforge.evaluate_model(release, "mine", **options)
    assert evaluated["accuracy"] == pytest.approx((frame["answer"] == "A").mean())
    frame.assign(prediction=frame["answer"])[["id", "prediction"]].to_csv(mine := tmp_path / "mine.csv", index=False)
    assert vqaforge.score_predictions(release, mine)["accuracy"] == 1
    assert vqaforge.write_report(release, out=tmp_path / "report.html")["bytes"] > 10_000
    assert vqaforge.export_release(release, "csv", out=tmp_path / "csv")["questions"] == len(frame)
