"""Telling charts, maps that show data, and other images apart."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.core.errors import VqaforgeError
from vqaforge.net.hub import load_model

if TYPE_CHECKING:
    from transformers import PreTrainedModel

ImageKind = Literal["chart", "map", "other"]
KINDS: tuple[ImageKind, ...] = ("chart", "map", "other")
ENCODER = "facebook/dinov2-small"
HEAD_FORMAT = 1  # stands for `embed` as well: other features need another head
LAYERS = (3, 6, 9, 12)
_PATCHES, _PATCH = 256, 14
_MEAN, _STD = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
_PAPER_CLASSES = ("web site", "oscilloscope")


class ClassifierUnavailable(VqaforgeError):
    """The model can be neither found nor fetched, or does not fit its task."""


@dataclass(frozen=True)
class Classification:
    """The classifier's answer for one image."""

    kind: ImageKind
    score: float  # the probability of that kind


@dataclass(frozen=True)
class Head:
    """A linear map from an image's features to the logits of `KINDS`."""

    weights: NDArray[np.float64]
    bias: NDArray[np.float64]

    def judge(self, features: NDArray[np.float32]) -> Classification:
        logits = self.weights @ features + self.bias
        odds = np.exp(logits - logits.max())
        return Classification(KINDS[int(odds.argmax())], round(float(odds.max() / odds.sum()), 4))


def classify(
    images: Sequence[Image.Image], classifier: Literal["head", "imagenet"], model: str
) -> list[Classification]:
    """A verdict on each image. They pass through the model one by one, so that none sways another."""
    if classifier == "imagenet":
        return [_by_imagenet_class(image, model) for image in images]
    return [_head().judge(embed(image, model)) for image in images]


def embed(image: Image.Image, model: str = ENCODER) -> NDArray[np.float32]:
    """The class token and the mean patch at each of `LAYERS`, of the whole image in about its own proportions."""
    encoder = _encoder(model)
    import torch

    ratio = math.sqrt(min(max(image.width / image.height, 1 / 3), 3) * _PATCHES)
    size = round(ratio) * _PATCH, round(_PATCHES / ratio) * _PATCH
    pixels = (np.asarray(image.convert("RGB").resize(size, Image.Resampling.BICUBIC), np.float32) / 255 - _MEAN) / _STD
    with torch.inference_mode():
        states = encoder(torch.from_numpy(pixels).permute(2, 0, 1)[None], output_hidden_states=True).hidden_states
        tokens = [torch.nn.functional.layer_norm(states[layer][0], states[layer].shape[-1:]) for layer in LAYERS]
        return torch.cat([part for layer in tokens for part in (layer[0], layer[1:].mean(0))]).numpy()


def _by_imagenet_class(image: Image.Image, model: str) -> Classification:
    """WikiMixQA's rule. It knows no maps, and its score sums the classes on the winning side."""
    processor, network, chart_classes = _imagenet(model)
    import torch

    with torch.inference_mode():
        inputs = processor(image.convert("RGB"), return_tensors="pt", input_data_format="channels_last")
        chances = network(**inputs).logits[0].softmax(0)
    chart = float(chances[chart_classes].sum())
    return (
        Classification("chart", round(chart, 4))
        if int(chances.argmax()) in chart_classes
        else Classification("other", round(1 - chart, 4))
    )


@cache
def _head() -> Head:
    stored = json.loads((files("vqaforge") / "data" / "figure-head.json").read_bytes())
    if (stored["format"], stored["encoder"]) != (HEAD_FORMAT, ENCODER):
        raise ClassifierUnavailable("figure-head.json does not fit this version of vqaforge.", "Install it again.")
    return Head(np.array(stored["weights"]), np.array(stored["bias"]))


@cache
def _encoder(model: str) -> PreTrainedModel:
    def load(local: bool) -> PreTrainedModel:
        from transformers import AutoConfig, AutoModel

        config = AutoConfig.from_pretrained(model, local_files_only=local)
        if config.model_type != "dinov2" or (config.hidden_size, config.num_hidden_layers) != (384, 12):
            raise ValueError(f"the head was trained on {ENCODER}, and fits no other encoder")
        encoder: PreTrainedModel = AutoModel.from_pretrained(model, local_files_only=local, dtype="float32")
        return encoder

    return load_model(model, load, lambda why: _unavailable(model, why))


@cache
def _imagenet(model: str) -> tuple[Any, PreTrainedModel, list[int]]:
    def load(local: bool) -> tuple[Any, PreTrainedModel, list[int]]:
        from transformers import AutoConfig, AutoModelForImageClassification
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        labels = AutoConfig.from_pretrained(model, local_files_only=local).id2label or {}
        chart_classes = [int(at) for at, label in labels.items() if label.startswith(_PAPER_CLASSES)]
        if not chart_classes:
            raise ValueError('it has neither of ImageNet\'s classes "web site" and "oscilloscope"')
        processor = AutoImageProcessor.from_pretrained(model, local_files_only=local, backend="pil")
        network = AutoModelForImageClassification.from_pretrained(model, local_files_only=local, dtype="float32")
        return processor, network, chart_classes

    return load_model(model, load, lambda why: _unavailable(model, why))


def _unavailable(model: str, why: str) -> ClassifierUnavailable:
    return ClassifierUnavailable(
        f"The image classifier {model} cannot be loaded: {why}",
        "Check its name and the network, or name a folder that holds the model.",
    )
