"""Sorting a build's sources into files to read and articles to fetch."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import user_path
from vqaforge.wiki.live.targets import Target, parse_target
from vqaforge.wiki.sources import zim
from vqaforge.wiki.sources.files import COMPRESSED, SUFFIXES, first_part, list_files
from vqaforge.wiki.sources.titles import is_title_list, read_titles

_FILE_ENDINGS = {*SUFFIXES, *COMPRESSED, ".txt", ".csv", ".tsv", ".xml", ".zip", ".7z"}


@dataclass(frozen=True)
class Inputs:
    """The sources of a build, sorted by how they are read."""

    files: list[Path]  # pages and dumps
    lists: list[Path]  # files of titles
    named: list[str]  # titles, addresses and categories that were given as such
    targets: list[Target]  # those, and what the lists hold


def sort_sources(sources: Sequence[str]) -> Inputs:
    """Whatever exists on disk, or is written as a path, is a file or a folder. The rest names articles."""
    inputs, paths = Inputs([], [], [], []), []
    for source in sources:
        if not is_path(source):
            inputs.named.append(source)
            inputs.targets.append(parse_target(source))
        elif (path := user_path(source)).is_file() and is_title_list(path):
            inputs.lists.append(path)
            inputs.targets.extend(_listed(path, where, entry) for where, entry in read_titles(path))
        else:
            paths.append(source)
    inputs.files.extend(list_files(paths))
    for file in inputs.files:
        zim.check_libzim(file)
    return inputs


def is_path(source: str) -> bool:
    """Whether a source means a file or a folder, so that a slip in its name is not looked up as a title."""
    if re.match("[A-Za-z][A-Za-z0-9+.-]+://", source) or not source.strip():
        return False
    path = user_path(source)
    try:
        there = first_part(path).exists() or (len(path.parts) > 1 and path.parent.is_dir())
    except (OSError, ValueError):  # too long for a file's name
        return False
    return there or bool(re.match(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:\\", source)) or path.suffix.lower() in _FILE_ENDINGS


def _listed(path: Path, where: str, entry: str) -> Target:
    try:
        return parse_target(entry)
    except UsageError as error:
        raise UsageError(f"{path}, {where}: {error.cause}", error.remedy) from None
