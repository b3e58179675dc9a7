"""A page that a browser saved as a single file, with its images inside."""

from __future__ import annotations

import email
import re
from dataclasses import replace
from email.message import Message
from urllib.parse import unquote

from vqaforge.core.document import Page
from vqaforge.core.errors import Rejected
from vqaforge.core.page_limits import MAX_PAGE_BYTES
from vqaforge.core.text import decode_html
from vqaforge.wiki.sources.assets import Attach
from vqaforge.wiki.sources.html import page_from_html

MAX_MHTML_BYTES = 4 * MAX_PAGE_BYTES


def is_mhtml(head: bytes) -> bool:
    return bool(re.search(rb"(?im)^Content-Type:\s*multipart/related", head.partition(b"<html")[0]))


def mhtml_page(data: bytes, title: str, language: str, attach: Attach) -> Page | Rejected:
    """Make a page of the file's first HTML part, with the images of its other parts."""
    if len(data) > MAX_MHTML_BYTES:
        return Rejected("page-too-large", f"the limit is {MAX_MHTML_BYTES // 2**20} MiB for a page with its images")
    try:
        parts = list(email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf")).walk())
    except RecursionError:
        parts = []
    main = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if main is None:
        return Rejected("unknown-format", "the MHTML file holds no page")
    try:
        page = page_from_html(decode_html(_content(main), main.get_content_charset(), strict=True), title, language)
    except Rejected as rejected:
        return rejected
    if page.document.url is None and (origin := str(main.get("Content-Location", ""))).startswith("http"):
        page = replace(page, document=replace(page.document, url=origin))
    by_address = {_plain(str(part.get("Content-Location", ""))): part for part in parts}
    return attach(page, lambda address: _content(part) if (part := by_address.get(_plain(address))) else None)


def _content(part: Message) -> bytes:
    return content if isinstance(content := part.get_payload(decode=True), bytes) else b""


def _plain(address: str) -> str:
    return unquote(re.sub(r"^https?:|\s", "", address))
