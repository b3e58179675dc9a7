"""Evaluations in the store. The raw replies are the record; what is made of them can be worked out again."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from vqaforge.core.digest import digest
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.json_records import field, parse_json
from vqaforge.core.plural import counted
from vqaforge.core.records import Record
from vqaforge.evaluate.keys import Answers
from vqaforge.llm.settings import LOCAL
from vqaforge.release.reading import Release
from vqaforge.store.base import Store, StorePath

RUN_FORMAT = 2  # the newest that can be read. Only a run with open answers needs it.
PREDICTIONS = "predictions.jsonl"


class Run(Record):
    """A run's run.json: what was asked, of whom, and how."""

    format: int = 1
    release: str  # NAME@VERSION
    model: str
    setting: str
    tables: str | None  # the form in which they were shown, if they were
    answers: Answers | None = None  # None on infographics, and where an earlier version offered only a choice
    rotate: bool
    split: str | None
    limit: int | None
    prompt: str  # NAME@VERSION; empty for a model of `train`
    parameters: dict[str, Any]  # the model's settings that change its requests
    created: str = ""
    usage: dict[str, int | float] = {}  # noqa: RUF012

    @property
    def label(self) -> str:
        tables = self.tables if self.tables != "html" else None
        limit = counted(self.limit, "question") if self.limit else None
        ways = (self.setting, tables, "open" * (self.answers == "open"), "rotated" * self.rotate, self.split, limit)
        return f"{self.model.removeprefix(LOCAL)} ({', '.join(filter(None, ways))})"

    @property
    def server(self) -> str:
        """The server that answered, or "" if the record does not say."""
        return str(self.parameters.get("server", ""))

    @property
    def unaddressed(self) -> Run:
        """The same run with the server left out of its parameters."""
        parameters = {name: value for name, value in self.parameters.items() if name != "server"}
        return self.model_copy(update={"parameters": parameters})

    @property
    def folder_name(self) -> str:
        """A name that two runs share only if they ask the same of the same server."""
        model = re.sub(r"[^A-Za-z0-9.]+", "-", self.model.rpartition("/")[2]).strip("-.")[:60]
        asked = self.model_dump(exclude={"created", "usage", "answers"})  # the prompt tells the last
        return f"{model}-{self.setting}-{digest(asked)[:8]}"


def runs_folder(store: Store, release: Release) -> StorePath:
    return store / "evaluations" / release.manifest.name / release.manifest.version


def list_runs(store: Store, release: Release) -> list[Path]:
    """Return the folders of a release's complete evaluations, fetched from the bucket if there is one."""
    runs = [folder for folder in runs_folder(store, release).folders() if (folder / "run.json").exists()]
    for folder in runs:
        folder.fetch((name for name, _ in folder.files()), again=True)
    return [folder.local for folder in runs]


def open_run(folder: Path) -> Run:
    try:
        fields = parse_json((folder / "run.json").read_text("utf-8"))
        if (version := field(fields, int, "format") or 0) > RUN_FORMAT:
            raise VqaforgeError(f"{folder} is an evaluation of format {version}.", "Upgrade vqaforge to read it.")
        return Run.model_validate(fields)
    except (OSError, ValueError):
        remedy = "Give a file of predictions, or a folder that `vqaforge evaluate` has printed."
        raise VqaforgeError(f"{folder / 'run.json'} is missing or damaged.", remedy) from None
