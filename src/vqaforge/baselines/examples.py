"""The questions that a baseline learns from and is scored on, with the words of their images."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from vqaforge.core.digest import digest, digest_file
from vqaforge.core.errors import UsageError, VqaforgeError
from vqaforge.core.geometry import Box
from vqaforge.evaluate.dataset import Dataset, Sample, split_name
from vqaforge.evaluate.images import Images, images_folder
from vqaforge.evaluate.open_dataset import open_dataset
from vqaforge.store.base import Store

TRAIN = "train"
GRID = 1000  # boxes are in thousandths of the image


def by_split(dataset: Dataset) -> dict[str, Dataset]:
    """Divide a dataset by split, under the usual names. A file that names no splits has the one split ''."""
    if dataset.is_choice:
        remedy = "`vqaforge audit` scores the shortcuts of multiple-choice questions."
        raise UsageError(f"{dataset.name} has options, and these baselines are for open questions on images.", remedy)
    return {name: dataset.only(name) for name in dict.fromkeys(split_name(one.split) for one in dataset.entries)}


def with_answers(dataset: Dataset) -> Dataset:
    return replace(dataset, entries=[one for one in dataset.entries if any(map(str.strip, one.answers))])


def to_score(gold: Dataset, split: str | None) -> Dataset:
    """Choose the questions to score: the named split, else test or validation, else all that is not for training."""
    parts = by_split(with_answers(gold))
    if not parts:
        raise UsageError(f"{gold.name} has no questions with answers.", "Give a release or a file that has some.")
    if split or (split := next((name for name in ("test", "validation") if name in parts), None)):
        return with_answers(gold).only(split)
    held_out = [entry for name, part in parts.items() if name != TRAIN for entry in part.entries]
    return replace(gold, entries=held_out) if held_out else parts[TRAIN]


def to_learn(gold: Dataset, train: Dataset | None) -> Dataset | None:
    """Choose the training questions: the training split of `train`, or all of it; or else that of `gold`."""
    if train is None:
        return by_split(with_answers(gold)).get(TRAIN)
    if not (parts := by_split(with_answers(train))):
        raise UsageError(f"{train.name} has no questions with answers.", "Give --train the training questions.")
    return parts.get(TRAIN) or with_answers(train)


@dataclass(frozen=True, eq=False)
class OcrPage:
    words: tuple[str, ...]
    boxes: tuple[Box, ...]
    picture: Path | None  # only where visual features are wanted
    key: str  # a hash of the three


class Example(NamedTuple):
    entry: Sample
    page: OcrPage


class SplitData(NamedTuple):
    questions: Dataset
    images: Images


def open_splits(
    sources: Sequence[str], store: Store, images: str | None, columns: Sequence[str]
) -> dict[str, SplitData]:
    """Open the sources by split. Of files that name none, the first is for training and the rest go by file name."""
    parts: dict[str, SplitData] = {}
    for number, source in enumerate(sources):
        dataset = open_dataset(source, store, columns)
        if dataset.release and len(sources) > 1:
            raise UsageError("A release is trained on alone.", "Give one release, or several files.")
        files = Images(dataset, images_folder(images, dataset))
        for split, part in by_split(dataset).items():
            if (split := split or (dataset.path.name.partition(".")[0] if number else TRAIN)) in parts:
                cause = f"Both {parts[split].questions.name} and {dataset.name} hold a {split} split."
                raise UsageError(cause, "Give each split in one file.")
            if repeated := [id_ for id_, count in Counter(one.id for one in part.entries).items() if count > 1]:
                cause = f"{dataset.name} has several questions with the id {repeated[0]}."
                raise UsageError(cause, "Give each its own.")
            parts[split] = SplitData(with_answers(part) if split == TRAIN else part, files)
    if TRAIN not in parts or not parts[TRAIN].questions.entries:
        remedy = "Give a release that has some, or files, as in: train.json val.json test.json."
        raise UsageError(f"There are no training questions with answers in {', '.join(sources)}.", remedy)
    if len(parts) == 1:
        remedy = "Add a file of validation or test questions, or build the release from more images."
        raise UsageError(f"There are only training questions in {', '.join(sources)}, and none to answer.", remedy)
    return parts


def read_examples(
    part: SplitData, visual: bool, advance: Callable[[int, int], None] = lambda *_: None
) -> list[Example]:
    """Pair a split's questions with their images' OCR, in text that any tokenizer takes."""
    documents = dict.fromkeys(one.document for one in part.questions.entries)
    pages: dict[str, OcrPage] = {}
    for number, document in enumerate(documents, 1):
        if page := _read_page(part.images, document, visual):
            pages[document] = page
        advance(number, len(documents))
    if absent := [name for name in documents if name not in pages]:
        cause, remedy = part.images.lack_of_ocr(absent, len(documents))
        raise VqaforgeError(f"{part.questions.name}: {cause}", remedy)
    return [
        Example(replace(one, question=_encodable(one.question)), pages[one.document]) for one in part.questions.entries
    ]


def _read_page(images: Images, document: str, visual: bool) -> OcrPage | None:
    if (text := images.text(document)) is None:
        return None
    if (picture := images.path(document) if visual else None) is None and visual:
        remedy = "Give --images the folder that holds it, or pass --set visual=false."
        raise VqaforgeError(f"The image {document} is missing.", remedy)
    words = tuple(_encodable(word.text) for word in text.words)
    boxes = tuple(_on_grid(word.box, text.size) for word in text.words)
    return OcrPage(words, boxes, picture, digest(words, boxes, picture and digest_file(picture)))


def _on_grid(box: Box, size: tuple[int, int]) -> Box:
    left, top, right, bottom = (min(GRID, max(0, round(GRID * at / max(1, size[n % 2])))) for n, at in enumerate(box))
    return min(left, right), min(top, bottom), max(left, right), max(top, bottom)


def _encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can hold and tokenizers refuse."""
    return text.encode(errors="replace").decode()
