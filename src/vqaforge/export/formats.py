"""The formats, and exporting a release in one of them."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import PathName, user_path
from vqaforge.evaluate.keys import Answers
from vqaforge.evaluate.sources import Tables
from vqaforge.export.card import Attribution, FormatNotes, attribution_of, card
from vqaforge.export.chat import write_chat
from vqaforge.export.croissant import write_croissant
from vqaforge.export.files import check_free, export_folder, write_text
from vqaforge.export.harnesses import write_inspect, write_lmms
from vqaforge.export.huggingface import write_huggingface
from vqaforge.export.papers import write_infographicvqa, write_urls, write_wikimixqa
from vqaforge.export.selection import Selection
from vqaforge.export.spreadsheet import write_spreadsheet
from vqaforge.release.reading import Release


class Format(NamedTuple):
    write: Callable[[Selection, Path, Attribution], FormatNotes]
    aliases: str = ""  # in lower case, without marks
    kind: str | None = None  # the only kind of release that it takes, if there is one
    images_suffice: bool = False  # it can hold infographics that have no questions yet
    snapshots: bool = False  # it includes the snapshots of articles
    prompts: bool = False  # it holds what a model is shown, and so has its tables in one form


FORMATS = {
    "huggingface": Format(write_huggingface, "hf hub parquet datasets", images_suffice=True, snapshots=True),
    "croissant": Format(write_croissant, "mlcroissant jsonld", images_suffice=True),
    "lmms-eval": Format(write_lmms, "lmms", prompts=True),
    "inspect": Format(write_inspect, "inspectai", prompts=True),
    "chat": Format(write_chat, "chatjsonl jsonl openai messages sft finetune finetuning", prompts=True),
    "wikimixqa": Format(write_wikimixqa, "wikimix", "wiki", snapshots=True),
    "infographicvqa": Format(write_infographicvqa, "infovqa infographicsvqa", "infographics", images_suffice=True),
    "urls": Format(write_urls, "url urllist", "infographics", images_suffice=True),
    "csv": Format(write_spreadsheet, "spreadsheet"),
}


class Exported(NamedTuple):
    folder: Path
    format: str
    splits: dict[str, int]  # questions in each
    images: int  # infographics
    warnings: list[str]
    left_out: int  # questions that need their options


def format_named(name: str, release: Release) -> str:
    """Resolve a format's name or alias. Raises `UsageError` unless the format can hold this release."""
    bare, kind = re.sub(r"[\W_]", "", name.lower()), release.manifest.kind
    if bare == "paper":
        bare = "infographicvqa" if release.of_images else "wikimixqa"
    fitting = [own for own, one in FORMATS.items() if one.kind in (None, kind)]
    match = next((own for own, one in FORMATS.items() if bare in (own.replace("-", ""), *one.aliases.split())), None)
    if match is None or match not in fitting:
        cause = f"{match} cannot hold a release of the kind {kind}." if match else f"There is no format {name!r}."
        raise UsageError(cause, f"Give --format one of: {', '.join(fitting)}.")
    return match


def export_release(
    release: Release,
    format: str,
    out: PathName | None = None,
    split: str | None = None,
    answers: Answers | None = None,
    tables: Tables | None = None,
) -> Exported:
    """Write a new folder: `out`, or one in the current folder that is named after the release and the format."""
    chosen = FORMATS[name := format_named(format, release)]
    selection = Selection(release, split, answers, tables)
    if not selection.counts and not (selection.images and chosen.images_suffice):
        others = ", ".join(own for own, one in FORMATS.items() if one.images_suffice)
        remedy = f"These formats take its images alone: {others}." if selection.images else "Export another release."
        raise UsageError(f"{release.label} has no questions{' in that split' * bool(split)}.", remedy)
    ways = (selection.split, "open" * (selection.answers == "open"), tables if chosen.prompts else None)
    usual = "-".join(filter(None, (release.manifest.name, release.manifest.version, name, *ways)))
    target = user_path(re.sub(r"[^\w.-]", "_", usual) if out is None else out).resolve()
    check_free(target, release.path)
    attribution = attribution_of(selection, snapshots=chosen.snapshots)
    with export_folder(target) as folder:
        notes = chosen.write(selection, folder, attribution)
        write_text(folder / "ATTRIBUTION.md", attribution.markdown(release.label))
        write_text(folder / "README.md", card(selection, attribution, notes))
    unused = [f"--tables has no effect on {name}, which holds no prompts."] * bool(tables and not chosen.prompts)
    warnings = [*unused, *notes.warnings, *attribution.cautions]
    return Exported(target, name, selection.counts, len(selection.images), warnings, selection.left_out)
