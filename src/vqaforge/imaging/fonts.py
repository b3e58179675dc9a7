"""Which font file draws a character: one of matplotlib's, or else one that is installed on the system."""

from __future__ import annotations

import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.ft2font import FaceFlags, FT2Font

from vqaforge.core.digest import digest

# Soft hyphens, zero-width spaces, direction marks, variation selectors: common in Wikipedia's cells, and never seen.
# After a letter of Persian or of an Indic script, a joiner or non-joiner changes the letter's shape, and so it stays.
_INVISIBLE = re.compile(
    r"[\xad\u034f\u061c\u200b\u200e\u200f\u202a-\u202c\u2060-\u2069\ufe00-\ufe0f\ufeff]"
    r"|(?<![\u0600-\u0dff])[\u200c\u200d]"
)
JOINERS = "\u200c\u200d"  # the shaper acts on them, and needs no glyph
# These claim every character, and draw a box, a blank or unjoined letters.
_PLACEHOLDERS = re.compile(r"last ?resort|notdef|blank|unifont", re.IGNORECASE)


class Font(NamedTuple):
    face: str  # the stem of its file's name
    size: int  # the em, in pixels
    language: str = ""  # Chinese and Japanese draw some of the same characters differently


@dataclass(frozen=True)
class Family:
    regular: str
    bold: str
    italic: str
    bold_italic: str
    scale: float  # evens out how large the families look at the same em

    def font(self, size: float, *, bold: bool = False, italic: bool = False, language: str = "") -> Font:
        faces = (self.italic, self.bold_italic) if italic else (self.regular, self.bold)
        return Font(faces[bold], round(size * self.scale), language)


SANS = Family("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSans-BoldOblique", 1.0)
SERIF = Family("DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSerif-Italic", "DejaVuSerif-BoldItalic", 1.0)
TIMES = Family("STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic", "STIXGeneralBolIta", 1.2)
MONO = Family("DejaVuSansMono", "DejaVuSansMono-Bold", "DejaVuSansMono-Oblique", "DejaVuSansMono-BoldOblique", 1.0)
FAMILIES = (SANS, SERIF, TIMES, MONO)


def without_invisibles(text: str) -> str:
    """The text in its composed form, without the characters that are never seen."""
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def missing_glyphs(text: str) -> str:
    """Return the characters of a text that no font at hand can draw, each once and in order."""
    needed = set(without_invisibles(text)).difference(JOINERS)
    return "".join(sorted(char for char in needed if not char.isspace() and file_for(SANS.regular, char) is None))


@cache
def fonts_version() -> str:
    """Return a hash of the fonts at hand, which changes when one is installed, removed or replaced."""
    return digest(matplotlib.__version__, [(path.name, path.stat().st_size) for path in _installed(bold=False)])[:16]


@cache
def alphabet(family: Family) -> frozenset[str]:
    """Return the characters that both weights of a family have, without the help of another font.

    Combining marks are left out, since only `SANS` puts them in their places.
    """
    codes = _codes(_bundled(family.regular)) & _codes(_bundled(family.bold))
    return frozenset(char for char in map(chr, codes) if char.isprintable() and not unicodedata.combining(char))


@lru_cache(maxsize=1 << 16)
def file_for(face: str, char: str) -> str | None:
    """Return the first font file that has the character, starting with the face's own."""
    if not char.isprintable():  # what a font has at a private code point is anyone's guess
        return None
    bold = any(face in (family.bold, family.bold_italic) for family in FAMILIES)
    faces = (face, *(family.bold for family in FAMILIES if bold), *(family.regular for family in FAMILIES))
    return _first_with(char, map(_bundled, faces)) or _first_with(char, map(str, _installed(bold=bold)))


def _first_with(char: str, files: Iterable[str]) -> str | None:
    return next((file for file in files if ord(char) in _codes(file)), None)


def has_glyphs(file: str, text: str) -> bool:
    return _codes(file).issuperset(ord(char) for char in text if char not in JOINERS)


@cache
def _bundled(face: str) -> str:
    # Opened by path: the font manager would prefer a system font of the same name, and obeys matplotlibrc.
    return str(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{face}.ttf"))


@cache
def _codes(file: str) -> frozenset[int]:
    """Return the code points of a font. One that is damaged, in colour or made of bitmaps has none."""
    try:
        font = FT2Font(file)
    except (OSError, RuntimeError):
        return frozenset()
    usable = font.scalable and FaceFlags.COLOR not in font.face_flags
    return frozenset(font.get_charmap() if usable else ())


@cache
def _installed(*, bold: bool) -> tuple[Path, ...]:
    """Return the system's fonts: Noto Sans first, then those of the right weight, then by name."""

    def rank(path: Path) -> tuple[bool, bool, bool, str, Path]:
        name = path.stem.lower()
        weight = name.partition("-")[2]
        is_plain = weight in ("", "regular")
        return not name.startswith("notosans"), not (weight == "bold" if bold else is_plain), not is_plain, name, path

    paths = (Path(folder, name) for top in _font_folders() for folder, _, names in os.walk(top) for name in names)
    fonts = (path for path in paths if path.suffix.lower() in (".ttf", ".otf", ".ttc") and path.is_file())
    return tuple(sorted({path for path in fonts if not _PLACEHOLDERS.search(path.name)}, key=rank))


def _font_folders() -> list[Path]:
    home, variable = Path(os.path.expanduser("~")), os.environ.get  # noqa: PTH111 (a user may have no home)
    if sys.platform == "darwin":
        return [home / "Library/Fonts", Path("/Library/Fonts"), Path("/System/Library/Fonts")]
    if sys.platform == "win32":
        return [home / "AppData/Local/Microsoft/Windows/Fonts", Path(variable("WINDIR", "C:/Windows"), "Fonts")]
    shared = (variable("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    own = variable("XDG_DATA_HOME") or home / ".local/share"
    return [home / ".fonts", *(Path(folder, "fonts") for folder in (own, *shared) if folder)]
