"""One article, as a page and in each kind of dump."""

import base64
import bz2
import json
import re
import unicodedata
from email.mime.image import MIMEImage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from functools import partial
from urllib.parse import quote

import pytest
from libzim.writer import Creator, Hint, Item, StringProvider

import vqaforge
from helpers import record, section, table
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.wiki.sources import zim
from vqaforge.wiki.sources.assets import with_images
from vqaforge.wiki.sources.files import list_files
from vqaforge.wiki.sources.read import read_pages

URL = "https://de.wikipedia.org/wiki/Hafenliga"
TABLES = [
    (["Vereine", "Nord"], ["Verein", "Plätze"], [["Tarn <1>", "1.250"], ["Velmo", "980"]]),
    (["Vereine", "Süd"], ["Verein", "Plätze"], [["Orla", "2.400"], ["Kelp", "75"]]),
    (["Vereine"], ["Jahr", "Meister"], [["2030", "Tarn"], ["2031", "Orla"]]),
]


def markup(header, rows):
    return table(header, *([cell.replace("<", "&lt;") for cell in row] for row in rows))


HTML = "".join(
    section(path[0]) + (section(path[1], level=3) if path[1:] else "") + markup(*grid) for path, *grid in TABLES
)
WTABHTML = [
    json.dumps({"index": at, "title": "Hafenliga", "url": URL, "wikidata": "Q7", "aspects": path, "html": bare})
    for at, (path, *grid) in enumerate(TABLES)
    for bare in [markup(*grid).replace(' class="wikitable"', "")]
]
STRUCTURED = [
    {
        "identifier": f"{'.'.join(path).lower()}_table1",
        "headers": [[{"value": text} for text in header]],
        "rows": [[{"value": text} for text in row] for row in rows],
    }
    for path, header, rows in TABLES
]


class Entry(Item):
    def __init__(self, path, content, mimetype="text/html"):
        super().__init__()
        self.get_path, self.get_title = lambda: path, lambda: path.rpartition("/")[2]
        self.get_mimetype, self.get_contentprovider = lambda: mimetype, lambda: StringProvider(content)
        self.get_hints = lambda: {Hint.FRONT_ARTICLE: mimetype == "text/html"}


def write_zim(path, html):
    footer = f'<a href="{URL}?oldid=42">Wikipedia</a> <a href="https://creativecommons.org/licenses/by-sa/3.0/">CC</a>'
    with Creator(path) as creator:
        creator.add_metadata("Language", "deu")
        creator.add_item(Entry("A/Hafenliga", html + footer))
        creator.add_item(Entry("I/Fänge.png.webp", b"picture", "image/webp"))
        creator.add_redirection("A/Liga", "Liga", "A/Hafenliga", {})
    return path


def pages(path):
    attach = partial(with_images, keep=bytes.decode)
    return [page for file in list_files([path]) for _, page in read_pages(file, attach=attach)]


def grids(path):
    return [one.to_json() for one in vqaforge.read_tables(path)]


def test_an_article_gives_the_same_tables_from_every_kind_of_dump(tmp_path):
    (tmp_path / "page.html").write_text(f'<html lang="de">{HTML}', "utf-8")
    (tmp_path / "html.ndjson").write_text(record("Hafenliga", HTML, url=URL), "utf-8")
    (tmp_path / "structured.json").write_text(json.dumps({"name": "Hafenliga", "url": URL, "tables": STRUCTURED}))
    (tmp_path / "de.jsonl.bz2").write_bytes(bz2.compress("\n".join(reversed(WTABHTML)).encode()))
    write_zim(tmp_path / "de.zim", HTML)
    expected = grids(tmp_path / "page.html")
    assert [(one["section"], one["rows"][0][1]["value"]) for one in expected] == [
        (["Vereine", "Nord"], 1250),
        (["Vereine", "Süd"], 2400),
        (["Vereine"], "Tarn"),
    ]
    assert [grids(path) for path in tmp_path.iterdir()] == [expected] * 5


def test_wtabhtml_keeps_an_article_whole_across_a_broken_line_and_apart_from_the_next(tmp_path):
    other = json.dumps({"title": "Velmo", "caption": "<b>Quays", "html": "<table><tr><th>A<th>B<tr><td>1<td>2</table>"})
    (dump := tmp_path / "de.jsonl").write_text("\n".join([WTABHTML[0], "{broken", *WTABHTML[1:], other]))
    broken, first, second = pages(dump)
    assert broken.reason == "broken-line"
    assert (first.html.count("<table"), first.document.item, first.whole) == (3, "Q7", False)
    assert second.document.title == "Velmo"
    with pytest.warns(UserWarning, match="broken-line"):
        assert grids(dump)[3]["caption"] == "<b>Quays"


