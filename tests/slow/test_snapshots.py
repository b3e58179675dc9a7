"""Both renderers, judged by their pixels."""

import io
import pickle
import signal
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby, pairwise
from urllib.parse import unquote
from urllib.request import ProxyHandler, build_opener

import numpy as np
import patterned
import psutil
import pytest
from PIL import Image

from helpers import needs, table
from vqaforge import verify
from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.table import Locator
from vqaforge.store.blobs import Blobs
from vqaforge.store.opening import open_store
from vqaforge.wiki.snapshots.attach import SnapshotTaker
from vqaforge.wiki.snapshots.chromium import open_chromium
from vqaforge.wiki.snapshots.document import Composed
from vqaforge.wiki.snapshots.engine import Deadline
from vqaforge.wiki.snapshots.renderers import find_renderer
from vqaforge.wiki.snapshots.take import take_snapshot
from vqaforge.wiki.snapshots.webkit import open_webkit
from vqaforge.wiki.sources.read import read_pages

pytestmark = pytest.mark.slow
RED, GREEN, BLUE, PINK = "#e01010", "#10a010", "#1010e0", "#e010e0"


@pytest.fixture(scope="module", params=["imgkit", "chromium"])
def renderer(request):
    try:
        return pickle.loads(pickle.dumps(find_renderer(request.param)))
    except VqaforgeError:
        return needs(False, request.param)


@pytest.fixture
def snap(renderer):
    def take(html, places=(), replacements=None, images=None, language="en", seconds=200):
        page = Page(Document("Harbour League", language), html)
        return take_snapshot(page, places, replacements or {}, (images or {}).get, renderer, seconds)

    return take


def pixels(picture):
    """Each pixel as the number that its colour is in hex."""
    image = Image.open(io.BytesIO(picture)) if isinstance(picture, bytes) else picture
    return np.asarray(image.convert("RGB")).astype(np.int32) @ np.array([2**16, 2**8, 1], np.int32)


def mask(picture, colour):
    return pixels(picture) == int(colour[1:], 16)


def showing(snapshot, colour):
    return tuple(n for n, picture in enumerate(snapshot.slices) if mask(picture, colour).any())


def area(snapshot, colour):
    return sum(int(mask(picture, colour)[32 if n else 0 :].sum()) for n, picture in enumerate(snapshot.slices))


