import json
from datetime import date

import pytest

from helpers import record
from vqaforge.core.document import Document
from vqaforge.core.errors import UsageError
from vqaforge.recipe import load_recipe
from vqaforge.wiki.sources.html import page_from_html, why_too_old
from vqaforge.wiki.sources.json_dumps import enterprise_page


@pytest.mark.parametrize(
    ("html", "day"),
    [
        ('<meta property="dc:modified" content="2031-04-25T17:47:26.000Z"/>', "2031-04-25"),
        ('<script>{"dateModified":"2031-12-09T23:52:07-02:00"}</script>', "2031-12-10"),
        ("<li>This page was last edited on 1 November 2030, at 19:10.</li>", "2030-11-01"),
        ("<li>This page was last edited on 31 November 2030.</li>", None),
        ('<meta property="dc:modified" content="some time ago"/>', None),
    ],
)
def test_a_saved_page_s_day(html, day):
    assert page_from_html(html, "Tarn", "en").document.revised == day


def test_a_dump_s_day():
    line = record("Tarn", "<p>Words.</p>", date_modified="2031-05-24T23:10:00Z")
    assert enterprise_page(json.loads(line), "en").document.revised == "2031-05-24"


def test_only_a_later_day_passes():
    found = [why_too_old(Document("Tarn", "en", revised=day), date(2031, 5, 24)) for day in (None, "2031-05-24")]
    assert [one.reason for one in found] == ["no-revision-date", "revised-too-early"]
    assert not why_too_old(Document("Tarn", "en", revised="2031-05-25"), date(2031, 5, 24))
    assert not why_too_old(Document("Tarn", "en"), None)


@pytest.mark.parametrize("day", ["2031", '"2031"', "24/05/2031", "86400"])
def test_what_is_no_day_is_refused(day):
    with pytest.raises(UsageError, match="revised_after"):
        load_recipe("default", [f"read.revised_after={day}"])
