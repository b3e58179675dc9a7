"""Real articles, which are not part of this repository."""

import json
import runpy
from collections import Counter
from pathlib import Path

import pytest

from helpers import FEW_QUESTIONS, NO_RERANKER, ROOT, build, run
from vqaforge import open_release, verify
from vqaforge.wiki.articles import read_articles

pytestmark = pytest.mark.slow


def test_the_real_sample_gives_a_large_varied_sound_and_fair_release(corpus, tmp_path):
    report = build(tmp_path, corpus / "enwiki-sample.ndjson.gz", *FEW_QUESTIONS)
    release = open_release(report["release"])
    questions = list(release.questions())
    assert verify(release) == []
    assert len(questions) >= 600
    assert len({question.document.title for question in questions}) >= 0.3 * report["stages"][0]["kept"]
    assert len({question.pair_type for question in questions}) == 3
    assert max(Counter(question.skill for question in questions).values()) <= 0.35 * len(questions)
    scores = runpy.run_path(str(ROOT / "benchmarks" / "shortcuts.py"))["scores"](Path(report["release"]))
    assert {rule: score for rule, (score, count) in scores.items() if score > 0.3 and count >= 30} == {}


def test_every_markup_is_read(corpus):
    dumps = (corpus / "dumps" / kind for kind in ("enterprise", "wtabhtml", "zim"))
    found = list(read_articles([corpus / "pages", corpus / "saved", *dumps], "en", pytest.fail))
    for folder in ("parsoid", "skin", "mobile", "httrack", "saved", "enterprise", "wtabhtml", "zim"):
        assert any(article.tables for path, article in found if folder in path.parts)
    for path, article in found:
        assert article.document.revision or {"wtabhtml", "zim"} & {*path.parts}, article.document.title
        assert not any(
            "{" in cell.text and "mw-parser-output" in cell.text for t in article.tables for r in t.rows for cell in r
        )
    assert len({article.document.language for _, article in found}) >= 10


def test_an_article_gives_the_same_tables_as_a_page_and_in_dumps(corpus, tmp_path):
    def tables(path):
        found = read_articles([path], "en", pytest.fail)
        return {one.document.title: [table.to_json() for table in one.tables] for _, one in found if one.tables}

    for dump in (corpus / "dumps" / "enterprise").glob("??wiki_*.json"):
        html = json.loads(dump.read_bytes())["article_body"]["html"]
        for encoding, end in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("ascii", "\r\n")):
            (tmp_path / "page.html").write_bytes(html.replace("\n", end).encode(encoding, "xmlcharrefreplace"))
            assert tables(tmp_path / "page.html") == tables(dump) != {}
    whole = tables(next((corpus / "dumps" / "enterprise").glob("crwiki*")))
    bare = tables(corpus / "dumps" / "wtabhtml")
    assert {title: whole[title] for title in bare} == bare != {}


def test_saved_pages_give_their_charts(corpus):
    saved = corpus / "saved"
    lines = map(json.loads, run("figures", saved / "puerto_rico", saved / "gdp_nominal", "--json").stdout.splitlines())
    charts = [line for line in lines if line["kind"] == "chart"]
    assert sum(bool(line.get("data")) for line in charts) == 2
    for word in ("Salaried-employees", "party-strength", "gdp-by-sector", "Budget-of", "(nominal)"):
        assert any(word in line["path"] for line in charts), word
    assert not any(line["path"].lower().endswith(".jpg") for line in charts)


def test_a_saved_page_gives_a_proved_question_on_its_own_picture_with_no_model(corpus, tmp_path):
    release = open_release(build(tmp_path, corpus / "saved" / "gdp_nominal", *NO_RERANKER)["release"])
    pictured = [one for one in release.questions() if one.evidence[0].picture]
    assert {one.evidence[0].caption for one in pictured} == {"Largest economies by nominal GDP in 2017"}
    keys = {one.answer_text for one in pictured if "the United States as that of France in 2017" in one.question}
    assert keys == {"7.5"} and verify(release) == []
