"""Table reading and the whole build, beside `pandas.read_html`, in one run.

    python benchmarks/speed.py DUMP.ndjson.gz EXPECTED.jsonl.gz

EXPECTED has a line for one table of each article: {"name", "rows"}, the first row being the header.
"""

from __future__ import annotations

import argparse
import gzip
import io
import json
import re
import tempfile
import time
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from html import unescape
from pathlib import Path
from typing import Any

import pandas as pd
from measured import measure
from selectolax.lexbor import LexborHTMLParser

from vqaforge.core.document import Page
from vqaforge.wiki.pages.extract import extract_article
from vqaforge.wiki.sources.read import read_pages

Row = tuple[str, ...]


def comparable(cells: Iterable[object]) -> Row:
    """A row without white space, footnote marks, blank cells and number formatting, on which the tools may differ."""
    row = []
    for cell in cells:
        text = "" if pd.isna(cell) else "".join(unicodedata.normalize("NFKC", str(cell)).split())
        text = re.sub(r"\[\w{1,3}\]", "", text)
        with suppress(ValueError):
            text = repr(float(text.replace(",", "").replace("−", "-")))
        row += [text] * bool(text)
    return tuple(row)


def with_pandas(html: str) -> list[pd.DataFrame]:
    """Its default parser; a page on which it fails has no tables."""
    try:
        return pd.read_html(io.StringIO(html), flavor="lxml", keep_default_na=False)
    except (ValueError, IndexError):
        return []


def seconds(work: Callable[[Any], object], items: list[Any]) -> float:
    """Processor time of one pass."""
    started = time.process_time()
    for item in items:
        work(item)
    return time.process_time() - started


def share_found(pages: list[Page], expected: dict[str, list[Row]], rows_of: Callable[[Page], Iterable[Any]]) -> float:
    """The share of the expected body rows that stand in some table of their page."""
    found = 0
    for page in pages:
        rows = set(map(comparable, rows_of(page)))
        found += sum(row in rows for row in expected.get(page.document.title, ()))
    return found / sum(map(len, expected.values()))


def main(dump: Path, expected_file: Path) -> None:
    """Measure, and print each figure beside its peer's."""
    pages = [page for _, page in read_pages(dump) if isinstance(page, Page)]
    with gzip.open(expected_file) as lines:
        expected = {unescape(one["name"]): list(map(comparable, one["rows"][1:])) for one in map(json.loads, lines)}
    bare = ["".join(node.html or "" for node in LexborHTMLParser(page.html).css("table.wikitable")) for page in pages]

    ours = share_found(
        pages, expected, lambda p: ([c.text for c in r] for t in extract_article(p).tables for r in t.rows)
    )
    theirs = share_found(pages, expected, lambda p: (r for t in with_pandas(p.html) for r in t.itertuples(index=False)))
    print(f"{len(pages)} pages, {sum(map(len, expected.values())):,} expected rows")
    print(f"rows found: vqaforge {ours:.1%}, pandas {theirs:.1%}")

    passes = [
        (
            seconds(extract_article, pages),
            seconds(with_pandas, [page.html for page in pages]),
            seconds(with_pandas, bare),
        )
        for _ in range(3)
    ]
    reading, pandas, pandas_bare = map(min, zip(*passes, strict=True))
    print(f"reading, one core, best of 3: vqaforge {reading:.1f} s, pandas {pandas:.1f} s ({pandas / reading:.2f}x)")
    print(f"  pandas, handed only the wikitables already cut out: {pandas_bare:.1f} s ({pandas_bare / reading:.2f}x)")

    with tempfile.TemporaryDirectory() as store:
        (first, wall, _, peak, _), (second, second_wall, *_) = (measure(dump, store, "--workers", 2) for _ in range(2))
    stages, again = (sum(stage["seconds"] for stage in report["stages"]) for report in (first, second))
    print(f"build, 2 workers: {first['questions']} questions, stages {stages:.1f} s ({stages / pandas:.2f}x pandas)")
    print("  " + ", ".join(f"{stage['name']} {stage['seconds']:.1f}" for stage in first["stages"]))
    print(f"  start to exit {wall:.1f} s, peak memory of all processes {peak:.2f} GB")
    recomputed = sum(stage["in"] - stage["cached"] for stage in second["stages"])
    print(f"second build: stages {again:.1f} s ({again / stages:.1%}), start to exit {second_wall:.1f} s")
    print(f"  {recomputed} items recomputed, same version: {first['version'] == second['version']}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dump", type=Path)
    parser.add_argument("expected", type=Path)
    main(*vars(parser.parse_args()).values())
