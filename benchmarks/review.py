"""How long a reviewer waits for the next item in a large release, beside a plain SQL queue.

    python benchmarks/review.py RELEASE [--questions 100000] [--voted 90000] [--reviewers 20]

RELEASE is a wiki release's folder, whose questions are repeated under new wordings. The real command serves them, for
three votes each, and is asked over HTTP. The hardest case is timed too: one reviewer is far ahead of the others, so
that all which they have voted on is still open and must be passed over. The peer finds the same next item with one
indexed query, and does nothing else: no HTTP, no lease on the disk, no evidence.
"""

from __future__ import annotations

import argparse
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil

from vqaforge.release.question import question_id
from vqaforge.release.reading import Release
from vqaforge.release.versions import open_release
from vqaforge.review.actions import Vote
from vqaforge.review.items import choice_key
from vqaforge.review.log import ReviewLog, log_path
from vqaforge.store.opening import open_store

_ROUNDS = 200
_PEER = """SELECT key FROM items WHERE votes < 3
    AND NOT EXISTS (SELECT 1 FROM votes WHERE item = key AND reviewer = ?) ORDER BY key LIMIT 1"""


def enlarge(source: Release, folder: Path, count: int) -> list[str]:
    """The keys of the new release's questions, in the order in which they are handed out."""
    shutil.copytree(source.path, folder)
    keys = []
    with (folder / "questions.jsonl").open("w", encoding="utf-8") as lines:
        for number, question in zip(range(count), cycle(source.questions()), strict=False):
            wording = f"{question.question} ({number})"
            data = [source.manifest.files[one.data or one.file] for one in question.evidence]
            copy = question.model_copy(update={"question": wording, "id": question_id(wording, question.options, data)})
            lines.write(copy.model_dump_json() + "\n")
            keys.append(choice_key(copy))
    return sorted(keys)


@contextmanager
def served(folder: Path, store: Path) -> Iterator[str]:
    options = ["--store", str(store), "--port", "0", "--reviewers", "3"]
    start, command = time.perf_counter(), [str(Path(sys.executable).with_name("vqaforge")), "review", str(folder)]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[1] for line in server.stdout or () if (found := re.search(r"Review at (\S+)", line)))
            memory = psutil.Process(server.pid).memory_info().rss / 2**20
            print(f"start: {time.perf_counter() - start:.1f} s, {memory:,.0f} MiB")
            yield address
        finally:
            server.terminate()


def review(address: str, name: str, rounds: int, pause: float = 0, delay: float = 0) -> dict[str, list[float]]:
    """Seconds for each step of each round."""
    seconds: dict[str, list[float]] = {"next": [], "answer": [], "vote": []}
    with httpx.Client(base_url=address, headers={"X-Reviewer": name}, timeout=120, trust_env=False) as client:

        def post(step: str, path: str, **body: object) -> Any:
            start = time.perf_counter()
            told = client.post(f"api/{path}", json=body).raise_for_status().json()
            seconds[step].append(time.perf_counter() - start)
            return told

        time.sleep(delay)
        for _ in range(rounds):
            key = post("next", "next", task="choice")["item"]["key"]
            for action in ({"kind": "answer", "letter": "A"}, {"kind": "vote", "verdict": "correct"}):
                time.sleep(pause)
                post(action["kind"], "act", item=key, request=uuid.uuid4().hex, action=action)
    return seconds


def peer(keys: list[str], voted: int, name: str) -> list[float]:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE items (key PRIMARY KEY, votes) WITHOUT ROWID")
        db.execute("CREATE TABLE votes (item, reviewer, PRIMARY KEY (item, reviewer)) WITHOUT ROWID")
        db.executemany("INSERT INTO items VALUES (?, ?)", ((key, at < voted) for at, key in enumerate(keys)))
        db.executemany("INSERT INTO votes VALUES (?, 'ahead')", ((key,) for key in keys[:voted]))
        seconds = []
        for _ in range(20):
            start = time.perf_counter()
            db.execute(_PEER, (name,)).fetchall()
            seconds.append(time.perf_counter() - start)
    return seconds


def report(what: str, seconds: list[float]) -> None:
    marks = statistics.median(seconds), statistics.quantiles(seconds, n=20)[-1], max(seconds)
    print("{}: median {:.1f} ms, 95% {:.1f} ms, longest {:.1f} ms".format(what, *(1000 * one for one in marks)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("release", type=Path)
    parser.add_argument("--questions", type=int, default=100_000)
    parser.add_argument("--voted", type=int, default=90_000, help="by the reviewer who is ahead")
    parser.add_argument("--reviewers", type=int, default=20, help="at once, each voting every four seconds")
    options = parser.parse_args()
    source = open_release(options.release)
    with TemporaryDirectory() as scratch:
        store, folder = Path(scratch), Path(scratch, "release")
        keys = enlarge(source, folder, options.questions)
        with closing(ReviewLog(log_path(open_store(store), source.manifest.name).local)) as log, log.transaction():
            for key in keys[: options.voted]:
                log.add("ahead", source.manifest.version, key, "", Vote(verdict="correct"), None)
        with served(folder, store) as address:
            for name in ("new", "ahead"):
                for step, seconds in review(address, name, _ROUNDS).items():
                    report(f"{name} reviewer, {step}", seconds)
                report(f"{name} reviewer, the peer's query", peer(keys, options.voted, name))
            with ThreadPoolExecutor(count := options.reviewers) as pool:
                crowd = pool.map(lambda n: review(address, f"reviewer-{n}", 10, 2, 4 * n / count), range(count))
                report(f"{count} reviewers at once, next", [one for each in crowd for one in each["next"]])
            start = time.perf_counter()
            httpx.get(f"{address}api/results", headers={"X-Reviewer": "new"}, timeout=120, trust_env=False)
            print(f"results page: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    main()
