"""Getting a page's images from its wiki, with the author and licence of each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from vqaforge.core.document import Document
from vqaforge.core.errors import OnReject, Rejected
from vqaforge.net.image_credit import ImageCredit
from vqaforge.recipe.sections import FigureSettings
from vqaforge.wiki.figures.candidates import Candidates, find_candidates, image_item
from vqaforge.wiki.pages.figures import Figure
from vqaforge.wiki.pages.pictures import ArticleImage

if TYPE_CHECKING:
    from vqaforge.wiki.live.wikis import Wikis

UNKNOWN = ImageCredit()
DOWNLOAD_FAILED = "download-failed"  # the reason of a failure that the next build tries again
LEGIBLE = 480  # pixels wide: a chart's labels are seldom readable in a smaller copy
_FIGURE_WIDTH = 1280


class ImageRequest(NamedTuple):
    """An image that a page needs, and the width at which to download it."""

    picture: ArticleImage
    blob: str | None  # the copy that came with the page
    width: int | None  # to download it at; None if that copy will do


@dataclass(frozen=True)
class StoredImage:
    name: str
    blob: str
    credit: ImageCredit = UNKNOWN


@dataclass
class Downloader:
    wikis: Wikis
    settings: FigureSettings
    keep: Callable[[bytes], str]
    failed: bool = False  # something could not be had for now

    def obtain(self, document: Document, needs: Sequence[ImageRequest]) -> list[StoredImage | Rejected]:
        """Get each image with its credit. If a larger copy cannot be downloaded, the page's own copy is used."""
        from vqaforge.wiki.live.images import WikiImageRequest

        requests = {
            at: WikiImageRequest(picture.name if picture.on_wiki else None, _web_address(picture), width)
            for at, (picture, _, width) in enumerate(needs)
            if width and (picture.on_wiki or _web_address(picture))
        }
        replies = (
            self.wikis.images(document, list(requests.values()), non_free=self.settings.non_free) if requests else []
        )
        fetched = dict(zip(requests, replies, strict=True))
        self.failed |= any(isinstance(one, Rejected) and one.reason == DOWNLOAD_FAILED for one in replies)
        unasked = [
            need.picture.name
            for at, need in enumerate(needs)
            if need.blob and need.picture.on_wiki and (at not in fetched or isinstance(fetched[at], Rejected))
        ]
        credits = self.wikis.credits(document, unasked) if unasked else {}
        results: list[StoredImage | Rejected] = []
        for at, (picture, blob, _) in enumerate(needs):
            reply = fetched.get(at, Rejected("missing-image", "the page does not say where on the web it is"))
            credit = credits.get(picture.name, UNKNOWN)
            if not isinstance(reply, Rejected):
                results.append(StoredImage(picture.name, self.keep(reply.content), reply.credit))
            elif credit.free is False and not self.settings.non_free:
                results.append(Rejected("non-free", credit.license or ""))
            else:
                results.append(StoredImage(picture.name, blob, credit) if blob else reply)
        return results

    def complete(self, candidates: Candidates, width_of: Callable[[str], int], on_reject: OnReject) -> Candidates:
        """Return the candidates with their credits, and with a legible picture for each where there is one."""
        figures = candidates.figures if candidates.whole else self._current_figures(candidates, on_reject)
        needs = [
            ImageRequest(one.picture, one.blob, None if one.blob and width_of(one.blob) >= LEGIBLE else _FIGURE_WIDTH)
            for one in figures
        ]
        kept, credits = [], {}
        for figure, held in zip(figures, self.obtain(candidates.document, needs), strict=True):
            if isinstance(held, Rejected):
                on_reject(image_item(figure), held)
            else:
                kept.append(replace(figure, blob=held.blob))
                credits[figure.picture.key] = held.credit
        return replace(candidates, figures=tuple(kept), credits=credits)

    def _current_figures(self, candidates: Candidates, on_reject: OnReject) -> Sequence[Figure]:
        try:
            return find_candidates(self.wikis.current(candidates.document), self.settings, on_reject).figures
        except Rejected as rejected:
            on_reject("images", rejected)
            self.failed |= rejected.reason == DOWNLOAD_FAILED
            return candidates.figures


def _web_address(picture: ArticleImage) -> str | None:
    return next((address for address in picture.sources if address.startswith(("http:", "https:", "/"))), None)
