"""The formats, and exporting a release in one of them."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import PathName, user_path
from vqaforge.export import chat, croissant, harnesses, huggingface, infographicvqa, sheet, wikimixqa
from vqaforge.export.attribution import Attribution, attribution_of
from vqaforge.export.card import Written, card
from vqaforge.export.files import check_free, staged, write_text
from vqaforge.export.selection import Selection
from vqaforge.release.reading import Release


class Format(NamedTuple):
    """One form of export."""

    write: Callable[[Selection, Path, Attribution], Written]
    aliases: str = ""  # in lower case, without marks
    kind: str | None = None  # of release, if it takes only one
    images_suffice: bool = False  # it can hold infographics that have no questions yet
    snapshots: bool = False  # it includes them


FORMATS = {
    "huggingface": Format(huggingface.write, "hf hub parquet datasets", images_suffice=True, snapshots=True),
    "croissant": Format(croissant.write, "mlcroissant jsonld", images_suffice=True),
    "lmms-eval": Format(harnesses.write_lmms, "lmms"),
    "inspect": Format(harnesses.write_inspect, "inspectai"),
    "chat": Format(chat.write, "chatjsonl jsonl openai messages sft finetune finetuning"),
    "wikimixqa": Format(wikimixqa.write, "wikimix", "wiki", snapshots=True),
    "infographicvqa": Format(infographicvqa.write, "infovqa infographicsvqa", "infographics", images_suffice=True),
    "urls": Format(infographicvqa.write_urls, "url urllist", "infographics", images_suffice=True),
    "csv": Format(sheet.write, "spreadsheet"),
}


class Exported(NamedTuple):
    """What was written."""

    folder: Path
    format: str
    splits: dict[str, int]  # questions in each
    images: int  # infographics
    warnings: list[str]


def format_named(name: str, release: Release) -> str:
    """The format that a name stands for, if it can hold this release."""
    bare, kind = re.sub(r"[\W_]", "", name.lower()), release.manifest.kind
    if bare == "paper":
        return "infographicvqa" if release.of_images else "wikimixqa"
    fitting = [own for own, one in FORMATS.items() if one.kind in (None, kind)]
    found = next((own for own, one in FORMATS.items() if bare in (own.replace("-", ""), *one.aliases.split())), None)
    if found is None or found not in fitting:
        cause = f"{found} cannot hold a release of the kind {kind}." if found else f"There is no format {name!r}."
        raise UsageError(cause, f"Give --format one of: {', '.join(fitting)}.")
    return found


def export_release(release: Release, format: str, out: PathName | None = None, split: str | None = None) -> Exported:
    """Write a new folder: `out`, or one in the current folder that is named after the release and the format."""
    chosen = FORMATS[name := format_named(format, release)]
    selection = Selection(release, split)
    if not selection.counts and not (selection.images and chosen.images_suffice):
        others = ", ".join(own for own, one in FORMATS.items() if one.images_suffice)
        remedy = f"These formats take its images alone: {others}." if selection.images else "Export another release."
        raise UsageError(f"{release.label} has no questions{' in that split' * bool(split)}.", remedy)
    usual = "-".join(filter(None, (release.manifest.name, release.manifest.version, name, selection.split)))
    target = user_path(re.sub(r"[^\w.-]", "_", usual) if out is None else out).resolve()
    check_free(target, release.path)
    attribution = attribution_of(selection, snapshots=chosen.snapshots)
    with staged(target) as folder:
        written = chosen.write(selection, folder, attribution)
        write_text(folder / "ATTRIBUTION.md", attribution.markdown(release.label))
        write_text(folder / "README.md", card(selection, attribution, written))
    return Exported(target, name, selection.counts, len(selection.images), [*written.warnings, *attribution.cautions])
