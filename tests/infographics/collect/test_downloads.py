import gzip
import ipaddress
import struct
import threading
import time
import zlib

import pytest

from standin import closed_port
from standin.site import Site, after, drip, in_turn, raw, reply
from vqaforge.core.errors import Rejected
from vqaforge.imaging import decode
from vqaforge.infographics.collect import crawl
from vqaforge.infographics.collect.fetch import TRANSIENT_REASONS
from vqaforge.infographics.collect.sniff import check_pixels
from vqaforge.net import crawl_client, guard
from vqaforge.store import fetched as kept

OK = b"HTTP/1.1 200 OK\r\n"
PNG = b"\x89PNG\r\n\x1a\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n8\r\n"


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return PNG + struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))


FAULTS = {
    "dripping body": (drip(OK + b"\r\n" + PNG), "too-slow"),
    "dripping headers": (drip(OK + b"X-Slow: "), "too-slow"),
    "silence": (after(30, reply()), "too-slow"),
    "endless body": (raw(OK + b"\r\n" + PNG, bytes(2**16)), "image-too-large"),
    "endless chunks": (raw(CHUNKED + PNG + b"\r\n", b"8000\r\n" + bytes(2**15) + b"\r\n"), "image-too-large"),
    "endless headers": (raw(OK, b"X-More: 1\r\n"), "download-failed"),
    "endless error": (raw(b"HTTP/1.1 404 No\r\n\r\n", bytes(2**16)), "not-found"),
    "endless video": (raw(OK + b"\r\n\0\0\0\x18ftypmp42", bytes(2**12), 0.001), "not-an-image"),
    "stated to be huge": (drip(OK + b"Content-Length: 99999999999\r\n\r\n"), "image-too-large"),
    "gzip bomb": (reply(gzip.compress(PNG + bytes(2**23)), {"Content-Encoding": "gzip"}), "image-too-large"),
    "pixel bomb": (drip(OK + b"\r\n" + png_header(50_000, 50_000) + bytes(2**15)), "image-too-large"),
    "small pixel bomb": (reply(png_header(9000, 9000)), "image-too-large"),
    "shorter than stated": (raw(OK + b"Content-Length: 5000\r\n\r\n" + PNG), "download-failed"),
    "not gzip as stated": (reply(PNG, {"Content-Encoding": "gzip"}), "download-failed"),
    "error page": (reply("<!DOCTYPE html><img src=sorry.png>", {"Content-Type": "image/png"}), "not-an-image"),
    "nothing": (reply(), "not-an-image"),
    "not http": (raw(b"SSH-2.0\r\n"), "download-failed"),
    "circle": (reply(b"", {"Location": "/a.png"}, 302), "too-many-redirects"),
    "to the disk": (reply(b"", {"Location": "file:///a.png"}, 302), "forbidden-address"),
    "to nonsense": (reply(b"", {"Location": "http://["}, 302), "forbidden-address"),
    "unasked 304": (raw(b"HTTP/1.1 304 Same\r\n\r\n"), "refused"),
    "403": (reply(status=403), "refused"),
    "500": (reply(status=500), "download-failed"),
}  # fmt: skip


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_reply_costs_one_image_and_is_not_kept(fault, site, outcomes, picture, monkeypatch):
    monkeypatch.setattr(decode, "MAX_IMAGE_BYTES", 2**20)
    answer, reason = FAULTS[fault]
    good, bad = site.add("/b.png", picture()), site.add("/a.png", answer)
    assert outcomes(good) == {"/b.png": "ok"}
    assert outcomes(bad, good, seconds=0.4 if reason == "too-slow" else 30) == {"/a.png": reason, "/b.png": "ok"}
    site.add("/a.png", picture(1))
    assert outcomes(bad) == {"/a.png": "ok"}


def test_an_endless_page(site, outcomes):
    assert outcomes(site.add("/", raw(OK + b"\r\n<html>", b"<p>More</p>" * 9000))) == {"/": "page-too-large"}


def test_an_image_that_a_false_length_cuts_off_is_fetched_again(site, gather, picture):
    url = site.add("/a.png", in_turn(raw(OK + b"Content-Length: 40\r\n\r\n" + picture()), reply(picture())))
    assert [gather(url)[url].content for _ in range(2)] == [picture()[:40], picture()]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in ("PNG", "JPEG", "GIF", "BMP", "WEBP", "AVIF")),
        ("WEBP", {"lossless": True}),
        ("WEBP", {"exif": b"II*\0"}),
    ],
)
def test_pixels_are_told_from_the_header(kind, options, picture, monkeypatch):
    start = picture(1, kind, **options)[:-4]
    check_pixels(start)
    monkeypatch.setattr(decode, "MAX_IMAGE_PIXELS", 71)
    with pytest.raises(Rejected, match="9 × 8"):
        check_pixels(start)


