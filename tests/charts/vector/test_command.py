import json
import shutil
from pathlib import Path

from PIL import Image
from plotted import known
from typer import Typer
from typer.testing import CliRunner

from vqaforge.cli.figures import figures

SAMPLE = Path(__file__).parent / "samples" / "vega-2-stacked.svg"


def figures_read(*arguments):
    app = Typer()
    app.command()(figures)
    done = CliRunner().invoke(app, [*map(str, arguments), "--read", "--set", "figures.classifier=none"])
    assert done.exit_code == 0, done.output
    return done.stdout


def test_a_folder_gives_numbers_or_a_reason_for_each_image(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "a.svg")
    Image.new("RGB", (600, 400)).save(tmp_path / "b.png")
    chart, bitmap = map(json.loads, figures_read(tmp_path, "--json").splitlines())
    truth = known(2)
    assert [str(row[0]) for row in chart["data"]["rows"]] == truth.keys and chart["reason"] is None
    assert len(chart["errors"]) == len(chart["data"]["columns"]) == 1 + len(truth.series)
    assert (bitmap["data"], bitmap["errors"], bitmap["reason"].partition(":")[0]) == (None, None, "not-svg")


def test_a_lone_file_is_shown_as_a_table():
    assert all(word in figures_read(SAMPLE) for word in ("±", known(2).keys[0]))


def test_reads_the_figures_of_a_page(tmp_path):
    (tmp_path / "Tarn_files").mkdir()
    shutil.copy(SAMPLE, tmp_path / "Tarn_files" / "Output.svg")
    image = '<a href="/wiki/File:Output.svg"><img src="Tarn_files/Output.svg" width="500" height="400"></a>'
    (tmp_path / "Tarn.html").write_text(
        page(f'<figure typeof="mw:File/Thumb">{image}<figcaption>Output</figcaption></figure>')
    )
    [line] = map(json.loads, figures_read(tmp_path / "Tarn.html", "--json").splitlines())
    assert (line["caption"], len(line["data"]["rows"])) == ("Output", len(known(2).keys))


def page(content):
    body = (
        f'<h1 id="firstHeading">Tarn</h1><div id="mw-content-text"><div class="mw-parser-output">{content}</div></div>'
    )
    return f'<!DOCTYPE html><html lang="en"><body class="mediawiki">{body}</body></html>'
