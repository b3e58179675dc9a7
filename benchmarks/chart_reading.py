"""How well a model reads charts into tables, and what the agreement rule lets through.

    python benchmarks/chart_reading.py CORPUS --store DIR [--model NAME] [--stored]
    python benchmarks/chart_reading.py CORPUS --rule

The first form has the model read CORPUS/chart-tables. Replies are kept in DIR, so a run resumes; --stored asks nothing
and scores the charts that have been read. The second needs no model: it gives the rule each true table, and then seeded
corruptions of it, as both readings. It does so for those charts, and for made-up ones in our renderer's many styles.
"""

from __future__ import annotations

import argparse
import csv
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import isclose
from pathlib import Path

from vqaforge.charts.drawing.chart import Chart, ChartKind, Series
from vqaforge.charts.drawing.render import draw_chart
from vqaforge.charts.reading.confirm import look_at
from vqaforge.charts.reading.ink import Ink
from vqaforge.charts.reading.reply import ChartReading, fold
from vqaforge.charts.reading.tabulate import PROMPTS, ReadChart, agree, line_up, read_twice, settle
from vqaforge.core.errors import Rejected
from vqaforge.imaging.decode import decode_image
from vqaforge.store.base import Store
from vqaforge.store.opening import open_store

PORTS = ("Orlavik", "Skerrow", "Gullhaven East", "Wexmoor", "Velmarch Province", "Erlenquell", "Tarn", "Port Ansel")
TRADES = ("Exports", "Imports", "Transit trade")


def true_table(path: Path) -> ChartReading:
    header, *rows = csv.reader(path.with_suffix(".csv").read_text("utf-8").splitlines())
    values = [tuple(float(cell.rstrip("%")) if re.search(r"\d", cell) else None for cell in row[1:]) for row in rows]
    return ChartReading(tuple(row[0] for row in rows), tuple(header[1:]), tuple(values))


def cells_right(reading: ChartReading, truth: ChartReading, within: float) -> int:
    """How many of the true values the reading has under the right labels, to within a share of each."""

    def cells(one: ChartReading) -> dict[frozenset[str], float | None]:
        names = [fold(name) if len(truth.series) > 1 else str(at) for at, name in enumerate(one.series)]
        rows = zip(one.categories, one.values, strict=True)
        return {frozenset((fold(label), name)): v for label, row in rows for name, v in zip(names, row, strict=True)}

    read = cells(reading)
    pairs = [(value, read.get(key)) for key, value in cells(truth).items() if value is not None]
    return sum(other is not None and abs(other - value) <= within * abs(value) + 1e-9 for value, other in pairs)


def is_right(reading: ChartReading, truth: ChartReading, errors: tuple[float, ...] = ()) -> bool:
    """Whether it has the true labels and no others, and each value is within its column's error of the truth."""
    if (true := line_up(reading, truth)) is None:
        return False
    return all(
        a == b or (a is not None and b is not None and isclose(a, b, abs_tol=errors[at] if errors else 0))
        for ours, theirs in zip(reading.values, true.values, strict=True)
        for at, (a, b) in enumerate(zip(ours, theirs, strict=True))
    )


def outcome(first: ChartReading, second: ChartReading, ink: Ink, truth: ChartReading) -> str:
    """`right`, `wrong`, or the reason for refusing."""
    try:
        chart: ReadChart = settle(first, agree(first, second), ink)
    except Rejected as rejected:
        return rejected.reason
    rows = chart.table.rows
    values = tuple(tuple(None if cell.value is None else float(cell.value) for cell in row[1:]) for row in rows)
    series = tuple(column.headers[-1] for column in chart.table.columns[1:])
    passed = ChartReading(tuple(row[0].text for row in rows), series, values)
    return "right" if is_right(passed, truth, chart.errors[1:]) else "wrong"


def corruptions(truth: ChartReading, rng: random.Random) -> Iterator[tuple[str, ChartReading]]:
    labels, rows = truth.categories, truth.values

    def without(at: int) -> ChartReading:
        return replace(truth, categories=labels[:at] + labels[at + 1 :], values=rows[:at] + rows[at + 1 :])

    def changed(changes: dict[int, tuple[float | None, ...]]) -> ChartReading:
        return replace(truth, values=tuple(changes.get(at, row) for at, row in enumerate(rows)))

    at = rng.randrange(len(rows) - 1)
    if len(rows) > 2:
        yield "first or last row dropped", without(rng.choice((0, len(rows) - 1)))
        yield "inner row dropped", without(rng.randrange(1, len(rows) - 1))
    yield "values shifted by a row", replace(truth, values=rows[1:] + rows[:1])
    yield "neighbours swapped", changed({at: rows[at + 1], at + 1: rows[at]})
    if rows[at][0] is not None:
        digits = f"{rows[at][0]:.12g}"
        place = rng.choice([n for n, digit in enumerate(digits) if digit.isdigit()])
        slip = digits[:place] + rng.choice("123456789".replace(digits[place], "")) + digits[place + 1 :]
        yield "one digit wrong", changed({at: (float(slip), *rows[at][1:])})
    yield "all values times ten", replace(truth, values=tuple(tuple(v and v * 10 for v in row) for row in rows))
    if len(truth.series) > 1:
        yield "series swapped", replace(truth, values=tuple((row[1], row[0], *row[2:]) for row in rows))
        yield "series swapped in one row", changed({at: (rows[at][1], rows[at][0], *rows[at][2:])})
        yield "series dropped", replace(truth, series=truth.series[:-1], values=tuple(row[:-1] for row in rows))


