"""Exports of open answers, pictures of tables, sources that are not needed, and twins."""

import csv
import json
import runpy
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from evaluate.twinned import HARD, PICTURE, TWIN, twinned
from export.made import lines_of

from vqaforge import export_release
from vqaforge.core.errors import UsageError
from vqaforge.evaluate.wording import TRUST

FIELDS = {"level": "hard", "answer_text": "$15", "answer_type": "number", "family": HARD, "original_answer": "$802,661"}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return twinned(tmp_path_factory.mktemp("twinned"))


def exported(release, format, tmp_path, **options):
    return Path(export_release(release.path, format, out=tmp_path / "out", **options)["export"])


def rows_of(folder, format):
    """Each question's row, with a list of whether each source is needed."""
    match format:
        case "huggingface" | "lmms-eval":
            rows = pq.read_table(folder / "data").to_pylist()
        case "croissant":
            sources, rows = (pq.read_table(folder / f"{name}.parquet").to_pylist() for name in ("sources", "questions"))
            rows = [row | {"sources": [one for one in sources if one["question_id"] == row["id"]]} for row in rows]
        case "wikimixqa":
            rows = json.loads((folder / "wikimixQA_MCQs.json").read_bytes())
        case "inspect":
            rows = [one["metadata"] | {"id": one["id"]} for one in lines_of(folder / "samples.jsonl")]
        case "chat":
            rows = lines_of(folder / "sources" / "test.jsonl")
        case _:
            sheet = csv.DictReader((folder / "questions.csv").read_text("utf-8-sig").splitlines())
            rows = [row | {"needed": json.loads(row["needed"]), "altered": row["altered"] == "True"} for row in sheet]
    return [{"needed": [one["needed"] for one in row.get("sources", ())]} | row for row in rows]


@pytest.mark.parametrize("format", ["huggingface", "croissant", "wikimixqa", "lmms-eval", "inspect", "chat", "csv"])
def test_every_export_marks_twins_and_what_is_needed(release, format, tmp_path):
    rows = rows_of(folder := exported(release, format, tmp_path, answers="open"), format)
    [twin] = (row for row in rows if row["id"] == TWIN)
    assert len(rows) == 4 and twin["altered"] and {name: twin[name] for name in FIELDS} == FIELDS
    assert twin["needed"] == [one.name != "x" for one in next(release.questions()).shown]
    assert {"language", "tolerance"} <= twin.keys()
    assert "figures that vqaforge changed: 2" in (folder / "README.md").read_text("utf-8")


def test_pictures_of_tables_stand_apart_from_the_charts(release, tmp_path):
    row = rows_of(exported(release, "huggingface", tmp_path), "huggingface")[0]
    table = next(one for one in row["sources"] if one["kind"] == "table")
    assert (len(row["images"]), table["image"], table["form"], table["boxes"]) == (1, None, "table", [[1, 2, 3, 4]])
    assert row["table_images"][table["table_image"]]["bytes"] == release.read(PICTURE)


@pytest.mark.parametrize(("tables", "pictures", "has"), [(None, 3, ""), ("html", 1, "<table>"), ("markdown", 1, "---")])
def test_a_chat_shows_tables_in_the_form_asked_for(release, tmp_path, tables, pictures, has):
    lines = lines_of(exported(release, "chat", tmp_path, tables=tables, answers="open") / "test.jsonl")
    _, user, assistant = lines[0]["messages"]
    text = "".join(part.get("text", "") for part in user["content"])
    assert sum("image_url" in part for part in user["content"]) == pictures
    assert has in text and '"x"' not in text and "$15" not in text and assistant["content"] == "$802,661"
    assert all(TRUST in json.dumps(line) for line in lines)


@pytest.mark.parametrize("format", ["lmms-eval", "inspect"])
def test_a_task_marks_open_answers_with_our_own_code(release, format, tmp_path):
    row = rows_of(folder := exported(release, format, tmp_path, answers="open"), format)[0]
    score = runpy.run_path(str(folder / "scoring.py"))["score"]
    assert score("\\boxed{802661}", row)[1] == {"accuracy": 1, "unparsed": 0}
    assert score("802,661 or 15", row)[1] == {"accuracy": 0, "unparsed": 1}


@pytest.mark.parametrize("options", [{"answers": "open"}, {"tables": "picture"}])
def test_an_older_release_is_to_be_built_again(wiki, tmp_path, options):
    with pytest.raises(UsageError, match="Build it again"):
        exported(wiki, "chat", tmp_path, **options)
