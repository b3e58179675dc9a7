"""The allow-list: of a page's markup, only what lays out text reaches a renderer. No address is among it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

import nh3
from selectolax.lexbor import LexborNode, SelectolaxError

from vqaforge.errors import Rejected
from vqaforge.snapshots.css import MAX_SHEETS, SCOPE, clean_sheet, clean_style
from vqaforge.snapshots.layout import BOX
from vqaforge.snapshots.process import Deadline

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
