"""The files of an infographics release, and its dataset card."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from vqaforge.core.image_metadata import without_metadata
from vqaforge.core.markdown import escape, table
from vqaforge.core.plural import counted
from vqaforge.release.card import counts_table, review_note
from vqaforge.release.images import Duplicate, ImageQuestion, ImageRecord, image_hash
from vqaforge.release.manifest import Manifest, ReleaseKind, content_hash
from vqaforge.release.publish import ContentsSummary, open_lines, write_blobs
from vqaforge.store.blobs import BlobSource

_CARD = """# {name} ({version})

{images} with OCR words, built by {generator}. Copies are left out. {splits}

{questions}

| File | Holds |
|---|---|
| `images.jsonl` | an infographic a line, with its split, source and licence |
| `evidence/`, `ocr/` | the images, upright and on white; the words of each, with their boxes, in reading order |
| `questions.jsonl` | a question a line |
| `duplicates.jsonl` | each copy that was left out, which image it repeats, and why |
| `rejects.parquet` | all that was left out, with stage and reason; whole, if a judge refused it |
| `manifest.json` | recipe, inputs, models, counts and checksums |

## Counts

{counts}

## Sources and licences

Each image is its maker's work, under its own licence. `images.jsonl` gives its address, page, author and licence as
its source stated them; nobody has checked those statements.{unknown}
"""
_SPLITS = {
    "checked": "Images of one template share a split.",
    "paper": "Images of one template may be in several splits.",
}
_NONE = "It has no questions yet: the images are ready for people to write them, with `vqaforge review`."
_QUESTIONS = """{count} written by {writers}.{judge}
{review}

Any of a question's `answers` is right. Its `check` says how far to trust it:

{checks}

`vqaforge verify FOLDER` checks the words and the arithmetic again. Grounding shows that an answer is printed in the
image, or follows from numbers that are. That it answers the question rests on the models and any reviewers."""
_CHECKS = {
    "grounded": "the answer, or every number in its arithmetic, is found in the OCR words",
    "judged": "a count, or something that is only drawn: a model wrote the answer, and the judge gave the same",
    "human": "a reviewer wrote the answer, or vouches for it. Where it is printed, it has `grounds` too",
}
_NO_LICENSE = " **{} no known licence.** Find out the terms before you share this release."
_UNKNOWN = "unknown"
_PEOPLE = "reviewers"  # in the place of a model's name


def dataset_card(manifest: Manifest) -> str:
    """Write the release's README.md, which says what it holds and on what terms."""
    counts, judge, questions = manifest.counts, manifest.models.get("judge"), _NONE
    if counts["questions"]:
        questions = _QUESTIONS.format(
            count=counted(counts["questions"], "question was", "questions were"),
            writers=" and ".join(map(escape, counts["written_by"])),
            judge=f" {escape(judge)} filtered the model's without seeing the keys." if judge else "",
            review=review_note(manifest),
            checks=table(("`check`", "Meaning"), [(f"`{name}`", _CHECKS[name]) for name in counts["check"]]),
        )
    unknown = counts["image_license"].get("unknown")
    return _CARD.format(
        name=escape(manifest.name),
        version=manifest.version,
        generator=manifest.generator,
        images=counted(counts["images"], "infographic"),
        splits=_SPLITS[manifest.recipe["dedup"]["method"]],
        questions=questions,
        counts=counts_table(manifest, "Count"),
        unknown=_NO_LICENSE.format(counted(unknown, "image has", "images have")) if unknown else "",
    )


class Released(NamedTuple):
    record: ImageRecord
    files: dict[str, str]  # the blob behind each path
    questions: Sequence[ImageQuestion]

    def hashes(self) -> list[str]:
        """Return the hashes that the image and its questions add to the release's version."""
        return [image_hash(self.record.model_dump(mode="json")), *map(content_hash, self.questions)]


@dataclass(frozen=True)
class ImageContents:
    kind: ClassVar[ReleaseKind] = "infographics"
    images: Iterable[Released]
    duplicates: Sequence[Duplicate]

    def write(self, folder: Path, blobs: BlobSource) -> ContentsSummary:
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
        return ContentsSummary(
            counts | {name: dict(tally.most_common()) for name, tally in tallies.items()}, dataset_card
        )
