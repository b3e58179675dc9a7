"""How well the head and WikiMixQA's rule find charts and data maps among images that the head has not learnt from.

    python benchmarks/figures.py CORPUS SHAPES [--imagenet MODEL]

Each folder of CORPUS/figures is judged by a head trained as the shipped one is, but without that folder and without
copies of its pictures. The saved pages' thumbnails and CORPUS/chart-tables are judged by the shipped head.
scripts/train_figure_head.py says how to get SHAPES.
"""

from __future__ import annotations

import hashlib
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "scripts"))

from figure_head.training import Example, arguments, fit, made_up_examples, real_examples

from vqaforge.imaging.copies import find_copies, fingerprint
from vqaforge.imaging.decode import decode_image
from vqaforge.wiki.figures.candidates import screen, screen_as_paper
from vqaforge.wiki.figures.recognise import ENCODER, KINDS, ImageKind, classify


@dataclass(frozen=True)
class Case:
    """An image, what it is, and what the head calls it."""

    path: Path
    kind: ImageKind
    head: ImageKind


def folders_left_out(real: list[Example], made_up: list[Example]) -> Iterator[tuple[Case, Case]]:
    """Each real image and its thumbnail, judged without their folder."""
    paths = list(dict.fromkeys(one.path for one in real if one.path))
    copies = find_copies([fingerprint(decode_image(path.read_bytes())) for path in paths])
    picture = {path: copies.get(at, at) for at, path in enumerate(paths)}
    for folder in dict.fromkeys(path.parent for path in paths):
        held = {picture[path] for path in paths if path.parent == folder}
        head = fit([one for one in real if one.path and picture[one.path] not in held] + made_up)
        cases = [Case(e.path, e.kind, head.judge(e.features).kind) for e in real if e.path and e.path.parent == folder]
        yield from zip(cases[::2], cases[1::2], strict=True)


def wikipedia_thumbnails(corpus: Path) -> dict[Path, ImageKind]:
    labels = json.loads(Path(__file__).with_name("figure-labels.json").read_bytes())
    files = {hashlib.sha256(p.read_bytes()).hexdigest()[:12]: p for p in sorted(corpus.glob("wiki/saved/*/*_files/*"))}
    return {files[digest]: kind for kind in KINDS for digest in labels[kind] if digest in files}


def set_aside(path: Path) -> bool:
    """A quarter of the pictures, on which no feature or setting is to be chosen."""
    return hashlib.sha256(path.stem.encode()).digest()[0] % 4 == 0


def rates(cases: list[Case], found: list[bool]) -> str:
    wanted = [case.kind != "other" for case in cases]
    hits = sum(a and b for a, b in zip(wanted, found, strict=True))
    return " | ".join(f"{hits / max(of, 1):.3f} ({hits}/{of})" for of in (sum(found), sum(wanted)))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--imagenet", default="facebook/dinov2-base-imagenet1k-1-layer", help="for the paper's rule")
    given = parser.parse_args()
    real = list(real_examples(given.corpus, given.cache))
    thumbnails = wikipedia_thumbnails(given.corpus)
    statista: dict[Path, ImageKind] = dict.fromkeys(sorted(given.corpus.glob("chart-tables/*.png")), "chart")
    unseen = thumbnails | statista

    paper, shipped, seconds, screened = {}, {}, defaultdict(list), set()
    for path in [one.path for one in real if one.path and not one.thumbnail] + list(unseen):
        image, start = decode_image(path.read_bytes()), time.perf_counter()
        [verdict] = classify([image], "imagenet", given.imagenet)
        seconds["the paper's rule"].append(time.perf_counter() - start)
        paper[path] = verdict.kind == "chart" and not screen_as_paper(path.name)
        screened |= {path} if screen(path.name, *image.size) else set()
        if path in unseen:
            start = time.perf_counter()
            shipped[path] = Case(path, unseen[path], classify([image], "head", ENCODER)[0].kind)
            seconds["the head"].append(time.perf_counter() - start)

    whole, small = map(
        list, zip(*folders_left_out(real, list(made_up_examples(given.shapes, given.cache))), strict=True)
    )
    print(
        "| Images | Count | Head: precision | recall | kind right | Paper's rule: precision | recall |\n"
        + "|---" * 7
        + "|"
    )
    for name, cases in {
        "figures, each folder left out": whole,
        "of those, the quarter set aside": [case for case in whole if set_aside(case.path)],
        "figures as thumbnails, each folder left out": small,
        "Wikipedia's thumbnails, shipped head": [shipped[path] for path in thumbnails],
        "Statista's charts, shipped head": [shipped[path] for path in statista],
    }.items():
        ours, right = rates(cases, [c.head != "other" for c in cases]), sum(c.head == c.kind for c in cases)
        theirs = "– | –" if cases is small else rates(cases, [paper[case.path] for case in cases])
        print(f"| {name} | {len(cases)} | {ours} | {right} | {theirs} |")
    for name, times in seconds.items():
        print(f"{name}: {sorted(times)[len(times) // 2] * 1000:.0f} ms an image (median)")
    for case in [*whole, *shipped.values()]:
        if case.head != case.kind:
            print(f"{case.kind} taken for {case.head}: {case.path.relative_to(given.corpus)}")
        if case.kind != "other" and case.path in screened:
            print(f"{case.kind} lost to its name or size: {case.path.relative_to(given.corpus)}")


if __name__ == "__main__":
    main()
