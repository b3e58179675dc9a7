"""What rules that see only the options, or only one source, score on a release.

    python benchmarks/shortcuts.py RELEASE_FOLDER

The build balances such rules itself (vqaforge.questions.select). This is a second opinion that shares no code with
it: it reads only the release's files, looks for an option anywhere in a source, and breaks ties by taking the first.
"""

from __future__ import annotations

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

HIGH = re.compile(r"\b(highest|most|longest|largest|biggest|widest|fastest|best)\b")
LOW = re.compile(r"\b(lowest|least|fewest|shortest|smallest|narrowest|earliest|worst)\b")


def guesses(question: dict[str, Any], folder: Path) -> Iterator[tuple[str, int]]:
    """Each rule that applies to the question, with the option that it picks."""
    values, options, four = question["proof"]["values"], question["options"], range(4)
    yield from ((f"always {'ABCD'[at]}", at) for at in four)
    yield "longest", max(four, key=lambda at: len(options[at]))
    yield "shortest", min(four, key=lambda at: len(options[at]))
    if not isinstance(values[0], str):
        names = ("smallest", "second smallest", "second largest", "largest")
        yield from zip(names, sorted(four, key=values.__getitem__), strict=True)
    extreme = max if HIGH.search(question["question"]) else min if LOW.search(question["question"]) else None
    for evidence in question["evidence"]:
        data = json.loads((folder / evidence["data"]).read_bytes())
        cells = [cell for row in data["rows"] for cell in row]
        seen = [at for at in four if values[at] in cells]
        if len(seen) < 2:
            continue
        source = evidence["name"]
        yield f"listed first in {source}", min(seen, key=lambda at: cells.index(values[at]))
        yield f"listed last in {source}", min(seen, key=lambda at: cells[::-1].index(values[at]))
        yield f"listed most often in {source}", max(seen, key=lambda at: cells.count(values[at]))
        # The question's superlative, on the first numeric column that the query reads here.
        used = [at for at, name in enumerate(data["columns"]) if f'"{name}"' in question["proof"]["sql"]]
        column = next((c for c in used if any(isinstance(row[c], int | float) for row in data["rows"])), None)
        if extreme and column is not None:
            rows = [row for row in data["rows"] if row[column] is not None]
            beside = {at: row[column] for at in seen for row in rows if values[at] in (row[c] for c in used)}
            if len(beside) > 1:
                yield f"same superlative in {source}", extreme(beside, key=beside.__getitem__)


def scores(folder: Path) -> dict[str, tuple[float, int]]:
    """Each rule's accuracy on the proved questions to which it applies, and their number."""
    results = defaultdict(list)
    with (folder / "questions.jsonl").open(encoding="utf-8") as lines:
        for question in filter(lambda question: question["proof"], map(json.loads, lines)):
            for rule, pick in guesses(question, folder):
                results[rule].append("ABCD"[pick] == question["answer"])
    return {rule: (sum(right) / len(right), len(right)) for rule, right in results.items()}


if __name__ == "__main__":
    for name, (accuracy, count) in sorted(scores(Path(sys.argv[1])).items(), key=lambda item: -item[1][0]):
        print(f"{accuracy:6.1%} of {count:4}  {name}")
