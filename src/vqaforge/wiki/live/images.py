"""Downloading a page's images, and what their wiki says of their authors and licences."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from vqaforge.core.errors import Rejected
from vqaforge.core.saved_pages import MAX_IMAGE_BYTES
from vqaforge.net.api_client import ApiClient
from vqaforge.net.image_credit import CREDIT_FIELDS, ImageCredit, read_credit
from vqaforge.net.messages import AccessDenied, FailureStreak, ForbiddenAddress, RequestFailed, TooLarge
from vqaforge.net.wikimedia import THUMBNAIL_WIDTHS, host_of
from vqaforge.store.fetched import FetchCache
from vqaforge.wiki.live.api import Json, Wiki, absolute_url
from vqaforge.wiki.live.targets import plain_title

_BITMAPS = ("image/png", "image/jpeg", "image/gif", "image/webp")
_SVG = "image/svg+xml"
_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|BM|II\*\0|MM\0\*|....ftypavi|(?:(?!<html|<body).)*?<svg[\s>]",
    re.DOTALL | re.IGNORECASE,
)


@dataclass(frozen=True)
class WikiFile:
    credit: ImageCredit
    url: str | None  # None if the wiki has no picture of it, as of a sound
    key: tuple[str, int]  # changes when the content does


def standard_width(needed: int) -> int:
    return next((width for width in THUMBNAIL_WIDTHS if width >= needed), THUMBNAIL_WIDTHS[-1])


def find_files(wiki: Wiki, names: Collection[str], width: int | None = None) -> dict[str, WikiFile]:
    """The files that the wiki or its shared repository has, by name. `width` is a standard one."""
    files = {}
    narrower: dict[int, list[str]] = {}
    for name, info in _image_info(wiki, names, width).items():
        files[name] = _file(wiki, info, width)
        # A TIFF or a scan is seen only as a thumbnail, and that is made no wider than the original.
        if (
            width
            and info.get("mime") not in (*_BITMAPS, _SVG)
            and THUMBNAIL_WIDTHS[0] <= (info.get("width") or 0) < width
        ):
            narrower.setdefault(max(step for step in THUMBNAIL_WIDTHS if step <= info["width"]), []).append(name)
    for step, rest in narrower.items():
        files |= find_files(wiki, rest, step)
    return files


def _image_info(wiki: Wiki, names: Collection[str], width: int | None) -> dict[str, Json]:
    titles = {name: title for name in names if (title := plain_title(f"File:{name}"))}
    parameters = {
        "prop": "imageinfo",
        "iiprop": "url|size|mime|sha1|timestamp|extmetadata",
        "iiextmetadatafilter": CREDIT_FIELDS,
        "iiextmetadatalanguage": "en",
        "redirects": 1,
    }
    listing = wiki.look_up("titles", titles.values(), {**parameters, "iiurlwidth": width} if width else parameters)
    # A file on Commons is `missing` on the wiki that shows it, and yet has its `imageinfo`.
    pages = {name: listing.pages.get(listing.resolve(title) or "", {}) for name, title in titles.items()}
    return {name: page["imageinfo"][0] for name, page in pages.items() if (page.get("imageinfo") or [{}])[0].get("url")}


def _file(wiki: Wiki, info: Json, width: int | None) -> WikiFile:
    credit = read_credit(info.get("extmetadata"), wiki.absolute(info.get("descriptionurl")))
    content = info.get("sha1") or f"{info['url']} {info.get('timestamp')} {info.get('size')}"
    thumbnail = info.get("thumburl") or ""
    small = info.get("mime") in _BITMAPS and (info.get("width") or 0) <= (width or 0)
    if width and not small and thumbnail and "/fileicon" not in thumbnail:
        return WikiFile(credit, wiki.absolute(thumbnail), (content, width))
    return WikiFile(credit, wiki.absolute(info["url"]) if info.get("mime") in (*_BITMAPS, _SVG) else None, (content, 0))


@dataclass(frozen=True)
class WikiImageRequest:
    name: str | None  # of the wiki's file, without `File:`; None if it has only an address
    url: str | None  # as the page writes it
    width: int  # the least that is needed, in pixels


@dataclass(frozen=True)
class FetchedImage:
    content: bytes
    credit: ImageCredit


class ImageFetcher:
    """Fetches each file once for each content and width."""

    def __init__(self, client: ApiClient, cache: FetchCache) -> None:
        self._client, self._cache, self._streak = client, cache, FailureStreak("images")

    def fetch(
        self, wiki: Wiki, base: str, images: Sequence[WikiImageRequest], non_free: bool
    ) -> list[FetchedImage | Rejected]:
        """Fetch each image, or give its reject. `base` is the address of the page.

        A file can be replaced under its name, so the wiki is first asked for each file's checksum.
        """
        names: dict[int, list[str]] = {}
        for image in images:
            if image.name:
                names.setdefault(standard_width(image.width), []).append(image.name)
        try:
            files = {width: find_files(wiki, some, width) for width, some in names.items()}
        except RequestFailed as error:
            return [self._streak.reject(error)] * len(images)
        results: list[FetchedImage | Rejected] = []
        for image in images:
            url = absolute_url(base, image.url)
            unnamed = WikiFile(ImageCredit(), url, (url or "", 0))
            file = files[standard_width(image.width)].get(image.name) if image.name else unnamed
            try:
                results.append(self._image(file, non_free))
            except Rejected as rejected:
                results.append(rejected)
        return results

    def _image(self, file: WikiFile | None, non_free: bool) -> FetchedImage:
        if file is None:
            raise Rejected("missing-image", "the wiki has no file of this name")
        if file.credit.free is False and not non_free:
            raise Rejected("non-free", file.credit.license or "")
        if file.url is None:
            raise Rejected("missing-image", "there is no picture of it at an http or https address")
        if cached := self._cache.read(file.key):
            content = cached[1]
        else:
            content = self._download(file.url, file.key)
            self._cache.write(file.key, {"url": file.url}, content)
        self._streak.reset()
        return FetchedImage(content, file.credit)

    def _download(self, url: str, key: object) -> bytes:
        try:
            reply = self._client.get(url, MAX_IMAGE_BYTES)
            if reply.status in (404, 410):
                raise Rejected("missing-image", f"{host_of(url)} answered {reply.status}")
            if reply.status != 200 or not _IMAGE.match(reply.content[:4096]):
                raise RequestFailed(f"{host_of(url)} answered {reply.status} without an image.")
        except TooLarge as error:
            raise Rejected("image-too-large", error.cause) from None
        except ForbiddenAddress as error:
            raise Rejected("forbidden-address", error.cause) from None
        except (RequestFailed, AccessDenied) as error:
            # A rerun asks for little but what failed before, and that must not look like an outage.
            failed_before = self._cache.read(["failed", key]) is not None
            self._cache.write(["failed", key], {})
            raise self._streak.reject(error, counts=not failed_before) from None
        return reply.content
