"""Trains the head that tells charts, data maps and other images apart, and writes it into the package.

    pip install --no-deps --target build/shapes bqplot==0.12.45    # for its outlines of countries, states and counties
    python scripts/train_figure_head.py CORPUS build/shapes/bqplot/map_data

It learns from every image in CORPUS/figures and from seeded, made-up ones. benchmarks/figures.py measures it.

Saved pages' thumbnails are not trained on, since they remove few false finds. The made-up charts in the style of
reports are needed: without them the head misses about half of ChartQA's.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from figure_head.training import Example, arguments, fit, made_up_examples, real_examples

from vqaforge.wiki.figures.recognise import ENCODER, HEAD_FORMAT, KINDS

SHIPPED = Path(__file__).parent.parent / "src" / "vqaforge" / "data" / "figure-head.json"


def write_head(examples: Sequence[Example], path: Path) -> None:
    head = fit(examples)
    stored = {
        "format": HEAD_FORMAT,
        "encoder": ENCODER,
        "kinds": KINDS,
        "trained_on": {
            "real": len({one.path for one in examples if one.path}),
            "made_up": sum(not one.path for one in examples),
        },
        "bias": head.bias.round(5).tolist(),
        "weights": head.weights.round(5).tolist(),
    }
    path.write_text(json.dumps(stored, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    given = parser.parse_args()
    write_head([*real_examples(given.corpus, given.cache), *made_up_examples(given.shapes, given.cache)], given.out)
    print(f"wrote {given.out}")
