"""The examples that the head learns from, and the fitting."""

from __future__ import annotations

import argparse
import hashlib
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from sklearn.linear_model import LogisticRegression

from figure_head.charts import chart
from figure_head.dice import Dice
from figure_head.maps import data_map, landslide_map, plain_map
from figure_head.others import other
from figure_head.press import press_chart
from figure_head.schemes import scheme, sparse
from vqaforge.imaging.decode import decode_image
from vqaforge.wiki.figures.recognise import HEAD_FORMAT, KINDS, LAYERS, Head, ImageKind, embed

_REAL_WEIGHT = 2.0  # of a real image against a made-up one
_C = 0.01


@dataclass(frozen=True)
class Example:
    """An image as the head sees it."""

    kind: ImageKind
    features: NDArray[np.float32]
    path: Path | None = None  # of a real image
    thumbnail: bool = False  # made from the file at `path`


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="holds figures/{chart,map,other}/FOLDER/IMAGE")
    parser.add_argument("shapes", type=Path, help="the map_data folder of bqplot")
    parser.add_argument("--cache", type=Path, default=Path("build/figure-features"), help="keeps features between runs")
    return parser


def real_examples(corpus: Path, cache: Path) -> Iterator[Example]:
    """Each labelled image, as it is and as a thumbnail."""
    for kind in KINDS:
        if not (paths := sorted((corpus / "figures" / kind).glob("*/*"))):
            sys.exit(f"error: no images in {corpus}/figures/{kind}/*/")
        for path in paths:
            image = decode_image(path.read_bytes())
            yield Example(kind, features(image, cache), path)
            yield Example(kind, features(Dice(path.name).wear(image, always_small=True), cache), path, thumbnail=True)


def made_up_examples(shapes: Path, cache: Path) -> Iterator[Example]:
    if not (shapes / "WorldMap.json").is_file():
        sys.exit(f"error: no WorldMap.json in {shapes}; scripts/train_figure_head.py says how to get it")
    for name, kind, draw, count in (
        ("chart", KINDS[0], chart, 700),
        ("map", KINDS[1], partial(data_map, shapes=shapes), 800),
        ("plain", KINDS[2], partial(plain_map, shapes=shapes), 700),
        ("other", KINDS[2], other, 400),
        ("press", KINDS[0], press_chart, 320),
        ("landslide", KINDS[1], partial(landslide_map, shapes=shapes), 60),
        ("scheme", KINDS[2], scheme, 240),
        ("sparse", KINDS[2], sparse, 120),
    ):
        print(f"drawing {count} images: {name}", file=sys.stderr)
        for number in range(count):
            dice = Dice(f"{name} {number}")
            with warnings.catch_warnings(action="ignore"):  # a crowded layout is a fair example too
                image = dice.wear(draw(dice))
            yield Example(kind, features(image, cache))


def features(image: Image.Image, cache: Path) -> NDArray[np.float32]:
    key = hashlib.sha256(repr((HEAD_FORMAT, LAYERS, image.size)).encode() + image.tobytes()).hexdigest()
    if not (path := cache / f"{key[:32]}.npy").exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(path, embed(image))
    return np.load(path)


def fit(examples: Sequence[Example]) -> Head:
    """Logistic regression on standardised features, with the standardising folded into the weights."""
    rows = np.array([one.features for one in examples], np.float64)
    mean, spread = rows.mean(0), rows.std(0)
    model = LogisticRegression(C=_C, max_iter=1000).fit(
        (rows - mean) / spread,
        [KINDS.index(one.kind) for one in examples],
        sample_weight=[_REAL_WEIGHT if one.path else 1 for one in examples],
    )
    weights = model.coef_ / spread
    return Head(weights, model.intercept_ - weights @ mean)
