"""The files of an infographics release."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from vqaforge.images.metadata import without_metadata
from vqaforge.infographics.card import dataset_card
from vqaforge.infographics.records import Duplicate, ImageQuestion, ImageRecord, image_hash
from vqaforge.store.blobs import Readable
from vqaforge.store.manifest import Kind, content_hash
from vqaforge.store.publish import Written, open_lines, write_blobs

_UNKNOWN = "unknown"
_PEOPLE = "reviewers"  # in the place of a model's name


class Released(NamedTuple):
    """An image with its questions."""

    record: ImageRecord
    files: dict[str, str]  # the blob behind each path
    questions: Sequence[ImageQuestion]

    def hashes(self) -> list[str]:
        """What it adds to the version."""
        return [image_hash(self.record.model_dump(mode="json")), *map(content_hash, self.questions)]


@dataclass(frozen=True)
class ImageContents:
    """What it holds, streamed."""

    kind: ClassVar[Kind] = "infographics"
    images: Iterable[Released]
    duplicates: Sequence[Duplicate]

    def write(self, folder: Path, blobs: Readable) -> Written:
        """Fill the folder."""
        tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
        families, domains = set[str](), set[str | None]()
        with open_lines(folder / "images.jsonl") as images, open_lines(folder / "questions.jsonl") as questions:
            for image, files, asked in self.images:
                images.write(image.model_dump_json() + "\n")
                write_blobs(folder, files, blobs)
                if image.original_sha256:
                    (folder / image.file).write_bytes(without_metadata(blobs.get(files[image.file])))
                families.add(image.family)
                domains.add(image.domain)
                for name in ("split", "language", "license"):
                    tallies[f"image_{name}"][getattr(image, name) or _UNKNOWN] += 1
                for question in asked:
                    questions.write(question.model_dump_json() + "\n")
                    for name in ("split", "check", "answer_source"):
                        tallies[name][getattr(question, name)] += 1
                    tallies["evidence_types"].update(question.evidence_types)
                    tallies["operations"].update(question.operations)
                    tallies["written_by"][question.written_by.model if question.written_by else _PEOPLE] += 1
        with open_lines(folder / "duplicates.jsonl") as lines:
            lines.writelines(one.model_dump_json() + "\n" for one in self.duplicates)
        counts = {
            "questions": tallies["split"].total(),
            "images": tallies["image_split"].total(),
            "families": len(families),
            "domains": len(domains - {None}),
            "duplicates": len(self.duplicates),
        }
        return Written(counts | {name: dict(tally.most_common()) for name, tally in tallies.items()}, dataset_card)
