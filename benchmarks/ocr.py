"""The whole of `vqaforge dedup` beside a plain loop of rapidocr, and our words beside Textract's.

    python benchmarks/ocr.py CORPUS [--images N] [--seed N]
    python benchmarks/ocr.py CORPUS --textract

The first form gives both the distinct images of CORPUS/infographics, or a seeded sample of them, and times each as a
process of its own. Run it on an idle machine. A word is what stands between spaces, case-folded; recall is the share of
the loop's words that we have too, counted as a multiset for each image. Given a file with a palette, rapidocr takes
the palette's indices for greys, so recall is also given with those images decoded for it, which is not timed.

The second form reads the images of CORPUS/textract, and takes the replies beside them as the truth.
"""

from __future__ import annotations

import argparse
import csv
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from vqaforge.core.errors import Rejected
from vqaforge.core.geometry import Box
from vqaforge.infographics.prepare import prepare
from vqaforge.ocr.given import given_text
from vqaforge.ocr.obtain import has_text, ocr_image
from vqaforge.ocr.read import read_text
from vqaforge.recipe import load_recipe
from vqaforge.store.base import Store
from vqaforge.store.opening import open_store

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff")  # rapidocr opens no SVG or PDF
PLAIN_LOOP = """
import json, sys
from rapidocr import RapidOCR
engine = RapidOCR()
print(json.dumps([" ".join(engine(path).txts or []).split() for path in sys.argv[1:]]))
"""


def distinct(corpus: Path) -> list[Path]:
    """Every image but the later ones of each group of copies."""
    folder, listed = corpus / "infographics", corpus / "infographics-duplicates.tsv"
    rows = csv.DictReader(listed.read_text("utf-8").splitlines() if listed.exists() else [], delimiter="\t")
    groups = {folder / row["path"]: row["group"] for row in rows}
    paths = sorted((path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES), reverse=True)
    return sorted({groups.get(path, path): path for path in paths}.values())


def timed(*command: object) -> tuple[float, str]:
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    start = time.perf_counter()
    done = subprocess.run([*map(str, command)], capture_output=True, encoding="utf-8", env=environment)
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - start, done.stdout


def compare(theirs: list[str], ours: list[str]) -> Counter[str]:
    """A miss is only of spacing if the word is several of ours run together, or a part of one that they lack."""
    theirs, ours = ([word.casefold() for word in words] for words in (theirs, ours))
    missed, extra = Counter(theirs) - Counter(ours), Counter(ours) - Counter(theirs)

    def runs(words: list[str]) -> list[list[str]]:
        return [run for at in range(len(words)) for size in range(2, 9) if len(run := words[at : at + size]) == size]

    respaced = {"".join(run) for run in runs(ours)} | {w for run in runs(theirs) if "".join(run) in extra for w in run}
    spacing = sum(count for word, count in missed.items() if word in respaced)
    return Counter(words=len(theirs), missed=missed.total(), spacing=spacing, extra=extra.total())


def report(whose: str, images: list[Counter[str]]) -> None:
    words, missed, spacing, extra = (sum(one[key] for one in images) for key in ("words", "missed", "spacing", "extra"))
    median = statistics.median([1 - one["missed"] / one["words"] for one in images if one["words"]] or [1])
    print(f"against {whose}: recall {1 - missed / max(1, words):.2%} of {words:,} words (median image {median:.2%})")
    print(f"  missed {missed:,}, of which {spacing:,} only in spacing; {extra:,} are ours alone", flush=True)


def stored_words(path: Path, store: Store) -> list[str]:
    """The words that the command left in its store; none if it did not read the image."""
    settings = load_recipe("default").ocr
    try:
        content = prepare(path.read_bytes()).content
    except Rejected:
        return []
    return (
        [word.text for word in ocr_image(content, settings, store).words] if has_text(content, settings, store) else []
    )


def race(paths: list[Path]) -> None:
    with TemporaryDirectory() as scratch:
        folder, store = Path(scratch, "images"), Path(scratch, "store")
        folder.mkdir()
        copies = [shutil.copyfile(path, folder / f"{at}{path.suffix}") for at, path in enumerate(paths)]
        plain, printed = timed(sys.executable, "-c", PLAIN_LOOP, *copies)
        ours, _ = timed(Path(sys.executable).with_name("vqaforge"), "dedup", folder, "--json", "--store", store)
        ratio = f"{plain / ours:.2f} times as fast"
        print(f"{len(paths)} images: plain loop {plain:.1f} s, vqaforge dedup {ours:.1f} s, {ratio}", flush=True)
        found = {path: stored_words(path, open_store(store)) for path in copies}
        theirs = dict(zip(copies, json.loads(printed), strict=True))
        report("the plain loop", [compare(theirs[path], found[path]) for path in copies])
        if paletted := [path for path in copies if Image.open(path).mode == "P"]:
            for path in paletted:
                Image.open(path).convert("RGB").save(path, "PNG", compress_level=1)
            theirs |= zip(paletted, json.loads(timed(sys.executable, "-c", PLAIN_LOOP, *paletted)[1]), strict=True)
            whose = f"the loop, with {len(paletted)} palette images decoded for it"
            report(whose, [compare(theirs[path], found[path]) for path in copies])


def overlap(a: Box, b: Box) -> float:
    """Intersection over union."""
    both = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return both / max(1, sum((box[2] - box[0]) * (box[3] - box[1]) for box in (a, b)) - both)


def beside_textract(folder: Path) -> None:
    counts: list[Counter[str]] = []
    overlaps: list[float] = []
    paths = sorted(path for path in folder.rglob("*") if path.suffix in SUFFIXES)
    for path in paths:
        image = prepare(path.read_bytes()).image
        truth, ours = given_text(path.with_suffix(".json").read_bytes(), image.size), read_text(image).words
        theirs = truth.words if truth else ()
        counts.append(compare([word.text for word in theirs], [word.text for word in ours]))
        best = (
            max((overlap(word.box, own.box) for own in ours if own.text == word.text), default=0) for word in theirs
        )
        overlaps += filter(None, best)
    report(f"Textract on {len(paths)} images", counts)
    half = statistics.mean(share >= 0.5 for share in overlaps)
    print(f"boxes of words read alike: median IoU {statistics.median(overlaps):.2f}, {half:.1%} at 0.5 or more")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--images", type=int, help="take a sample of so many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--textract", action="store_true")
    options = parser.parse_args()
    if options.textract:
        return beside_textract(options.corpus / "textract")
    if not (paths := distinct(options.corpus)):
        parser.error(f"{options.corpus / 'infographics'} holds no images")
    return race(random.Random(options.seed).sample(paths, min(options.images or len(paths), len(paths))))


if __name__ == "__main__":
    main()
