"""Words, topics and plots."""

import base64
import io
from collections import Counter
from itertools import combinations, product

import pytest
from PIL import Image
from selectolax.lexbor import LexborHTMLParser

from vqaforge.imaging.thumbnail import thumbnail
from vqaforge.report.plots import cloud, histogram
from vqaforge.report.words import content_words, is_numeric, lda_topics, opening, without_article


def test_numbers_and_words_are_told_apart():
    assert all(map(is_numeric, ["45%", "$1.2 million", "5th", "3-1", "10 kg"]))
    assert not any(map(is_numeric, ["", "covid-19", "twelve", "12 angry men"]))
    assert content_words("The 5th Ferry, of Ærø") == ["ferry", "ærø"]
    asked = without_article('in the article "cup, 2031", how many "caps" has she?')
    assert opening(asked, 4) == ["how", "many", "caps", "has"]


def test_lda_finds_twenty_topics_that_keep_subjects_apart():
    subjects = ["".join(letters) for letters in product("bcdfg", "klmn")]
    texts = [" ".join(f"{name}x{end}" for end in "abcdefgh") for name in subjects for _ in range(2)]
    topics = lda_topics(texts)
    assert len(topics) == 20 and topics == lda_topics(texts)
    assert sum(len({word[:2] for word in topic.words}) == 1 for topic in topics) >= 5
    assert sum(topic.share for topic in topics) == pytest.approx(1) and lda_topics(["alone", "12"]) == []


@pytest.mark.parametrize("values", [[0], [7] * 3, [*range(1, 300), 50_000]])
def test_a_histogram_counts_every_value_in_few_bins(values):
    bins = LexborHTMLParser(histogram(values, "words")).css(".histogram div")
    counts = [int(one.attributes["title"].rpartition(": ")[2]) for one in bins]
    assert sum(counts) == len(values) and len(bins) <= 36 and max(counts) <= 11


def test_a_clouds_words_do_not_overlap():
    words = LexborHTMLParser(cloud(Counter({"w" * n: 900 // n for n in range(2, 40)}), "words")).css("text")
    boxes = [[float(one.attributes[name]) for name in ("x", "y", "textLength", "font-size")] for one in words]
    assert len(boxes) > 10
    for a, b in combinations(boxes, 2):
        assert abs(a[0] - b[0]) >= (a[2] + b[2]) / 2 or abs(a[1] - b[1]) >= (a[3] + b[3]) / 2


@pytest.mark.parametrize(("top", "size"), [(False, (10, 100)), (True, (50, 100))])
def test_a_thumbnail_shrinks_a_tall_image_or_keeps_its_top(top, size):
    address = thumbnail(Image.new("RGBA", (200, 2000)), (100, 100), top=top)
    assert Image.open(io.BytesIO(base64.b64decode(address.removeprefix("data:image/jpeg;base64,")))).size == size
