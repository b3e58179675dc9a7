"""Distinct images lost and copies left, by vqaforge, by the paper's recipe and by imagededup alone.

    python benchmarks/dedup.py CORPUS WORK [--seed N] [--copies N] [--variants N] [--workers N]

The images are those of CORPUS/infographics, seeded copies of them, and seeded variants that are not copies. WORK keeps
the made images and the store of OCR results, so a second run takes about a minute.
"""

from __future__ import annotations

import argparse
import csv
import os
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import cycle, islice
from pathlib import Path
from random import Random

from dedup_made import COPIES, VARIANTS, encoded, margin_words, turned
from dedup_peer import phasher
from PIL import Image

from vqaforge.infographics.dedup.find import find_duplicates
from vqaforge.infographics.dedup.folder import dedup_folders
from vqaforge.infographics.prepare import prepare
from vqaforge.ocr.obtain import ocr_image
from vqaforge.recipe import load_recipe
from vqaforge.store.opening import open_store

_FIELDS = ("path", "kind", "source")
_EACH = 12  # turned copies, and variants with words in the margin
_WIDEST = 2000  # wider posters cost minutes of OCR for each copy


def make(images: Path, folder: Path, store: Path, seed: int, copies: int, variants: int) -> None:
    """Write the made images, and last the list of them."""
    dice, rows = Random(seed), []
    paths = [path for path in sorted(images.rglob("*")) if path.suffix in (".jpg", ".png")]
    paths = [path for path in paths if Image.open(path).width <= _WIDEST]
    dice.shuffle(paths)
    folder.mkdir(parents=True, exist_ok=True)

    def save(image: Image.Image, kind: str, source: Path) -> None:
        lossy = dice.random() < 0.75
        path = folder / f"{len(rows):03}-{kind}.{'jpg' if lossy else 'png'}"
        path.write_bytes(encoded(image, "JPEG", quality=dice.randint(75, 92)) if lossy else encoded(image, "PNG"))
        rows.append((path.name, kind, source.relative_to(images).as_posix()))

    for path, change in islice(zip(cycle(paths), cycle(COPIES)), copies):
        save(change(prepare(path.read_bytes()).image, dice), change.__name__, path)
    others, settings = cycle(paths[::-1]), load_recipe("default", []).ocr
    for vary in islice(cycle(VARIANTS), variants):
        for path in islice(others, len(paths)):
            prepared = prepare(path.read_bytes())
            if variant := vary(prepared.image, ocr_image(prepared.content, settings, open_store(store)), dice):
                save(variant, vary.__name__, path)
                break
    dice.seed(seed)  # so that these do not depend on the numbers of the others
    for path, change in islice(zip(cycle(paths[len(paths) // 2 :]), cycle([turned, margin_words])), 2 * _EACH):
        save(change(prepare(path.read_bytes()).image, dice), change.__name__, path)
    with (folder / "made.tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([_FIELDS, *rows])


def labels(corpus: Path, folder: Path) -> tuple[dict[str, str], dict[str, str]]:
    """The group and the kind of each file. Files of one group are copies of each other."""
    images = corpus / "infographics"
    groups = {str(path): str(path) for path in sorted(images.rglob("*")) if path.is_file()}
    with (corpus / "infographics-duplicates.tsv").open() as file:
        groups |= {str(images / row["path"]): row["group"] for row in csv.DictReader(file, delimiter="\t")}
    kinds = dict.fromkeys(groups, "real")
    with (folder / "made.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            path, is_copy = str(folder / row["path"]), row["kind"] in [one.__name__ for one in (*COPIES, turned)]
            groups[path], kinds[path] = groups[str(images / row["source"])] if is_copy else path, row["kind"]
    return groups, kinds


def faults(kept: Collection[str], groups: dict[str, str], kinds: dict[str, str]) -> tuple[list[str], list[str]]:
    """The first file of each group that is lost, and the files beyond one that stay of a group."""
    members = defaultdict(list)
    for path in sorted(groups, key=lambda path: kinds[path] != "real"):
        members[groups[path]].append(path)
    staying = [(paths, [path for path in paths if path in kept]) for paths in members.values()]
    return [paths[0] for paths, stay in staying if not stay], [path for _, stay in staying for path in stay[1:]]


def by_imagededup(paths: Collection[str]) -> set[str]:
    """What it leaves at its default threshold. It leaves the files that it cannot read."""
    hasher = phasher()
    hashes = {path: code for path in paths if (code := hasher.encode_image(path))}
    with warnings.catch_warnings(action="ignore"):
        return set(paths) - set(hasher.find_duplicates_to_remove(encoding_map=hashes, num_dist_workers=0))


def report(results: dict[str, Collection[str]], groups: dict[str, str], kinds: dict[str, str]) -> None:
    found = {name: faults(kept, groups, kinds) for name, kept in results.items()}
    every = faults((), groups, kinds)[0], faults(groups, groups, kinds)[1]
    print(f"| | Of | {' | '.join(results)} |\n|---|{'--:|' * (len(results) + 1)}")
    for side, title in enumerate(("Distinct images lost", "Copies left")):
        total = len(every[side])
        cells = (f"**{len(one[side])} ({len(one[side]) / total:.1%})**" for one in found.values())
        print(f"| **{title}** | {total} | {' | '.join(cells)} |")
        for kind, count in Counter(kinds[path] for path in every[side]).items():
            cells = (str(sum(kinds[path] == kind for path in one[side])) for one in found.values())
            print(f"| {kind.replace('_', ' ')} | {count} | {' | '.join(cells)} |")
    for title, paths in zip(("lost", "left"), found["vqaforge"], strict=True):
        print(*(f"{title}: {path} (of {groups[path]})" for path in paths), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    for name, default in (("seed", 2), ("copies", 108), ("variants", 30), ("workers", os.cpu_count())):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    images, store = given.corpus / "infographics", given.work / "store"
    folder = given.work / f"made-{given.seed}-{given.copies}-{given.variants}"
    if not (folder / "made.tsv").exists():
        make(images, folder, store, given.seed, given.copies, given.variants)
    groups, kinds = labels(given.corpus, folder)
    started = [0.0]

    def doing(what: str) -> None:
        started[0] = time.process_time()  # the last call comes just before the comparing

    with dedup_folders(
        [str(images), str(folder)], load_recipe("default", []), open_store(store), given.workers, doing
    ) as found:
        print(f"Comparing {len(found.entries)} images took {time.process_time() - started[0]:.0f} s of CPU.")
        paper = find_duplicates(found.entries, load_recipe("paper", []).dedup, found.load)
    results = {"vqaforge": set(found.kept), "The paper's recipe": set(paper.families)}
    report(results | ({"imagededup": by_imagededup(groups)} if phasher() else {}), groups, kinds)
    wrong = [f"{path} as {copy.of}" for path, copy in found.copies.items() if groups[path] != groups[copy.of]]
    print(f"Copies of an image of another group: {len(wrong)}", *wrong, sep="\n")
    poorer = [copy.of for path, copy in found.copies.items() if kinds[path] == "real" != kinds[copy.of]]
    print(f"Made copies kept instead of their original: {dict(Counter(kinds[path] for path in set(poorer)))}")
    print(f"Rejected: {len(found.rejected)}. Largest family: {max(map(len, found.families), default=1)} images.")


if __name__ == "__main__":
    main()
