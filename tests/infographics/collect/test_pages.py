import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from standin.site import reply
from vqaforge.core.errors import Rejected
from vqaforge.infographics.collect.page import read_markup
from vqaforge.infographics.collect.tags import parse_srcset

PAGE = "https://news.example/2031/rain"
BY, NC = (f'<a href="https://creativecommons.org/licenses/{kind}/4.0/">terms</a>' for kind in ("by", "by-nc"))


def images(html):
    return read_markup(html.encode(), PAGE).images


@pytest.mark.parametrize(
    ("html", "best"),
    [
        ('<img src="s" srcset="m 800w, w_1600,q_9/l 1600w,s 400w">', ["w_1600,q_9/l"]),
        ('<img src="s" srcset="s, l 2x, m 1.5x">', ["l"]),
        ('<img src="l" width="2000" srcset="s 400w, m 800w">', ["l"]),
        ('<picture><source srcset="s 400w, l 2000w"><source srcset="x 900w"><img src="m"></picture>', ["l"]),
        ('<picture><source type="image/webp" srcset="lossy"><img src="l"></picture>', ["l"]),
        ('<picture><source media="(max-width: 500px)" srcset="s 2x"><img src="l"></picture>', ["l"]),
        ('<img src="blank.gif" data-src="a" width=1 height=1><img src="blank.gif" data-lazy-src="b">', ["a", "b"]),
        ('<img src="data:image/gif;base64,R0lGOD" data-srcset="s 1x, l 2x" srcset="blank.gif">', ["l"]),
        ('<img src="m" data-orig-file="l.png">', ["l.png"]),
        ('<img data-src="a"><noscript><img src="/2031/a"></noscript><noscript><img src="b"></noscript>', ["a", "b"]),
        ('<img src="blank.gif" data-odd="a"><noscript><img src="a"></noscript>', ["blank.gif", "a"]),
        ('<a href="l.PNG?v=2"><span><img src="s" width="60" height="60"></span></a>', ["l.PNG?v=2"]),
        ('<a href="/wiki/File:Rain.png"><img src="s"></a><a href="/next"><img src="t"></a>', ["s", "t"]),
        ('<img src="s"><a href="l.png">Download</a><a href="l.png">Again</a>', ["s", "l.png"]),
        ('<meta property="og:image" content="o"><meta name="twitter:image" content="o"><img src="a">', ["a", "o"]),
        ('<meta property="og:image" content="s"><img src="s" srcset="l 2x">', ["l"]),
        ('<img src="i" width="32"><img src="j" style="height: 1px"><img src="k" class="big logo">', []),
        ('<img src="a" width="100%"><img src="s" width="80" srcset="l 1200w">', ["a", "l"]),
        (
            '<a rel="license" href="/terms"><img src="badge"></a><!-- <img src="c"> --><script>"<img src=d>"</script>',
            [],
        ),
        ("<div>" * 1500 + '<img src="deep">', ["deep"]),
        ('<body></body></html><img src="late">', ["late"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_the_best_copy_of_each_image(html, best):
    assert [copies[0] for copies, _ in images(html)] == best


def test_a_page_of_too_many_tags():
    with pytest.raises(Rejected, match="page-too-large"):
        images("<p>x" * 150_001)


@given(st.lists(st.tuples(st.from_regex(r"[a-z/][a-z,/_0-9]{0,8}[a-z]", fullmatch=True), st.integers(1, 9999))),
       st.sampled_from([",", ", ", " ,\n "]))  # fmt: skip
def test_a_srcset_is_read_back(candidates, comma):
    written = comma.join(f"{address} {width}w" for address, width in candidates)
    assert parse_srcset(written) == [(address, width, "w") for address, width in candidates]


PARTS = ["<img src=a>", "<img srcset=',, 2x' width=0>", "<a href='//['>", "<a href=x.png>", "</a>", BY, NC,
         "<figure>",
         "</figure>", "<base href='http://['>", "<picture><source>", "<footer>", "\0"]  # fmt: skip


@given(st.lists(st.sampled_from(PARTS), max_size=12))
def test_any_markup_is_read(parts):
    assert all(copies and all(copies) for copies, _ in images("".join(parts)))


@pytest.mark.parametrize(
    ("html", "licenses"),
    [
        (f"<figure><img src=a>{NC}</figure><img src=b><footer><img src=c width=20>{BY}</footer>", ["BY-NC", "BY"]),
        (f"<figure><img src=a><figcaption>{BY}</figcaption></figure><img src=b>", ["BY", None]),
        (f"<div><div><img src=a></div><p>{BY}</p></div><div><img src=b></div>", ["BY", None]),
        (f"<img src=a><p>{BY}</p><img src=b><p>{NC}</p><img src=c>", ["BY", "BY-NC", None]),
        (f"<div><img src=a><p>{BY}</p><img src=b><p>{NC}</p></div>", ["BY", "BY-NC"]),
        (f"<article><img src=a><img src=b><p>{BY}</p></article><img src=c>", ["BY", "BY", None]),
        (f"<figure><img src=a width=20>{BY}</figure><img src=b>", [None]),
        (
            f"<figure><img src=a>© Port Press</figure><img src=b><div id=footer><img src=c>{BY}</div>",
            [None, "BY", "BY"],
        ),
        ('<link rel="license" href="//creativecommons.org/licenses/by/4.0/"><img src=a>', ["BY"]),
        ('<meta property="og:image" content="a"><a rel="license" href="/terms">CC BY-NC 4.0</a>', ["BY-NC"]),
        (f'<a href="/wiki/File:Rain.png"><img src=a></a><img src=b><footer>{BY}</footer>', [None, "BY"]),
        ('<img src=a><a href="https://creativecommons.org/">Creative Commons</a>', [None]),
    ],
)
def test_the_nearest_licence_wins(html, licenses):
    assert [said.get("license") for _, said in images(html)] == [one and f"CC-{one}-4.0" for one in licenses]


@pytest.mark.parametrize(
    ("head", "encoding", "header"),
    [
        ("", "utf-8", ""),
        ("", "utf-16", "utf-8"),
        ('<meta charset="koi8-r">', "koi8-r", ""),
        ("", "cp1251", "windows-1251"),
    ],
)
def test_a_page_s_image_has_its_origin(head, encoding, header, site, gather, picture):
    html = f'<html>{head}<base href="/pics/"><meta name="author" content="Port Office">'
    html += f'<img src="дождь 1.png" alt="Дождь">{BY}'
    page = site.add("/news/rain", html.encode(encoding), {"Content-Type": f"image/png; charset={header}"})
    url = site.add("/pics/дождь 1.png", picture(), {"Content-Type": "text/html"})
    assert gather(site.redirect("/short", page))[url].origin.model_dump() == {
        "name": url, "url": url, "page": page, "domain": "127.0.0.1", "title": "Дождь", "author": "Port Office",
        "license": "CC-BY-4.0", "license_url": "https://creativecommons.org/licenses/by/4.0/",
    }  # fmt: skip


def test_a_smaller_copy_stands_in_only_for_one_that_will_never_come(site, outcomes, picture):
    site.add("/viewer.png", "<html>A viewer")
    site.add("/busy.png", status=500)
    site.add("/marked.png", picture(), {"X-Robots-Tag": "noai"})
    full = ["gone", "viewer", "busy", "marked"]
    page = site.add("/", "".join(f'<a href="{name}.png"><img src="{name}-s.png"></a>' for name in full))
    for name in full:
        site.add(f"/{name}-s.png", picture())
    assert outcomes(page) == {
        "/gone-s.png": "ok", "/viewer-s.png": "ok", "/busy.png": "download-failed", "/marked.png": "opted-out"
    }  # fmt: skip


def test_an_embedded_image_and_one_on_the_disk(site, gather, picture, here):
    big, folder = picture().ljust(4000), here({"mine.png": picture()})
    html = f'<img src="data:image/png;base64,{base64.b64encode(big).decode()}"><img src="{folder.as_uri()}/mine.png">'
    first, second = gather(site.add("/", html)).values()
    assert (first.content, second.reason) == (big, "missing-image")


@pytest.fixture
def gallery(site, picture):
    def page(name, *links, head=""):
        site.add(f"/{name}.png", picture())
        anchors = "".join(link if link.startswith("<") else f'<a href="{link}">on</a>' for link in links)
        return site.add(f"/{name}", f'<html>{head}<img src="/{name}.png">{anchors}')

    return page


def test_a_crawl_keeps_to_its_site_depth_and_pages(site, gallery, outcomes, names):
    away = site.url("/far").replace("127.0.0.1", "localhost")
    gallery("far")
    site.redirect("/leaves", away)
    skipped = [
        "https://other.example/",
        away,
        "mailto:a@example.org",
        "/report.pdf",
        '<a rel="nofollow" href="/far">x</a>',
    ]
    first = gallery("0", "1", "2#top", "2", "0", *skipped)
    gallery("1", "3", "0", "gone", "leaves")
    gallery("2", "3")
    gallery("3", "4")
    assert list(outcomes(first)) == ["/0.png"]
    assert list(outcomes(first, depth=5, max_pages=2)) == ["/0.png", "/1.png"]
    assert list(outcomes(first, depth=2).items()) == [
        *((f"/{n}.png", "ok") for n in range(4)),
        ("/gone", "not-found"),
        ("/leaves", "other-site"),
    ]
    assert "other.example" not in names
    assert not {"/4", "/far.png", "/report.pdf"} & set(site.paths)


def test_a_site_without_end(site, outcomes):
    def calendar(handler):
        day = int(handler.asked.query["day"])
        reply(f'<a href="?day={2 * day}">a</a><a href="?day={2 * day + 1}">b</a>')(handler)

    url = site.add("/", calendar)
    assert outcomes(f"{url}?day=1", depth=10**9, max_pages=12) == {f"/?day={n}": "no-images" for n in range(1, 13)}


@pytest.mark.parametrize(
    ("meta", "expected"),
    [
        ('name="robots" content="NoAI, noimageai"', {"/0": "opted-out", "/1.png": "ok"}),
        ('name="ROBOTS" content="noindex,follow"', {"/0": "opted-out", "/1.png": "ok"}),
        ('name="vqaforge" content="none"', {"/0": "opted-out"}),
        ('name="robots" content="nofollow, max-image-preview:none"', {"/0.png": "ok"}),
        ('name="otherbot" content="noimageindex"', {"/0.png": "ok", "/1.png": "ok"}),
    ],
)
def test_meta_robots(meta, expected, gallery, outcomes):
    gallery("1")
    assert outcomes(gallery("0", "1", head=f"<meta {meta}>"), depth=1) == expected
