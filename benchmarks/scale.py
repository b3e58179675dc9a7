"""Time and memory of builds many times the sample, and of a rebuild with 1% of the articles changed.

python benchmarks/scale.py SAMPLE FOLDER [TIMESxWORKERS...]

Each run's figures are kept in FOLDER, so that a benchmark of hours can be made in parts.
"""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path
from typing import Any

from measured import Measured, measure
from varied import write_dump

RUNS = ("10x1", "10x2", "30x2")


def run(sample: Path, folder: Path, times: int, workers: int) -> dict[str, Any]:
    """A first build in a new store. A rebuild is timed where its share is largest: on few articles and many cores."""
    store, dump = folder / f"store-{times}x{workers}", folder / "dump.ndjson.gz"
    shutil.rmtree(store, ignore_errors=True)
    articles = write_dump(sample, dump, times)
    first = measure(dump, store, "--workers", workers)
    sizes = {part: sum(one.stat().st_size for one in (store / part).rglob("*")) / 1e9 for part in ("cache", "releases")}
    figures = {"articles": articles, "first": first, "sizes": sizes}
    if workers > 1 and times <= 10:
        write_dump(sample, dump, times, changed=0.01)
        figures["again"] = measure(dump, store, "--workers", workers)
    dump.unlink()
    return figures


def show(name: str, figures: dict[str, Any]) -> None:
    """One run."""
    first = Measured(*figures["first"])
    eligible, sizes = first.report["stages"][0]["kept"], figures["sizes"]
    print(f"{name}: {figures['articles']:,} articles, {eligible:,} with enough tables; {first.report['version']}")
    print(
        f"  {first.report['questions']:,} questions; {sizes['cache']:.2f} GB cached, {sizes['releases']:.2f} released"
    )
    print(
        f"  {first.seconds:.0f} s ({first.cpu_seconds:.0f} of CPU); {1000 * first.seconds / eligible:.0f} s a thousand"
    )
    print(f"  memory {first.memory:.2f} GB, of which the flow's process {first.flow_memory:.2f}")
    print("  " + ", ".join(f"{stage['name']} {stage['seconds']:.0f}" for stage in first.report["stages"]))
    if "again" in figures:
        again = Measured(*figures["again"])
        print(f"  1% changed: {again.seconds:.0f} s, {again.seconds / first.seconds:.1%}; memory {again.memory:.2f} GB")


def main(sample: Path, folder: Path, runs: list[str]) -> None:
    """Make the runs that the folder lacks, and print all that it has."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in runs or RUNS:
        if not (path := folder / f"{name}.json").exists():
            path.write_text(json.dumps(run(sample, folder, *map(int, name.split("x")))))
    found = {path.stem: json.loads(path.read_text()) for path in sorted(folder.glob("*x*.json"))}
    for name, figures in found.items():
        show(name, figures)
        if name.endswith("x2") and (alone := found.get(f"{name[:-1]}1")):
            print(f"  {alone['first'][1] / figures['first'][1]:.2f} times as fast as one worker")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
