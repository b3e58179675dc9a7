import base64
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from helpers import table
from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected
from vqaforge.core.table import Locator
from vqaforge.imaging.decode import to_png
from vqaforge.wiki.snapshots import assets
from vqaforge.wiki.snapshots.document import compose
from vqaforge.wiki.snapshots.engine import Deadline

PNG = to_png(Image.new("RGB", (200, 100), "red"))


def composed(html, places=(), replacements=None, images=None, language="en", title="Cup", seconds=60):
    page = Page(Document(title, language), html)
    return compose(page, places, replacements or {}, (images or {}).get, Deadline(seconds))


def body(html, **options):
    return LexborHTMLParser(composed(html, **options).html()).body


def drawn(image):
    return Image.open(io.BytesIO(base64.b64decode(image.attrs["src"].removeprefix("data:image/png;base64,"))))


def test_the_title_and_the_article_come_without_the_skin():
    heading = '<h2>Clubs<span class="mw-editsection">edit</span></h2>'
    html = f'<div>Log in</div><div id="mw-content-text">{heading}<div class="printfooter">From</div></div>'
    assert body(html, title="<i>&").text(separator="|") == "<i>&|Clubs"


@pytest.mark.parametrize(
    ("html", "language", "rtl"),
    [("<p>x", "fa", True), ("<p>x", "en", False), ("<p>x", "no such", False), ('<body dir="RTL">x', "en", True)],
)
def test_direction_comes_from_the_markup_or_the_language(html, language, rtl):
    assert composed(html, language=language).rtl is rtl


def test_places_are_counted_before_anything_is_removed_and_a_replaced_one_leaves_only_its_styles():
    inner = table(["Seats"], ["4711<style>.kept{color:red}</style>"])
    html = f"<p></p><noscript>{table(['A'])}</noscript>{table(['Outer'], [inner])}{table(['Stays'])}"
    unseen, outer, nested, last = places = [Locator("table", n) for n in range(4)]
    document = composed(html, places, {outer: [PNG], nested: [PNG], unseen: [PNG]})
    tree = LexborHTMLParser(document.html())
    assert tree.body.text(separator="|") == "Cup|Stays" and ".kept{color:red}" in document.styles
    [chart] = tree.css(".snapshot-chart")
    assert drawn(chart.css_first("img")).getpixel((199, 99)) == (255, 0, 0)
    assert int(chart.attrs["data-box"]) in document.numbers[outer] == document.numbers[nested]
    assert document.numbers[last] == {int(tree.css_first("table").attrs["data-box"])}


def test_an_image_is_rewritten_at_its_size_and_comes_only_from_the_callback():
    own = f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
    lazy = '<span class="lazy-image-placeholder" data-src="a" data-width="60"></span>'
    html = f'<img src="a" srcset="b 2x" height="20">{lazy}<img src="a"><img src="{own}" width="90" height="70">'
    images = body(html, images={"a": PNG + b"trailing bytes"}).css("img")
    assert [drawn(image).size for image in images] == [(40, 20), (60, 30), (200, 100), (1, 1)]
    assert (images[-1].attrs["width"], images[-1].attrs["height"]) == ("90", "70")


def test_a_missing_icon_leaves_its_name_only_where_it_is_all_that_a_cell_holds():
    icon = '<img src="a" width="20" height="12" alt="Gold">'
    formula = '<img class="mwe-math-fallback-image-inline" src="b" alt="{\\displaystyle a+b}">'
    page = body(table([icon, f"{icon}Tarn", formula]))
    assert [cell.text() for cell in page.css("th")] == ["Gold", "Tarn", "a+b"] and not page.css("img")


def test_inline_svg_becomes_a_picture_with_its_own_styles():
    shapes = '<style>rect{fill:blue}</style><defs><rect id="r" width="9" height="9"/></defs><use xlink:href="#r"/>'
    [image] = body(f'<svg viewBox="0 0 2 1" width="80">{shapes}<desc>a&nbsp;b</desc></svg>').css("img, svg")
    assert drawn(image).size == (80, 40) and drawn(image).getpixel((40, 20)) == (0, 0, 255)


@pytest.mark.parametrize(
    ("html", "options", "reason"),
    [
        ("<p>x", {"places": [Locator("table", 0)]}, "snapshot-failed"),
        ("<p>x", {"replacements": {Locator("p", 0): [b"not a picture"]}}, "snapshot-failed"),
        ("<p>x", {"seconds": 0}, "snapshot-timeout"),
        (f"<p><style>{'a' * 2**22}</style>", {}, "snapshot-too-large"),
        ('<img src="a">' * 100, {"images": {"a": PNG}}, "snapshot-too-large"),
    ],
    ids=["no-place", "bad-chart", "no-time", "styles", "images"],
)
def test_what_cannot_be_drawn_is_rejected(monkeypatch, html, options, reason):
    monkeypatch.setattr(assets, "MAX_ASSET_BYTES", 10_000)
    with pytest.raises(Rejected) as raised:
        composed(html, **options)
    assert raised.value.reason == reason


NAMES = [
    "svg",
    "math",
    "style",
    "script",
    "noscript",
    "table",
    "td",
    "p",
    "img",
    "a",
    "iframe",
    "video",
    "mtext",
    "xmp",
]
EXTRAS = [
    "",
    " src=bait",
    " href=bait",
    " onload=bait",
    " style=background:url(bait)",
    " data-box=x",
    " width=0",
    ' id="',
]
PIECES = [*(f"<{name}{extra}>" for name in NAMES for extra in EXTRAS), *(f"</{name}>" for name in NAMES), "<!--", '">']


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_soup_of_tags_gives_an_element_that_acts(html):
    for node in body(html, images={"bait": PNG}).css("*"):
        assert node.tag in ("body", "h1", "div", "table", "tbody", "tr", "td", "p", "img", "a")
        attributes = node.attributes
        assert not {"href", "onload"} & set(attributes) and "url" not in (attributes.get("style") or "")
        assert attributes.get("src", "data:image/png").startswith("data:image/png")
        assert attributes.get("data-box", "0").isdigit()
