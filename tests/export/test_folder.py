"""What holds for every export: its folder, its attribution, and the command."""

import json
import shutil

import pytest
from export.made import TITLE, edited, exported
from markdown_it import MarkdownIt
from reviewing import KEPT, image_release
from selectolax.lexbor import LexborHTMLParser

from helpers import run
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.export import formats
from vqaforge.export.formats import FORMATS, export_release, format_named
from vqaforge.release.versions import open_release


def fitting(kind):
    return [name for name, one in FORMATS.items() if one.kind in (None, kind)]


def content_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def credits_of(folder):
    page = LexborHTMLParser(MarkdownIt().enable("table").render((folder / "ATTRIBUTION.md").read_text("utf-8")))
    return [[cell.text() for cell in row.css("td")] for row in page.css("tbody tr")], page


@pytest.mark.parametrize("format", fitting("wiki"))
def test_articles_and_pictures_are_credited_as_text(format, wiki, tmp_path):
    rows, page = credits_of(exported(wiki, format, tmp_path, "test"))
    picture = ["Landings chart.png", "bf614b096e66c24e79a8.png", "Ana *Lind*", "CC-BY-4.0"]
    assert rows == [[TITLE.replace("\n", " "), "77", "CC-BY-SA-4.0"], picture]
    links = [link.attributes["href"] for link in page.css("a")]
    assert links == ["https://example.org/wiki/A_%28b%29", "https://example.org/File:L.png"]


@pytest.mark.parametrize("format", fitting("infographics"))
def test_infographics_are_credited(format, posters, tmp_path):
    [row], _ = credits_of(exported(posters, format, tmp_path))
    assert row[2:] == ["@Ode & Co", "CC0-1.0"]


def test_the_images_in_snapshots_are_credited_where_they_are_exported(tmp_path):
    source = open_release(KEPT / "format-2")
    shown = {"name": "Flag.svg", "author": "Bo", "license": "Fair use", "free": False}
    name = next(source.questions()).snapshot.images
    release = edited(source, tmp_path / "release", name, lambda _: [[shown]])
    assert "not free: 1" in export_release(release, "hf", tmp_path / "hf").warnings[0]
    assert ["Flag.svg", "", "Bo", "Fair use (non-free)"] in credits_of(tmp_path / "hf")[0]
    assert export_release(release, "chat", tmp_path / "chat").warnings == []


@pytest.mark.parametrize("kept", ["1", "2", "3", "4", "5-wiki", "5-infographics"])
def test_every_release_format_exports_the_same_bytes_twice_and_names_no_path(kept, tmp_path):
    release = open_release(KEPT / f"format-{kept}")
    for format in fitting(release.manifest.kind):
        first, second = (content_of(export_release(release, format, tmp_path / format / n).folder) for n in "12")
        assert first == second
        assert not any(str(path).encode() in file for file in first.values() for path in (tmp_path, KEPT))


def test_images_without_questions_go_only_where_they_fit(tmp_path):
    release = image_release(tmp_path, images=2, asked=0)
    for format in ("huggingface", "croissant", "infographicvqa", "urls"):
        assert export_release(release, format, tmp_path / format).images == 2
    for format in ("lmms-eval", "inspect", "chat", "csv"):
        with pytest.raises(UsageError, match=r"has no questions.\n.*huggingface"):
            export_release(release, format, tmp_path / format)


def test_names_of_formats(wiki, posters):
    names = {"HF": "huggingface", "parquet": "huggingface", "inspect_ai": "inspect", "lmms_eval": "lmms-eval"}
    assert {name: format_named(name, wiki) for name in names} == names
    assert [format_named("paper", one) for one in (wiki, posters)] == ["wikimixqa", "infographicvqa"]
    for name, cause in (("urls", "cannot hold a release of the kind wiki"), ("xlsx", "no format"), ("", "no format")):
        with pytest.raises(UsageError, match=f"{cause}.*\n.*wikimixqa"):
            format_named(name, wiki)


def test_nothing_is_overwritten(wiki, tmp_path, monkeypatch):
    (tmp_path / "full").mkdir()
    (tmp_path / "full" / "README.md").write_text("mine")
    (tmp_path / "here").mkdir()
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for out in (tmp_path / "full", tmp_path / "full" / "README.md", wiki.path / "export", "."):
        with pytest.raises(UsageError, match="--out"):
            export_release(wiki, "csv", out)
    with pytest.raises(VqaforgeError, match="cannot be written"):
        export_release(wiki, "csv", tmp_path / "full" / "README.md" / "below")
    assert list(content_of(tmp_path).values()) == [b"mine"]
    assert (export_release(wiki, "csv", tmp_path / "empty").folder / "questions.csv").is_file()


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_an_export_that_fails_leaves_nothing(fault, wiki, tmp_path, monkeypatch):
    def card(*_):
        assert not (tmp_path / "out").exists()
        raise fault

    monkeypatch.setattr(formats, "card", card)
    with pytest.raises((VqaforgeError, KeyboardInterrupt)):
        export_release(wiki, "huggingface", tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_an_altered_release_is_refused(wiki, tmp_path):
    copy = shutil.copytree(wiki.path, tmp_path / "copy")
    next(copy.glob("evidence/*.html")).write_text("<table></table>")
    with pytest.raises(VqaforgeError, match=r"altered \(evidence/\w+.html"):
        export_release(open_release(copy), "csv", tmp_path / "out")
    moved = edited(wiki, tmp_path / "moved", "questions.jsonl", lambda old: [old[0] | {"split": "../up"}])
    with pytest.raises(VqaforgeError, match="a split named"):
        export_release(moved, "chat", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.heavy
def test_the_command(wiki, tmp_path):
    done = run("export", wiki.path, "--format", "hf", "--split", "TEST", "--json", cwd=tmp_path)
    folder = tmp_path / f"set-{wiki.manifest.version}-huggingface-test"
    about = {"export": str(folder), "format": "huggingface", "version": wiki.manifest.version}
    assert json.loads(done.stdout) == about | {"questions": 1, "splits": {"test": 1}, "images": 0, "warnings": []}
    assert [path.name for path in folder.glob("data/*")] == ["test-00000-of-00001.parquet"]
    refused = run("export", wiki.path, "--format", "csv", "--split", "val", status=2, cwd=tmp_path)
    assert "Its splits: train, test." in refused.stderr
