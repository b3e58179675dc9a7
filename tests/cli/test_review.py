"""The commands of a review."""

import json
import re
import socket

import httpx
import pytest
from reviewing import Person, image_release, served

from helpers import run


@pytest.mark.slow
def test_a_review_from_the_first_link_to_the_next_release(tmp_path):
    build, store = image_release(tmp_path), ("--store", tmp_path)
    assert "Nobody has reviewed" in run("revise", "set", *store, status=1).stderr
    assert "a name is enough" in run("invite", "set", "one", *store, status=2).stderr
    with served("set", *store, "--host", "0.0.0.0", "--sample", 2) as (server, address):
        assert "2 questions of 3, at random" in server.said and "vqaforge invite" in server.said
        assert f"already under review, at {address}" in run("review", build.path, "--port", 0, status=1).stderr
        [link] = json.loads(run("invite", "set", "one", *store, "--json").stdout)
        port, token = re.fullmatch(r"http://.+:(\d+)/#token=(.+)", link["link"]).groups()
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            assert Person(client, "one").get("/api/session").status_code == 401
            (one := Person(client, token=token)).take("verify"), one.answer()
            run("invite", "set", "one", "--revoke", *store)
            assert one.get("/api/session").status_code == 401
        made = json.loads(run("revise", "set", *store, "--json").stdout)
    assert (made["questions"], made["dropped"], made["parent"]) == (2, 1, build.manifest.version)
    assert json.loads(run("verify", "set", *store, "--json").stdout)["version"] == made["version"]
    with served(build.path) as (server, _):
        assert "2 questions of 3" in server.said
    assert "1 of 2 questions reviewed, a random sample of 3" in run("votes", "set", *store).stdout
    assert "made before" in run("revise", made["release"]).stdout


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("--url", "review.example.org"), 2, "not the address of a site"),
        (("--known", 9), 2, "Only 2 questions"),
        (("--known", "nowhere.csv"), 2, "cannot be read"),
        ((), 1, "cannot be used"),
    ],
)
def test_a_server_that_cannot_start_says_why(tmp_path, options, status, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = 0 if options else taken.getsockname()[1]
        assert message in run("review", image_release(tmp_path).path, "--port", port, *options, status=status).stderr
