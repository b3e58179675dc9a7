"""What a wiki says of its files: their credits, and where to get each at a width."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from vqaforge.sources.live.credit import FIELDS, ImageCredit, read_credit
from vqaforge.sources.live.targets import plain_title
from vqaforge.sources.live.wiki import Json, Wiki

WIDTHS = (20, 40, 60, 120, 250, 330, 500, 960, 1280, 1920, 3840)  # Wikimedia serves no others
_BITMAPS = ("image/png", "image/jpeg", "image/gif", "image/webp")
_SVG = "image/svg+xml"


@dataclass(frozen=True)
class File:
    """A file at one width."""

    credit: ImageCredit
    url: str | None  # None if the wiki has no picture of it, as of a sound
    key: tuple[str, int]  # changes when the content does


def standard_width(needed: int) -> int:
    """The least that is enough."""
    return next((width for width in WIDTHS if width >= needed), WIDTHS[-1])


def find_files(wiki: Wiki, names: Collection[str], width: int | None = None) -> dict[str, File]:
    """The files that the wiki or its shared repository has, by name. `width` is a standard one."""
    files = {}
    narrower: dict[int, list[str]] = {}
    for name, info in _image_info(wiki, names, width).items():
        files[name] = _file(wiki, info, width)
        # A TIFF or a scan is seen only as a thumbnail, and that is made no wider than the original.
        if width and info.get("mime") not in (*_BITMAPS, _SVG) and WIDTHS[0] <= (info.get("width") or 0) < width:
            narrower.setdefault(max(step for step in WIDTHS if step <= info["width"]), []).append(name)
    for step, rest in narrower.items():
        files |= find_files(wiki, rest, step)
    return files


def _image_info(wiki: Wiki, names: Collection[str], width: int | None) -> dict[str, Json]:
    titles = {name: title for name in names if (title := plain_title(f"File:{name}"))}
    asked = {
        "prop": "imageinfo",
        "iiprop": "url|size|mime|sha1|timestamp|extmetadata",
        "iiextmetadatafilter": FIELDS,
        "iiextmetadatalanguage": "en",
        "redirects": 1,
    }
    listing = wiki.look_up("titles", titles.values(), {**asked, "iiurlwidth": width} if width else asked)
    # A file on Commons is `missing` on the wiki that shows it, and yet has its `imageinfo`.
    pages = {name: listing.pages.get(listing.resolve(title) or "", {}) for name, title in titles.items()}
    return {name: page["imageinfo"][0] for name, page in pages.items() if (page.get("imageinfo") or [{}])[0].get("url")}


def _file(wiki: Wiki, info: Json, width: int | None) -> File:
    credit = read_credit(info.get("extmetadata"), wiki.absolute(info.get("descriptionurl")))
    content = info.get("sha1") or f"{info['url']} {info.get('timestamp')} {info.get('size')}"
    thumbnail = info.get("thumburl") or ""
    small = info.get("mime") in _BITMAPS and (info.get("width") or 0) <= (width or 0)
    if width and not small and thumbnail and "/fileicon" not in thumbnail:
        return File(credit, wiki.absolute(thumbnail), (content, width))
    return File(credit, wiki.absolute(info["url"]) if info.get("mime") in (*_BITMAPS, _SVG) else None, (content, 0))
