"""Putting a model's replies on a release into the store, as one of its evaluations."""

from __future__ import annotations

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from vqaforge.core.atomic import staged, write_whole
from vqaforge.evaluate.dataset import Dataset
from vqaforge.evaluate.predictions import open_predictions
from vqaforge.evaluate.runs import PREDICTIONS, Run, runs_folder
from vqaforge.evaluate.score import Score, score
from vqaforge.store.base import Store


def save_run(
    store: Store, dataset: Dataset, run: Run, lines: list[dict[str, Any]], name: str = ""
) -> tuple[Path, Score]:
    """Store the run, in a folder of its own name unless `name` gives another. Return that folder and the score."""
    assert dataset.release
    run = run.model_copy(update={"created": datetime.now(UTC).isoformat(timespec="seconds")})
    folder = runs_folder(store, dataset.release) / (name or run.folder_name)
    with staged(folder.local) as staging:
        write_whole(staging / PREDICTIONS, _json_lines(lines))
        write_whole(staging / "run.json", run.model_dump_json(indent=1).encode())
        scored = score(dataset, open_predictions(staging))
        write_whole(staging / "parsed.jsonl", _json_lines(scored.lines()))
        write_whole(staging / "score.json", json.dumps(scored.to_json(), indent=1).encode())
        shutil.rmtree(folder.local, ignore_errors=True)  # of the same run, perhaps with calls that had failed
    for file in (PREDICTIONS, "parsed.jsonl", "score.json", "run.json"):  # the last marks the run complete
        (folder / file).upload()
    return folder.local, scored


def _json_lines(lines: list[dict[str, Any]]) -> bytes:
    return "".join(json.dumps(line) + "\n" for line in lines).encode()
