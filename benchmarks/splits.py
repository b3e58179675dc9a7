"""How the time and memory of assigning splits grow with the articles.

python benchmarks/splits.py 10000 40000
"""

from __future__ import annotations

import json
import resource
import sys
import time
from collections import Counter
from random import Random

from vqaforge.questions.splits import Splitter
from vqaforge.recipe import load_recipe
from vqaforge.release.question import Credit, EvidenceRef, Question
from vqaforge.release.splits import drawn_split

SISTERS = 10  # one article in so many shows half the rows of the table before it


def rows_of(seed: int) -> list[list[object]]:
    """Twelve of only 40 clubs with six small numbers each, so that every cell is in many other tables."""
    rng = Random(seed)
    return [[f"Club {club}", *(rng.randrange(60) for _ in range(6))] for club in rng.sample(range(40), 12)]


def measure(articles: int) -> None:
    """Print one line of figures."""
    started, shares = time.process_time(), load_recipe().splits
    splitter = Splitter(shares)
    for number in range(articles):
        first = rows_of(2 * number - 2)[:6] if number % SISTERS == 1 else rows_of(2 * number)
        files = {
            f"{number}{at}": json.dumps({"rows": rows})
            for at, rows in zip("ab", (first, rows_of(2 * number + 1)), strict=True)
        }
        evidence = [EvidenceRef.model_construct(file=name, data=name, table=at) for at, name in enumerate(files)]
        document = Credit(title=str(number), url=None, revision=None, license=None)
        fields = {"id": str(number), "topic": "Sport", "split": drawn_split(str(number), shares)}
        question = Question.model_construct(**fields, document=document, evidence=evidence)
        splitter.add([question], files.__getitem__)
    splits = splitter.assign((), print)
    apart = sum(splits[str(number)] != splits[str(number - 1)] for number in range(1, articles, SISTERS))
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    print(f"{articles:,} articles: {seconds:.0f} s, {peak:.0f} MiB, {apart} sisters apart, {Counter(splits.values())}")


if __name__ == "__main__":
    for count in sys.argv[1:]:
        measure(int(count))
