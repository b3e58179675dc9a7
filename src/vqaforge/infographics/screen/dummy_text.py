"""Finding lorem ipsum and the stock phrases of templates, also where OCR has got a letter wrong."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

# Words that mark filler, as living languages hardly have them; then those that are filler only in such company.
_LOREM = re.findall(r"\w+", """
    lorem ipsum consectetur consectetuer adipiscing adipisicing eiusmod incididunt aliqua nostrud exercitation ullamco
    laboris aliquip consequat reprehenderit voluptate cillum fugiat pariatur excepteur occaecat cupidatat proident
    deserunt laborum nonummy euismod tincidunt laoreet aliquam volutpat ullamcorper suscipit lobortis hendrerit
    vulputate feugiat facilisis accumsan dignissim blandit luptatum vestibulum ultrices ultricies turpis
    faucibus pellentesque suspendisse maecenas curabitur phasellus vivamus aenean malesuada fringilla scelerisque
    sollicitudin condimentum imperdiet venenatis porttitor dapibus egestas rhoncus sagittis pulvinar bibendum eleifend
    iaculis sodales convallis pharetra fermentum tristique quisque donec nullam consetetur sadipscing nonumy eirmod
    invidunt aliquyam voluptua perspiciatis voluptatem accusantium doloremque laudantium aperiam accusamus
""")  # fmt: skip
_COMPANY = re.findall(r"\w+", """
    dolor sit amet elit sed do tempor ut labore et dolore magna enim ad minim veniam quis nisi ex ea commodo duis aute
    irure in velit esse eu nulla sint non sunt culpa qui officia mollit anim id est diam nibh erat wisi exerci tation
    nisl autem vel eum iriure molestie vero eros at odio cursus elementum sem mattis nunc gravida mauris morbi integer
    fusce etiam proin cras nam nec vitae eget ac risus purus lectus tellus metus lacus justo libero ligula massa augue
    ante arcu urna orci felis neque sapien tortor quam leo mi dui viverra varius semper rutrum posuere porta placerat
    ornare mollis luctus lacinia interdum finibus efficitur dictum congue auctor tempus maximus natoque penatibus
    praesent
""")  # fmt: skip
_MARK = re.compile("|".join(_LOREM))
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
_ENGLISH = ("your", "text", "title", "here", "sample", "insert", "heading", "headline", "description", "option")
_LOOKALIKES = str.maketrans("01l|5", "oiiis")


def dummy_text(lines: Sequence[str]) -> tuple[float, str]:
    """Return the share of the letters that are filler text, and an example. One mention of a phrase is not filler."""
    rows = [[_mended(word) for word in re.findall(r"\w+", line.lower()) if not word.isdigit()] for line in lines]
    letters = ["".join(row) for row in rows]
    latin = {n for n, row in enumerate(rows) if 2 * sum(map(_lorem_letters, row)) > len(letters[n])}
    marks = [mark for n in latin for mark in _MARK.findall(letters[n])]
    latin = latin if len(set(marks)) > 1 else set()
    rest = {n: line for n, line in enumerate(letters) if n not in latin}
    stock = _STOCK.findall("".join(rest.values()))
    labels = {n for n, line in rest.items() if _LABEL.fullmatch(line) and not _STOCK.search(line)}
    total = max(1, sum(map(len, letters)))
    share = (sum(len(letters[n]) for n in latin) + sum(map(len, stock))) / total
    with_labels = min(1, share + sum(len(letters[n]) for n in labels) / total)
    signs = len(stock) + (len(marks) // 2 if latin else 0)
    if signs < 2 and (with_labels < 0.7 or len(labels) + signs < 3):
        return 0, ""
    found = latin or {n for n, line in rest.items() if _STOCK.search(line)} or labels
    return with_labels if with_labels >= 0.5 else share, lines[min(found)] if found else stock[0]


def _lorem_letters(word: str) -> int:
    """The word's length if it is lorem ipsum, or several such words run together, and otherwise 0."""
    marks = _MARK.findall(word)
    return len(word) if word in _COMPANY or word in marks or len(marks) > 1 else 0


def _mended(word: str) -> str:
    """Return the filler word of which this is a misreading, or else the word's own letters."""
    spellings, shape = _spellings(), _shape(word)
    return next((spellings[key] for key in (shape, *_slips(shape)) if key in spellings), re.sub(r"[\d_]", "", word))


def _shape(word: str) -> str:
    return word.translate(_LOOKALIKES).replace("rn", "m")


def _slips(word: str) -> list[str]:
    """The spellings of a word with any one letter replaced by `?`."""
    return [f"{word[:at]}?{word[at + 1 :]}" for at in range(len(word))] if len(word) < 20 else []


@cache
def _spellings() -> dict[str, str]:
    """Map misreadings to words of filler. English gets only the commonest slips, so `simple` is not `sample`."""
    wrong: dict[str, str] = {}
    for word in _LOREM:
        wrong |= dict.fromkeys(_slips(_shape(word)), word)
        wrong |= {_shape(word[:at] + word[at + 1 :]): word for at in range(len(word)) if len(word) > 6}
    for word in _ENGLISH:
        for at, letter in enumerate(word):
            alike = next((group for group in ("aceo", "fit", "mnu", "vy") if letter in group), "")
            wrong |= {_shape(word[:at] + other + word[at + 1 :]): word for other in alike}
    return wrong | {_shape(word): word for word in (*_COMPANY, *_LOREM, *_ENGLISH)}
