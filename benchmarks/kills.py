"""Kill a build at seeded random moments, and see whether the same command then gives the unbroken build's release.

python benchmarks/kills.py SOURCE [--kills 20] [--seed 0] [options of `vqaforge build wiki`]

Each kill has a new store. Its moment is drawn evenly from the first stage's start to just past the release, and SIGKILL
goes to every process of the build at once, as when a machine is lost; or, every other time, to the command alone.
"""

from __future__ import annotations

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import psutil
from measured import COMMAND

from vqaforge import open_release, verify


def begun(command: list[str], store: str) -> psutil.Popen:
    """A build whose first stage has started."""
    process = psutil.Popen([*command, "--store", store], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while not Path(store, "cache").exists() and process.poll() is None:
        time.sleep(0.02)
    return process


def finished(process: psutil.Popen) -> str:
    """The version of its release, which must verify; or what went wrong."""
    out, errors = process.communicate()
    if process.returncode:
        return errors.strip().splitlines()[-1]
    release = open_release(json.loads(out)["release"])
    return "faulty" if verify(release) else open_release(release.path.parent).manifest.version


def stage_ends(process: psutil.Popen) -> Iterator[str]:
    """Each stage's name, as it ends."""
    return (line.partition(":")[0] for line in process.stderr if ": kept " in line)


def kill(process: psutil.Popen, moment: float, ends: list[float], *, whole: bool) -> str | None:
    """At a moment of the unbroken build, counted from the stage before it. Returns the last stage that had ended."""
    past = [end for end in ends if end < moment]
    stages = list(islice(stage_ends(process), len(past)))
    time.sleep(moment - max(past, default=0))
    with suppress(psutil.Error):
        for one in (process, *(process.children(recursive=True) if whole else ())):
            with suppress(psutil.Error):
                one.kill()
    stages += stage_ends(process)
    return None if process.wait() == 0 else stages[-1] if stages else "no stage"


def main() -> None:
    """Exits 1 if any build resumes to something else."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given, options = parser.parse_known_args()
    command, chance = [COMMAND, "build", "wiki", given.source, "--json", *options], random.Random(given.seed)
    with tempfile.TemporaryDirectory() as store:
        process, started = begun(command, store), time.monotonic()
        ends = [time.monotonic() - started for _ in stage_ends(process)]
        version = finished(process)
    print(f"unbroken: {version}, {ends[-1]:.1f} s", flush=True)
    same = killed = 0
    while killed < given.kills:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as store:
            process, moment = begun(command, store), chance.uniform(0, ends[-1] + 0.5)
            if not (stage := kill(process, moment, ends, whole=killed % 2 == 0)):
                continue  # it had ended
            resumed = finished(begun(command, store))
        same, killed = same + (resumed == version), killed + 1
        print(f"killed at {moment:5.1f} s, after {stage}: {resumed}", flush=True)
    print(f"{same} of {given.kills} resumed to {version}")
    sys.exit(same != given.kills)


if __name__ == "__main__":
    main()
