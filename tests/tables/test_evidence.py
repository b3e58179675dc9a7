import re

from helpers import DOCUMENT, article, grid, section, table, texts
from vqaforge.tables.evidence import evidence_html


def test_evidence_keeps_what_is_seen_and_drops_what_acts():
    cells = [
        '<td style="background:#cfc" onclick="x()"><a href="https://example.org">Tarn</a><script>x()</script></td>',
        '<td style="background:url(https://example.org/a.png)"><span class="sortkey">03</span>3</td>',
        '<img src="https://example.org/f.png" alt="Velmo &lt;b&gt;"><iframe src="https://example.org"></iframe>',
    ]
    [one] = article(section("A &lt;script&gt;", table(["Club", "Pts", "Flag"], cells))).tables
    html = evidence_html(one, DOCUMENT)
    assert not re.search(r"<script|onclick|example\.org|<img|<iframe|<a |>03", html)
    assert "background:#cfc" in html
    assert "<h1>Harbour League › A &lt;script&gt;</h1>" in html
    assert texts(grid(html)) == [["Tarn", "3", "Velmo <b>"]]
