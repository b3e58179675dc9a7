"""The dataset card of an infographics release."""

from __future__ import annotations

from vqaforge.markdown import escape, table
from vqaforge.store.card import counts_table, review_note
from vqaforge.store.manifest import Manifest

_CARD = """# {name} ({version})

{images:,} infographics with their OCR words, built by {generator}. Copies are left out. {splits}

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
_QUESTIONS = """{count:,} questions were written by {writers}.{judge}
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
_UNKNOWN = " **{:,} images have no known licence.** Find out their terms before you share this release."


def dataset_card(manifest: Manifest) -> str:
    """What the release holds, and on what terms."""
    counts, judge, questions = manifest.counts, manifest.models.get("judge"), _NONE
    if counts["questions"]:
        questions = _QUESTIONS.format(
            count=counts["questions"],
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
        images=counts["images"],
        splits=_SPLITS[manifest.recipe["dedup"]["method"]],
        questions=questions,
        counts=counts_table(manifest, "Count"),
        unknown=_UNKNOWN.format(unknown) if unknown else "",
    )
