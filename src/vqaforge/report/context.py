"""What a report is about: a dataset, the files that go with it, and what they do not let it show."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from vqaforge.core.digest import digest
from vqaforge.core.plural import counted
from vqaforge.evaluate.images import Images

T = TypeVar("T")
SEED = 0


@dataclass
class ReportContext(Images):
    """The dataset that a report is about, with its files. Each section adds to `gaps` what it left out, and why."""

    gaps: list[str] = field(default_factory=list)

    @property
    def of_images(self) -> bool:
        """Whether its documents are images, rather than articles."""
        release = self.dataset.release
        return release.of_images if release else self.dataset.form == "infographicvqa"

    @property
    def document(self) -> str:
        """The noun for what its questions are about: image, article or document."""
        release = self.dataset.release
        is_no_wiki = release.kind == "documents" if release else self.dataset.form == "table"
        return "image" if self.of_images else "document" if is_no_wiki else "article"

    @cached_property
    def documents(self) -> list[str]:
        """The names of its articles or images, with or without questions."""
        return list(self.records or dict.fromkeys(one.document for one in self.dataset.entries if one.document))

    def ocr(self) -> dict[str, str]:
        """Return the OCR of each image that has it, as words separated by spaces."""
        if not self.of_images:
            self.gaps.append("OCR tokens and their word cloud: only a dataset of infographics has OCR.")
            return {}
        read = ((name, self.text(name)) for name in self.documents)
        texts = {name: " ".join(word.text for word in text.words) for name, text in read if text}
        if not self.are_given:
            remedy = "Give --images a folder that holds its OCR files."
            self.gaps.append(f"OCR tokens and their word cloud: the file holds no OCR. {remedy}")
        elif lost := len(self.documents) - len(texts):
            of = counted(len(self.documents), "image")
            self.gaps.append(f"The OCR of {lost:,} of the {of}: its file is absent or damaged.")
        return texts


def shuffled(items: Iterable[T], name: Callable[[T], str]) -> list[T]:
    """Sort by a seeded hash of each item's name, so that any prefix of the result is a random sample."""
    return sorted(items, key=lambda item: digest(SEED, ascii(name(item))))
