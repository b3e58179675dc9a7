"""Whole builds in which a model asks about an article's pictures, with the real classifier, OCR and renderer."""

import base64
import io
import json
import shutil
from pathlib import Path

import pytest
from charted import bar_picture
from PIL import Image, ImageDraw
from scripted import Scripted, prompts_of, tagged

from helpers import NO_RERANKER, build, needs, rejects_of, run, section, table
from standin.openai_api import ChatServer
from vqaforge import open_release, verify
from vqaforge.charts.drawing.chart import Chart, Series
from vqaforge.charts.drawing.render import draw_chart

pytestmark = pytest.mark.slow
PORTS = ("Tarn", "Velmo", "Orla", "Kelp", "Dunmere", "Askerud", "Brisk")
TONNES = (410, 780, 230, 560, 340, 670, 900)
BOATS = (31, 12, 44, 57, 25, 68, 19)
UNRELATED_TOO = ("--set", "pairs.linked_only=false")  # the vocabulary does not relate tonnes to boats
CAPTIONS = {"Landings chart": "Fish landed by port", "Routes": "Ferry routes between the ports", "Emblem": "The emblem"}


class Seeing(Scripted):
    """Also a describer, which reads the one chart as `tonnes`."""

    tonnes = TONNES

    def confirm_chart(self, body):
        kind = dict(zip(CAPTIONS.values(), ("chart", "diagram", "other"), strict=True))[
            tagged(body, "picture")[0]["caption"]
        ]
        return {"kind": kind, "legible": True, "title": "", "description": f"The ports {', '.join(PORTS)}."}

    def read_chart(self, body):
        rows = [{"label": port, "values": [value]} for port, value in zip(PORTS, self.tonnes, strict=True)]
        return self._about() | {"series": [""], "rows": rows}

    def reread_chart(self, body):
        return self._about() | {"categories": PORTS, "series": [{"name": "", "values": self.tonnes}]}

    def _about(self):
        named = {"title": "Landings", "category_name": "Port", "value_name": "Tonnes", "unit": ""}
        return {"tabulable": True, "form": "bar", **named}


def drawing(boxes):
    image = Image.new("RGB", (640, 420), "white")
    pen = ImageDraw.Draw(image)
    for at, port in enumerate(PORTS[:boxes]):
        x, y = 30 + at % 3 * 200, 30 + at // 3 * 130
        pen.line((x + 70, y + 30, 320, 210), "black", 3)
        pen.rounded_rectangle((x, y, x + 140, y + 60), 12, "#ffe9a8", "black", 2)
        pen.text((x + 20, y + 18), port, "black", font_size=22)
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


@pytest.fixture
def page(tmp_path):
    """A saved page with one table, a chart, a diagram and a drawing that is neither."""
    series = Series("Tonnes", TONNES, tuple(map(str, TONNES)))
    pictures = draw_chart(Chart("bar", "Landings", "Port", PORTS, (series,), True, 1)).png, drawing(7), drawing(2)
    (tmp_path / "Orlavik_files").mkdir()
    figures = []
    for (name, caption), content in zip(CAPTIONS.items(), pictures, strict=True):
        (tmp_path / "Orlavik_files" / f"{name}.png").write_bytes(content)
        image = f'<img src="Orlavik_files/{name}.png" width="250" height="170">'
        figures.append(f"<figure>{image}<figcaption>{caption}</figcaption></figure>")
    fleet = table(["Port", "Boats"], *sorted(zip(PORTS, BOATS, strict=True)))
    body = section("Fishing", *figures) + "<p>Words.</p>" * 60 + section("Fleet", fleet)
    (tmp_path / "Orlavik.html").write_text(f"<html lang='en'><title>Orlavik</title><body>{body}</body></html>")
    return tmp_path / "Orlavik.html"


def options(server, *more):
    model = ("--model", "gpt-4o", "--base-url", server.url)
    return (*model, *NO_RERANKER, "--workers", 1, "--set", "read.min_tables=1", *more)


def test_a_chart_is_read_and_a_diagram_is_judged(page, tmp_path):
    needs(shutil.which("wkhtmltoimage") or shutil.which("chromium"), "a renderer")
    with ChatServer(Seeing()) as server:
        report = build(tmp_path / "store", page, *options(server, "--set", "snapshots.enabled=true", *UNRELATED_TOO))
    release = open_release(report["release"])
    assert verify(release) == []
    assert rejects_of(report, "confirm") == {"Orlavik#image Emblem.png": "not-a-chart"}
    assert [(one.name, one.diagram) for one in release.figures()] == [
        ("Landings chart.png", False),
        ("Routes.png", True),
    ]
    read, judged = ([one for one in release.questions() if one.check == check] for check in ("read", "judged"))
    assert read and judged and len(read) + len(judged) == report["questions"]
    for question in read:
        fleet, chart = question.evidence
        assert (chart.origin, chart.redrawn, chart.caption) == ("page", False, "Fish landed by port")
        assert release.data(chart).rows == tuple(zip(PORTS, TONNES, strict=True))
        assert 'the chart captioned "Fish landed by port"' in question.question
        assert chart.slices[0] < fleet.slices[0]
    assert all(one.proof is None and one.evidence[1].data is None and len(one.checks[0].replies) == 2 for one in judged)
    sent = {
        part["image_url"]["url"]
        for body in server.calls
        for part in body["messages"][1]["content"]
        if "image_url" in part
    }
    assert len({Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size for url in sent}) >= 3


