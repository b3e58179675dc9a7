"""Whole builds with the image classifier and a renderer."""

import io
import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from helpers import (
    CONTACT,
    FEW_QUESTIONS,
    NO_RERANKER,
    SAMPLE,
    build,
    needs,
    recomputed,
    record,
    rejects_of,
    run,
    sample_body,
    table,
)
from standin import StandIn
from vqaforge import open_release, verify
from vqaforge.charts.drawing.chart import Chart, Series
from vqaforge.charts.drawing.render import draw_chart
from vqaforge.evaluate.run_model import Material
from vqaforge.store.opening import open_store

pytestmark = pytest.mark.slow
OPTIONS = (*CONTACT, *NO_RERANKER, *FEW_QUESTIONS, "--workers", 1)
LEGEND = '<div class="legend"><span class="legend-color" style="background:#f0f">&nbsp;</span> Cod</div>'


def png(image):
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def chart(*values, seed=1):
    series = Series("Tonnes", values, tuple(map(str, values)))
    return draw_chart(Chart("bar", "Landings", "Port", ("Tarn", "Velmo", "Orla", "Kelp"), (series,), True, seed)).png


def pixels(release, name):
    with Image.open(release.file(name)) as image:
        return np.asarray(image.convert("RGB"))


@pytest.fixture
def wiki():
    with StandIn() as wiki:
        landings = chart(41, 78, 23, 56)
        with Image.open(io.BytesIO(landings)) as image:
            wiki.add_file("Landings small.png", png(image.convert("RGB").resize((image.width // 2, image.height // 2))))
        wiki.add_file("Landings.png", landings, author="Ann <b>Lee</b>")
        wiki.add_file("Later landings.png", chart(45, 70, 31, 52), license=None, author=None)
        wiki.add_file("Bought.png", chart(9, 3, 7, 5, seed=2), non_free=True)
        wiki.add_file("Sea.png", png(Image.effect_noise((600, 400), 60).convert("RGB")))
        wiki.add_file("Flag of Orlavik.png", png(Image.new("RGB", (600, 400), "#00ff00")))
        wiki.html = sample_body("orlavik-economy").replace(
            "<h2>Employment",
            "".join(
                f'<figure><img src="{wiki.thumbnail(name)}" width="250" height="170">'
                f"<figcaption>About {name}{LEGEND}</figcaption></figure>"
                for name in [*wiki.files, "Gone.png"]
            )
            + "<h2>Employment",
        )
        wiki.add_page("Orlavik", wiki.html, text="Orlavik is an invented island.")
        yield wiki


def test_a_live_page_gives_its_charts_with_credits_and_snapshots_without_what_is_not_free(wiki, tmp_path):
    needs(shutil.which("wkhtmltoimage"), "wkhtmltoimage")
    arguments = (wiki.url("Orlavik"), *OPTIONS, "--set", "snapshots.enabled=true")
    report = build(tmp_path, *arguments)
    release = open_release(report["release"])
    assert verify(release) == []
    figures = {figure.name: figure for figure in release.figures() if figure.name}
    assert {name: (one.author, one.license, one.free) for name, one in figures.items()} == {
        "Landings.png": ("Ann Lee", "CC BY-SA 4.0", True),
        "Later landings.png": (None, "unknown", None),
    }
    landings = figures["Landings.png"]
    assert (landings.caption, landings.legend[0].text, landings.legible) == ("About Landings.png", "Cod", True)
    assert (pixels(release, landings.file) == (255, 0, 255)).all(axis=2).any()
    assert "Ann Lee" in release.file("README.md").read_text("utf-8")
    assert {**rejects_of(report, "figures"), **rejects_of(report, "download"), **rejects_of(report, "recognise")} == {
        "Orlavik#image Flag of Orlavik.png": "not-a-chart",
        "Orlavik#image Bought.png": "non-free",
        "Orlavik#image Gone.png": "missing-image",
        "Orlavik#image Sea.png": "not-a-chart",
        "Orlavik#image Landings small.png": "repeated-image",
    }
    assert not any("Bought" in request.path for request in wiki.asked("image"))
    for question in release.questions():
        snapshot = question.snapshot
        assert release.file(snapshot.text).read_text("utf-8") == "Orlavik is an invented island."
        [page, *_] = Material(release, "text", "html", open_store(release.path)).parts(question)
        assert "| --- |" in page
        shown = {image["name"] for image in json.loads(release.file(snapshot.images).read_bytes())}
        assert shown == wiki.files.keys() - {"Bought.png"}
        assert any((pixels(release, name) == (0, 255, 0)).all(axis=2).any() for name in snapshot.slices)

    wiki.log.clear()
    again = build(tmp_path, *arguments)
    assert (again["version"], set(recomputed(again).values())) == (report["version"], {0})
    assert wiki.asked("html", "image") == []


@pytest.mark.parametrize("kind", ["enterprise", "wtabhtml"])
def test_with_a_contact_a_dump_s_images_are_downloaded_and_a_failure_is_not_kept(wiki, tmp_path, kind):
    league = sample_body("harbour-league")
    tables = [part[: part.index("</table>")] for part in league.split('<table class="wikitable')[1:]]
    lines = [
        json.dumps(
            {"title": "Orlavik", "index": at, "aspects": [f"Part {at}"], "html": f'<table class="wikitable{html}'}
        )
        for at, html in enumerate(tables)
    ]
    (dump := tmp_path / "dump.jsonl").write_text(
        "\n".join(lines) if kind == "wtabhtml" else record("Orlavik", wiki.html)
    )
    arguments = (dump, *OPTIONS, "--api", wiki.api, "--set", "figures.non_free=true")
    wiki.fail(400, on="image")
    assert "download-failed" in rejects_of(build(tmp_path, *arguments, "--name", "first"), "download").values()
    report = build(tmp_path, *arguments)
    assert set(rejects_of(report, "download").values()) <= {"missing-image", "not-a-chart"}
    found = {figure.name: figure.free for figure in open_release(report["release"]).figures() if figure.name}
    assert found == {"Landings.png": True, "Later landings.png": None, "Bought.png": False}


@pytest.mark.parametrize("renderer", ["imgkit", "chromium"])
def test_a_snapshot_shows_a_rendered_source_in_its_table_s_place(tmp_path, renderer):
    needs(shutil.which("wkhtmltoimage" if renderer == "imgkit" else "chromium"), renderer)
    html = (SAMPLE / "wexmoor-east.html").read_text("utf-8")
    first, *rest = html.split('<table class="wikitable')
    colours = [(255, 10 + 40 * at, 0) for at in range(len(rest))]
    tables = (f'<table style="background:rgb{c}" class="wikitable{part}' for c, part in zip(colours, rest, strict=True))
    (page := tmp_path / "page.html").write_text(first + "<p>Words.</p>" * 30 + "".join(tables), "utf-8")
    settings = ("--set", "snapshots.enabled=true", "--set", f"snapshots.renderer={renderer}")
    release = open_release(build(tmp_path, page, *NO_RERANKER, *FEW_QUESTIONS, *settings)["release"])
    assert release.manifest.models["renderer"]["name"] == renderer
    sources = [(question, source) for question in release.questions() for source in question.evidence]
    assert {(source.kind, source.origin) for _, source in sources} >= {("table", "page"), ("chart", "rendered")}
    for question, source in sources:
        slices = [pixels(release, name).astype(int) for name in question.snapshot.slices]
        holding = {
            at for at, one in enumerate(slices) if (abs(one - colours[source.table - 1]).sum(axis=2) < 6).sum() > 500
        }
        assert holding <= set(source.slices)
        assert bool(holding) == (source.origin == "page")
        if source.kind == "chart":
            drawn = Counter(map(tuple, pixels(release, source.file).reshape(-1, 3)[::7]))
            for colour, _ in drawn.most_common(2):
                assert any((abs(slices[at] - colour).sum(axis=2) < 6).sum() > 200 for at in source.slices)


def test_the_figures_command_gives_a_line_for_each_image_and_warns_of_the_rest(tmp_path):
    (files := tmp_path / "Tarn_files").mkdir()
    (files / "landings.jpg").write_bytes(chart(41, 78, 23, 56))
    (tmp_path / "again.png").write_bytes(chart(9, 3, 7, 5, seed=2))
    (tmp_path / "twice.png").write_bytes(chart(9, 3, 7, 5, seed=2))
    (tmp_path / "icon.png").write_bytes(png(Image.new("RGB", (16, 16))))
    (tmp_path / "error.png").write_text("<html>Not found</html>")
    figure = f'<figure><img src="Tarn_files/landings.jpg"><figcaption>Fish{LEGEND}</figcaption></figure>'
    (tmp_path / "Tarn.html").write_text(figure + table(["A"], [1]))
    done = run("figures", tmp_path, "--json")
    lines = {Path(line["path"]).name: line for line in map(json.loads, done.stdout.splitlines())}
    assert {name: line["kind"] for name, line in lines.items()} == {
        "landings.jpg": "chart",
        "again.png": "chart",
        "twice.png": "chart",
        "icon.png": "other",
    }
    assert (lines["landings.jpg"]["caption"], lines["landings.jpg"]["legend"][0]["text"]) == ("Fish", "Cod")
    assert Path(lines["twice.png"]["copy_of"]).name == "again.png"
    assert "error.png: not-an-image" in done.stderr
