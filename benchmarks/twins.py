"""How many questions get their twins, and whether a reader can guess a twin's key or spot its changed cell.

    python benchmarks/twins.py count RELEASE
    python benchmarks/twins.py draw RELEASE FOLDER --seed 1
    python benchmarks/twins.py mark RELEASE FOLDER

The release must hold the originals too. `draw` takes one twin from each of some families. It writes their wordings and
options to `guess/questions.txt`, and the reader answers in `guess/answers.txt` with lines such as `ID B`. For other
twins it writes the pictures alone to `spot/ID/`, and the reader names the row of the one number that looks most changed
in `spot/answers.txt`, with lines such as `ID a Kelpford`.
"""

from __future__ import annotations

import argparse
import shutil
from collections import Counter
from pathlib import Path
from random import Random

from vqaforge import open_release
from vqaforge.questions.entities import folded
from vqaforge.release.question import Question
from vqaforge.release.reading import Release

_EDITED = 0.5  # of the largest change: a cell that moved this much counts as one of the edited ones


def families_of(release: Release) -> dict[str, list[Question]]:
    """Each family, with its original first."""
    families: dict[str, list[Question]] = {}
    for question in sorted(release.questions(), key=lambda one: one.altered):
        families.setdefault(question.family or question.id, []).append(question)
    return families


def count(release: Release) -> None:
    families = list(families_of(release).values())
    sizes = Counter(len(family) - 1 for family in families)
    print(f"{len(families):,} questions, by their number of twins: {dict(sorted(sizes.items()))}")
    print(f"{sizes[3] / len(families):.1%} have three")
    twins = [(family[0], twin) for family in families for twin in family[1:]]
    print(f"{sum(one.options == twin.options for one, twin in twins) / len(twins):.1%} have the original's options")
    print(f"{sum(twin.original_answer in twin.options for _, twin in twins) / len(twins):.1%} offer its key")
    sources = [source for family in families for one in family for source in one.evidence]
    print(
        f"{sum(bool(one.image and one.boxes) for one in sources):,} of {len(sources):,} sources have picture and boxes"
    )
    print("levels of the originals:", dict(Counter(family[0].level for family in families)))
    print("forms:", dict(Counter(source.form for family in families for source in family[0].shown).most_common()))


def draw(release: Release, folder: Path, seed: int, guessed: int, spotted: int) -> None:
    rng = Random(seed)
    twins = [rng.choice(family[1:]) for family in families_of(release).values() if family[1:]]
    rng.shuffle(twins)
    (folder / "guess").mkdir(parents=True)
    lines = (
        f"{one.id} ({one.document.title}) {one.question} " + " ".join(map("{}. {}".format, "ABCD", one.options))
        for one in twins[:guessed]
    )
    (folder / "guess" / "questions.txt").write_text("\n".join(lines) + "\n", "utf-8")
    for twin in twins[guessed : guessed + spotted]:
        (home := folder / "spot" / twin.id).mkdir(parents=True)
        for source in twin.evidence:
            shutil.copy(release.file(source.image or source.file), home / f"{source.name}.png")


def moved_rows(release: Release, original: Question, twin: Question) -> dict[tuple[str, str], float]:
    """For each row of each source, how far its cells moved, as a share of their columns' ranges."""
    moves = {}
    for before, after in zip(original.evidence, twin.evidence, strict=True):
        old, new = release.data(before), release.data(after)
        rows = {row[old.columns.index(new.columns[0])]: dict(zip(old.columns, row, strict=True)) for row in old.rows}
        for row in new.rows:
            shares = [0.0]
            for column, value in zip(new.columns[1:], row[1:], strict=True):
                was, numbers = rows[row[0]][column], [one for one in old.column(column) if isinstance(one, int | float)]
                if value != was:
                    shares.append(abs(value - was) / (max(numbers) - min(numbers) or 1) if numbers else 1)
            moves[after.name, folded(str(row[0]))] = max(shares)
    return moves


def mark(release: Release, folder: Path) -> None:
    families = families_of(release)
    twins = {one.id: one for family in families.values() for one in family}
    if (answers := folder / "guess" / "answers.txt").exists():
        guesses = [(twins[id_], letter) for id_, letter in map(str.split, answers.read_text().splitlines())]
        right = sum(twin.answer == letter for twin, letter in guesses)
        former = sum(twin.options["ABCD".index(letter)] == twin.original_answer for twin, letter in guesses)
        print(f"Of {len(guesses)} twins, {right} were guessed, and {former} were answered with the original's key")
    if (answers := folder / "spot" / "answers.txt").exists():
        hits, chance, lines = 0, 0.0, answers.read_text("utf-8").splitlines()
        for id_, source, name in (line.split(maxsplit=2) for line in lines):
            moves = moved_rows(release, families[twins[id_].family or ""][0], twins[id_])
            edited = [row for row, size in moves.items() if size >= _EDITED * max(moves.values())]
            if (source, folded(name)) not in moves:
                print(f"{id_}: source {source} has no row {name}")
            hits, chance = hits + ((source, folded(name)) in edited), chance + len(edited) / len(moves)
        print(f"In {len(lines)} twins, an edited row was picked {hits} times. Chance would give {chance:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=("count", "draw", "mark"))
    parser.add_argument("release")
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--guessed", type=int, default=300)
    parser.add_argument("--spotted", type=int, default=60)
    arguments = parser.parse_args()
    opened = open_release(arguments.release)
    if arguments.action == "count":
        count(opened)
    elif arguments.action == "draw":
        draw(opened, arguments.folder, arguments.seed, arguments.guessed, arguments.spotted)
    else:
        mark(opened, arguments.folder)
