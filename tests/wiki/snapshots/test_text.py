import pytest

from helpers import section, table
from vqaforge.core.document import Document, Page
from vqaforge.wiki.snapshots.article import page_text


def text(html, given=None):
    return page_text(Page(Document("Harbour Cup", "en"), html, given))


def test_the_text_that_came_with_a_page_is_taken_as_it_is():
    assert text("<p>Other</p>", "As given.\n") == "As given.\n"


def test_headings_and_prose_without_the_rest():
    html = (
        '<div class="hatnote">See also</div><div id="toc"><h2>Contents</h2></div>'
        '<p>The <b>cup</b>\nis old.<sup class="reference">[1]</sup></p><figure><figcaption>A boat</figcaption></figure>'
        + section(
            'Clubs<span class="mw-editsection">edit</span>', section("North", "<ul><li>Tarn<li>Mere</ul>", level=3)
        )
        + section("Results", table(["Club"], ["Tarn"]))
        + f'<section style="display:none">{section("Ground", "<p>It has 10<sup>3</sup> seats.</p>")}</section>'
        + section("Notes", '<ol class="references"><li>A book</ol><div class="navbox">Cups</div><script>x</script>')
    )
    assert text(html) == (
        "Harbour Cup\n\nThe cup is old.\n\n== Clubs ==\n\n=== North ===\nTarn\nMere\n\n== Ground ==\nIt has 10³ seats."
    )


@pytest.mark.parametrize("html", ["", "<frameset></frameset>", table(["A"], ["1"])])
def test_a_page_without_prose_has_its_title(html):
    assert text(html) == "Harbour Cup"


def test_a_formula_comes_once():
    math = '<span style="display:none"><math><mi>a</mi> <mo>+</mo> <mn>1</mn><annotation>a+1</annotation></math></span>'
    assert text(f'<p>So <span class="mwe-math-element">{math}<img alt="a+1"></span>.</p>').endswith("So a+1.")


def test_the_whole_text_has_each_table_in_its_place():
    inner = table(["<th colspan=2>Port</th>"], ["A|B", '1<br>2<sup class="reference">[1]</sup>'])
    html = f"<p>Before.</p><h2>Ports</h2><table><tr><td>{inner}</td></tr></table><p>After.</p>"
    rows = "| Port | Port |\n| --- | --- |\n| A\\|B | 1<br>2 |"
    page = Page(Document("Orlavik", "en"), html, text="The wiki's own extract")
    assert page_text(page, tables=True) == f"Orlavik\n\nBefore.\n\n== Ports ==\n{rows}\nAfter."
