"""A source as a model is shown it: all that its reader gets, and nothing that could pass for an instruction."""

from __future__ import annotations

import re

import nh3
from selectolax.lexbor import LexborHTMLParser

from vqaforge.llm.call import Part, Picture
from vqaforge.llm.prompts import quote

_TAGS = {"table", "caption", "tr", "th", "td", "abbr", "br", "li", "s", "sub", "sup"}
_SPANS = {"colspan", "rowspan"}


def source_parts(name: str, label: str, caption: str | None, kind: str, content: bytes) -> list[Part]:
    """Turn an evidence file, which is a table's HTML or a chart's picture, into the parts of a model request."""
    about = {"name": name, "label": label, **({"caption": caption} if caption else {})}
    if kind != "table":
        return [quote("source", about), Picture(content)]
    page = LexborHTMLParser(content)
    section = page.css("h1")[0].text()
    return [f"{quote('source', about | {'section': section})}\n{_bare(page.css('table')[0].html or '')}"]


def _bare(table: str) -> str:
    """Strip a table's styles, which are most of its tokens. Text stays escaped, so no tag in it can end the table."""
    spaced = re.sub(r"</(?:p|div|dd|dt)>", r" \g<0>", table)
    html = nh3.clean(spaced, tags=_TAGS, attributes={"*": set(), "td": _SPANS, "th": _SPANS, "abbr": {"title"}})
    html = re.sub(r"\s*</t[dhr]>\s*", "", " ".join(html.replace("&nbsp;", " ").split()))
    return re.sub(r"\s*<tr>\s*", "\n<tr>", html)
