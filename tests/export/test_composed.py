"""Every export says how a question's sources are paired, and which tables we composed."""

import csv
import json

import pyarrow.parquet as pq
import pytest
from export.made import exported, lines_of
from patterned import CHANGE, release_of

from vqaforge import questions_table
from vqaforge.evaluate.open_dataset import open_dataset

DIVIDED = {"relation": "same-periods", "pattern": "at-extreme", "pairing": "divided"}
MARKS = {"origin": ["rendered", "rendered"], "change": ["", CHANGE]}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return release_of(tmp_path_factory.mktemp("patterned"))


def parquet(folder, pattern):
    return pq.read_table(next(folder.glob(pattern))).to_pylist()


def with_marks(row, sources):
    return row | {name: [one[name] for one in sources] for name in MARKS}


def first_row(folder, format):
    match format:
        case "huggingface":
            return with_marks(row := parquet(folder, "data/*")[0], row["sources"])
        case "croissant":
            return with_marks(parquet(folder, "questions.parquet")[0], parquet(folder, "sources.parquet")[:2])
        case "wikimixqa":
            return with_marks(row := json.loads((folder / "wikimixQA_MCQs.json").read_bytes())[0], row["sources"])
        case "lmms-eval":
            return parquet(folder, "data/*")[0]
        case "inspect":
            return lines_of(folder / "samples.jsonl")[0]["metadata"]
        case "chat":
            return lines_of(folder / "sources" / "test.jsonl")[0]
    row = next(csv.DictReader((folder / "questions.csv").read_text("utf-8-sig").splitlines()))
    return row | {name: json.loads(row[name]) for name in MARKS}


@pytest.mark.parametrize("format", ["huggingface", "croissant", "wikimixqa", "lmms-eval", "inspect", "chat", "csv"])
def test_a_composed_table_is_marked_as_a_drawn_chart_is(release, format, tmp_path):
    row = first_row(folder := exported(release, format, tmp_path), format)
    assert {name: row[name] for name in DIVIDED | MARKS} == DIVIDED | MARKS
    assert "was composed by vqaforge" in (folder / "README.md").read_text("utf-8")


def test_the_paper_s_table_ids_name_only_the_article_s_own_tables(release, tmp_path):
    path = exported(release, "wikimixqa", tmp_path) / "wikimixQA_MCQs.json"
    items = json.loads(path.read_bytes())
    assert [(one["table_ids"], len(one["composed_tables"])) for one in items] == [([], 1), ([0], 1), ([0], 0)]
    assert (path.parent / "tables" / items[0]["composed_tables"][0]).is_file()
    assert [
        (len(one.evidence), *one.tags["pair_type"], *one.tags["pairing"]) for one in open_dataset(str(path)).entries
    ] == [
        (2, "table-chart", "divided"),
        (2, "table-table", "separate"),
        (1, "table", "single"),
    ]


def test_the_table_of_questions_has_null_for_what_a_question_lacks(release, wiki):
    assert questions_table(release.path)["pattern"].to_pylist() == ["at-extreme", None, "extreme"]
    assert set(questions_table(wiki.path)["pairing"].to_pylist()) == {None}
