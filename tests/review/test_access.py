"""Who is let in, and what they can reach."""

import pytest
from reviewing import app_of, image_release

from vqaforge.review import reviewers
from vqaforge.review.access import Access

PROXIED = Access(url="https://review.example.org/")


@pytest.fixture
def poster(tmp_path):
    return image_release(tmp_path)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "[::1]:4300"}, 200),
        ({"Host": "rebound.example:4300"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "rebound.example@127.0.0.1"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"X-Forwarded-For": "203.0.113.9"}, 403),
        ({"X-Reviewer": ""}, 401),
        ({"X-Reviewer": "%20%E2%80%8B"}, 422),
        ({"X-Reviewer": "x" * 61}, 422),
    ],
)
def test_foreign_hosts_and_other_sites_are_refused(poster, headers, status):
    with app_of(poster) as person:
        response = person.client.post("/api/next", json={"task": "write"}, headers={"X-Reviewer": "one"} | headers)
        assert (
            response.status_code == status and "frame-ancestors 'none'" in response.headers["content-security-policy"]
        )
        assert bool(person.service.log.run("SELECT * FROM leases")) == (status == 200)


def test_a_link_on_another_site_opens_the_page_alone(poster):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    with app_of(poster) as person:
        assert [person.client.get(path, headers=headers).status_code for path in ("/", "/api/results")] == [200, 403]


@pytest.mark.parametrize(
    ("host", "by_token"),
    [("127.0.0.1", False), ("::1", False), ("localhost", False), ("0.0.0.0", True), ("::", True), ("lab-7", True)],
)
def test_only_loopback_goes_without_links(host, by_token):
    assert Access(host).by_token == by_token


def test_beyond_loopback_each_reviewer_needs_their_own_link(poster):
    with app_of(poster, PROXIED) as person:
        log, [image] = person.service.log, poster.images()
        (_, old), (_, new), (_, lead) = (reviewers.invite(log, name, name == "lead") for name in ("one", "One", "lead"))
        for stranger in (person("lead"), person(token=old), person(token="x")):
            assert {stranger.get(path).status_code for path in ("/api/results", f"/files/{image.file}")} == {401}
        one = person(token=new)
        one.headers |= {"X-Reviewer": "lead", "Host": "review.example.org", "Origin": "https://review.example.org"}
        assert one.get("/api/session").json()["reviewer"] == "one"
        for each in (one, person(token=lead)):
            each.take("verify"), each.answer()
        assert "not open to you" in one.post("next", 409, task="decide")["cause"]
        assert [len(each.results()["reviewers"]) for each in (one, person(token=lead))] == [1, 2]
        assert new not in str(log.run("SELECT * FROM reviewers"))
        reviewers.revoke(log, "ONE")
        assert one.get("/api/session").status_code == 401


def test_only_the_releases_pictures_are_served(poster, tmp_path):
    [image] = poster.images()
    (poster.path / "stray.png").write_bytes(b"private")
    (tmp_path / "outside.png").write_bytes(b"private")
    with app_of(poster) as person:
        one = person("one")
        assert one.get(f"/files/{image.file}").content == poster.file(image.file).read_bytes()
        for name in (
            "questions.jsonl",
            image.ocr,
            "stray.png",
            "..%2F..%2F..%2Foutside.png",
            f"{tmp_path}/outside.png",
        ):
            assert one.get(f"/files/{name}").status_code == 404
        assert {one.get(path).status_code for path in ("/static/..%2Fapp.py", "/docs", "/openapi.json")} == {404}
        (poster.path / image.file).unlink()
        (poster.path / image.file).symlink_to(tmp_path / "outside.png")
        assert "is missing from the release" in one.get(f"/files/{image.file}").text


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 422),
        (b"[" * 60_000, 400),
        (b" " * 70_000, 413),
        (b'{"item": "x", "request": "r", "action": {"kind": "undo", "of": 1}}', 422),
        (b'{"item": "x", "request": "r", "action": {"kind": "write", "question": "\\ud800", "spans": ["a"]}}', 422),
        (b'{"item": "x", "request": "r", "action": {"kind": "finish"}}', 410),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_refused_and_leaves_no_trace(poster, body, status):
    with app_of(poster) as person:
        headers = {"X-Reviewer": "one", "Content-Type": "application/json"}
        assert person.client.post("/api/act", content=body, headers=headers).status_code == status
        assert person.service.log.length() == 0