def look(png: bytes) -> Ink:
    return look_at(decode_image(png))


def made_up(seeds: range) -> Iterator[tuple[str, bytes, ChartReading]]:
    """Bars, lines and pies; about half of the bars and lines have no printed values."""
    kinds: tuple[ChartKind, ...] = ("bar", "grouped-bar", "line", "pie", "line")
    for seed in seeds:
        rng, kind = random.Random(seed), kinds[seed % len(kinds)]
        count, scale = rng.randint(4, 8), rng.choice((1, 100, 10_000))
        labels = tuple(map(str, range(2011, 2011 + count))) if kind == "line" else tuple(rng.sample(PORTS, count))
        names = TRADES[: {"grouped-bar": rng.randint(2, 3), "line": rng.randint(1, 3)}.get(kind, 1)]
        columns = [tuple(round(rng.uniform(5, 90) * scale, 1 if scale == 1 else None) for _ in labels) for _ in names]
        series = [Series(name, one, tuple(f"{v:,}" for v in one)) for name, one in zip(names, columns, strict=True)]
        with suppress(Rejected):
            png = draw_chart(
                Chart(kind, "Harbour trade", "", labels, tuple(series), kind == "pie" or seed % 2 == 0, seed)
            ).png
            yield str(seed), png, ChartReading(labels, names, tuple(zip(*columns, strict=True)))


def try_rule(title: str, charts: Iterable[tuple[str, bytes, ChartReading]]) -> None:
    tally: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for name, png, truth in charts:
        ink = look(png)
        for kind, reading in [("true table", truth), *corruptions(truth, random.Random(name))]:
            if kind == "true table" or reading != truth:
                tally[kind][result := outcome(reading, reading, ink, truth)] += 1
                if result == "wrong":
                    print(f"{name}, {kind}: passed and wrong", file=sys.stderr)
    print(f"{title:28}{'tried':>8}{'refused':>9}{'passed within its errors':>26}{'passed and wrong':>18}")
    for kind, count in tally.items():
        refused = count.total() - count["right"] - count["wrong"]
        print(f"  {kind:26}{count.total():8}{refused:9}{count['right']:26}{count['wrong']:18}")


def try_model(paths: list[Path], model: str, store: Store, stored: bool) -> None:
    from vqaforge.llm.asker import Asker
    from vqaforge.llm.call import ReplyPending
    from vqaforge.llm.costs import SpendingOptions
    from vqaforge.llm.dispatch import Dispatcher
    from vqaforge.llm.prompts import load_prompts
    from vqaforge.llm.settings import ModelSettings

    settings, failed = ModelSettings(name=model), dict[str, str]()
    tally: Counter[str] = Counter()
    for path in random.Random(0).sample(paths, len(paths)):  # so that a part is a fair sample
        readings = None
        while readings is None:
            asker = Asker(store, settings, failed=failed)
            try:
                readings = read_twice(path.read_bytes(), asker, load_prompts())
            except ReplyPending:
                if stored:
                    break
                failed |= Dispatcher(store, settings, SpendingOptions(), partial(print, file=sys.stderr)).fulfil(
                    asker.missing
                )
        if readings is None:
            continue
        truth = true_table(path)
        tally.update({"charts": 1, "cells": sum(value is not None for row in truth.values for value in row)})
        tables = {name: one for name, one in zip(PROMPTS, readings, strict=True) if isinstance(one, ChartReading)}
        for name, reading in tables.items():
            tally[f"{name}: cells exact"] += cells_right(reading, truth, 0)
            tally[f"{name}: cells within 5%"] += cells_right(reading, truth, 0.05)
            tally[f"{name}: tables exact"] += is_right(reading, truth)
        result = "chart-not-tabulable"
        if len(tables) == 2:
            first, second = tables.values()
            if (result := outcome(first, second, look(path.read_bytes()), truth)) != "readings-disagree":
                tally["agreement alone: " + ("right" if is_right(first, truth) else "wrong")] += 1
        tally[f"whole rule: {result}"] += 1
        print(path.name, result, file=sys.stderr)
    for name in sorted({*tally, "agreement alone: wrong", "whole rule: wrong"}, key=lambda name: (":" in name, name)):
        share = f"{tally[name] / tally['cells']:8.1%}" if ": cells" in name else ""
        print(f"{name:36}{tally[name]:6}{share}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="local:HuggingFaceTB/SmolVLM-500M-Instruct")
    parser.add_argument("--stored", action="store_true")
    work = parser.add_mutually_exclusive_group(required=True)
    work.add_argument("--store", type=Path)
    work.add_argument("--rule", action="store_true")
    options = parser.parse_args()
    if not (paths := sorted((options.corpus / "chart-tables").glob("*.png"))):
        parser.error(f"{options.corpus / 'chart-tables'} holds no charts")
    if options.rule:
        try_rule("chart-tables", ((path.name, path.read_bytes(), true_table(path)) for path in paths))
        try_rule("made up", made_up(range(100, 140)))
    else:
        try_model(paths, options.model, open_store(options.store), options.stored)


if __name__ == "__main__":
    main()
