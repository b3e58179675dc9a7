"""Downloading a page's images."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vqaforge.errors import Rejected
from vqaforge.sources.assets import MAX_IMAGE_BYTES
from vqaforge.sources.live.credit import ImageCredit
from vqaforge.sources.live.failures import Failed, Forbidden, Refused, Streak, TooLarge
from vqaforge.sources.live.files import File, find_files, standard_width
from vqaforge.sources.live.hosts import host_of
from vqaforge.sources.live.kept import Kept
from vqaforge.sources.live.web import Web
from vqaforge.sources.live.wiki import Wiki, web_address

_IMAGE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP|BM|II\*\0|MM\0\*|....ftypavi|(?:(?!<html|<body).)*?<svg[\s>]",
    re.DOTALL | re.IGNORECASE,
)


@dataclass(frozen=True)
class WantedImage:
    """An image of a page."""

    name: str | None  # of the wiki's file, without `File:`; None if it has only an address
    url: str | None  # as the page writes it
    width: int  # the least that is needed, in pixels


@dataclass(frozen=True)
class FetchedImage:
    """An image's bytes, as they were served."""

    content: bytes
    credit: ImageCredit


class Images:
    """Fetches each file once for each content and width."""

    def __init__(self, web: Web, kept: Kept) -> None:
        self._web, self._kept, self._streak = web, kept, Streak("images")

    def fetch(
        self, wiki: Wiki, base: str, wanted: Sequence[WantedImage], non_free: bool
    ) -> list[FetchedImage | Rejected]:
        """Each image, or why not. `base` is the address of the page."""
        names: dict[int, list[str]] = {}
        for image in wanted:
            if image.name:
                names.setdefault(standard_width(image.width), []).append(image.name)
        try:
            files = {width: find_files(wiki, some, width) for width, some in names.items()}
        except Failed as error:
            return [self._streak.reject(error)] * len(wanted)
        results: list[FetchedImage | Rejected] = []
        for image in wanted:
            url = web_address(base, image.url)
            unnamed = File(ImageCredit(), url, (url or "", 0))
            file = files[standard_width(image.width)].get(image.name) if image.name else unnamed
            try:
                results.append(self._image(file, non_free))
            except Rejected as rejected:
                results.append(rejected)
        return results

    def _image(self, file: File | None, non_free: bool) -> FetchedImage:
        if file is None:
            raise Rejected("missing-image", "the wiki has no file of this name")
        if file.credit.free is False and not non_free:
            raise Rejected("non-free", file.credit.license or "")
        if file.url is None:
            raise Rejected("missing-image", "there is no picture of it at an http or https address")
        if kept := self._kept.read(file.key):
            content = kept[1]
        else:
            content = self._download(file.url, file.key)
            self._kept.write(file.key, {"url": file.url}, content)
        self._streak.end()
        return FetchedImage(content, file.credit)

    def _download(self, url: str, key: object) -> bytes:
        try:
            reply = self._web.get(url, MAX_IMAGE_BYTES)
            if reply.status in (404, 410):
                raise Rejected("missing-image", f"{host_of(url)} answered {reply.status}")
            if reply.status != 200 or not _IMAGE.match(reply.content[:4096]):
                raise Failed(f"{host_of(url)} answered {reply.status} without an image.")
        except TooLarge as error:
            raise Rejected("image-too-large", error.cause) from None
        except Forbidden as error:
            raise Rejected("forbidden-address", error.cause) from None
        except (Failed, Refused) as error:
            # A rerun asks for little but what failed before, and that must not look like an outage.
            known = self._kept.read(["failed", key]) is not None
            self._kept.write(["failed", key], {})
            raise self._streak.reject(error, counts=not known) from None
        return reply.content
