"""Real articles, which are not part of this repository."""

import runpy
from collections import Counter
from pathlib import Path

import pytest

from helpers import ROOT, build
from vqaforge import open_release, verify
from vqaforge.tables import read_articles

pytestmark = pytest.mark.slow


def test_the_real_sample_gives_a_large_varied_sound_and_fair_release(corpus, tmp_path):
    report = build(tmp_path, corpus / "enwiki-sample.ndjson.gz")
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
    found = list(
        read_articles(
            [
                corpus / "pages",
                corpus / "saved",
                corpus / "dumps" / "enterprise" / "articles.ndjson",
                corpus / "dumps" / "enterprise" / "frwiki_Calvi.json",
            ],
            "en",
            pytest.fail,
        )
    )
    for folder in ("parsoid", "skin", "mobile", "httrack", "saved", "enterprise"):
        assert any(article.tables for path, article in found if folder in path.parts)
    for _, article in found:
        assert article.document.revision, article.document.title
        assert not any(
            "{" in cell.text and "mw-parser-output" in cell.text for t in article.tables for r in t.rows for cell in r
        )
    assert len({article.document.language for _, article in found}) >= 10
