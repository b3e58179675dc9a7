"""Rewriting what a table says through styles, icons and formulas as plain HTML."""

from __future__ import annotations

import re
from html import escape
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from vqaforge.tables.markup import cell_of, text_of

_FRACTION = re.compile(r"(?:([-−+]?[0-9,]+)[ +]+)?([0-9]+)(?: ?[⁄/] ?| )([0-9]+)")
_TEX_FRACTION = re.compile(r"\{?\\[dt]?frac ?\{([0-9]+)\}\{([0-9]+)\}\}?")
_TEX_WRAPPER = re.compile(r"\{\\(?:display|text)style (.*)\}", re.DOTALL)
_ARROWS = {  # by the words in an icon's description, or in its file's name, which no wiki translates
    "▼": re.compile(r"\b(?:decreased?|fall|down|minus|arrowdown|downarrow)\b"),
    "▲": re.compile(r"\b(?:increased?|rise|up|plus|arrowup|uparrow)\b"),
    "▬": re.compile(r"\b(?:steady|unchanged|no ?change)\b"),
}
_PICTURE_BY_DIGIT = re.compile(r"<img[^<>]*>(?:<[^<>]*>){0,6}\d")
_ARROW_WORDS = ("crease", "fall", "rise", "down", "up.", "up_", 'up"', "arrow", "minus", "plus", "steady", "change")
_PICTURE_BETWEEN_DIGITS = re.compile(r"\d(?:<[^<>]*>){0,6}<img[^<>]*>(?:<[^<>]*>){0,6}\d")
_STYLED_SPAN = re.compile(r"<s(?:pan|mall) [^<>]*?(?i:vertical-align|display: ?[^n]|float|-left)")
_WIDEST_ICON = 32  # pixels
_STYLES = {  # the plain HTML that looks the same
    re.compile(r"vertical-align: ?(?:super|text-top|top\b.*font-size|[0-9.]*[1-9][0-9]*(?:em|ex|%))"): "<sup>{}</sup>",
    re.compile(r"display: ?(?:block|flex|list-item|table)|float: ?(?:left|right)"): "<div>{}</div>",
    re.compile(r"(?:margin|padding)-left: ?[0-9.]*[1-9]"): " {}",
}


def spell_out(table: LexborNode) -> None:
    """Rewrite fractions, formulas, arrow icons, and spans that a style raises or sets apart, as plain HTML.

    Cells are read from the result and the evidence is made from it, so both say what the page shows.
    """
    # Matching a selector costs far more than searching the markup for the word that it needs.
    markup = table.html or ""
    if "<math" in markup:
        for formula in table.css("math"):
            _write_formula(formula)
    if "frac" in markup:
        for fraction in table.css(".frac, .sfrac"):
            fraction.inner_html = escape(_fraction_text(fraction))
    pictures = " ".join(re.findall(r"<img[^<>]*", markup)).lower()
    if any(word in pictures for word in _ARROW_WORDS) or _PICTURE_BY_DIGIT.search(markup):
        for picture in table.css("img"):
            _write_picture(picture)
    for span in reversed(table.css("span[style], small[style]")) if _STYLED_SPAN.search(markup) else ():
        style = (span.attrs.get("style") or "").lower()
        if (plain := next((html for look, html in _STYLES.items() if look.search(style)), None)) and text_of(span):
            span.inner_html = plain.format(span.inner_html)


def _fraction_text(fraction: LexborNode) -> str:
    """The bar of a stacked fraction is a border, and its slash is there for screen readers only."""
    for style in fraction.css("style"):
        style.decompose(recursive=False)
    text = " ".join(fraction.text(separator=" ").replace("\u2060", "").split())
    if not (match := _FRACTION.fullmatch(text)):
        return text
    whole, above, below = match.groups("")
    return f"{whole} {above}⁄{below}"  # the space also parts it from a whole number before the element


def _write_formula(formula: LexborNode) -> None:
    """MediaWiki hides a formula's MathML and shows a picture of it."""
    shown = formula
    while shown.parent and "mwe-math" in (shown.parent.attrs.get("class") or ""):
        shown = shown.parent
    if tex := formula.attrs.get("alttext"):
        text = _TEX_FRACTION.sub(r" \1⁄\2", _TEX_WRAPPER.sub(r"\1", tex))
    else:
        for fraction in formula.css("mfrac"):
            fraction.replace_with("⁄".join(part.text().strip() for part in fraction.iter()))
        text = formula.text(separator=" ")
    shown.insert_before(f" {text} ")
    shown.decompose(recursive=False)


def _write_picture(picture: LexborNode) -> None:
    """An arrow beside a number is part of the number. Any other picture keeps the digits on its two sides apart."""
    if (cell := cell_of(picture)) is None or not re.search(r"\d", cell.text()):
        return
    attributes = picture.attributes
    width = attributes.get("width") or "0"
    file_name = (attributes.get("src") or "").partition("?")[0].rpartition("/")[2]
    is_icon = width.isdecimal() and int(width) <= _WIDEST_ICON
    if is_icon and (arrow := arrow_named(attributes.get("alt") or "") or arrow_named(unquote(file_name))):
        picture.replace_with(arrow)
    elif _PICTURE_BETWEEN_DIGITS.search(cell.html or ""):
        picture.insert_before(" · ")


def arrow_named(name: str) -> str | None:
    """`▲`, `▼` or `▬` for the description or the file name of such an icon."""
    words = re.sub(r"[\d_]", " ", name.lower())
    return next((arrow for arrow, pattern in _ARROWS.items() if pattern.search(words)), None)
