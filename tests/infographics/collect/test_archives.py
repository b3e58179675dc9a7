import gzip
import io
import random
import tarfile
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vqaforge.core.errors import Rejected
from vqaforge.imaging import decode
from vqaforge.infographics.collect import archives as unpack
from vqaforge.infographics.collect.archives import archive_images
from vqaforge.infographics.collect.origins import CollectedImage

KINDS = ["zip", "tar", "tar.gz", "tar.bz2", "tar.xz"]


def pack(kind, files, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(out, "w", method) as archive:
            for name, content in files.items():
                archive.writestr(zipfile.ZipInfo(name), content, method)
    else:
        with tarfile.open(fileobj=out, mode=f"w:{kind[4:]}") as archive:
            for name, content in files.items():
                info = tarfile.TarInfo(name)
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


def read(data):
    return {place[2:]: getattr(one, "reason", "ok") for place, one in archive_images(io.BytesIO(data), "a", "a")}


@pytest.mark.parametrize("kind", KINDS)
def test_an_archive_reads_as_its_folder_does(kind, here, gather, picture):
    files = {"./set/images/a.png": picture(), "set/images/b": picture(1), "set/ocr/a.json": b"[1]"}
    files |= {"set/metadata.csv": b"file_name,license\nimages/b,CC0\n", "set/README": b"Pictures"}
    files |= {"__MACOSX/set/._a.png": b"\0\5", "set/.hidden.png": picture(2)}
    folder = here({f"in/pics.{kind}": pack(kind, files), "nameless": pack(kind, files)})
    for source, place in [(f"in/pics.{kind}", f"in/pics.{kind}"), ("in", f"in/pics.{kind}"), ("nameless", "nameless")]:
        found = gather(source)
        assert list(found) == [f"{place}/set/images/a.png", f"{place}/set/images/b"]
        assert [(one.content, one.ocr, one.origin.license) for one in found.values()] == [
            (picture(), b"[1]", None),
            (picture(1), None, "CC0-1.0"),
        ]
    assert next(iter(gather(folder / f"in/pics.{kind}").values())).origin.name == f"pics.{kind}/set/images/a.png"


def test_an_archive_at_an_address(site, gather, picture):
    url = site.add("/pics.zip", pack("zip", {"a.png": picture()}))
    assert gather(url)[f"{url}/a.png"].content == picture()


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_odd_names(kind, picture):
    files = dict.fromkeys(["../../up.png", "/root.png", "win\\a.png", "win/a.png", "inner.zip"], picture())
    assert read(pack(kind, files)) == {
        "up.png": "ok", "root.png": "ok", "win/a.png": "ok", "win/a.png (2)": "ok", "inner.zip": "nested-archive"
    }  # fmt: skip


@pytest.mark.parametrize(("written", "name"), [("café".encode(), "café"), ("cafés".encode("cp437"), "cafés")])
def test_a_zip_that_does_not_state_its_encoding(written, name, picture):
    assert read(pack("zip", {"xxxxx.png": picture()}).replace(b"xxxxx", written)) == {f"{name}.png": "ok"}


def test_members_that_cannot_be_read(picture):
    data = bytearray(pack("zip", {"a.png": picture(), "b.png": picture(1), "c.png": picture(2)}, zipfile.ZIP_STORED))
    data[data.index(b"PK\1\2") + 8] |= 1
    data[data.index(picture(1)) + 20] ^= 1
    assert read(data) == {"a.png": "encrypted", "b.png": "broken-archive", "c.png": "ok"}
    assert read(pack("zip", {"a.png": picture()}, zipfile.ZIP_BZIP2)) == {"a.png": "broken-archive"}
    assert read(pack("zip", {"README": b"None"})) == {"": "no-images"}
    assert read(b"7z\xbc\xaf\x27\x1c") == {"": "broken-archive"}


def test_a_link_in_a_tar_is_not_followed(here, picture):
    here({"secret.png": picture()})
    link = tarfile.TarInfo("a.png")
    link.type, link.linkname = tarfile.SYMTYPE, "secret.png"
    assert read(link.tobuf() + bytes(1024)) == {"a.png": "unreadable-file"}


@pytest.mark.parametrize("kind", ["tar", "tar.gz"])
def test_a_cut_off_tar_gives_what_it_has(kind, picture):
    noise = random.Random(1).randbytes(200_000)
    data = pack(kind, {"a.png": picture(), "b.png": picture(1) + noise, "c.png": picture(2)})
    assert read(data[:150_000]) == {"a.png": "ok", "b.png": "broken-archive", "": "broken-archive"}


def test_an_archive_that_lacks_its_end(picture):
    files = {"a.png": picture(), "b.png": picture(1)}
    assert read(pack("tar", files)[:1024]) == {"a.png": "ok", "": "broken-archive"}
    assert read(pack("zip", files)[:-30]) == {"": "broken-archive"}


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_bombs(kind, picture, monkeypatch):
    monkeypatch.setattr(decode, "MAX_IMAGE_BYTES", 2**20)
    assert read(pack(kind, {"a.png": bytes(2**20 + 1), "b.png": picture()})) == {
        "a.png": "image-too-large",
        "b.png": "ok",
    }
    monkeypatch.setattr(unpack, "ANY_RATIO_BYTES", 2**20)
    assert read(pack(kind, {f"{n}.bin": bytes(2**20) for n in range(4)})) == {"": "archive-too-large"}
    monkeypatch.setattr(unpack, "MAX_MEMBERS", 1)
    assert read(pack(kind, {"a.png": picture(), "b.png": picture()})) == {"a.png": "ok", "": "archive-too-large"}


def test_a_tar_header_that_asks_for_all_memory():
    name = tarfile.TarInfo("name")
    name.type, name.size = tarfile.GNUTYPE_LONGNAME, 2**29
    assert read(gzip.compress(name.tobuf(tarfile.GNU_FORMAT) + bytes(2048))) == {"": "archive-too-large"}


@settings(max_examples=150)
@given(st.sampled_from(KINDS[:4]), st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 255)), max_size=4))
def test_any_damage_gives_images_or_rejects(picture, kind, changes):
    data = bytearray(pack(kind, {"a.png": picture(), "a.json": b"{}", "b/c.png": picture(1)}))
    for at, value in changes:
        data[at % len(data)] = value
    items = list(archive_images(io.BytesIO(data), "a", "a"))
    assert items
    assert all(isinstance(one, CollectedImage | Rejected) for _, one in items)
