"""What of a page's markup and CSS reaches a renderer: only what lays out text, and nothing that loads anything."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import Any

import nh3
import tinycss2
from selectolax.lexbor import LexborNode, SelectolaxError
from tinycss2.ast import Declaration, DimensionToken

from vqaforge.core.errors import Rejected
from vqaforge.wiki.snapshots.engine import BOX, PAGE_WIDTH, SLICE_HEIGHT, Deadline

SCOPE = ".mw-parser-output"
# None of these takes an address. `url`, `image-set`, `src`, `attr` and whatever else exists are not among them.
_FUNCTIONS = re.compile(
    r"rgba?|hsla?|calc|min|max|clamp|var|counters?|rect|inset|circle|ellipse|polygon|minmax|repeat|fit-content"
    r"|(?:-webkit-)?(?:repeating-)?(?:linear|radial|conic)-gradient|(?:translate|scale|rotate|skew)[xy]?|matrix"
    r"|invert|grayscale|brightness|contrast|saturate|hue-rotate|sin|cos|tan"
    r"|not|is|where|lang|dir|nth-(?:last-)?(?:child|of-type)"
)
_HARMLESS = frozenset({"ident", "whitespace", "literal", "string", "hash", "number", "percentage", "dimension"})
_PROPERTY = re.compile(r"[a-z-][a-z0-9_-]*")
_DROPPED = re.compile(
    r"(?:-\w+-)?(?:max-height|max-block-size|line-clamp|text-overflow|content-visibility|contain|animation.*"
    r"|transition.*|will-change|color-scheme|background-attachment"
    r"|text-rendering|font-kerning|font-feature-settings|font-variant-.*)"  # with these, wkhtmltoimage garbles Hebrew
)
# wkhtmltoimage may know these only with `-webkit-`.
_PREFIXED = re.compile(r"clip-path|transform(?:-origin)?|writing-mode|filter|columns|column-(?:count|width|gap)")
_IN_BOTH = re.compile(rf"(?:-webkit-)?(?:{_PREFIXED.pattern}|border-radius)")
_OFFSETS = frozenset({"left", "right", "top", "text-indent"})
_UNITS = {"vw": PAGE_WIDTH, "vmax": PAGE_WIDTH, "vh": SLICE_HEIGHT, "vmin": SLICE_HEIGHT}
_WIDTH_TEST = re.compile(r"\(\s*(min|max)-width\s*:\s*(?:calc\()?([0-9]{1,9}(?:\.[0-9]+)?)(px|r?em).*\)")
_DEEPEST = 12
MAX_STYLE = 20_000  # characters in one attribute; a longer one is ignored
MAX_SHEETS = 2**21  # characters in all the distinct stylesheets of a page
HIDING = frozenset({"display:none", "visibility:hidden", "visibility:collapse"})
_TAGS = set(
    "a abbr b bdi bdo big blockquote br caption center cite code col colgroup dd del details dfn div dl dt em "  # noqa: SIM905
    "figcaption figure figure-inline font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rb rp rt ruby s samp "
    "section small span strike strong sub summary sup table tbody td tfoot th thead time tr tt u ul var wbr "
    "wiki-chart".split()
)
_ATTRIBUTES = {"data-open", BOX} | set(
    "align bgcolor border cellpadding cellspacing class clear color colspan dir frame height hidden id lang "  # noqa: SIM905
    "nowrap open reversed role rowspan rules scope size span start style type typeof valign value width".split()
)


@lru_cache(maxsize=4096)
def clean_style(style: str) -> tuple[str, ...]:
    """The declarations of a `style` attribute that may stay, each as `name:value`."""
    tokens = tinycss2.parse_component_value_list(style if len(style) <= MAX_STYLE else "", skip_comments=True)
    return tuple(_declarations(tokens, important=False))


def clean_sheet(sheet: str, must_show: Callable[[str], bool]) -> str:
    """Return the safe rules of a stylesheet. A rule whose selector passes `must_show` can no longer hide anything."""
    rules = _rules(tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True), must_show, 0)
    return "\n".join(rules).replace("<", "\\3c ")


def _rules(rules: Sequence[Any], must_show: Callable[[str], bool], depth: int) -> Iterator[str]:
    for rule in rules:
        if rule.type == "at-rule" and rule.content and depth < _DEEPEST and _harmless(rule.prelude):
            test = {"media": _applies, "supports": _supported}.get(rule.lower_at_keyword)
            if test and test(tinycss2.serialize(rule.prelude).lower()):
                inner = tinycss2.parse_rule_list(rule.content, skip_comments=True, skip_whitespace=True)
                yield from _rules(inner, must_show, depth + 1)
        elif rule.type == "qualified-rule" and _harmless(rule.prelude):
            selectors = [part if SCOPE in part else f"{SCOPE} {part}" for part in _split(rule.prelude)]
            declarations = list(_declarations(rule.content, important=True))
            hiding = [one for one in declarations if one.removesuffix("!important") in HIDING]
            if others := [one for one in declarations if one not in hiding]:
                yield f"{','.join(selectors)}{{{';'.join(others)}}}"
            if hiding and (hidden := [selector for selector in selectors if not must_show(selector)]):
                yield f"{','.join(hidden)}{{{';'.join(hiding)}}}"


def _split(tokens: Sequence[Any]) -> list[str]:
    runs = groupby(tokens, lambda token: token == ",")
    return [tinycss2.serialize(run).strip() for is_comma, run in runs if not is_comma]


def _applies(queries: str) -> bool:
    """Whether a media query holds on a light screen as wide as the page."""

    def holds(term: str) -> bool:
        if not (test := _WIDTH_TEST.fullmatch(term)):
            return term.removeprefix("only").strip() in ("", "all", "screen")
        bound = float(test[2]) * (1 if test[3] == "px" else 16)
        return bound <= PAGE_WIDTH if test[1] == "min" else bound >= PAGE_WIDTH

    return any(all(holds(term.strip()) for term in re.split(r"\band\b", query)) for query in queries.split(","))


def _supported(condition: str) -> bool:
    """Whether both renderers have what a feature query asks for. A pie chart stays hidden without `clip-path`."""
    asked = re.findall(r"\(\s*([\w-]+)\s*:", condition)
    return bool(asked) and all(map(_IN_BOTH.fullmatch, asked)) and not re.search(r"\bnot\b", condition)


def _declarations(tokens: Sequence[Any], *, important: bool) -> Iterator[str]:
    for one in tinycss2.parse_blocks_contents(tokens, skip_comments=True, skip_whitespace=True):
        if not isinstance(one, Declaration) or not _PROPERTY.fullmatch(name := one.lower_name):
            continue
        if _DROPPED.fullmatch(name) or not _harmless(one.value):
            continue
        if name in _OFFSETS and any(token.type == "dimension" and token.value <= -999 for token in one.value):
            yield "display:none"  # put off the screen: it would widen a right-to-left page
            continue
        value = tinycss2.serialize(_in_pixels(one.value)).strip()
        if name in ("display", "visibility", "position") or name.startswith("overflow"):
            value = value.lower()
        if name == "position" and value not in ("absolute", "relative"):
            value = "static"
        elif name in ("overflow", "overflow-x", "overflow-y") and value not in ("hidden", "clip"):
            name, value = "overflow", "visible"
        name = one.name if name.startswith("--") else name
        value += "!important" * (important and one.important)
        yield from [f"-webkit-{name}:{value}"] if _PREFIXED.fullmatch(name) else []
        yield f"{name}:{value}"


def _harmless(tokens: Sequence[Any], depth: int = 0) -> bool:
    for token in tokens:
        if token.type == "function":
            harmless = _FUNCTIONS.fullmatch(token.lower_name) and depth < _DEEPEST
            harmless = harmless and _harmless(token.arguments, depth + 1)
        elif token.type in ("() block", "[] block"):
            harmless = depth < _DEEPEST and _harmless(token.content, depth + 1)
        else:
            harmless = token.type in _HARMLESS and token not in ("\\", ";", "!", "<!--", "-->")
        if not harmless:
            return False
    return True


def _in_pixels(tokens: list[Any]) -> list[Any]:
    """Convert viewport lengths to pixels of one slice, since a renderer stretches its viewport to the whole page."""
    for at, token in enumerate(tokens):
        if token.type == "dimension" and (whole := _UNITS.get(token.lower_unit.lstrip("dsl"))):
            pixels = token.value * whole / 100
            tokens[at] = DimensionToken(0, 0, pixels, None, f"{pixels:.2f}", "px")
        elif token.type == "function":
            _in_pixels(token.arguments)
    return tokens


def clean_html(html: str, address_of: Callable[[str], str | None], deadline: Deadline) -> str:
    """The markup that may stay. An image keeps a `src` only if `address_of` knows it."""

    def allowed(_tag: str, name: str, value: str) -> str | None:
        if name == "style":  # nh3 would swallow an exception
            return None if deadline.is_over() else ";".join(clean_style(value))
        return address_of(value) if name == "src" else value

    attributes = {"*": _ATTRIBUTES, "img": {"src"}}
    clean = nh3.clean(html, tags=_TAGS, attributes=attributes, attribute_filter=allowed, link_rel=None)
    deadline.left()
    return clean


def clean_sheets(sheets: Sequence[str], content: LexborNode, shown: set[int], deadline: Deadline) -> str:
    """The page's stylesheets as one, in which no rule hides an element whose `mem_id` is in `shown`."""
    if sum(map(len, sheets)) > MAX_SHEETS:
        raise Rejected("snapshot-too-large", f"the limit is {MAX_SHEETS // 2**20} MiB of stylesheets")
    content.attrs["class"] = SCOPE.lstrip(".")  # as the element around it will have

    def must_show(selector: str) -> bool:
        deadline.left()
        with suppress(SelectolaxError):
            return any(node.mem_id in shown for node in content.css(selector))
        return False

    return "\n".join(clean_sheet(sheet, must_show) for sheet in sheets)