def test_a_zim_archive_gives_its_articles_with_their_images_whole_or_in_parts(tmp_path):
    whole = write_zim(tmp_path / "de.zim", HTML + '<img src="../I/F%C3%A4nge.png.webp"><img src="../I/gone.png">')
    [page] = pages(whole)
    document = page.document
    assert (document.title, document.language, document.url) == ("Hafenliga", "de", URL)
    assert (document.revision, document.license) == (42, "CC-BY-SA-3.0")
    assert page.images == {"../I/F%C3%A4nge.png.webp": "picture"}
    content = whole.read_bytes()
    (parts := tmp_path / "parts").mkdir()
    (parts / "de.zimaa").write_bytes(content[:2200])
    (parts / "de.zimab").write_bytes(content[2200:])
    assert pages(parts) == pages(parts / "de.zim") == pages(parts / "de.zimab") == [page]
    (parts / "de.zimab").unlink()
    with pytest.raises(VqaforgeError, match="all of its parts"):
        pages(parts)


def test_without_libzim_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(zim, "find_spec", lambda _: None)
    with pytest.raises(VqaforgeError, match="pip install libzim"):
        pages(write_zim(tmp_path / "de.zim", HTML))


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (bz2.compress(b'<mediawiki xmlns="x"><page><text>{| class="wikitable"'), "Enterprise, WTabHTML or Kiwix ZIM"),
        (b'[\n{"type":"item","id":"Q1"},\n{"type":"item","id":"Q2"}\n]', "--wikidata"),
    ],
)
def test_a_dump_without_rendered_articles_names_what_works(tmp_path, content, advice):
    (tmp_path / "dump").write_bytes(content)
    [rejected] = pages(tmp_path / "dump")
    assert isinstance(rejected, Rejected)
    assert advice in rejected.detail


@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
@pytest.mark.parametrize(
    "image",
    [
        '<img src="./Säby_files/Fänge.png">',
        unicodedata.normalize("NFD", '<img src="./Säby_files/Fänge.png">'),
        f'<img src="{quote("Säby_files/Fänge.png")}?v=2" srcset="//upload.example.org/large.png 2x">',
        '<img src="data:image/gif;base64,AAAA" data-src="https://upload.example.org/a/ab/F%C3%A4nge.png">',
        '<img src="Säby_files\\Fänge.png">',
        f'<img src="data:image/png;base64,{base64.b64encode(b"picture").decode()}">',
    ],
)
def test_a_saved_page_finds_its_image(tmp_path, image, on_disk):
    (file := tmp_path / unicodedata.normalize(on_disk, "Säby_files/Fänge.png")).parent.mkdir()
    file.write_bytes(b"picture")
    (tmp_path / "Säby.html").write_text(image, "utf-8")
    assert list(pages(tmp_path)[0].images.values()) == ["picture"]


def test_a_saved_page_reads_no_file_outside_its_folder(tmp_path):
    (secret := tmp_path / "secret.png").write_bytes(b"secret")
    (folder := tmp_path / "saved").mkdir()
    (folder / "link.png").symlink_to(secret)
    addresses = ["../secret.png", "%2e%2e/secret.png", secret, secret.as_uri(), "link.png", "a%00b", "x" * 5000]
    (folder / "page.html").write_text("".join(f'<img src="{address}">' for address in addresses))
    assert pages(folder)[0].images == {}


def test_a_page_saved_as_one_file_keeps_its_images(tmp_path):
    message = MIMEMultipart("related")
    message.attach(MIMEText(f'<html lang="de">{HTML}<img src="//upload.example.org/F%C3%A4nge.png">', "html", "utf-8"))
    message.attach(MIMEImage(b"picture", "png"))
    for part, address in zip(message.get_payload(), (URL, "https://upload.example.org/F%C3%A4nge.png"), strict=True):
        part["Content-Location"] = address
    (tmp_path / "Hafenliga.mhtml").write_bytes(re.sub(b"\n", b"\r\n", message.as_bytes()))
    [page] = pages(tmp_path)
    assert (page.document.url, list(page.images.values()), len(grids(tmp_path))) == (URL, ["picture"], 3)
