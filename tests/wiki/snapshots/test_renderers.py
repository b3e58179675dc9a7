"""Finding a renderer, and living with a broken one. Shell scripts play the programs."""

import tempfile

import psutil
import pytest

from vqaforge.core.document import Document, Page
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.wiki.snapshots.renderers import Renderer, find_renderer
from vqaforge.wiki.snapshots.take import take_snapshot

pytestmark = pytest.mark.heavy
PAGE = Page(Document("Cup", "en"), "<p>Text</p>")


def program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("VQAFORGE_CHROMIUM", raising=False)
    return tmp_path


def test_auto_prefers_a_wkhtmltoimage_that_works(path):
    chromium = Renderer("chromium", program(path / "google-chrome", "echo Google Chrome 140.0.1.2"), "140.0.1.2")
    assert find_renderer("auto") == chromium
    program(path / "wkhtmltoimage", "exit 127")
    assert find_renderer("auto") == chromium
    found = program(path / "wkhtmltoimage", "echo wkhtmltoimage 0.12.6")
    assert (find_renderer("auto"), find_renderer("chromium")) == (Renderer("imgkit", found, "0.12.6"), chromium)


def test_the_setting_names_chromium(path, monkeypatch):
    program(path / "chromium", "echo Chromium 1.0")
    monkeypatch.setenv("VQAFORGE_CHROMIUM", program(path / "my browser", "echo Chromium 2.0"))
    assert find_renderer("chromium").version == "2.0"
    monkeypatch.setenv("VQAFORGE_CHROMIUM", "absent")
    with pytest.raises(VqaforgeError, match="VQAFORGE_CHROMIUM names absent"):
        find_renderer("chromium")


def test_without_a_renderer_the_error_says_what_to_install(path, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda _: None)
    with pytest.raises(VqaforgeError, match=r"install wkhtmltopdf.* or Chromium"):
        find_renderer("auto")


@pytest.mark.parametrize("name", ["imgkit", "chromium"])
@pytest.mark.parametrize(
    ("script", "seconds", "message"),
    [
        ("echo no fonts >&2; exit 3", 60, "snapshot-failed: .*no fonts"),
        ("exit 0", 60, "snapshot-failed"),
        ('sleep 600 & echo $! > "$0.pid"; wait', 2, "snapshot-timeout"),
    ],
)
def test_a_broken_renderer_gives_a_reject_and_leaves_nothing(tmp_path, monkeypatch, name, script, seconds, message):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with pytest.raises(Rejected, match=message):
        take_snapshot(PAGE, [], {}, {}.get, Renderer(name, program(tmp_path / "fake", script), "1.0"), seconds)
    assert list(scratch.iterdir()) == []
    if "sleep" in script and psutil.pid_exists(child := int((tmp_path / "fake.pid").read_text())):
        assert not any(one.info["cmdline"] for one in psutil.process_iter(["cmdline"]) if one.pid == child)
