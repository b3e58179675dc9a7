"""How many SVG charts are read rightly, refused, and read wrongly.

    python benchmarks/vector_charts.py FOLDER [--corpus CORPUS] [--seed N] [--charts N] [--program NAME]...

Each installed program draws charts of known numbers into FOLDER, where they are kept for the next run. R needs the
packages ggplot2 and svglite, and Vega needs vl-convert-python.
"""

from __future__ import annotations

import argparse
import csv
import time
from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path

from chart_programs import installed
from plotted import fault, known

from vqaforge.charts.reading.tabulate import ReadChart
from vqaforge.charts.vector import read_svg_chart
from vqaforge.core.errors import Rejected

Judge = Callable[[ReadChart], str | None]  # says what is wrong with a reading


def fault_against_csv(path: Path, read: ReadChart) -> str | None:
    """Compare a reading with a file of dates and numbers, whose first and last may lie outside the chart."""
    with path.open(encoding="utf-8") as lines:
        truth = [(_year(when), float(value)) for when, value in list(csv.reader(lines))[1:]]
    rows = [(float(key.text), value.value) for key, value in read.table.rows]
    first = min(range(len(truth)), key=lambda at: abs(truth[at][0] - rows[0][0]))
    allowed = min(read.errors[1], max(value for _, value in truth) / 100)
    for (x, y), (true_x, true_y) in zip(rows, truth[first:], strict=False):
        if abs(x - true_x) > read.errors[0] or abs(y - true_y) > allowed:
            return f"{y} at {x} is {true_y} at {true_x:.2f}; the errors are {read.errors}"
    beyond = rows[len(truth) - first :]
    return f"the file has no numbers for {beyond}" if beyond else None


def _year(when: str) -> float:
    if when.isdecimal():
        return int(when)
    day = date.fromisoformat(when)
    return day.year + (day - date(day.year, 1, 1)).days / 365.25


def measure(name: str, charts: dict[Path, Judge]) -> None:
    counts: Counter[str] = Counter()
    started = time.perf_counter()
    for path, judge in charts.items():
        try:
            why = judge(read_svg_chart(path.read_bytes()))
            outcome = "wrong" if why else "read"
        except Rejected as rejected:
            outcome, why = "refused", str(rejected)
        counts[outcome] += 1
        if why:
            print(f"  {outcome} {path.name}: {why}")
    tally = ", ".join(f"{counts[outcome]} {outcome}" for outcome in ("read", "refused", "wrong"))
    print(f"{name}: {tally}; {(time.perf_counter() - started) / len(charts):.1f} s a chart", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="that of the first chart")
    parser.add_argument("--charts", type=int, default=45, help="for each program")
    parser.add_argument("--program", action="append", help="only this one")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    charts = [known(seed) for seed in range(options.seed, options.seed + options.charts)]
    for name, draw in installed().items():
        if charts and name in (options.program or [name]):
            jobs = {options.folder / f"{name}-{chart.seed}-{chart.kind}.svg": chart for chart in charts}
            if missing := {path: chart for path, chart in jobs.items() if not path.exists()}:
                draw(missing)
            measure(name, {path: partial(fault, chart) for path, chart in jobs.items()})
    if options.corpus:
        folder = options.corpus / "vector-charts"
        with_numbers = sorted(folder.glob("*.svg"))
        measure("corpus", {path: partial(fault_against_csv, path.with_suffix(".csv")) for path in with_numbers})
        unknown = "it has no known numbers, so check the reading by eye"
        measure("corpus, hard", dict.fromkeys(sorted(folder.glob("hard/*.svg")), lambda _: unknown))


if __name__ == "__main__":
    main()
