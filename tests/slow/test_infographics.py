"""Builds of infographics from a web site and from real files, by both recipes, and in a dry run."""

import json
import shutil
from pathlib import Path

import pytest
from posters import Poster

from helpers import INFOGRAPHICS, build_images, recomputed, rejects_of, run
from standin.openai_api import ChatServer
from standin.site import Site
from vqaforge import open_release, verify

pytestmark = pytest.mark.slow


@pytest.fixture
def store(pictured, tmp_path):
    """One that has the shipped images' words, and no release."""
    shutil.copytree(pictured[0] / "ocr", tmp_path / "store" / "ocr")
    return tmp_path / "store"


def test_a_rebuild_with_one_worker_gives_the_same_version_and_does_nothing_again(pictured, store):
    first = build_images(store, INFOGRAPHICS)
    again = build_images(store, INFOGRAPHICS)
    assert first["version"] == again["version"] == pictured[1]["version"]
    assert {name for name, count in recomputed(again).items() if count} <= {"dedup"}


def test_the_paper_s_recipe_loses_a_year_of_one_template(store):
    report = build_images(store, INFOGRAPHICS, "--recipe", "paper")
    assert len([name for name in rejects_of(report, "dedup") if "ferries" in name]) == 1


def test_a_site_s_images_keep_their_page_and_licence_and_another_release_s_are_left_out(pictured, store):
    (store / "new.png").write_bytes((INFOGRAPHICS / "water.png").read_bytes())
    other = build_images(store, store / "new.png", "--name", "held-out")
    build_images(store, INFOGRAPHICS / "water-repost.jpg")  # that it was released before does not save it
    with Site() as site:
        for name in ("water.png", "water-repost.jpg", "orchards.png"):
            site.add(f"/{name}", (INFOGRAPHICS / name).read_bytes())
        terms = '<a rel="license" href="https://creativecommons.org/licenses/by/4.0/">Terms</a>'
        pictures = "".join(
            f'<img src="/{name}">' for name in ("water.png", "water-repost.jpg", "orchards.png", "x.png")
        )
        page = site.add("/", f"<html><body>{pictures}<footer>{terms}</footer></body></html>")
        options = ("--allow-private", "--set", "collect.delay=0", "--against", "held-out")
        report = build_images(store, page, *options)
    release = open_release(report["release"])
    [image] = release.images()
    assert (image.url, image.page, image.license) == (site.url("/orchards.png"), page, "CC-BY-4.0")
    assert {one.of_release for one in release.duplicates()} == {f"held-out@{other['version']}"}
    assert rejects_of(report, "collect") == {site.url("/x.png"): "not-found"}
    assert (release.manifest.live, verify(release)) == ((page,), [])


def test_a_dry_run_counts_the_calls_and_makes_none(store):
    with ChatServer(Poster()) as server:
        report = build_images(store, INFOGRAPHICS, "--model", "gpt-4o", "--base-url", server.url, "--dry-run")
    assert {name: one["calls"] for name, one in report["estimate"].items()} == {
        "generate": 6,
        "filter": 72,
        "total": 78,
    }
    assert not server.calls and not (store / "releases").exists()


def test_given_ocr_is_used_as_it_is_on_real_files(corpus, tmp_path):
    folder = corpus.parent / "textract" / "analyze-document"
    report = build_images(tmp_path, folder, "--set", "screen.languages=[]")
    release = open_release(report["release"])
    for image in release.images():
        blocks = json.loads((folder / Path(image.name).with_suffix(".json").name).read_bytes())["Blocks"]
        theirs = sorted(word for block in blocks if block["BlockType"] == "WORD" for word in block["Text"].split())
        assert sorted(word.text for word in release.text(image).words) == theirs
    assert report["images"] >= 5 and not (tmp_path / "ocr").exists()


def test_a_build_that_keeps_no_image_names_the_stage_and_the_remedy(store):
    command = ("build", "infographics", INFOGRAPHICS / "water.png", "--store", store, "--workers", 1)
    failed = run(*command, "--set", 'screen.languages=["fr"]', status=1).stderr
    assert "the screen stage kept none" in failed and "screen.languages=[]" in failed
