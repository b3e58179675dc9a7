import pytest
from drawn import Drawn
from PIL import Image

from vqaforge.infographics.dedup.entry import find_credits


@pytest.mark.parametrize(
    ("line", "content"),
    [
        ("© 2031 Harbour office. All rights reserved.", ""),
        ("(c) 2031 infohub", ""),
        ("Follow us on @infohub", ""),
        ("shared by infohub", ""),
        ("PREVIEW", ""),
        ("Girls only © Harbour office", "Girls only"),
        ("© Harbour office, girls only", "girls only"),
        ("© Harbour office     Adults", "Adults"),
        ("www.infohub.net 2031", "2031"),
        ("(c) Northern region", "(c) Northern region"),
        ("Sample B", "Sample B"),
        ("All", "All"),
        ("Source: the 2031 census", "Source: the 2031 census"),
    ],
)
def test_only_the_words_that_name_an_owner_are_a_credit(line, content):
    drawn, x = Drawn(Image.new("RGB", (600, 40))), 0
    for part in line.split("     "):
        drawn = drawn.written((x, 10), part)
        x = drawn.words[-1][1][2] + 30
    words = drawn.text().words
    assert [word.text for word, credit in zip(words, find_credits(words), strict=True) if not credit] == content.split()