def test_a_dead_host_may_pass(gather):
    assert {one.reason for one in gather(f"{closed_port()}/a.png").values()} == {"download-failed"} <= TRANSIENT_REASONS


def test_hosts_are_asked_together_each_on_two_connections_and_the_order_holds(site, gather, picture):
    met = threading.Barrier(4, timeout=20)
    with Site() as other:
        answers = [lambda handler: (met.wait(), reply(picture())(handler))] * 4
        answers += [after(0.02 * (n % 3), reply(picture())) for n in range(16)]
        urls = [(site, other)[n % 2].add(f"/{n}.png", answer) for n, answer in enumerate(answers)]
        urls += [site.add(f"/{n}.png", after(0.05, reply(picture()))) for n in range(20, 26)]
        assert [one.origin.url for one in gather(*urls).values()] == urls
        assert not met.broken
        assert max(site.most, other.most) == 2
        assert site.paths.count("/robots.txt") == 1


@pytest.mark.parametrize(("robots", "delay"), [("User-agent: *\nCrawl-delay: 0.1", 0), ("", 0.1)])
def test_requests_to_a_host_are_spaced(robots, delay, site, outcomes, picture):
    site.add("/robots.txt", robots)
    began = time.monotonic()
    assert set(outcomes(*(site.add(f"/{n}.png", picture()) for n in range(3)), delay=delay).values()) == {"ok"}
    assert all(request.at >= began + 0.1 * n for n, request in enumerate(site.log))


def test_retry_after_is_obeyed(site, outcomes, picture):
    url = site.add("/a.png", in_turn(reply(b"", {"Retry-After": "0.2"}, 429), reply(status=503), reply(picture())))
    assert outcomes(url) == {"/a.png": "ok"}
    assert site.log[2].at - site.log[1].at >= 0.2


@pytest.mark.parametrize(("wait", "most"), [("86400", 2), ("0", crawl_client.TRIES * 2 * crawl.FIRST_WINDOW)])
def test_a_host_that_turns_us_back_is_left_alone(wait, most, site, outcomes):
    urls = [site.add(f"/{n}.png", b"", {"Retry-After": wait}, 429) for n in range(40)]
    assert set(outcomes(*urls).values()) == {"host-busy"}
    assert len(site.log) - 1 <= most


@pytest.mark.parametrize("shown", [True, False])
def test_closing_stops_the_downloads(shown, site, start, picture):
    began, ended = threading.Event(), threading.Event()
    endless = drip(OK + b"\r\n" + PNG, ended)
    urls = [site.add(f"/{n}.png", picture()) for n in range(300)]
    with Site() as slow:
        urls[1] = slow.add("/a.png", lambda handler: (began.set(), endless(handler)))
        items = start(*([site.add("/", "".join(f'<img src="{url}">' for url in urls))] if shown else urls))
        assert next(items)[0] == urls[0]
        assert began.wait(20)
        items.close()
        assert ended.wait(20)
    for thread in threading.enumerate():
        if thread.name == "thread_map":
            thread.join(20)
            assert not thread.is_alive()
    assert len(site.log) <= 2 + crawl.FIRST_WINDOW


def test_a_rerun_fetches_only_what_changed(site, gather, picture):
    page = site.add("/", '<img src="a.png">', {"ETag": '"1"'})
    plain = site.add("/plain", '<img src="b.png">')
    site.add("/a.png", picture(), {"Last-Modified": "Wed, 01 Jan 2031 00:00:00 GMT"})
    site.add("/b.png", picture(1))

    def again(**settings):
        site.log.clear()
        found = gather(page, plain, **settings)
        return found, {request.path: request.status for request in site.log if request.path != "/robots.txt"}

    first, _ = again()
    assert again() == (first, {"/": 304})
    assert again(refresh_days=0) == (first, {"/": 304, "/a.png": 304, "/plain": 200, "/b.png": 200})
    site.add("/robots.txt", status=503)
    assert again(refresh_days=0) == (first, {})
    site.add("/robots.txt")
    site.add("/", '<img src="a.png"><img src="c.png">', {"ETag": '"2"'})
    site.add("/c.png", picture(2))
    assert again()[1] == {"/": 200, "/c.png": 200}


def test_what_is_kept_in_another_format_is_fetched_again(site, outcomes, picture, monkeypatch):
    outcomes(url := site.add("/a.png", picture()))
    monkeypatch.setattr(kept, "FORMAT", kept.FORMAT + 1)
    assert outcomes(url) == {"/a.png": "ok"}
    assert site.paths.count("/a.png") == 2