def test_a_misread_chart_gets_no_proof_and_three_batches_reach_the_release(page, tmp_path):
    model = Seeing()
    model.tonnes = (780, 410, *TONNES[2:])
    command = ("build", "wiki", page, "--store", tmp_path / "store", "--json")
    with ChatServer(model) as server:
        more = options(server, "--batch", tmp_path / "batch", "--set", "figures.diagrams=false")
        for outlook in (
            "The confirm, tabulate and describe stages wait, and at most 3 more rounds follow.",
            "The write stage waits, and at most 2 more rounds follow.",
            "The filter stage waits, and this is the last round.",
        ):
            assert outlook in " ".join(run(*command, *more, status=3).stderr.split())
            server.answer_folder(tmp_path / "batch")
        report = json.loads(run(*command, *more).stdout)
        assert server.log == []
    assert rejects_of(report, "tabulate") == {"Orlavik#image Landings chart.png": "ocr-disagrees"}
    assert {one.check for one in open_release(report["release"]).questions()} == {"judged"}


def test_the_paper_s_recipe_goes_from_file_names_to_judged_questions(page, tmp_path):
    needs(shutil.which("wkhtmltoimage") or shutil.which("chromium"), "a renderer")
    other = Path(shutil.copy(page, tmp_path / "Skerrow.html"))
    shutil.copy(tmp_path / "Orlavik_files" / "Landings chart.png", tmp_path / "Orlavik_files" / "IMG 0042.png")
    other.write_text(other.read_text().replace(">Orlavik<", ">Skerrow<").replace("Landings chart", "IMG 0042"))
    lenient = ("figures.classifier=head", "topics.required=false", "pairs.min_characters=0")
    with ChatServer(Seeing()) as server:
        report = build(
            tmp_path / "store", page, other, *options(server, "--recipe", "paper", *(f"--set={s}" for s in lenient))
        )
    assert rejects_of(report, "guess") == {"Skerrow": "no-chart-name"}
    steps = ["guess_chart", "confirm_chart", "describe_table", "write_paper", "judge_enough", "judge_key"]
    assert list(prompts_of(server.calls)) == steps
    release = open_release(report["release"])
    assert verify(release) == [] and report["questions"] >= 3
    assert {(one.check, one.pair_type, bool(one.snapshot)) for one in release.questions()} >= {
        ("judged", "table-chart", True)
    }


def test_with_no_model_a_picture_stands_in_for_its_table_and_an_svg_is_read(tmp_path):
    needs(shutil.which("wkhtmltoimage") or shutil.which("chromium"), "a renderer")
    people, areas = [tonnes * 100 + boats for tonnes, boats in zip(TONNES, BOATS, strict=True)], BOATS
    (tmp_path / "people.png").write_bytes(bar_picture(PORTS, people, unit="Population", printed="%d"))
    (tmp_path / "cod.svg").write_bytes(bar_picture(PORTS[:4], TONNES[:4], unit="Cod landed", kind="svg"))
    figures = [
        f'<figure><img src="{name}" width="250" height="170"><figcaption>{caption}</figcaption></figure>'
        for name, caption in (("people.png", "People by district"), ("cod.svg", "Cod landed"))
    ]
    districts = table(["District", "Population", "Area (km²)"], *zip(PORTS, people, areas, strict=True))
    page = tmp_path / "Orlavik.html"
    page.write_text(
        f"<html lang='en'><meta charset='utf-8'><title>Orlavik</title>{section('Districts', *figures, districts)}"
    )
    settings = ("read.min_tables=1", "questions.single=true", "snapshots.enabled=true")
    report = build(tmp_path / "store", page, *NO_RERANKER, "--workers", 1, *(f"--set={one}" for one in settings))
    release = open_release(report["release"])
    assert verify(release) == []
    shown = [(one, source) for one in release.questions() for source in one.evidence if source.picture]
    assert {(one.pairing, source.picture) for one, source in shown} >= {
        ("separate", "people.png"),
        ("single", "cod.svg"),
    }
    assert all(source.boxes for _, source in shown)
    texts = [
        release.file(one.snapshot.whole_text).read_text() for one, source in shown if source.picture == "people.png"
    ]
    assert not any(str(people[0]) in text for text in texts)
