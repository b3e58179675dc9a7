"""Releases to export, with text that every format has to keep as text."""

import json
import shutil
from io import BytesIO

from PIL import Image
from reviewing import KEPT, reworded, wiki_release

from vqaforge.core.digest import digest_file
from vqaforge.export.formats import export_release
from vqaforge.release.versions import open_release

TITLE = '=Åland: "x" | <b>[a](b)</b>\n--- {{7*7}} """ 😀'
WORDING = '=HYPERLINK("x"), {prompt} or\u2028"this"?'
OPTIONS = ("-5", "+7", "@home", "12e3")
URL = "https://example.org/water.png?a=1,2"


def edited(release, folder, name, change):
    """A copy in which `change` has altered the lines of one file, with checksums to match."""
    shutil.copytree(release.path, folder)
    (folder / name).write_text("".join(json.dumps(one) + "\n" for one in change(lines_of(folder / name))))
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["files"][name] = digest_file(folder / name)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return open_release(folder)


def wiki(store):
    """Four questions on a table and a picture. The last is alone in the test split, and on an article of its own."""
    source = open_release(KEPT / "format-3")
    questions = list(source.questions())
    credit = {"title": TITLE, "url": "https://example.org/wiki/A_(b)", "revision": 77, "license": "CC-BY-SA-4.0"}
    document = questions[0].document.model_copy(update=credit)
    odd = reworded(source, questions[0], WORDING, options=OPTIONS, split="test", document=document)
    release = wiki_release(store, source, [*questions, odd])
    terms = {"author": "Ana *Lind*", "license": "CC-BY-4.0", "source": "https://example.org/File:L.png", "free": True}

    def credited(figures):
        return [one | terms | {"document": article} for one in figures for article in (one["document"], credit)]

    return edited(release, store / "wiki", "figures.jsonl", credited)


def infographics(store):
    """Three questions on one poster."""
    credit = {"url": URL, "page": "https://example.org/water", "author": "@Ode & Co"}
    return edited(open_release(KEPT / "format-4"), store / "posters", "images.jsonl", lambda old: [old[0] | credit])


def exported(release, format, tmp_path, split=None):
    """Its folder, moved after it was written, since it has to stand alone."""
    folder = export_release(release, format, tmp_path / "first place", split).folder
    return folder.rename(tmp_path / f"{release.manifest.name} as {format}")


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def pixels(image):
    return (Image.open(BytesIO(image)) if isinstance(image, bytes) else image).convert("RGB").tobytes()
