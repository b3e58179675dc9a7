import base64
import json
import re
import shutil

import pyarrow.parquet as pq
import pytest
from export.made import exported
from PIL import Image, PngImagePlugin

from vqaforge.core.digest import digest_file
from vqaforge.release.versions import open_release

AUTHOR = "Ann Lee of Harbour Road"


@pytest.fixture(scope="module")
def signed(posters, tmp_path_factory):
    """A release whose image holds its author's name, as those did that were stored with their metadata."""
    folder = shutil.copytree(posters.path, tmp_path_factory.mktemp("signed") / "release")
    [image], info = posters.images(), PngImagePlugin.PngInfo()
    info.add_text("Author", AUTHOR)
    Image.open(posters.file(image.file)).save(folder / image.file, pnginfo=info)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["files"][image.file] = digest_file(folder / image.file)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return open_release(folder)


def contents(path):
    if path.suffix == ".parquet":
        return repr(pq.read_table(path).to_pylist()).encode()
    return b"".join(map(base64.b64decode, re.findall(rb"base64,([\w+/=]+)", path.read_bytes()))) or path.read_bytes()


@pytest.mark.parametrize("form", ["huggingface", "croissant", "lmms-eval", "inspect", "chat", "infographicvqa", "csv"])
def test_no_export_holds_an_images_metadata(signed, form, tmp_path):
    everything = b"".join(contents(path) for path in exported(signed, form, tmp_path).rglob("*") if path.is_file())
    assert b"IHDR" in everything and AUTHOR.encode() not in everything
