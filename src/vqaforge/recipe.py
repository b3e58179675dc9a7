"""A recipe: every setting that decides what a release holds."""

from __future__ import annotations

import difflib
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from vqaforge.errors import UsageError
from vqaforge.loose import field
from vqaforge.models.chat.call import Role
from vqaforge.models.chat.settings import Address, ModelSettings, Variable
from vqaforge.models.prompt import load_prompts
from vqaforge.pages.taxonomy import load_taxonomy
from vqaforge.paths import user_path
from vqaforge.toml import read_toml

RECIPE_FORMAT = 1
SHIPPED = ("default", "paper")
PairType = Literal["table-table", "table-chart", "chart-chart"]
Skill = Literal[
    "bridge", "lookup", "filtered-extreme", "aggregate", "count", "change", "difference", "ratio", "rank",
    "threshold", "chain"
]  # fmt: skip
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]
Quota = Annotated[int, Field(ge=0)]


class Settings(BaseModel):
    """A section of a recipe. The defaults are in data/recipes/default.toml."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class ReadSettings(Settings):
    """Which articles are read."""

    min_tables: Count
    language: str
    category_depth: Annotated[int, Field(ge=0, le=50)]


class FigureSettings(Settings):
    """Which of an article's pictures are kept as charts."""

    classifier: Literal["head", "imagenet", "none"]
    imagenet_model: Annotated[str, Field(min_length=1)]
    non_free: bool
    required: bool
    diagrams: bool
    guess: Literal["none", "largest", "all"]


class TopicSettings(Settings):
    """How articles get their topics."""

    taxonomy: str
    required: bool


class SnapshotSettings(Settings):
    """Pictures of the whole article."""

    enabled: bool
    renderer: Literal["auto", "imgkit", "chromium"]
    seconds: Annotated[float, Field(gt=0, le=3600)]


class PairSettings(Settings):
    """Which tables are paired, and which pairs are kept."""

    min_rows: Count
    max_rows: Annotated[int, Field(ge=1, le=1000)]
    max_rows_beside_picture: Annotated[int, Field(ge=1, le=1000)]
    max_columns: Count
    min_characters: Quota
    descriptions: Literal["rules", "model"]
    linked_only: bool
    candidates_per_article: Count
    reranker: Annotated[str, Field(min_length=1)]
    reranker_url: Address
    reranker_key_env: Variable
    reranker_scale: Literal["auto", "logit", "probability"]
    min_score: Share | Literal["mean"]
    max_score: Share
    per_article: Count


class QuestionSettings(Settings):
    """Which questions are written."""

    skills: Annotated[tuple[Skill, ...], Field(min_length=1)]
    per_article: Count
    per_skill: Count
    per_pair: Count
    chart_share: Share


class WritingSettings(Settings):
    """What the writer does, in a build with a model."""

    style: Literal["proved", "paper"]
    per_pair: Annotated[int, Field(ge=0, le=5)]
    judged: bool
    rules: bool
    reword: bool


class FilterSettings(Settings):
    """What the judge does, in a build with a model."""

    method: Literal["blind", "paper", "none"]
    tries: Annotated[int, Field(ge=0, le=4)]
    reliable: Annotated[float, Field(gt=0, le=1)]
    keep_missed: bool
    max_missed: Share


class SelectSettings(Settings):
    """The make-up of the whole release."""

    max_skill_share: Annotated[float, Field(gt=0, le=1)]
    max_shortcut_score: Annotated[float, Field(gt=0.25, le=1)]
    equal_groups: bool
    topic_quota: dict[str, Quota]
    pair_type_quota: dict[PairType, Quota]


class SplitSettings(Settings):
    """The share of articles in each split."""

    train: Share
    validation: Share
    test: Share

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if abs(self.train + self.validation + self.test - 1) > 1e-6:
            raise ValueError("train, validation and test must add up to 1")
        return self


