"""The hash stage: each file decoded into the image that a release would hold, and that image's hashes."""

from __future__ import annotations

from vqaforge.imaging.hashes import look_of
from vqaforge.infographics.prepare import prepare
from vqaforge.tasks.engine.output import Output
from vqaforge.tasks.engine.shard import Work
from vqaforge.tasks.engine.stage import StageRun, stage
from vqaforge.tasks.infographics.files import File, Hashed


@stage("images", name="hash")
def decode_and_hash(run: StageRun, files: Output[File]) -> Output[Hashed]:
    return run.map(_hash, files, shard_size=None)


def _hash(work: Work, file: File) -> Hashed:
    prepared = prepare(work.blobs.get(file.blob))
    blob = work.blobs.put(prepared.content)
    return Hashed(blob, prepared.suffix, len(prepared.content), look_of(prepared.image), file.ocr)
