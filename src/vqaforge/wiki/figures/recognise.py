"""Telling charts and data maps from other pictures, and from copies of each other."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.imaging.copies import Fingerprint, find_copies, fingerprint
from vqaforge.imaging.decode import decode_image
from vqaforge.recipe.sections import FigureSettings
from vqaforge.wiki.figures.candidates import ruled_out
from vqaforge.wiki.figures.classifier import ENCODER, ClassifierUnavailable, classify

_SAMPLE = 200  # pixels a side
_COLOURS = 4  # that cover most of a drawing
_COVER = 0.6
_SMALLEST_DIAGRAM = 300  # pixels


def is_drawing(image: Image.Image) -> bool:
    """Whether a few flat colours cover most of it, as in a diagram, a logo or a plain map."""
    pixels = np.asarray(image.convert("RGB").resize((_SAMPLE, _SAMPLE), Image.Resampling.NEAREST), dtype=np.int32) >> 2
    _, counts = np.unique(pixels @ np.array([1 << 12, 1 << 6, 1]), return_counts=True)
    return bool(np.sort(counts)[-_COLOURS:].sum() >= _COVER * _SAMPLE**2)


@dataclass(frozen=True)
class Recognition:
    """A picture's kind, by the rules or the classifier, and whether it repeats another."""

    kind: Literal["chart", "map", "other"]
    score: float  # the probability of that kind; 1 where a rule decides
    rule: str | None = None  # the rule that decided
    copy_of: int | None = None  # the chart or map that it repeats
    doubtful: bool = False  # the classifier says `other`, but it is a drawing, and so may be a diagram


def classifier_models(settings: FigureSettings) -> dict[str, str | None]:
    """The model behind each classifier."""
    return {"head": ENCODER, "imagenet": settings.imagenet_model, "none": None}


def why_unavailable(settings: FigureSettings) -> str | None:
    """Why the ImageNet model cannot be used, if it cannot."""
    try:
        classify([Image.new("RGB", (8, 8))], "imagenet", settings.imagenet_model)
    except ClassifierUnavailable as error:
        return error.cause
    return None


def recognise(
    images: Iterable[tuple[str, bytes]], settings: FigureSettings, *, drawings: bool = False
) -> list[Recognition | Rejected]:
    """What each image is, given with its file name, or why it cannot be read. One is decoded at a time.

    With `drawings`, other drawings of some size pass as doubtful charts, for a vision model to look at.
    """
    results: list[Recognition | Rejected] = []
    charts: list[tuple[int, Recognition, Fingerprint]] = []
    for name, content in images:
        try:
            image = decode_image(content)
        except Rejected as rejected:
            results.append(rejected)
            continue
        if rule := ruled_out(name, *image.size, settings):
            results.append(Recognition("other", 1.0, rule))
        elif settings.classifier == "none":
            results.append(Rejected("no-classifier", "no model was there to tell what it is"))
        else:
            [verdict] = classify([image], settings.classifier, classifier_models(settings)[settings.classifier] or "")
            seen = Recognition(verdict.kind, verdict.score)
            if drawings and seen.kind == "other" and max(image.size) >= _SMALLEST_DIAGRAM and is_drawing(image):
                seen = Recognition("chart", 1 - verdict.score, doubtful=True)
            if seen.kind != "other":
                charts.append((len(results), seen, fingerprint(image, content)))
            results.append(seen)
    for copy, original in find_copies([prints for *_, prints in charts]).items():
        at, seen, _ = charts[copy]
        results[at] = replace(seen, copy_of=charts[original][0])
    return results
