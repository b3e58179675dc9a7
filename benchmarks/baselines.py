"""Both trained baselines against the heuristics, on made-up posters that they have not seen.

python benchmarks/baselines.py FOLDER [MODEL[,KEY=VALUE...]...]
"""

from __future__ import annotations

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from made_posters import write_set
from measured import COMMAND

IMAGES = {"train": 300, "test": 60}
RUNS = ("layoutlm", "m4c")


def command(*arguments: object) -> Any:
    """Its JSON. Progress goes to the terminal."""
    return json.loads(
        subprocess.run([COMMAND, *map(str, arguments), "--json"], stdout=subprocess.PIPE, check=True).stdout
    )


def main(folder: Path, runs: list[str]) -> None:
    """The posters and finished trainings in the folder are used again; only a first run's time means anything."""
    write_set(folder, IMAGES)
    train, test = folder / "train.json", folder / "test.json"
    for name, row in command("baselines", test, "--train", train).items():
        print(f"{name}: ANLS {row['anls']:.3f}, accuracy {row['accuracy']:.1%}")
    for run in runs or RUNS:
        model, *overrides = run.split(",")
        options = [part for one in overrides for part in ("--set", one)]
        started = time.perf_counter()
        trained = command("train", model, train, test, "--preset", "small", "--store", folder / "store", *options)
        seconds = time.perf_counter() - started
        scored = command("score", test, trained["splits"]["test"]["predictions"])
        low, high = scored["intervals"]["anls"]
        print(f"{run}: ANLS {scored['anls']:.3f} ({low:.3f} to {high:.3f}), accuracy {scored['accuracy']:.1%}")
        print(f"  {seconds:.0f} s; {trained['training']}")
        print(
            "  " + ", ".join(f"{kind} {one['accuracy']:.0%}" for kind, one in scored["by"]["skill"].items()), flush=True
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
