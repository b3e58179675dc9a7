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
from contextlib import suppress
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


def kill(process: psutil.Popen, *, whole: bool) -> str:
    """Returns the last stage that it had finished."""
    with suppress(psutil.Error):
        for one in (process, *(process.children(recursive=True) if whole else ())):
            with suppress(psutil.Error):
                one.kill()
    stages = [line.partition(":")[0] for line in process.communicate()[1].splitlines() if ": kept " in line]
    return "its end" if process.returncode == 0 else stages[-1] if stages else "none"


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
        for line in process.stderr:
            if ": kept " in line:
                seconds = time.monotonic() - started + 1
        version = finished(process)
    print(f"unbroken: {version}, {seconds:.1f} s", flush=True)
    same = 0
    for number in range(given.kills):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as store:
            process, moment = begun(command, store), chance.uniform(0, seconds)
            time.sleep(moment)
            stage = kill(process, whole=number % 2 == 0)
            resumed = finished(begun(command, store))
        same += resumed == version
        print(f"killed at {moment:5.1f} s, after {stage}: {resumed}", flush=True)
    print(f"{same} of {given.kills} resumed to {version}")
    sys.exit(same != given.kills)


if __name__ == "__main__":
    main()
