import os
import unicodedata
from pathlib import Path

import pytest

from vqaforge.core.errors import UsageError
from vqaforge.imaging import decode
from vqaforge.infographics.collect.sources import check_sources, is_local
from vqaforge.net.guard import Access
from vqaforge.recipe import load_recipe


def test_a_folder_is_read_in_order_and_by_content(here, gather, picture, tmp_path):
    png, svg = picture(), '<?xml version="1.0"?>\n<!-- a -->\n<svg xmlns="http://www.w3.org/2000/svg"/>'
    kept = {"a/z.PNG": png, "b": picture(1, "JPEG"), "c.txt": picture(2, "WEBP"), "d.png": "<html>Gone", "e.xml": svg}
    kept |= {"empty.jpg": b"", "poster.pdf": b"%PDF-1.4"}
    others = {".a.png": png, ".git/a.png": png, "__MACOSX/a.png": png, "notes.txt": "BMW sales", "p.html": "<p><svg>"}
    here({f"pics/{name}": content for name, content in reversed((kept | others).items())})
    found = gather("pics/")
    assert list(found) == [f"pics/{name}" for name in kept]
    assert found["pics/a/z.PNG"].content == png
    assert not (tmp_path / "store").exists()


def test_names_hold_no_path_of_the_machine(here, gather, picture):
    folder = here({"pics/a/b.png": picture()})
    for source, place, name in [
        (folder / "pics", f"{folder}/pics/a/b.png", "pics/a/b.png"),
        (folder / "pics/a/b.png", f"{folder}/pics/a/b.png", "b.png"),
        (".", "./pics/a/b.png", "work/pics/a/b.png"),
        ("pics/a/..", "pics/a/../a/b.png", "pics/a/b.png"),
    ]:
        assert {at: one.origin.name for at, one in gather(source).items()} == {place: name}


def test_a_metadata_file_that_cannot_be_read_is_reported_and_its_images_go_on(here, gather, picture):
    here({"pics/a.png": picture(), "pics/metadata.csv": "picture,owner\nsee above,Port Office\n"})
    found = gather("pics")
    assert (found["pics/metadata.csv"].reason, found["pics/a.png"].origin.author) == ("bad-metadata", None)


def test_links_pipes_and_repeats(here, outcomes, picture):
    here({"pics/a/one.png": picture(), "elsewhere/two.png": picture(1)})
    Path("pics/a/loop").symlink_to("..")
    Path("pics/b").symlink_to("../elsewhere")
    Path("pics/gone.png").symlink_to("nothing")
    Path("pics/self.png").symlink_to("self.png")
    os.mkfifo("pics/pipe.png")
    os.mkfifo("pics/pipe")
    unreadable = dict.fromkeys(["pics/gone.png", "pics/pipe.png", "pics/self.png"], "unreadable-file")
    assert outcomes("pics", "pics/a/one.png", "./pics") == {"pics/a/one.png": "ok", "pics/b/two.png": "ok"} | unreadable


def test_a_name_in_another_encoding_can_be_stored(here, gather, picture):
    here({os.fsdecode(b"pics/caf\xe9.png"): picture()})
    assert [(at, one.origin.name) for at, one in gather("pics").items()] == [("pics/caf%E9.png",) * 2]


def test_a_file_beyond_the_limit(here, outcomes, picture, monkeypatch):
    monkeypatch.setattr(decode, "MAX_IMAGE_BYTES", 1000)
    here({"big.png": picture().ljust(1001), "fits.png": picture().ljust(1000)})
    assert outcomes("big.png", "fits.png") == {"big.png": "image-too-large", "fits.png": "ok"}


@pytest.mark.parametrize(
    ("image", "ocr", "belongs"),
    [
        ("set/a.png", "set/a.json", True),
        ("set/a.png", "set/a.png.json", True),
        ("set/a.png", "set/ocr/a.json", True),
        ("set/images/a.png", "set/ocr/a.json", True),
        ("set/images/val/a.png", "set/OCR/val/a.json", True),
        ("set/documents/a.png", "set/ocr_results/a.json", True),
        ("infographicsvqa_images/a.jpeg", "infographicsvqa_ocr/a.json", True),
        ("set/é.png", unicodedata.normalize("NFD", "set/é.json"), True),
        ("val_images/a.png", "train_ocr/a.json", False),
        ("set/images/a.png", "set/labels/a.json", False),
        ("set/images/val/a.png", "set/ocr/train/a.json", False),
    ],
)
def test_ocr_that_came_with_an_image(image, ocr, belongs, here, gather, picture):
    here({image: picture(), ocr: "{}"})
    for source in (image, Path(image).parent):
        assert gather(source)[image].ocr == (b"{}" if belongs else None)


