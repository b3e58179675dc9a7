import json
import os
from io import BytesIO

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw

from helpers import ROOT, needs
from standin.textract import reply_of
from vqaforge.core.digest import digest_bytes
from vqaforge.core.errors import Rejected, UsageError, VqaforgeError
from vqaforge.core.image_metadata import without_metadata
from vqaforge.ocr import obtain
from vqaforge.ocr.obtain import check_engine, has_text, ocr_image
from vqaforge.recipe import load_recipe
from vqaforge.store.opening import open_store

pytestmark = pytest.mark.heavy
SETTINGS = load_recipe("default", ["ocr.engine=textract"]).ocr


def png(image):
    image.save(file := BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


BLANK = png(Image.new("RGB", (800, 400), "white"))


def columns(*_):
    """Two columns, listed row by row as Textract does."""
    left = [[("Harbour", (20, 20, 120, 40)), ("dues", (130, 20, 190, 40))], [("rose", (20, 46, 80, 66))]]
    right = [[("Ferry", (500, 20, 570, 40))], [("fares", (500, 46, 570, 66))]]
    return reply_of((800, 400), left[0], right[0], left[1], right[1])


def test_words_come_in_reading_order_and_are_paid_for_once(textract, tmp_path, monkeypatch):
    textract.respond = columns
    check_engine(SETTINGS)
    assert not has_text(BLANK, SETTINGS, open_store(tmp_path)) and not textract.documents
    text = ocr_image(BLANK, SETTINGS, open_store(tmp_path))
    assert [[word.text for word in line] for line in text.lines()] == [
        *(["Harbour", "dues"], ["rose"], ["Ferry"], ["fares"])
    ]
    assert (text.engine, text.words[1].box, text.words[1].confidence) == ("textract", (130, 20, 190, 40), 0.985)
    [kept] = (json.loads(path.read_text()) for path in tmp_path.glob("ocr/textract-replies/*/*"))
    assert kept["format"] == 1 and len(kept["reply"]["Blocks"]) == 10
    monkeypatch.setattr(obtain, "ENGINE_VERSION", obtain.ENGINE_VERSION + 1)
    assert has_text(BLANK, SETTINGS, open_store(tmp_path)) and ocr_image(BLANK, SETTINGS, open_store(tmp_path)) == text
    assert textract.documents == [BLANK]
    assert not has_text(BLANK, load_recipe("default").ocr, open_store(tmp_path))


@pytest.mark.parametrize(("height", "requests"), [(400, 1), (13_000, 2)])
def test_metadata_is_not_sent_and_replies_keep_the_key_of_the_whole_file(textract, tmp_path, height, requests):
    (exif := Image.Exif())[ExifTags.Base.Artist] = "Ada Wexmoor"
    Image.new("RGB", (60, height), "white").save(file := BytesIO(), "JPEG", exif=exif, comment="Wexmoor's house")
    ocr_image(file.getvalue(), SETTINGS, open_store(tmp_path))
    assert [b"Wexmoor" in sent for sent in textract.documents] == [False] * requests
    replies = tmp_path.glob("ocr/textract-replies/*/*")
    assert {path.name.partition("-")[0] for path in replies} == {digest_bytes(file.getvalue())}


def test_damaged_entries_are_done_again(textract, tmp_path):
    textract.respond = columns
    text = ocr_image(BLANK, SETTINGS, open_store(tmp_path))
    for path in tmp_path.rglob("*.json"):
        path.write_bytes(path.read_bytes()[:90])
    assert not has_text(BLANK, SETTINGS, open_store(tmp_path))
    assert ocr_image(BLANK, SETTINGS, open_store(tmp_path)) == text and len(textract.documents) == 2


def bars(_, image):
    """Reads each grey bar as a word, which is its shade."""
    grey = np.asarray(image.convert("L"))
    along = int(grey.shape[1] > grey.shape[0])
    strip = grey[50] if along else grey[:, 50]
    edges = np.flatnonzero(np.diff(strip < 230, prepend=False, append=False)).reshape(-1, 2).tolist()
    boxes = [(a, 20, b, 80) if along else (20, a, 80, b) for a, b in edges]
    shades = [round(np.median(strip[a:b]) / 4) for a, b in edges]
    return reply_of(image.size, *([(str(shade), box)] for shade, box in zip(shades, boxes, strict=True)))


@pytest.mark.parametrize("wide", [False, True])
def test_a_long_image_goes_in_tiles_with_no_word_lost_or_doubled(textract, tmp_path, wide):
    image, starts = Image.new("RGB", (120, 13_000), "white"), range(30, 12_700, 290)
    for number, top in enumerate(starts):
        ImageDraw.Draw(image).rectangle((20, top, 79, top + 239), (4 * number,) * 3)
    content, textract.respond = png(image.transpose(Image.Transpose.TRANSPOSE) if wide else image), bars
    words = ocr_image(content, SETTINGS, open_store(tmp_path)).words
    assert [word.text for word in words] == [str(number) for number in range(len(starts))]
    assert [word.box[1 - wide :: 2] for word in words] == [(start, start + 240) for start in starts]
    assert len(textract.documents) == 2


def test_a_stopped_image_goes_on_from_its_next_tile(textract, tmp_path):
    def once(_, image):
        textract.faults.append((400, "AccessDeniedException"))
        return reply_of(image.size)

    content, textract.respond = png(Image.new("RGB", (60, 13_000))), once
    with pytest.raises(VqaforgeError, match="AccessDeniedException"):
        ocr_image(content, SETTINGS, open_store(tmp_path))
    assert not has_text(content, SETTINGS, open_store(tmp_path))
    assert ocr_image(content, SETTINGS, open_store(tmp_path)).words == () and len(textract.documents) == 3


def test_a_heavy_image_is_sent_whole_as_a_jpeg(textract, tmp_path):
    content = png(Image.fromarray(np.random.default_rng(0).integers(0, 256, (1800, 1800, 3), np.uint8)))
    assert ocr_image(content, SETTINGS, open_store(tmp_path)).size == (1800, 1800)
    [sent] = textract.documents
    assert len(sent) <= 5_000_000 < len(content) and Image.open(BytesIO(sent)).size == (1800, 1800)


@pytest.mark.parametrize(
    "fault",
    [
        (500, "ThrottlingException"),
        (400, "ProvisionedThroughputExceededException"),
        (500, "InternalServerError"),
        "drop",
    ],
)
def test_a_passing_fault_is_retried_and_a_lasting_one_ends_the_build(textract, tmp_path, fault):
    textract.faults = [fault] * 10
    with pytest.raises(VqaforgeError, match="goes on from here"):
        ocr_image(BLANK, SETTINGS, open_store(tmp_path))
    assert len(textract.documents) == 8 and len(textract.waits) == 7 and not any(tmp_path.rglob("*.json"))
    assert ocr_image(BLANK, SETTINGS, open_store(tmp_path)).words == () and len(textract.documents) == 11


@pytest.mark.parametrize("kind", ["UnsupportedDocument", "DocumentTooLarge", "BadDocument", "InvalidParameter"])
def test_a_bad_document_rejects_the_item(textract, tmp_path, kind):
    textract.faults = [(400, f"{kind}Exception")]
    with pytest.raises(Rejected, match=f"textract-refused: .*{kind}"):
        ocr_image(BLANK, SETTINGS, open_store(tmp_path))
    assert len(textract.documents) == 1


def test_bad_credentials_end_the_build(textract, tmp_path, monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "ANOTHERKEY")
    with pytest.raises(VqaforgeError, match=r"UnrecognizedClientException.*\n.*credentials"):
        ocr_image(BLANK, SETTINGS, open_store(tmp_path))
    assert len(textract.documents) == 1


def test_another_service_is_not_taken_for_an_empty_page(textract, tmp_path):
    textract.faults = [(200, {"status": "ok"})]
    with pytest.raises(VqaforgeError, match="AWS_ENDPOINT_URL"):
        ocr_image(BLANK, SETTINGS, open_store(tmp_path))
    assert not has_text(BLANK, SETTINGS, open_store(tmp_path))


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"AWS_REGION": None}, "Set AWS_REGION"),
        ({"AWS_REGION": "US East"}, "US East"),
        ({"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}, "Set AWS_ACCESS_KEY_ID"),
        ({"AWS_SECRET_ACCESS_KEY": None}, "AWS_SECRET_ACCESS_KEY"),
        ({"AWS_PROFILE": "absent"}, "absent"),
    ],
)
def test_missing_settings_are_named_before_a_build(textract, monkeypatch, change, said):
    for name, value in change.items():
        monkeypatch.delenv(name) if value is None else monkeypatch.setenv(name, value)
    check_engine(load_recipe("default").ocr)
    with pytest.raises(UsageError, match=said):
        check_engine(SETTINGS)


def test_real_replies(textract, tmp_path):
    folder = ROOT / os.environ.get("VQAFORGE_CORPUS", "../shared/corpus") / "textract"
    pictures = needs([*folder.glob("*/*.png"), *folder.glob("*/*.jpg")], "real replies in $VQAFORGE_CORPUS/textract")
    replies = {path.read_bytes(): path.with_suffix(".json").read_bytes() for path in pictures}
    by_sent = {without_metadata(content): reply for content, reply in replies.items()}
    textract.respond = lambda document, _: json.loads(by_sent[document])
    for content, reply in replies.items():
        blocks = json.loads(reply)["Blocks"]
        read, given = (
            ocr_image(content, SETTINGS, open_store(tmp_path)),
            ocr_image(content, SETTINGS, open_store(tmp_path), reply),
        )
        lines = [block["Text"] for block in blocks if block["BlockType"] == "LINE"]
        assert [" ".join(word.text for word in line) for line in given.lines()] == lines
        assert sorted((w.text, w.box) for w in read.words) == sorted((w.text, w.box) for w in given.words)
        assert all(line in " ".join(word.text for word in read.words) for line in lines)
    assert len(textract.documents) == len(pictures)
