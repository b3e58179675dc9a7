"""The settings of a training. Their values are in data/baselines.toml."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.resources import files
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from vqaforge.core.errors import UsageError
from vqaforge.core.records import Count, Quota, Settings
from vqaforge.core.toml import parse_override, read_toml

Model = Literal["layoutlm", "m4c"]
Rate = Annotated[float, Field(gt=0, le=1)]
ModelName = Annotated[str, Field(min_length=1)]


class TrainingSettings(Settings):
    seed: Quota
    encoder: ModelName
    encoder_layers: Count
    frozen_words: bool
    visual: bool
    visual_encoder: ModelName
    visual_side: Annotated[int, Field(ge=32, le=4096)]
    steps: Quota
    epochs: Count
    batch: Annotated[int, Field(ge=1, le=65_536)]
    at_once: Count
    rate: Rate
    warmup: Quota
    clip: Annotated[float, Field(gt=0)]
    checkpoint_seconds: Quota


class LayoutLMSettings(TrainingSettings):
    window: Annotated[int, Field(ge=32)]
    overlap: Quota
    pretrain_epochs: Quota
    pretrain_batch: Count
    pretrain_rate: Rate
    masked: Rate

    @model_validator(mode="after")
    def _advancing(self) -> Self:
        if 4 * self.overlap > self.window:
            raise ValueError("overlap may be at most a quarter of window")
        return self


class M4CSettings(TrainingSettings):
    layers: Annotated[int, Field(ge=1, le=48)]
    heads: Count
    width: Annotated[int, Field(ge=8, le=4096)]
    encoder_rate: Rate
    ocr_tokens: Count
    vocabulary: Quota
    answer_steps: Annotated[int, Field(ge=2, le=100)]

    @model_validator(mode="after")
    def _divisible(self) -> Self:
        if self.width % self.heads:
            raise ValueError("width must be a multiple of heads")
        return self


def load_settings(model: Model, preset: str, overrides: Sequence[str] = ()) -> TrainingSettings:
    """Start from the paper's settings, and apply the preset's and then the `key=value` overrides."""
    shipped = read_toml(files("vqaforge") / "data" / "baselines.toml", "baselines.toml", "Install vqaforge again.")
    values = shipped["both"]["paper"] | shipped[model]["paper"] | shipped["both"][preset] | shipped[model][preset]
    for override in overrides:
        if unknown := (change := parse_override(override, "batch=16")).keys() - values.keys():
            raise UsageError(f"{model} has no setting {unknown.pop()}.", f"It has: {', '.join(values)}.")
        values |= {"steps": 0} | change if "epochs" in change else change
    try:
        return (LayoutLMSettings if model == "layoutlm" else M4CSettings).model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"{first['loc'][0]} cannot be {first['input']!r}." if first["loc"] else "The settings do not agree."
        raise UsageError(cause, f"{first['msg'].removeprefix('Value error, ')}.") from None
