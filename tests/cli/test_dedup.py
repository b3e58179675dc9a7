import json
import os
import shutil
import signal
import subprocess
import time
import zipfile

import psutil
import pytest
from drawn import poster
from PIL import Image

from helpers import COMMAND, run

ONE = poster()


def save(drawn, path, read=True):
    """With its words beside it, unless the engine is to read them."""
    drawn.image.save(path)
    if not read:
        path.with_suffix(".json").write_text(drawn.text().model_dump_json())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def sorted_out(tmp_path_factory):
    """A folder of every kind of file, and what the command, with the real OCR, makes of it."""
    top = tmp_path_factory.mktemp("dedup")
    (images := top / "in" / "deep").mkdir(parents=True)
    save(ONE, top / "in/a.png")
    save(poster(headline="2023: 78%"), top / "in/<b>&.png")
    save(ONE.scaled(0.7), images / "small.jpg")
    shutil.copy(images / "small.jpg", images / "small2.jpg")
    shutil.copy(top / "in/a.png", images / "same.png")
    ONE.image.save(images / "webp.jpg", "WEBP", lossless=True)
    for colour in ("red", "white"):
        Image.new("RGB", (300, 300), colour).save(images / f"{colour}.png")
    (images / "error.png").write_text("<!doctype html><html><h1>Not found</h1></html>")
    before = contents(top / "in")
    done = run("dedup", "./in", "--json", "--store", "store", "--html", "sheet.html", "--workers", 2, cwd=top)
    assert contents(top / "in") == before
    return top, json.loads(done.stdout)


def test_every_file_is_kept_or_a_copy_or_rejected(sorted_out):
    assert sorted_out[1] == {
        "kept": ["./in/<b>&.png", "./in/a.png"],
        "duplicates": [
            {"path": "./in/deep/same.png", "of": "./in/a.png", "reason": "identical"},
            {"path": "./in/deep/small.jpg", "of": "./in/a.png", "reason": "rescaled"},
            {"path": "./in/deep/small2.jpg", "of": "./in/a.png", "reason": "rescaled"},
            {"path": "./in/deep/webp.jpg", "of": "./in/a.png", "reason": "same-pixels"},
        ],
        "rejected": [
            {"path": "./in/deep/error.png", "reason": "not-an-image"},
            {"path": "./in/deep/red.png", "reason": "blank"},
            {"path": "./in/deep/white.png", "reason": "blank"},
        ],
    }


def test_the_same_bytes_or_pixels_are_read_once(sorted_out):
    assert len(list((sorted_out[0] / "store/ocr").rglob("*.json"))) == 3


def test_the_sheet_stands_alone_and_escapes_names(sorted_out):
    page = (sorted_out[0] / "sheet.html").read_text("utf-8")
    assert "./in/&lt;b&gt;&amp;.png" in page
    assert page.count("<img") == page.count('src="data:image/jpeg;base64,') == 7


def test_an_archive_and_the_papers_recipe(tmp_path):
    (folder := tmp_path / "in").mkdir()
    save(ONE, folder / "a.png", read=False)
    save(poster(headline="2023: 78%").scaled(0.9), folder / "b.png", read=False)
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, path.name)
    done = run("dedup", "all.zip", "--recipe", "paper", "--store", "store", "--workers", 1, cwd=tmp_path)
    assert done.stdout.splitlines()[-1] == "kept: 1, copies: 1, rejected: 0, families: 0"
    assert "b.png repeats all.zip" in done.stdout
    assert not (tmp_path / "store/ocr").exists()


def test_files_that_share_only_a_cover_stay(tmp_path):
    for name, headline in {"a.gif": "2021: 12%", "b.png": "2023: 78%", "c.tiff": "2023: 78%"}.items():
        ONE.image.save(tmp_path / name, save_all=True, append_images=[poster(headline=headline).image])
        (tmp_path / f"{name}.json").write_text(ONE.text().model_dump_json())
    found = json.loads(run("dedup", ".", "--json", "--store", ".store", "--workers", 1, cwd=tmp_path).stdout)
    assert [(one["path"], one["of"]) for one in found["duplicates"]] == [("./b.png", "./c.tiff")]
    assert found["kept"] == ["./a.gif", "./c.tiff"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["empty"], "holds no images"),
        (["missing"], "does not exist"),
        (["search:ferries"], "is not a folder"),
        (["empty", "--html", "chart.png"], "ends in .html"),
        (["empty", "--html", "missing/sheet.html"], "cannot be written"),
    ],
)
def test_wrong_usage(tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    assert message in run("dedup", *arguments, "--store", "store", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(("fault", "message"), [("ctrl-c", "Interrupted"), ("dead worker", "A worker died")])
def test_an_early_end_leaves_nothing_behind(tmp_path, sorted_out, fault, message):
    (spare := tmp_path / "spare").mkdir()
    command = [COMMAND, "dedup", sorted_out[0] / "in", "--store", tmp_path / "store", "--workers", "1"]
    options = {"stderr": subprocess.PIPE, "text": True, "env": os.environ | {"TMPDIR": str(spare)}}
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        while not (
            workers := [one for one in psutil.Process(process.pid).children() if "spawn_main" in str(one.cmdline())]
        ):
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT) if fault == "ctrl-c" else workers[0].kill()
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, message in errors, "Traceback" in errors) == (1, True, False), errors
    assert not workers[0].is_running()
    assert not list(spare.glob("vqaforge-*"))
