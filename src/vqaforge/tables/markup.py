"""What a reader sees of a piece of HTML, including what it says through styles, icons and formulas."""

from __future__ import annotations

import re
import unicodedata
from html import escape
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from vqaforge.core.numbers import RAISED

_UNSEEN_BY_NAME = (
    "style, script, noscript, template, [hidden], .sortkey, .reference, .mw-ref, .navbar, .mw-editsection, "
    ".editsection, .sr-only, .visualhide, .Inline-Template, .Template-Fact, .mw-collapsible-toggle, .collapseButton, "
    ".geo-nondefault, .geo-multi-punct, .mw-cite-backlink, .autonumber, .pcs-edit-section-link-container, "
    ".anchor-link, .headerlink"
)
_UNSEEN = {name: f"<{name}" if name.isalpha() else name.strip(".[]").lower() for name in _UNSEEN_BY_NAME.split(", ")}
_HINTS_OF_HIDING = ("none", "hidden", "transparent", "opacity", "size:0", "size: 0", "99px", "00px", "99em")
_HIDING = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![-\w])color\s*:\s*transparent"
    r"|(?:opacity|font-size)\s*:\s*0(?![\d.])|(?<![-\w])(?:left|top|text-indent)\s*:\s*-\d{4}",
    re.IGNORECASE,
)
BREAK = "\ue000"  # stands for a line break while other white space is collapsed
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202c\u2060\ufeff]")
_RAISE = str.maketrans("0123456789-−+()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW", RAISED)
_LOWER = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ORDINAL_ENDING = re.compile(r"st|nd|rd|th|er|re|[eè]me")
_BLOCKS = "br, hr, p, li, dd, dt, div, center, blockquote, figcaption, rt, td td, td th, th td, th th, td caption"
_DEEPEST_IN_CELL = 12  # elements
_NAVIGATION = re.compile(r"\[?\bv\s*[·•]?\s*[td]\s*[·•]?\s*e\b\]?|\[(?:edit|show|hide)\]")
_ARTICLE_LINK = re.compile(r"(?:^\./|/wiki/)([^?]+)")
_NOT_AN_ARTICLE = re.compile(r"(?:File|Image|Special|Help|Template|Template_talk|Wikipedia|Category):")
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


def remove_unseen(node: LexborNode) -> None:
    """Remove sort keys, footnote marks, edit links and hidden text from below the node."""
    # Matching a selector costs far more than searching the markup for the word that it needs.
    markup = (node.html or "").lower()
    present = [selector for selector, word in _UNSEEN.items() if word in markup]
    doomed = node.css(", ".join(present)) if present else []
    if hints := [f'[style*="{hint}" i]' for hint in _HINTS_OF_HIDING if hint in markup]:
        doomed += [styled for styled in node.css(", ".join(hints)) if _HIDING.search(styled.attrs.get("style") or "")]
    if "<sup" in markup:
        doomed += [link.parent for link in node.css('sup > a[href*="#"]') if link.parent]
    for element in doomed:
        # A collapsed table is one click away from the reader.
        if element.mem_id != node.mem_id and not _is_collapsed(element):
            element.decompose(recursive=False)


def _is_collapsed(element: LexborNode) -> bool:
    if element.tag not in ("tr", "tbody", "thead", "tfoot"):
        return False
    table = element.parent
    while table is not None and table.tag != "table":
        table = table.parent
    return table is not None and "collaps" in (table.attrs.get("class") or "")


def mark_layout(node: LexborNode) -> None:
    """Turn what layout says into text, so that `12<br>34` is not 1234, `10<sup>3</sup>` 103, nor `5<sup>m</sup>` 5m."""
    for element in node.css(f"{_BLOCKS}, sup, sub, small"):
        tag = element.tag
        if tag in ("sup", "sub"):
            element.insert_before(_shifted(element.text(), raised=tag == "sup"))
            element.decompose(recursive=False)
        elif tag == "small":
            if element.text()[:1].isdigit() and element.prev and element.prev.text()[-1:].isdigit():
                element.insert_before(BREAK)
        else:
            element.insert_before(BREAK)
            if tag not in ("br", "hr"):
                element.insert_after(BREAK)


def _shifted(text: str, *, raised: bool) -> str:
    """Write text in superscript or subscript characters. Whole words stay as they are, being merely small print."""
    bare = text.strip()
    if _ORDINAL_ENDING.fullmatch(bare):
        return bare
    if re.search(r"[^\W\d]{4}", bare):
        return f" {text}"
    return bare.translate(_RAISE if raised else _LOWER)


def cell_of(node: LexborNode) -> LexborNode | None:
    above = node.parent
    for _ in range(_DEEPEST_IN_CELL):
        if above is None or above.tag in ("td", "th"):
            return above
        above = above.parent
    return None


def text_of(node: LexborNode) -> str:
    """The node's text, white space collapsed, with a newline for each break that `mark_layout` found."""
    text = node.text()
    if text.isascii():
        return " ".join(text.split())
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())
    if BREAK in text:
        return "\n".join(line for part in text.split(BREAK) if (line := part.strip()))
    return text


def copy_of(node: LexborNode) -> LexborNode:
    """The node's content in a tree of its own, which can be altered without harm to the page."""
    markup = f"<table>{node.html}</table>" if node.tag in ("td", "th", "tr", "tbody") else node.html
    return LexborHTMLParser(f"<body>{markup}").css("body")[0]


def seen_text(node: LexborNode) -> str:
    """What a reader sees of the node, on one line. The node is left as it is."""
    remove_unseen(copy := copy_of(node))
    mark_layout(copy)
    return one_line(text_of(copy))


def picture_text(image: LexborNode) -> str:
    """An image's alternative text, which is often just its file's name."""
    return re.sub(r"(?i)\.(?:svg|png|gif|jpe?g)$", "", (image.attrs.get("alt") or "").strip())


def one_line(text: str) -> str:
    """A header or caption on one line, without the `v t e` links of its template."""
    if text.isalpha():
        return text
    return " ".join(_NAVIGATION.sub("", text).replace("-\n", "-").split())


def link_target(link: LexborNode) -> str | None:
    """The title of the article that a link leads to; None for files, notes and other sites."""
    attributes = link.attributes
    href, classes = attributes.get("href") or "", attributes.get("class") or ""
    if href.startswith("#") or "external" in classes:
        return None
    if ("redlink=1" in href and (match := re.search(r"title=([^&]+)", href))) or (match := _ARTICLE_LINK.search(href)):
        target = match[1]
    else:  # a mirror renames its files, but keeps the title
        return attributes.get("title") or None
    return None if _NOT_AN_ARTICLE.match(target) else unquote(target).replace("_", " ")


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
    """Write a stacked fraction as plain text. Its bar is only a border, and its slash is for screen readers."""
    for style in fraction.css("style"):
        style.decompose(recursive=False)
    text = " ".join(fraction.text(separator=" ").replace("\u2060", "").split())
    if not (match := _FRACTION.fullmatch(text)):
        return text
    whole, above, below = match.groups("")
    return f"{whole} {above}⁄{below}"  # the space also parts it from a whole number before the element


def _write_formula(formula: LexborNode) -> None:
    """Replace a formula with its text, since MediaWiki hides the MathML and shows a picture of it."""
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
    """Turn an arrow icon beside a number into text. Any other picture keeps the digits on its two sides apart."""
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
    """Return `▲`, `▼` or `▬` if an icon's description or file name says that it is one of these."""
    words = re.sub(r"[\d_]", " ", name.lower())
    return next((arrow for arrow, pattern in _ARROWS.items() if pattern.search(words)), None)