def test_ocr_of_a_stem_that_two_images_share_is_for_neither(here, gather, picture):
    here({"a.png": picture(), "a.jpg": picture(1), "a.json": "1", "a.jpg.json": "2"})
    assert [one.ocr for one in gather(".").values()] == [b"2", None]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metadata.csv", "file_name,url,page,license,author,title\nin/a.png,{},{},CC BY 4.0,Port Office,Rain\n"),
        (
            "metadata.jsonl",
            '{{"file_name": "./in/a.png", "url": "{}", "page": "{}", "license": "cc-by-4.0", "author": "Port Office",'
            ' "title": "Rain"}}\n',
        ),
    ],
)
def test_a_metadata_file_gives_origins(name, text, here, gather, picture):
    url, page = "https://cdn.example/a.png", "https://www.news.example/rain"
    here({f"pics/{name}": text.format(url, page), "pics/in/a.png": picture(), "pics/in/b.png": picture(1)})
    found = gather("pics", licenses=["CC-BY"])
    assert found["pics/in/a.png"].origin.model_dump() == {
        "name": "pics/in/a.png", "url": url, "page": page, "domain": "news.example", "title": "Rain",
        "author": "Port Office", "license": "CC-BY-4.0", "license_url": None,
    }  # fmt: skip
    assert found["pics/in/b.png"].reason == "no-license"


def test_a_saved_page(here, gather, picture):
    page = """<!-- saved from url=(0025)https://news.example/rain -->
        <img src="Rain_files/a.png" srcset="https://cdn.example/big.png 2x" alt="Rainfall">
        <img src="Rain_files/b.png" data-src="https://cdn.example/b-lazy.png">
        <img src="../outside.png">"""
    files = {"Rain.html": page, "Rain_files/a.png": picture(), "Rain_files/b.png": picture(1)}
    here({f"saved/{name}": content for name, content in files.items()} | {"outside.png": picture(2)})
    found = gather("saved/Rain.html")
    assert list(found) == ["saved/Rain_files/a.png", "saved/Rain_files/b.png", "saved/Rain.html#image-3"]
    origin = found["saved/Rain_files/a.png"].origin
    assert (origin.name, origin.page, origin.title) == ("Rain_files/a.png", "https://news.example/rain", "Rainfall")
    assert found["saved/Rain.html#image-3"].reason == "missing-image"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("nowhere", "does not exist"),
        ("", "does not exist"),
        ("x" * 5000, "does not exist"),
        ("www.news.example/rain", "write https://www.news.example/rain"),
        ("empty", "holds no images"),
        ("empty/notes.txt", "lists no addresses"),
        ("table.csv", "lists no addresses"),
        ("table.json", "no column of addresses"),
        ("noise.bin", "is not UTF-8 text: it is UTF-16 or binary"),
        ("sheet.xlsx", "Save it as CSV"),
        ("cut.parquet", "damaged Parquet"),
        ("search:", "no words"),
        ("search:commons: ", "no words"),
        ("search:rain", "--contact"),
        ("search:brave:rain", "BRAVE_API_KEY"),
        ("search:google:rain", "commons, openverse, brave"),
        ("search:openverse:" + "rain " * 60, "Shorten"),
        ("ftp://files.example/a.png", "plain http"),
        ("https://me:secret@files.example/a.png", r"\*\*\*@files"),
        ("https://commons.wikimedia.org/wiki/Rain", "--contact"),
        ("http://localhost:1/", "--allow-private"),
        ("http://[::1]:1/", "--allow-private"),
    ],
    ids=lambda value: value[:20],
)
def test_sources_are_checked_without_the_network(source, said, here, names):
    here({"empty/notes.txt": "To do\n", "table.csv": "a,b\n1,2\n", "noise.bin": b"\1\2\3", "sheet.xlsx": b"PK\3\4"})
    here({"table.json": '[{"a": 1}]', "cut.parquet": b"PAR1 and no more"})
    with pytest.raises(UsageError, match=said):
        check_sources([source], Access(), load_recipe().collect)
    assert not names


def test_what_is_local():
    assert all(map(is_local, ["pics", "C:\\pics", "urls.txt", "./search:x"]))
    assert not any(map(is_local, ["https://news.example", "search:rain", "Search:brave:rain"]))
