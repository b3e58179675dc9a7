import json
import os
from contextlib import suppress
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from helpers import ROOT, needs
from standin.textract import reply_of
from vqaforge.core.errors import Rejected
from vqaforge.ocr.given import given_text
from vqaforge.ocr.obtain import has_text, ocr_image
from vqaforge.recipe import load_recipe
from vqaforge.store.opening import open_store

SIZE = (400, 200)
LINES = [[("Cafés", (200, 100, 260, 120)), ("1,234.5%", (270, 100, 380, 120))], [("007", (10, 10, 50, 30))]]
REPLY = reply_of(SIZE, *LINES)
BLOCKS = REPLY["Blocks"]
BY_KIND = {kind: [block for block in BLOCKS if block["BlockType"] == kind] for kind in ("PAGE", "LINE", "WORD")}
OTHER_PAGE = reply_of(SIZE, [("overleaf", (0, 0, 9, 9))])


def read(found, size=SIZE):
    return given_text(json.dumps(found).encode(), size)


def lines(text):
    return [[(word.text, word.box) for word in line] for line in text.lines()]


OWN = read(REPLY).model_dump() | {"engine": "rapidocr"}


@pytest.mark.parametrize(
    "found",
    [
        REPLY,
        [REPLY],
        [{"Blocks": BLOCKS[:2], "NextToken": "more"}, {"Blocks": BLOCKS[2:]}],
        [REPLY, OTHER_PAGE],
        {"Blocks": [*(b | {"Page": 2} for b in OTHER_PAGE["Blocks"][1:]), *(b | {"Page": 1} for b in BLOCKS)]},
        {"Blocks": [*BLOCKS, {"BlockType": "QUERY", "Query": {"Text": "Total?"}}, {"BlockType": "CELL", "Text": None}]},
        BLOCKS,
        BY_KIND,
        dict(reversed(BY_KIND.items())),
        OWN,
    ],
)
def test_each_form_is_used_in_its_own_order(found):
    text = read(found)
    assert (text.engine, text.size, lines(text)) == ("given", SIZE, LINES)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_only_utf_8_is_read(encoding):
    saved = json.dumps(REPLY, ensure_ascii=False)
    assert lines(given_text(saved.encode("utf-8-sig"), SIZE)) == LINES
    with pytest.raises(Rejected, match="ocr-file-damaged: The image's OCR file is not UTF-8"):
        given_text(saved.encode(encoding), SIZE)


@pytest.mark.parametrize("found", [REPLY, OWN])
def test_boxes_follow_a_scaled_image(found):
    assert read(found, (200, 100)).words[0].box == (100, 50, 130, 60)


def test_lines_alone_are_cut_into_words_and_a_page_alone_is_empty():
    first, second, _ = read({"Blocks": BY_KIND["LINE"]}).words
    assert (first.text, second.text, first.box[0], second.box[2]) == ("Cafés", "1,234.5%", 200, 380)
    assert read({"PAGE": BY_KIND["PAGE"]}).words == ()


@pytest.mark.parametrize(
    "content",
    [
        b'{"url": "https://example.org/a.png", "key": "000000012", "status": "success", "width": 400, "exif": "{}"}',
        b'{"engine": "bing", "words": ["harbour"]}',
        b'{"caption": "Blocks", "url": "https://exa',
        b"[]",
        b"\xff\xd8\xff",
    ],
)
def test_other_files_are_ignored(content):
    assert given_text(content, SIZE) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(REPLY)[:300], "line 1"),
        (json.dumps(OWN)[:100], "line 1"),
        (str(REPLY), "double quotes"),
        ('{"Blocks": ' + "[" * 100_000, "recursion"),
        (json.dumps({"Blocks": BLOCKS[:-1]}), "not there"),
        (json.dumps({"Blocks": [{"BlockType": "WORD", "Text": "x"}]}), "BoundingBox"),
        (json.dumps(reply_of((1, 1), *LINES)), "less than or equal to 2"),
        (json.dumps({"DocumentMetadata": {}, "JobStatus": "IN_PROGRESS"}), "no list of Blocks"),
        (json.dumps(OWN | {"format": 2}), "format"),
        (json.dumps(OWN | {"size": [200, 400]}), "200 × 400 px"),
        (json.dumps(OWN).replace("007", "0 7"), "not one word"),
        (json.dumps(OWN).replace("0.985", "NaN"), "confidence"),
    ],
    ids=range(12),
)
def test_a_damaged_file_is_refused_with_cause_and_remedy(content, cause):
    with pytest.raises(Rejected, match=f"ocr-file-damaged: .*{cause}.*ocr.given=false"):
        given_text(content.encode(), SIZE)


KEYS = st.sampled_from(["BlockType", "Id", "Text", "Confidence", "Geometry", "Relationships", "Page", "BoundingBox"])
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=4) | st.sampled_from(["WORD", "LINE", "PAGE"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2),
    max_leaves=4,
)


@given(st.integers(0, len(BLOCKS) - 1), KEYS, VALUES)
def test_any_change_gives_sound_words_or_a_reject(at, key, value):
    with suppress(Rejected):
        for word in read({"Blocks": [*BLOCKS[:at], BLOCKS[at] | {key: value}, *BLOCKS[at + 1 :]]}).words:
            left, top, right, bottom = word.box
            assert word.text.split() == [word.text] and 0 <= word.confidence <= 1
            assert 0 <= left <= right <= SIZE[0] and 0 <= top <= bottom <= SIZE[1]


def test_a_given_file_spares_the_engine_unless_the_recipe_says_otherwise(textract, tmp_path):
    Image.new("RGB", SIZE).save(file := BytesIO(), "PNG")
    content, reply = file.getvalue(), json.dumps(REPLY).encode()
    using, ignoring = (load_recipe("default", ["ocr.engine=textract", f"ocr.given={x}"]).ocr for x in ("true", "false"))
    assert has_text(content, using, open_store(tmp_path), reply) and has_text(
        content, using, open_store(tmp_path), reply[:200]
    )
    assert lines(ocr_image(content, using, open_store(tmp_path), reply)) == LINES and not textract.documents
    assert not has_text(content, ignoring, open_store(tmp_path), reply) and not has_text(
        content, using, open_store(tmp_path), b"{}"
    )
    assert ocr_image(content, ignoring, open_store(tmp_path), reply[:200]).engine == "textract"
    assert lines(ocr_image(content, using, open_store(tmp_path), reply)) == LINES


def test_infographicvqa_s_own_file():
    folder = ROOT / os.environ.get("VQAFORGE_CORPUS", "../shared/corpus") / "infovqa" / "ocr"
    for path in needs(list(folder.glob("*.json")), "OCR files in $VQAFORGE_CORPUS/infovqa/ocr"):
        text = given_text(path.read_bytes(), (1000, 4000))
        expected = [line["Text"] for line in json.loads(path.read_bytes())["LINE"]]
        assert [" ".join(word.text for word in line) for line in text.lines()] == expected
