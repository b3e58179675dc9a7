"""Calls a second through the Dispatcher, replies stored, beside the bare openai SDK, in one run.

    python benchmarks/model_calls.py [--calls 1600] [--latency 0.2] [--concurrency 32]

The server is the tests' stand-in, in another process. The ideal is concurrency / latency.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

from openai import AsyncOpenAI

from vqaforge.llm.asker import Asker
from vqaforge.llm.call import Call
from vqaforge.llm.costs import SpendingOptions
from vqaforge.llm.dispatch import Dispatcher
from vqaforge.llm.request import Request
from vqaforge.llm.settings import ModelSettings
from vqaforge.store.opening import open_store

TARGET = 0.8
MODEL = "gpt-4o-mini"
INSTRUCTIONS = "Describe the table in one JSON object."
TABLE = json.dumps([[f"Harbour club {n}", 1900 + n, n * 37.5] for n in range(60)])
SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "required": ["description"],
    "properties": {"description": {"type": "string"}},
}


def serve(pipe: Connection, latency: float) -> None:
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    from standin.openai_api import ChatServer

    with ChatServer(
        lambda _: {"description": "Clubs of a league, with their years and gates. " * 6}, latency
    ) as server:
        pipe.send(server.url)
        pipe.recv()


def requests_for(store: Path, settings: ModelSettings, count: int) -> list[Request]:
    asker = Asker(open_store(store), settings, dry_run=True)
    for n in range(count):
        asker.ask(Call("describer", "describe", INSTRUCTIONS, (f"{n} {TABLE}",), SCHEMA, str, 400, 90, ""))
    return asker.missing


async def bare(url: str, count: int, concurrency: int) -> None:
    room = asyncio.Semaphore(concurrency)
    async with AsyncOpenAI(base_url=url, api_key="none") as client:

        async def one(n: int) -> None:
            async with room:
                await client.chat.completions.create(
                    model=MODEL,
                    messages=[{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": f"{n} {TABLE}"}],
                    response_format={"type": "json_schema", "json_schema": {"name": "describe", "schema": SCHEMA}},
                    max_tokens=400,
                )

        await asyncio.gather(*map(one, range(count)))


def measure(name: str, work: Callable[[], object], count: int, ideal: float) -> float:
    """Print a line, and return the share of the ideal."""
    start, processor = time.perf_counter(), time.process_time()
    work()
    rate, each = count / (time.perf_counter() - start), (time.process_time() - processor) / count
    print(f"{name:<12} {rate:6.1f} calls/s  {rate / ideal:4.0%} of the ideal  {each * 1000:.1f} ms of CPU a call")
    return rate / ideal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1600)
    parser.add_argument("--latency", type=float, default=0.2)
    parser.add_argument("--concurrency", type=int, default=32)
    options = parser.parse_args()
    count, ideal = options.calls, options.concurrency / options.latency
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs, options.latency), daemon=True).start()
    url = ours.recv()
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder)
        settings = ModelSettings(name=MODEL, base_url=url, key_env="", concurrency=options.concurrency)
        requests = requests_for(store, settings, count)
        dispatcher = Dispatcher(open_store(store), settings, SpendingOptions(budget=100), print)
        share = measure("Dispatcher", lambda: dispatcher.fulfil(requests), count, ideal)
        if missing := len(requests_for(store, settings, count)):
            sys.exit(f"{missing} replies were not stored.")
    measure("AsyncOpenAI", lambda: asyncio.run(bare(url, count, options.concurrency)), count, ideal)
    sys.exit(f"Below the target of {TARGET:.0%}." if share < TARGET else 0)


if __name__ == "__main__":
    main()
