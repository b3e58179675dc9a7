"""How many questions get their twins, and whether a reader can guess a twin's key or spot its changed cell.

    python benchmarks/twins.py count RELEASE
    python benchmarks/twins.py draw RELEASE FOLDER --seed 1
    python benchmarks/twins.py mark RELEASE FOLDER

The release must hold the originals too. `draw` takes one twin from each of some families. It writes their wordings and
options to `guess/questions.txt`, and the reader answers in `guess/answers.txt` with lines such as `ID B`. For other
twins it writes the pictures alone to `spot/ID/`, and the reader names the row of the one number that looks most changed
in `spot/answers.txt`, with lines such as `ID a Kelpford`. Another reader does the same in `control/`, which has the
originals' pictures. Questions are often about a row that stands out by nature, so only the difference is the edit's.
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
    rng, families = Random(seed), families_of(release)
    twins = [rng.choice(family[1:]) for family in families.values() if family[1:]]
    rng.shuffle(twins)
    (folder / "guess").mkdir(parents=True)
    lines = (
        f"{one.id} ({one.document.title}) {one.question} " + " ".join(map("{}. {}".format, "ABCD", one.options))
        for one in twins[:guessed]
    )
    (folder / "guess" / "questions.txt").write_text("\n".join(lines) + "\n", "utf-8")
    for twin in twins[guessed : guessed + spotted]:
        for kind, question in (("spot", twin), ("control", families[twin.family or ""][0])):
            (home := folder / kind / twin.id).mkdir(parents=True)
            for source in question.evidence:
                shutil.copy(release.file(source.image or source.file), home / f"{source.name}.png")


def edited_rows(release: Release, original: Question, twin: Question) -> tuple[set[tuple[str, str]], int]:
    """Find the rows of the deciding cells that moved most for their columns' ranges, and count all the rows."""
    moves, size = dict[tuple[str, str], float](), 0
    for before, after in zip(original.evidence, twin.evidence, strict=True):
        old, new = release.data(before), release.data(after)
        names, size = old.column(new.columns[0]), size + len(new.rows)
        deciding = {(names[row], one) for row, one in before.cells} | {
            (new.rows[row][0], one) for row, one in after.cells
        }
        for name, column in (cell for cell in deciding if cell[1] in new.columns[1:]):
            was, value = (
                old.column(column)[names.index(name)],
                new.column(column)[new.column(new.columns[0]).index(name)],
            )
            numbers = [one for one in old.column(column) if isinstance(one, int | float)]
            move = abs(value - was) / (max(numbers) - min(numbers) or 1) if numbers else float(value != was)
            row = after.name, folded(str(name))
            moves[row] = max(move, moves.get(row, 0))
    return {row for row, move in moves.items() if move >= _EDITED * max(moves.values())}, size


def mark(release: Release, folder: Path) -> None:
    families = families_of(release)
    twins = {one.id: one for family in families.values() for one in family}
    if (answers := folder / "guess" / "answers.txt").exists():
        guesses = [(twins[id_], letter) for id_, letter in map(str.split, answers.read_text().splitlines())]
        right = sum(twin.answer == letter for twin, letter in guesses)
        former = sum(twin.options["ABCD".index(letter)] == twin.original_answer for twin, letter in guesses)
        print(f"Of {len(guesses)} twins, {right} were guessed, and {former} were answered with the original's key")
    for answers in (path for kind in ("spot", "control") if (path := folder / kind / "answers.txt").exists()):
        hits, chance, lines = 0, 0.0, answers.read_text("utf-8").splitlines()
        for id_, source, name in (line.split(maxsplit=2) for line in lines):
            edited, rows = edited_rows(release, families[twins[id_].family or ""][0], twins[id_])
            hits, chance = hits + ((source, folded(name)) in edited), chance + len(edited) / rows
        print(f"{answers.parent.name}: an edited row was picked in {hits} of {len(lines)}. Chance gives {chance:.1f}")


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