def patch(snapshot, colour):
    """The pixels of the one box of that colour, with what is written in it."""
    picture = max(snapshot.slices[-2:], key=lambda picture: mask(picture, colour).sum())
    rows, columns = np.nonzero(mask(picture, colour))
    return pixels(picture)[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def word(text, colour=GREEN):
    return f'<div dir="ltr" style="width:80px;height:22px;background:{colour};color:#000">{text}</div>'


def reads(snap, snapshot, text):
    """Whether the green box has the ink of that word, as the renderer draws it on a page of its own."""
    found, wanted = ((patch(one, GREEN) >> 8 & 255) < 80 for one in (snapshot, snap(word(text))))
    return found.shape == wanted.shape and wanted.sum() > 40 and (found != wanted).sum() < wanted.sum() / 2


def block(colour, height=40, style=""):
    return f'<div style="width:60px;height:{height}px;background:{colour};{style}"></div>'


def slab(colour, height, style=""):
    return f'<table style="background:{colour};{style}"><tr><td style="height:{height}px;width:150px"></table>'


def encoded(colour, size=(100, 80), kind="PNG", mode="RGB"):
    Image.new(mode, size, colour).save(out := io.BytesIO(), kind, lossless=True)
    return out.getvalue()


def test_a_table_of_2000_rows_has_each_row_once_and_ends_in_last(snap):
    rows = [[f'<td style="width:40px;background:#{0x800000 + n:06x}"></td>', f"Row {n}"] for n in range(2000)]
    snapshot = snap(table(["Key", "Name"], *rows, ["", word("LAST")]), [place := Locator("table", 0)])
    pictures = [pixels(picture) for picture in snapshot.slices]
    assert {picture.shape for picture in pictures} == {(768, 1024)} and len(pictures) * 736 > 50_000
    for above, below in pairwise(pictures):
        assert np.abs((above[-32:] & 255) - (below[:32] & 255)).max() < 24
    column = np.concatenate([pictures[0][:32, 30], *(picture[32:, 30] for picture in pictures)]) - 0x800000
    runs = [(number, len(list(run))) for number, run in groupby(column) if 0 <= number < 2000]
    assert [number for number, _ in runs] == list(range(2000))
    assert np.ptp([height for _, height in runs]) <= 1
    assert reads(snap, snapshot, "LAST")
    assert snapshot.spans[place] == tuple(range(showing(snapshot, GREEN)[-1] + 1))


@pytest.mark.parametrize(
    ("language", "frame", "columns"),
    [
        ("en", "{}", 40),
        ("en", '<div style="overflow-x:auto;width:400px">{}</div>', 130),
        ("en", '<div class="floatright">{}</div>', 40),
        ("ar", "{}", 40),
        ("ar", '<div class="floatleft">{}</div>', 130),
    ],
)
def test_a_wide_table_is_whole_and_widens_only_its_own_slices(snap, language, frame, columns):
    cells = [word("", RED), *[word("", BLUE)] * (columns - 2), word("EDGE")]
    snapshot = snap(block(PINK, 900) + frame.format(table(range(columns), cells)), language=language)
    assert pixels(snapshot.slices[0]).shape == (768, 1024) and area(snapshot, PINK) == 60 * 900
    assert (area(snapshot, RED), area(snapshot, BLUE)) == (80 * 22, 80 * 22 * (columns - 2))
    assert reads(snap, snapshot, "EDGE")


def test_spans_name_the_slices_that_show_each_element(snap):
    colours = [f"#{0x20 * n + 1:02x}8040" for n in range(7)]
    html = (
        slab(colours[0], 1500, "float:right")
        + slab(colours[1], 100)
        + f"<table><tr valign=top><td>{slab(colours[2], 300)}<td>{slab(colours[3], 2000)}</table>"
        + f'<div class="barbox">{block(colours[4], 900, "float:left")}</div><br clear=all>'
        + block(PINK, 34_000)
        + f'<div style="display:none">{slab(colours[5], 700, "transform:translateY(800px)")}</div>'
        + block(PINK, 800)
        + f"<wiki-chart><svg width=90 height=800><rect width=90 height=800 fill='{colours[6]}'/></svg></wiki-chart>"
        + block(PINK, 200)
    )
    tables = [Locator("table", n) for n in (0, 1, 3, 4, 5)]
    places = [*tables[:4], Locator("div.barbox", 0), tables[4], Locator("wiki-chart", 0)]
    snapshot = snap(html, [*places, outer := Locator("table", 2)])
    expected = [showing(snapshot, colour) for colour in colours]
    assert [snapshot.spans[place] for place in places] == expected and all(expected)
    assert snapshot.spans[outer] == expected[3]


def test_a_chart_takes_a_tables_place_and_the_slices_above_stay_the_same(snap):
    wide = slab(RED, 900, "width:3000px")
    html = f'{"<p>Some words of the article.</p>" * 60}<div class="tright" style="width:200px">{wide}</div><p>End</p>'
    place = Locator("table", 0)
    plain, charted = snap(html, [place]), snap(html, [place], {place: [encoded(BLUE, (900, 500))]})
    assert plain == snap(html, [place])
    assert (area(charted, RED), area(charted, BLUE)) == (0, 900 * 500)
    assert charted.spans[place] == showing(charted, BLUE) and plain.spans[place] == showing(plain, RED)
    above = min(plain.spans[place][0], charted.spans[place][0])
    assert above >= 2 and plain.slices[:above] == charted.slices[:above]


def test_what_is_collapsed_or_scrolls_is_open_and_what_is_hidden_stays_so(snap):
    shown, hidden = block(GREEN, 100), block(RED)
    boxes = [
        f'<table class="wikitable mw-collapsible mw-collapsed"><tr style="display:none"><td>{shown}</table>',
        f'<div class="NavFrame"><div class="NavContent" style="display:none">{shown}</div></div>',
        f'<section hidden="until-found">{shown}</section>',
        f"<details><summary>More</summary>{shown}</details>",
        f'<div style="height:20px;overflow:auto">{shown}</div>',
        f'<div style="max-height:20px;overflow:hidden">{shown}</div>',
        f'<div class="low">{table(["A"], [shown])}</div>',
        f'<div class="gone">{table(["A"], [shown])}</div>',
    ]
    styles = "<p><style>.low{height:9px;overflow:hidden} .gone,.key{display:none}</style>"
    keys = [f"<span {how}>{hidden}</span>" for how in ('class="sortkey"', 'style="display:none"', 'class="key"')]
    pinned = block(BLUE, 500, "position:fixed;top:0;left:0") + block(BLUE, 500, "position:sticky;top:0")
    snapshot = snap(styles + block(PINK).join(boxes) + table(["A", "B", "C"], keys) + pinned)
    assert [area(snapshot, colour) for colour in (GREEN, RED, BLUE, PINK)] == [8 * 6000, 0, 60_000, 7 * 2400]


def test_images_of_any_format_are_drawn_at_the_size_that_the_page_gives(snap):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 5 4"><rect width="5" height="4" fill="{BLUE}"/></svg>'
    images = {"a": encoded(RED, (400, 320), "WEBP"), "b": svg.encode(), "c": encoded(0, mode="RGBA"), "d": b"<html>"}
    tags = [f'<img src="{key}" width="100" height="80">' for key in "abcde"]
    snapshot = snap(f'<div style="width:600px;height:90px;background:{GREEN}">{"".join(tags)}</div>', images=images)
    assert [area(snapshot, colour) for colour in (RED, BLUE, "#eaecf0", GREEN)] == [8000, 8000, 16_000, 22_000]


def test_a_pie_of_clipped_and_turned_boxes_has_its_shares(snap, renderer):
    styles = """<style>.smooth-pie{display:none;position:relative;width:200px;height:200px;border-radius:50%}
    @supports (clip-path:polygon(0 0,1px 1px)){.smooth-pie{display:block}}
    .smooth-pie div{position:absolute;left:50%;width:50%;height:50%;transform-origin:0 100%;border-radius:0 100% 0 0}
    </style>"""
    eighth = f"background:var(--none,{RED});transform:rotate(.5turn);clip-path:polygon(0 0,100% 0,0 100%)"
    wedges = f'<div style="background:{GREEN}"></div><div style="{eighth}"></div>'
    snapshot = snap(f'<p>{styles}<div class="smooth-pie" style="background:{BLUE}">{wedges}</div>')
    shares = [area(snapshot, colour) / (np.pi * 100**2) for colour in (GREEN, RED, BLUE)]
    assert shares == ([0, 0, 0] if "patched" in renderer.version else pytest.approx([2 / 8, 1 / 8, 5 / 8], abs=0.02))


def test_a_short_right_to_left_page_is_whole(snap):
    snapshot = snap(block(GREEN, style="width:3000px"), language="he")
    assert (len(snapshot.slices), area(snapshot, GREEN)) == (1, 3000 * 40)


def test_arabic_lines_wrap_within_the_page(snap):
    snapshot = snap(f"<p>{'فاز النادي (بالدوري) في New Haven عام 2031، ثم عاد إلى الميناء. ' * 30}</p>", language="ar")
    [picture] = map(pixels, snapshot.slices)
    inked = (picture[70:] != 0xFFFFFF).any(axis=1)
    assert picture.shape == (768, 1024) and (picture[:, :10] == 0xFFFFFF).all() and inked[150:].any()


@pytest.fixture
def bait(tmp_path):
    """Markup that reaches for a server and for files of ours, all of which give red; and the requests that came."""
    asked = []
    bodies = {"png": encoded(RED), "css": f"body{{background:{RED}}}".encode(), "html": block(RED).encode()}
    bodies["js"] = f"document.body.style.background='{RED}'".encode()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(bodies[self.path.rpartition(".")[2]])

        def setup(self):
            asked.append(self.client_address)
            super().setup()

        def log_message(self, *_):
            pass

    for kind, body in bodies.items():
        (tmp_path / f"x.{kind}").write_bytes(body)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        remote = f"http://127.0.0.1:{server.server_port}/x"
        assert build_opener(ProxyHandler({})).open(f"{remote}.png").read() == bodies["png"] and asked.pop()
        script = bodies["js"].decode()
        html = f'<p>Text</p><script>{script}</script><img src="no" onerror="{script}"><svg onload="{script}"></svg>'
        for at in (remote, (tmp_path / "x").as_uri(), tmp_path / "x"):
            html += f"""<img src="{at}.png"><img srcset="{at}.png 1x"><link rel="stylesheet" href="{at}.css">
            <iframe src="{at}.html"></iframe><object data="{at}.html"></object><embed src="{at}.png">
            <script src="{at}.js"></script><input type="image" src="{at}.png"><video poster="{at}.png"></video>
            <svg width="90" height="90"><image href="{at}.png" xlink:href="{at}.png" width="90" height="90"/></svg>
            <table background="{at}.png"><tr><td>Cell</table><style>@import "{at}.css";</style>
            <style>@\\69mport url({at}.css); @font-face{{font-family:x;src:url({at}.png)}} p{{font-family:x,serif}}
            p::after{{content:url({at}.png)}}</style><p style="background:url({at}.png)">A</p>
            <p style="background:\\75 r\\6c('{at}.png')">B</p><p style="background:image-set('{at}.png' 1x)">C</p>
            <p style="--a:url({at}.png);background:var(--a)">D</p>
            <p style="background:-webkit-image-set(u&#114;l({at}.png) 1x)">E</p>"""
        yield html, asked, remote
        server.shutdown()


def test_a_page_cannot_run_fetch_read_or_set_options(snap, bait, tmp_path):
    html, asked, remote = bait
    options = {"crop-h": "5", "zoom": "3", "user-style-sheet": tmp_path / "x.css", "cookie-jar": tmp_path / "jar"}
    tags = "".join(f'<meta name="imgkit-{name}" content="{value}">' for name, value in options.items())
    tags += f'<meta http-equiv="refresh" content="0;url={remote}.html"><base href="{remote}">'
    tags += f'<link rel="preconnect" href="{remote}"><link rel="prefetch" href="{remote}.png">'
    snapshot = snap(f"<head>{tags}</head><body>{html}{tags}{block(GREEN)}")
    assert (area(snapshot, RED), area(snapshot, GREEN), asked) == (0, 2400, [])
    assert not (tmp_path / "jar").exists()


def test_the_renderer_itself_refuses_what_the_allow_list_might_miss(renderer, bait, tmp_path):
    if "patched" in renderer.version:
        pytest.skip("its WebKit knows no Content-Security-Policy")
    html, asked, _ = bait
    (folder := tmp_path / "work").mkdir()
    with (open_webkit if renderer.name == "imgkit" else open_chromium)(renderer.path, folder, Deadline(100)) as engine:
        layout = engine.load(Composed("", html + block(GREEN), "en", False, 0, {}).html(), 0)
        picture = engine.draw(0, layout.height)
    assert (mask(picture, RED).sum(), mask(picture, GREEN).sum(), asked) == (0, 2400, [])


@pytest.mark.parametrize(
    ("html", "seconds", "reason"),
    [
        (block(RED), 100, None),
        (block(RED, 800_000), 1.5, "snapshot-timeout"),
        (block(RED, 1_100_000), 100, "snapshot-too-large"),
        (block(RED, style="width:40000px"), 100, "snapshot-too-large"),
    ],
    ids=["done", "slow", "long", "wide"],
)
def test_no_process_or_file_is_left_however_it_ends(snap, tmp_path, monkeypatch, html, seconds, reason):
    monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path / ("long-name-" * 12)))
    folder.mkdir()
    before, ended = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]), None
    try:
        snap(html, seconds=seconds)
    except Rejected as rejected:
        ended = rejected.reason
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    alive = [one.info for one in psutil.process_iter(["cmdline"]) if str(folder) in str(one.info["cmdline"])]
    assert (ended, alive, list(folder.iterdir())) == (reason, [], [])


