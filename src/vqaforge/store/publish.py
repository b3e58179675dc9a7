"""Writing a release, which appears whole or not at all."""

from __future__ import annotations

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vqaforge.digest import digest_file
from vqaforge.errors import VqaforgeError
from vqaforge.questions.finish import Finished
from vqaforge.questions.question import Credit
from vqaforge.store.cache import Reject
from vqaforge.store.card import dataset_card
from vqaforge.store.disk import temporary_beside, write_whole
from vqaforge.store.manifest import RELEASE_FORMAT, Input, Manifest, StageCount
from vqaforge.store.release import LATEST, Release, latest_version, open_release
from vqaforge.store.verify import check_files

_REJECTS = pa.schema([(name, pa.string()) for name in ("item", "stage", "reason", "detail", "article")])
_ROW_GROUP = 50_000


@dataclass(frozen=True)
class Provenance:
    """How a release came about."""

    recipe: dict[str, Any]
    inputs: tuple[Input, ...]
    limit: int | None
    models: dict[str, Any]
    stages: tuple[StageCount, ...]


def publish(
    dataset: Path,
    version: str,
    provenance: Provenance,
    questions: Iterable[Finished],
    rejects: Iterable[tuple[str, Reject]],
) -> tuple[Release, bool]:
    """Make a version the dataset's latest, writing it unless it is there. Also says whether it was."""
    folder = dataset / version
    existed = folder.exists()
    if not existed:
        staging = temporary_beside(folder)
        try:
            (staging / "evidence").mkdir(parents=True)
            _write(staging, dataset, version, provenance, questions, rejects)
            staging.rename(folder)
        except OSError:
            if not folder.exists():  # else another build has just published the same version
                raise
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    release = open_release(folder)
    if existed and (fault := next(check_files(release), None)):
        cause = f"The release {folder} has been altered ({fault.item}: {fault.detail})."
        raise VqaforgeError(cause, "Move that folder away, and build again to restore it.")
    write_whole(dataset / LATEST, f"{version}\n".encode())
    return release, existed


def _write(
    folder: Path,
    dataset: Path,
    version: str,
    provenance: Provenance,
    questions: Iterable[Finished],
    rejects: Iterable[tuple[str, Reject]],
) -> None:
    tallies: dict[str, Counter[str]] = {name: Counter() for name in ("split", "pair_type", "skill", "topic", "check")}
    credits: dict[Credit, None] = {}
    with (folder / "questions.jsonl").open("w", encoding="utf-8", newline="\n") as lines:
        for finished in questions:
            question = finished.question
            lines.write(question.model_dump_json() + "\n")
            for name, content in finished.files.items():
                (folder / name).write_bytes(content)
            for name, tally in tallies.items():
                tally[getattr(question, name)] += 1
            credits[question.document] = None
    _write_rejects(folder / "rejects.parquet", iter(rejects))
    counts = {
        "questions": tallies["split"].total(),
        "articles": len(credits),
        "rendered_charts": sum(1 for _ in folder.glob("evidence/*.png")),
        **{name: dict(tally.most_common()) for name, tally in tallies.items()},
    }
    manifest = Manifest(
        format=RELEASE_FORMAT,
        kind="wiki",
        name=dataset.name,
        version=version,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        generator=f"vqaforge {metadata.version('vqaforge')}",
        parent=latest_version(dataset),
        counts=counts,
        cost={"usd": 0.0},
        files={},
        **vars(provenance),
    )
    (folder / "README.md").write_bytes(dataset_card(manifest, list(credits)).encode())
    files = {
        path.relative_to(folder).as_posix(): digest_file(path) for path in sorted(folder.rglob("*")) if path.is_file()
    }
    (folder / "manifest.json").write_bytes(
        manifest.model_copy(update={"files": files}).model_dump_json(indent=1).encode()
    )


def _write_rejects(path: Path, rejects: Iterator[tuple[str, Reject]]) -> None:
    with pq.ParquetWriter(path, _REJECTS, compression="zstd") as writer:
        while rows := [{"stage": stage, **reject._asdict()} for stage, reject in islice(rejects, _ROW_GROUP)]:
            writer.write_table(pa.Table.from_pylist(rows, _REJECTS))