def test_robots_txt_binds_after_redirects_too(site, outcomes, picture):
    rules = "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: VQAforge\nDisallow: /no/\nAllow: /no/but*.png$\n"
    site.add("/robots.txt", raw(OK + b"\r\n" + rules.encode(), b"# and so on\n" * 9000))
    urls = [site.add(path, picture()) for path in ("/a.png", "/no/a.png", "/no/but-this.png")]
    with Site() as other:
        moved = other.redirect("/moved.png", urls[1])
        assert list(outcomes(*urls, moved).values()) == ["ok", "robots-txt", "ok", "robots-txt"]
    assert "/no/a.png" not in site.paths


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (reply("User-agent: *\nDisallow: /", status=403), "ok"),
        (reply("<html>Welcome"), "ok"),
        (reply(b"", {"Location": "/robots.txt"}, 301), "ok"),
        (reply(b"", {"Location": "/rules"}, 301), "robots-txt"),
        (reply(status=500), "download-failed"),
        (reply(status=429), "host-busy"),
        (reply("User-agent: *\nCrawl-delay: 86400"), "host-busy"),
    ],
)
def test_what_robots_txt_answers(answer, outcome, site, outcomes, picture):
    site.add("/robots.txt", answer)
    site.add("/rules", "User-agent: *\nDisallow: /")
    assert outcomes(site.add("/a.png", picture())) == {"/a.png": outcome}
    assert ("/a.png" in site.paths) == (outcome == "ok")


@pytest.mark.parametrize(
    ("values", "outcome"),
    [
        (["NoAI"], "opted-out"),
        (["max-snippet: 20, noimageai"], "opted-out"),
        (["otherbot: nofollow", "noimageindex"], "opted-out"),
        (["otherbot: nofollow, vqaforge: noindex"], "opted-out"),
        (["unavailable_after: Wed, 01 Jan 2031 00:00:00 GMT, noai"], "opted-out"),
        (["otherbot: nofollow, noai"], "ok"),
        (["max-image-preview: none", "noarchive"], "ok"),
    ],
)
def test_x_robots_tag(values, outcome, site, outcomes, picture):
    headers = [("X-Robots-Tag", value) for value in values]
    site.add("/b.png", picture())
    moved, page = (
        site.redirect("/moved", site.add("/a.png", picture(), headers)),
        site.add("/", "<img src=b.png>", headers),
    )
    assert list(outcomes(moved, page).values()) == [outcome, outcome]


def test_private_addresses_are_refused_wherever_they_come_from(site, outcomes, picture, here, monkeypatch):
    monkeypatch.setattr(guard, "is_public", lambda address: ipaddress.ip_address(address).packed[-1] == 1)
    with Site("127.0.0.2") as inside:
        secret = inside.add("/a.png", picture())
        here({"urls.txt": inside.add("/b.png", picture())})
        sources = [site.redirect("/moved", secret), site.add("/", f'<img src="{secret}">'), "urls.txt"]
        assert list(outcomes(*sources, private=False).values()) == ["private-address"] * 3
        assert not inside.log
        assert list(outcomes(*sources).values()) == ["ok"] * 3
        assert list(outcomes(*sources, private=False).values()) == ["private-address"] * 3


def test_a_name_is_judged_at_each_connection(site, outcomes, picture, monkeypatch):
    answers = iter([["127.0.0.1"]])
    monkeypatch.setattr(guard, "is_public", lambda address: ipaddress.ip_address(address).packed[-1] == 1)
    monkeypatch.setattr(guard, "_look_up", lambda _: next(answers, ["127.0.0.2"]))
    site.add("/robots.txt", raw(OK + b"\r\n"))
    url = site.add("/a.png", picture()).replace("127.0.0.1", "site.invalid")
    assert outcomes(url, private=False) == {url: "private-address"}
    assert site.paths == ["/robots.txt"]


def test_the_contact_is_sent_and_wikimedia_needs_it(site, outcomes, picture, here, names):
    outcomes(site.add("/a.png", picture()))
    assert all(request.headers["User-Agent"].endswith(" (builds@example.org)") for request in site.log)
    here(
        {
            "urls.txt": f"{site.add('/b.png', picture())}\nhttps://upload.wikimedia.org/a.png\nhttp://a:secret@site.invalid/"
        }
    )
    found = outcomes("urls.txt", contact=None)
    assert list(found.values()) == ["ok", "no-contact", "forbidden-address"]
    assert "secret" not in str(found)
    assert set(names) == {"127.0.0.1"}
