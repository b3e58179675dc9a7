"""Finding lorem ipsum and the stock phrases of templates, also where OCR has got a letter wrong."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

# Words that mark filler, as no living language has them; then those that are filler only in such company.
_LOREM = """
    lorem ipsum consectetur consectetuer adipiscing adipisicing eiusmod incididunt aliqua nostrud exercitation ullamco
    laboris aliquip consequat reprehenderit voluptate cillum fugiat pariatur excepteur occaecat cupidatat proident
    deserunt laborum nonummy euismod tincidunt laoreet aliquam volutpat ullamcorper suscipit lobortis hendrerit
    vulputate feugiat facilisis accumsan dignissim blandit praesent luptatum vestibulum ultrices ultricies turpis
    faucibus pellentesque suspendisse maecenas curabitur phasellus vivamus aenean malesuada fringilla scelerisque
    sollicitudin condimentum imperdiet venenatis porttitor dapibus egestas rhoncus sagittis pulvinar bibendum eleifend
    iaculis sodales convallis pharetra fermentum tristique quisque donec nullam consetetur sadipscing nonumy eirmod
    invidunt aliquyam voluptua perspiciatis voluptatem accusantium doloremque laudantium aperiam accusamus
"""
_COMPANY = """
    dolor sit amet elit sed do tempor ut labore et dolore magna enim ad minim veniam quis nisi ex ea commodo duis aute
    irure in velit esse eu nulla sint non sunt culpa qui officia mollit anim id est diam nibh erat wisi exerci tation
    nisl autem vel eum iriure molestie vero eros at odio cursus elementum sem mattis nunc gravida mauris morbi integer
    fusce etiam proin cras nam nec vitae eget ac risus purus lectus tellus metus lacus justo libero ligula massa augue
    ante arcu urna orci felis neque sapien tortor quam leo mi dui viverra varius semper rutrum posuere porta placerat
    ornare mollis luctus lacinia interdum finibus efficitur dictum congue auctor tempus maximus natoque penatibus
"""
_THING = r"(?:sub)?(?:text|title|head(?:ing|line|er)|description|content|caption|keyword|logo|slogan|tagline)s?"
_ADD = r"(?:add|insert|enter|type|put|place|write|input|edit|replace)"
_YOUR = r"(?:your|the|an?|some|this)(?:own|desired|awesome|main|short)?"
# Matched without spaces, which OCR drops.
_STOCK = re.compile(
    rf"(?:{_ADD})?(?:{_YOUR})?{_THING}(?:goes|in)?here|{_ADD}(?:something|{_YOUR}(?:name|data))here"
    rf"|(?:thisis(?:an?)?|simply)?(?:sample|dummy|placeholder|example|editable){_THING}"
    rf"|insert(?:{_YOUR})?{_THING}|click(?:here)?to(?:add|edit)(?:master|{_YOUR})?{_THING}"
    rf"|(?:youcan)?replacethis{_THING}|replace(?:this)?withyour(?:own)?{_THING}|thisslideiseditable"
    r"|simplyimpressyouraudience|easytochangecolou?rs(?:photos)?|textte(?:xtte)+xt|blah(?:blah)+"
    r"|quickbrownfoxjumpsoverthelazydog|farfarawaybehindthewordmountains|oftheprintingandtypesettingindustry"
)
# A whole line that a finished infographic may have too.
_LABEL = re.compile(
    rf"(?:business)?infographics?(?:template|elements?|design|options?)*|(?:{_ADD})?(?:{_YOUR})?{_THING}"
    r"|(?:option|step|data|item|part|label|element|point)s?(?:one|two|three|four|five|six|[a-f])?|(?:your)?companyname"
)
_ENGLISH = "your text title here sample insert heading headline description dummy placeholder option infographic"
_LOOKALIKES = str.maketrans("01l|5", "oiiis")


def dummy_text(lines: Sequence[str]) -> tuple[float, str]:
    """The share of the letters that are filler, and an example. One mention of a phrase is not filler."""
    rows = [[_mended(word) for word in re.findall(r"\w*[^\W\d_]\w*", line.lower())] for line in lines]
    rows = [[re.sub(r"[\d_]", "", word) for word in row] for row in rows]
    letters = ["".join(row) for row in rows]
    total = sum(map(len, letters))
    latin = [n for n, row in enumerate(rows) if 2 * sum(map(_lorem_letters, row)) > len(letters[n])]
    marks = [mark for n in latin for mark in _marks().findall(letters[n])]
    latin = latin if len(marks) >= 2 else []
    rest = [line for n, line in enumerate(letters) if n not in latin]
    stock = _STOCK.findall("".join(rest))
    filler = sum(len(letters[n]) for n in latin) + sum(map(len, stock))
    labels = [line for line in rest if _LABEL.fullmatch(line) and not _STOCK.search(line)]
    with_labels = min(1, (filler + sum(map(len, labels))) / max(1, total))
    if len(marks) // 2 + len(stock) < 2 and (with_labels < 0.7 or len(labels) + len(stock) + len(latin) < 3):
        return 0, ""
    found = [*latin, *(n for pattern in (_STOCK.search, _LABEL.fullmatch) for n, s in enumerate(letters) if pattern(s))]
    return with_labels if with_labels >= 0.5 else filler / total, lines[found[0]] if found else stock[0]


def _lorem_letters(word: str) -> int:
    """All of a word of lorem ipsum, or of several that have run together."""
    marks = _marks().findall(word)
    return len(word) if word in _COMPANY.split() or word in marks or len(marks) > 1 else sum(map(len, marks))


def _mended(word: str) -> str:
    """The word of filler that this is a misreading of, or itself."""
    known, shape = _spellings(), _shape(word)
    return next((known[key] for key in (shape, *_with_a_slip(shape)) if key in known), word)


def _shape(word: str) -> str:
    return word.translate(_LOOKALIKES).replace("rn", "m")


def _with_a_slip(word: str) -> list[str]:
    """With any one letter unknown."""
    return [f"{word[:at]}?{word[at + 1 :]}" for at in range(len(word))] if 5 <= len(word) < 20 else []


@cache
def _spellings() -> dict[str, str]:
    slips = {}
    for word in (*_LOREM.split(), *_ENGLISH.split()):
        slips |= dict.fromkeys(_with_a_slip(_shape(word)), word)
        slips |= {_shape(word[:at] + word[at + 1 :]): word for at in range(len(word)) if len(word) > 6}
    return slips | {_shape(word): word for word in f"{_COMPANY} {_LOREM} {_ENGLISH}".split()}


@cache
def _marks() -> re.Pattern[str]:
    return re.compile("|".join(_LOREM.split()))
