import bz2
import gzip
import io
import json
import lzma
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vqaforge
from helpers import record, table
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.core.json_records import read_records
from vqaforge.wiki.sources.files import list_files
from vqaforge.wiki.sources.html import page_from_html
from vqaforge.wiki.sources.json_dumps import enterprise_page
from vqaforge.wiki.sources.read import read_pages

TABLE = table(["Club", "Pts"], ["Málmö–Süd", 9])
LINES = f"{record('Één', TABLE)}\n{record('Two', TABLE)}\n"


def tar_gz(content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo("wiki_0.ndjson")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def read(tmp_path, content, name="dump.ndjson"):
    (tmp_path / name).write_bytes(content)
    return [page.reason if isinstance(page, Rejected) else page for _, page in read_pages(tmp_path / name)]


RECORDS = [json.loads(line) for line in LINES.splitlines()]
SAVED = {
    "plain": LINES.encode(),
    "gz": gzip.compress(LINES.encode()),
    "bz2": bz2.compress(LINES.encode()),
    "tar.gz": tar_gz(LINES.encode()),
    "bom-crlf": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "cr": LINES.replace("\n", "\r").encode(),
    "no-last-newline": LINES.strip().encode(),
    "xz": lzma.compress(LINES.encode()),
    "array": json.dumps(RECORDS, indent=2).encode(),
    "indented": "\n".join(json.dumps(one, indent=2) for one in RECORDS).encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_dump_reads_the_same_however_it_was_saved_or_named(tmp_path, content):
    assert [(page.document.title, page.html) for page in read(tmp_path, content, "x")] == [
        ("Één", TABLE),
        ("Two", TABLE),
    ]


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [("utf-8-sig", ""), ("utf-16", "utf-8"), ("cp1252", "iso-8859-1"), ("utf-8", "")],
)
def test_a_page_reads_the_same_in_any_encoding(tmp_path, encoding, declared):
    (tmp_path / "page.html").write_bytes(f'<meta charset="{declared}">\r\n{TABLE}'.encode(encoding))
    assert vqaforge.read_tables(tmp_path)[0].rows[0][0].text == "Málmö–Süd"


@pytest.mark.parametrize("declared", ["", "utf-8"])
def test_a_page_that_is_not_in_the_encoding_that_it_declares_is_rejected(tmp_path, declared):
    (tmp_path / "page.html").write_bytes(f'<meta charset="{declared}">{TABLE}'.encode("cp1252"))
    [(_, page)] = read_pages(tmp_path / "page.html")
    assert page.reason == "wrong-encoding" and "Save it as UTF-8" in page.detail


@pytest.mark.parametrize(("encoding", "rejects"), [("utf-16", 1), ("utf-16-le", 1), ("cp1252", 2)])
def test_a_dump_in_another_encoding_is_rejected(tmp_path, encoding, rejects):
    (tmp_path / "dump").write_bytes(LINES.encode(encoding))
    pages = [page for _, page in read_pages(tmp_path / "dump")]
    assert [(page.reason, "Save it as UTF-8" in page.detail) for page in pages] == [("broken-line", True)] * rejects


def test_bad_lines_are_rejected_one_by_one(tmp_path):
    lines = [
        '{"name": "Cut',
        record("One", TABLE),
        "[]",
        '{"name": "No body"}',
        record("Talk", TABLE, namespace={"identifier": 1}),
    ]
    found = read(tmp_path, "\n".join(lines).encode())
    assert found[1].document.title == "One"
    assert [found[0], *found[2:]] == ["broken-line", "not-an-article", "not-an-article", "not-an-article"]


def test_a_line_beyond_the_limit_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr("vqaforge.wiki.sources.read.MAX_RECORD_BYTES", 500)
    first, second = read(tmp_path, f"{record('Big', 'x' * 2000)}\n{record('One', TABLE)}".encode())
    assert (first, second.document.title) == ("page-too-large", "One")


def test_half_a_surrogate_pair_becomes_a_replacement_character(tmp_path):
    [page] = read(tmp_path, rb'{"name": "A\ud83d", "article_body": {"html": "\ud83d\ude00"}}')
    assert (page.document.title, page.html) == ("A\ufffd", "😀")


@pytest.mark.parametrize("kind", ["gz", "bz2", "tar.gz"])
def test_a_cut_off_archive_is_an_error(tmp_path, kind):
    with pytest.raises(VqaforgeError, match="cut off or damaged"):
        read(tmp_path, SAVED[kind][:-6])


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0\0<", b"<mediawiki xmlns='x'>", b"just words"])
def test_other_files_are_rejected_as_such(tmp_path, content):
    assert read(tmp_path, content, "page.html") == ["unknown-format"]


@given(
    st.recursive(
        st.none() | st.integers() | st.text(max_size=3),
        lambda inner: (
            st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "identifier", "html"]), inner)
        ),
    ),
    st.sampled_from(["version", "license", "categories", "in_language", "url"]),
)
def test_an_odd_field_does_not_cost_the_article(value, field):
    line = json.dumps({**RECORDS[0], field: value}).encode()
    [(_, found)] = read_records(io.BytesIO(line), 2**20)
    assert enterprise_page(found, "en").html == TABLE


def test_folders_give_their_pages_but_not_a_browser_s_assets(tmp_path):
    for name in ("b.html", "a/c.ndjson.gz", "b_files/frame.html", ".hidden.html", "notes.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_files([tmp_path, tmp_path / "b.html"]) == [tmp_path / "a/c.ndjson.gz", tmp_path / "b.html"]


@pytest.mark.parametrize(
    "html",
    [
        """<html lang="de"><title>Hafen &amp; Liga – Wikipedia</title><script>{"wgRevisionId":42}</script>
        <link rel="canonical" href="https://de.wikipedia.org/wiki/Hafen">
        <div id="mw-normal-catlinks"><ul><li><a href="x">Liga in Velmo</a></li></ul></div>""",
        """<html about="//de.wikipedia.org/wiki/Special:Redirect/revision/42"><title>Hafen &amp; Liga</title>
        <link rel="dc:isVersionOf" href="//de.wikipedia.org/wiki/Hafen"/>
        <link rel="mw:PageProp/Category" href="./Kategorie:Liga_in_Velmo#Hafen"/>""",
    ],
    ids=["skin", "parsoid"],
)
def test_a_page_says_who_it_is(html):
    document = page_from_html(html, "file", "en").document
    assert (document.title, document.language, document.revision) == ("Hafen & Liga", "de", 42)
    assert (document.url, document.categories) == ("https://de.wikipedia.org/wiki/Hafen", ("Liga in Velmo",))


@pytest.mark.parametrize("name", ["from_json_api.html", "K\udcf6ln.html"])
def test_a_page_s_file_name_does_not_decide_how_it_is_read(tmp_path, name):
    [page] = read(tmp_path, f'<script>a={{"b":"c"}}</script>{TABLE}'.encode(), name)
    assert TABLE in page.html
