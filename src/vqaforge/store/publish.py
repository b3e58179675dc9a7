"""Writing a release, which appears whole or not at all."""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Iterable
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
from vqaforge.figures.gallery import Gallery
from vqaforge.figures.record import FigureRecord
from vqaforge.questions.finish import Finished
from vqaforge.questions.question import Credit
from vqaforge.store.blobs import Blobs
from vqaforge.store.cache import Reject
from vqaforge.store.card import RULES, dataset_card
from vqaforge.store.disk import temporary_beside, write_whole
from vqaforge.store.manifest import RELEASE_FORMAT, Manifest, Origins, StageCount
from vqaforge.store.release import LATEST, Release, latest_version, open_release
from vqaforge.store.verify import check_files

_REJECTS = pa.schema([(name, pa.string()) for name in ("item", "stage", "reason", "detail", "article", "question")])
_ROW_GROUP = 50_000


@dataclass(frozen=True)
class Provenance:
    """How a release came about."""

    recipe: dict[str, Any]
    origins: Origins
    models: dict[str, Any]
    stages: tuple[StageCount, ...]
    cost: dict[str, float]


@dataclass(frozen=True)
class Contents:
    """What a release holds, streamed."""

    questions: Iterable[Finished]
    galleries: Iterable[Gallery]
    rejects: Iterable[tuple[str, Reject]]  # each after its stage
    blobs: Blobs


def publish(dataset: Path, version: str, provenance: Provenance, contents: Contents) -> tuple[Release, bool]:
    """Make a version the dataset's latest, writing it unless it is there. Also says whether it was."""
    folder = dataset / version
    existed = folder.exists()
    if not existed:
        staging = temporary_beside(folder)
        try:
            (staging / "evidence").mkdir(parents=True)
            _write(staging, dataset, version, provenance, contents)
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


def _write(folder: Path, dataset: Path, version: str, provenance: Provenance, contents: Contents) -> None:
    origins, rendered = provenance.origins, set[str]()
    tallies: dict[str, Counter[str]] = {name: Counter() for name in ("split", "pair_type", "skill", "topic", "check")}
    credits: dict[Credit, None] = {}
    writers: Counter[str] = Counter()
    with (folder / "questions.jsonl").open("w", encoding="utf-8", newline="\n") as lines:
        for finished in contents.questions:
            question = finished.question
            lines.write(question.model_dump_json() + "\n")
            for name, content in finished.files.items():
                (folder / name).write_bytes(content)
            _write_blobs(folder, finished.blobs, contents.blobs)
            rendered |= {source.file for source in question.evidence if source.origin == "rendered"}
            for name, tally in tallies.items():
                tally[getattr(question, name)] += 1
            credits[question.document] = None
            writers[question.written_by.model if question.written_by else RULES] += 1
    figures = _write_figures(folder, contents)
    _write_rejects(folder, contents)
    if origins.revisions:
        (folder / "revisions.txt").write_bytes("".join(f"{line}\n" for line in sorted(origins.revisions)).encode())
    counts = {
        "questions": tallies["split"].total(),
        "articles": len(credits),
        "rendered_charts": len(rendered),
        "page_charts": sum(figure.kind == "chart" for figure in figures),
        "page_maps": sum(figure.kind == "map" for figure in figures),
        "snapshot_slices": sum(1 for _ in folder.glob("snapshots/*.png")),
        **{name: dict(tally.most_common()) for name, tally in tallies.items()},
        "written_by": dict(writers.most_common()),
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
        cost=provenance.cost,
        files={},
        recipe=provenance.recipe,
        inputs=origins.inputs,
        live=origins.live,
        limit=origins.limit,
        models=provenance.models,
        stages=provenance.stages,
    )
    (folder / "README.md").write_bytes(dataset_card(manifest, list(credits), figures, bool(origins.revisions)).encode())
    files = {
        path.relative_to(folder).as_posix(): digest_file(path) for path in sorted(folder.rglob("*")) if path.is_file()
    }
    (folder / "manifest.json").write_bytes(
        manifest.model_copy(update={"files": files}).model_dump_json(indent=1).encode()
    )


def _write_figures(folder: Path, contents: Contents) -> list[FigureRecord]:
    figures: list[FigureRecord] = []
    with (folder / "figures.jsonl").open("w", encoding="utf-8", newline="\n") as lines:
        for gallery in contents.galleries:
            lines.writelines(figure.model_dump_json() + "\n" for figure in gallery.figures)
            _write_blobs(folder, gallery.files, contents.blobs)
            figures += gallery.figures
    return figures


def _write_blobs(folder: Path, files: dict[str, str], blobs: Blobs) -> None:
    for name, blob in files.items():
        if not (path := folder / name).exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(blobs.get(blob))


def _write_rejects(folder: Path, contents: Contents) -> None:
    def row(stage: str, reject: Reject) -> dict[str, str | None]:
        """A question that the filter refused stays whole, evidence and all, for review."""
        question, files = json.loads(reject.whole) if reject.whole else (None, {})
        _write_blobs(folder, files, contents.blobs)
        return {"stage": stage, **reject._asdict(), "question": question}

    rejects = iter(contents.rejects)
    with pq.ParquetWriter(folder / "rejects.parquet", _REJECTS, compression="zstd") as writer:
        while rows := [row(stage, reject) for stage, reject in islice(rejects, _ROW_GROUP)]:
            writer.write_table(pa.Table.from_pylist(rows, _REJECTS))