def test_a_real_page_shows_its_images_and_charts_alike_each_time(renderer, corpus):
    [path] = (corpus / "saved" / "gdp_nominal").glob("*.htm")
    [(_, page)] = read_pages(path)

    def saved(key):
        return file.read_bytes() if "//" not in key and (file := path.parent / unquote(key)).is_file() else None

    places = [Locator("table.wikitable", n) for n in range(3)]
    snapshot = take_snapshot(page, places, {}, saved, renderer, 200)
    assert snapshot == take_snapshot(page, places, {}, saved, renderer, 200)
    assert all(span[0] == 1 and 8 <= len(span) <= 10 for span in snapshot.spans.values())
    assert len(np.unique(pixels(snapshot.slices[0])[100:350, 700:1000])) > 8
    assert max(map(len, snapshot.slices)) < 150_000


def test_a_divided_table_is_drawn_in_parts_and_its_release_verifies(renderer, tmp_path):
    blobs = Blobs(open_store(tmp_path))
    taker = SnapshotTaker(patterned.PAGE, patterned.ARTICLE, {}, blobs, renderer, 200)
    taken = [taker.attach(one) for one in (patterned.divided(), patterned.separate(), patterned.single())]
    release = patterned.release_of(tmp_path, *taken)
    firsts = [Image.open(release.file(one.question.snapshot.slices[0])).convert("RGB") for one in taken]
    assert [(0, 0, 255) in {colour for _, colour in one.getcolors()} for one in firsts] == [True, False, False]
    assert (len({one.tobytes() for one in firsts}), verify(release)) == (3, [])