class Recipe(Settings):
    """Every setting of a build."""

    format: Literal[1]
    seed: int
    read: ReadSettings
    figures: FigureSettings
    topics: TopicSettings
    pairs: PairSettings
    questions: QuestionSettings
    select: SelectSettings
    splits: SplitSettings
    snapshots: SnapshotSettings
    models: ModelSettings
    writing: WritingSettings
    filter: FilterSettings
    prompts: dict[str, Annotated[str, Field(min_length=1)]]

    def has(self, role: Role) -> bool:
        """Whether the role has a model."""
        return bool(self.models.name_of(role))

    @property
    def writes(self) -> bool:
        """Whether a model writes questions."""
        return self.has("writer") and self.writing.per_pair > 0

    @property
    def confirms(self) -> bool:
        """Whether pictures are shown to a model, to become sources."""
        return self.writes and self.has("describer")

    @property
    def filters(self) -> bool:
        """Whether a model judges them."""
        return self.has("judge") and self.filter.method != "none"

    @property
    def allows_judged(self) -> bool:
        """Whether a question may go without a proof."""
        return self.writing.judged and self.filters

    @model_validator(mode="after")
    def _checked(self) -> Self:
        """What no proof covers must go before a judge."""
        if self.writes and self.writing.style == "paper" and not self.allows_judged:
            raise UsageError(
                "The paper's questions have no proof, so they need a judge.",
                "Pass --judge, and leave writing.judged and filter.method on.",
            )
        if self.has("writer") and self.writing.reword and not (self.filters and self.filter.method == "blind"):
            raise UsageError(
                "A reworded question must be answered by the judge.",
                'Pass --judge with filter.method = "blind", or turn writing.reword off.',
            )
        return self


def load_recipe(recipe: str | Path = "default", overrides: Sequence[str] = ()) -> Recipe:
    """A shipped recipe or a TOML file, laid over the defaults, then `section.key=value` overrides."""
    settings = _merge(_read("default"), _read(recipe))
    if isinstance(settings["format"], int) and settings["format"] > RECIPE_FORMAT:
        raise UsageError(f"The recipe {recipe} has format {settings['format']}.", "Upgrade vqaforge to read it.")
    for override in overrides:
        settings = _merge(settings, _parse_override(override))
    try:
        loaded = Recipe.model_validate(settings)
    except ValidationError as error:
        raise _explain(error) from None
    load_prompts(loaded.prompts)
    topics = load_taxonomy(loaded.topics.taxonomy).topics
    if unknown := sorted(loaded.select.topic_quota.keys() - set(topics)):
        raise UsageError(
            f"The recipe's select.topic_quota cannot be {unknown[0]!r}.", f"The topics: {', '.join(topics)}."
        )
    return loaded


def _read(recipe: str | Path) -> dict[str, Any]:
    source = files("vqaforge") / "data" / "recipes" / f"{recipe}.toml" if recipe in SHIPPED else user_path(recipe)
    settings = read_toml(source, f"The recipe {recipe}", f"Give {' or '.join(SHIPPED)}, or the path of a TOML file.")
    # The files that a recipe names lie beside that recipe, wherever the command is run.
    for section, key in (
        ("topics", "taxonomy"),
        *(("prompts", name) for name in field(settings, dict, "prompts") or ()),
    ):
        if (path := field(settings, str, section, key)) and isinstance(source, Path):
            settings[section][key] = str(source.parent / user_path(path))
    return settings


def _parse_override(override: str) -> dict[str, Any]:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not key or not equals:
        raise UsageError(f"--set {override} is not KEY=VALUE.", "For example: --set questions.per_article=4")
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text  # a bare word, such as a model's name
    for part in reversed(key.split(".")):
        value = {part: value}
    return dict(value)


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _explain(error: ValidationError) -> UsageError:
    first = error.errors()[0]
    key = ".".join(str(part) for part in first["loc"] if str(part).replace("-", "_").isidentifier())
    key = key.removesuffix(".constrained-float")
    if first["type"] != "extra_forbidden":
        return UsageError(
            f"The recipe's {key} cannot be {first['input']!r}.", f"{first['msg'].removeprefix('Value error, ')}."
        )
    known = [
        f"{section}.{name}" if isinstance(values, dict) else section
        for section, values in _read("default").items()
        for name in (values if isinstance(values, dict) else [""])
    ]
    unknown = ".".join(map(str, first["loc"]))
    if isinstance(first["input"], dict) and first["input"]:
        unknown += f".{next(iter(first['input']))}"
    close = difflib.get_close_matches(unknown, known, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"The keys are: {', '.join(known)}."
    return UsageError(f"The recipe has an unknown key: {unknown}.", remedy)


SKILLS: tuple[Skill, ...] = get_args(Skill)
