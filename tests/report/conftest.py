import json
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from vqaforge.cli.report import report


class Page:
    """What the command wrote and printed."""

    def __init__(self, told):
        self.told = told
        self.html = Path(told["report"]).read_text("utf-8")
        self.tree = LexborHTMLParser(self.html)
        self.gaps = "\n".join(one.text() for one in self.tree.css(".gaps li"))

    def texts(self, selector):
        return [one.text() for one in self.tree.css(selector)]

    def card(self, title):
        [found] = [one for one in self.tree.css("div.card") if (top := one.css_first("h3")) and top.text() == title]
        return found

    def rows(self, title):
        lines = self.card(title).css("tbody tr, .bars > div")
        return [[cell.text() for cell in line.iter() if cell.text()] for line in lines]


@pytest.fixture
def page_of(tmp_path, monkeypatch, capsys):
    """Runs the command in an empty folder. A list is first saved as a file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VQAFORGE_STORE", str(tmp_path / "no-store"))

    def make(source, **options):
        if isinstance(source, list):
            (tmp_path / "set.json").write_text(json.dumps(source))
            source = "set.json"
        report(str(source), as_json=True, **options)
        return Page(json.loads(capsys.readouterr().out))

    return make
