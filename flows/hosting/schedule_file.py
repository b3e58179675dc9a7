"""A schedule's TOML file: which datasets are built, when, and how."""

from __future__ import annotations

import difflib
import inspect
import json
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, get_type_hints
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from vqaforge.core.errors import UsageError
from vqaforge.core.paths import absolute, user_path
from vqaforge.core.toml import read_toml
from vqaforge.infographics.collect.sources import is_local
from vqaforge.recipe import SHIPPED
from vqaforge.release.manifest import Kind
from vqaforge.store.disk import address_of, check_name, is_bucket, store_path
from vqaforge.wiki.online import Online
from vqaforge.wiki.sources.inputs import is_path

SCHEDULE_FORMAT = 1
_OWN = ("kind", "cron", "timezone")
_SHORT = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_EXAMPLE = 'For example: [datasets.monthly], and below it cron = "0 3 2 * *" and sources = ["dumps/enwiki.tar.gz"].'


@dataclass(frozen=True)
class ScheduledDataset:
    """One dataset."""

    name: str
    kind: Kind
    crons: tuple[str, ...]  # none if it is only started by hand
    timezone: str
    parameters: dict[str, Any]  # of its flow, not yet checked

    def next_run(self) -> datetime | None:
        """After now."""
        now = datetime.now(ZoneInfo(self.timezone))
        return min((next(CronSim(cron, now)) for cron in self.crons), default=None)

    def checked(self, function: Callable[..., object]) -> BaseModel:
        """Its parameters, with the function's defaults."""
        hints = get_type_hints(function, include_extras=True)
        fields: dict[str, Any] = {
            name: (hints[name], ... if one.default is one.empty else one.default)
            for name, one in inspect.signature(function).parameters.items()
        }
        model: type[BaseModel] = create_model(self.kind, __config__=ConfigDict(extra="forbid"), **fields)
        try:
            return model.model_validate(self.parameters)
        except ValidationError as error:
            fault = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        key = ".".join(map(str, fault["loc"][: 1 + (fault["loc"][0] == "gate")]))
        if fault["type"] == "missing":
            raise UsageError(f"datasets.{self.name} has no {key}.", _EXAMPLE)
        if fault["type"] != "extra_forbidden":
            raise UsageError(f"datasets.{self.name}.{key} cannot be {fault['input']!r}.", f"{fault['msg']}.")
        known = [*_OWN, "set", *(name for name in fields if name not in ("store", "name", "overrides"))]
        raise _unknown(
            f"datasets.{self.name}.", key, [*known, *(f"gate.{name}" for name in hints["gate"].model_fields)]
        )


@dataclass(frozen=True)
class Schedule:
    """A whole file."""

    store: Path
    entries: list[ScheduledDataset]


def read_schedule(file: str, store: str | None) -> Schedule:
    """Paths in it are relative to it. `store` takes the place of the file's own."""
    path = absolute(user_path(file))
    settings = read_toml(path, f"The schedule {file}", "Give the path of a TOML file.")
    if (version := settings.pop("format", SCHEDULE_FORMAT)) != SCHEDULE_FORMAT:
        raise UsageError(f"The schedule {file} has format {version!r}.", "Write format = 1, or upgrade vqaforge.")
    if strange := sorted(settings.keys() - {"store", "datasets"}):
        raise _unknown("", strange[0], ["format", "store", "datasets"])
    datasets, own = settings.get("datasets"), settings.get("store")
    if not isinstance(datasets, dict) or not datasets or not all(isinstance(one, dict) for one in datasets.values()):
        raise UsageError(f"The schedule {file} needs a table for each dataset.", _EXAMPLE)
    if not isinstance(own, str | None):
        raise UsageError(f"The schedule's store cannot be {own!r}.", "Give a folder, or s3://BUCKET/PREFIX.")
    root = store_path(store or (own and (own if is_bucket(own) or "://" in own else path.parent / user_path(own))))
    with chdir(path.parent):
        return Schedule(root, [_entry(check_name(name), dict(one), root) for name, one in datasets.items()])


def _entry(name: str, given: dict[str, Any], store: Path) -> ScheduledDataset:
    kind, zone = given.pop("kind", "wiki"), given.pop("timezone", "UTC")
    if kind not in ("wiki", "infographics"):
        raise UsageError(f"datasets.{name}.kind cannot be {kind!r}.", "Give wiki or infographics.")
    try:
        ZoneInfo(zone)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
        raise UsageError(f"datasets.{name}.timezone cannot be {zone!r}.", "Give one like Europe/Zurich.") from None
    if taken := sorted(given.keys() & {"store", "name", "overrides"}):
        remedy = "The store stands at the top of the file, the name in the table's heading, and settings under set."
        raise UsageError(f"datasets.{name} cannot have the key {taken[0]}.", remedy)
    crons = tuple(_cron(name, one) for one in _listed(given.pop("cron", [])))
    if "set" in given:
        given["overrides"] = list(_overrides(given.pop("set")))
    given |= {key: _listed(given[key]) for key in ("sources", "against") if key in given}
    local: dict[str, Callable[[str], object]] = {
        "sources": (lambda one: is_path(one) or "/*" in one.partition("://")[0]) if kind == "wiki" else is_local,
        "against": lambda one: user_path(one).is_dir(),
        "recipe": lambda one: one not in SHIPPED,
        "wikidata": lambda one: Online(wikidata=one).wikidata_dump,
        "batch": bool,
    }
    given |= {key: _whole(given[key], local[key]) for key in local.keys() & given.keys()}
    return ScheduledDataset(name, kind, crons, zone, given | {"name": name, "store": address_of(store)})


def _cron(name: str, line: object) -> str:
    cron = _SHORT.get(text := " ".join(str(line).split()), text)
    try:
        if len(cron.split()) != 5:
            raise CronSimError("It needs five fields")
        next(CronSim(cron, datetime.now()))
    except (CronSimError, StopIteration) as error:
        remedy = 'Give minute, hour, day, month and weekday, as in "0 3 2 * *".'
        raise UsageError(
            f"datasets.{name}.cron cannot be {line!r}. {str(error) or 'It never comes'}.", remedy
        ) from None
    return cron


def _overrides(settings: object) -> Iterator[Any]:
    """A table of settings, or a list of them as `--set` takes them."""
    if not isinstance(settings, dict):
        yield from _listed(settings)
        return
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from (f"{key}.{name}={_toml(one)}" for name, one in value.items())
        else:
            yield f"{key}={_toml(value)}"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(one)}" for key, one in value.items()) + "}"
    return str(value) if isinstance(value, date) else json.dumps(value, ensure_ascii=False, default=str)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _whole(value: Any, is_file: Callable[[str], object]) -> Any:
    if isinstance(value, list):
        return [_whole(one, is_file) for one in value]
    return str(absolute(user_path(value))) if isinstance(value, str) and value.strip() and is_file(value) else value


def _unknown(above: str, key: str, known: list[str]) -> UsageError:
    close = difflib.get_close_matches(key.replace("-", "_"), known, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"The keys are: {', '.join(known)}."
    return UsageError(f"The schedule has an unknown key: {above}{key}.", remedy)
