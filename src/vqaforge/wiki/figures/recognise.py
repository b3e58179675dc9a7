"""Telling charts and data maps from other pictures, and from copies of each other."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.imaging.copies import Fingerprint, find_copies, fingerprint
from vqaforge.imaging.decode import decode_image
from vqaforge.net.hub import load_model
from vqaforge.recipe.sections import FigureSettings
from vqaforge.wiki.figures.candidates import ruled_out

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
_SAMPLE = 200  # pixels a side
_COLOURS = 4  # that cover most of a drawing
_COVER = 0.6
_SMALLEST_DIAGRAM = 300  # pixels


class ClassifierUnavailable(VqaforgeError):
    """The model can be neither found nor fetched, or does not fit its task."""


@dataclass(frozen=True)
class Classification:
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
    """Classify the images one at a time, so that none affects the result for another."""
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
    """Classify by WikiMixQA's rule, which knows no maps. The score sums the ImageNet classes on the winning side."""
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


def is_drawing(image: Image.Image) -> bool:
    """Whether a few flat colours cover most of it, as in a diagram, a logo or a plain map."""
    pixels = np.asarray(image.convert("RGB").resize((_SAMPLE, _SAMPLE), Image.Resampling.NEAREST), dtype=np.int32) >> 2
    _, counts = np.unique(pixels @ np.array([1 << 12, 1 << 6, 1]), return_counts=True)
    return bool(np.sort(counts)[-_COLOURS:].sum() >= _COVER * _SAMPLE**2)


@dataclass(frozen=True)
class Recognition:
    """A picture's kind, by the rules or the classifier, and whether it repeats another."""

    kind: Literal["chart", "map", "other"]
    score: float  # the probability of that kind; 1 where a rule decides
    rule: str | None = None  # the rule that decided
    copy_of: int | None = None  # the chart or map that it repeats
    doubtful: bool = False  # the classifier says `other`, but it is a drawing, and so may be a diagram


def classifier_models(settings: FigureSettings) -> dict[str, str | None]:
    return {"head": ENCODER, "imagenet": settings.imagenet_model, "none": None}


def why_unavailable(settings: FigureSettings) -> str | None:
    try:
        classify([Image.new("RGB", (8, 8))], "imagenet", settings.imagenet_model)
    except ClassifierUnavailable as error:
        return error.cause
    return None


def recognise(
    images: Iterable[tuple[str, bytes]], settings: FigureSettings, *, drawings: bool = False
) -> list[Recognition | Rejected]:
    """Classify each pair of a file name and content, or say why it cannot be read. One is decoded at a time.

    With `drawings`, other drawings of some size pass as doubtful charts, for a vision model to look at.
    """
    results: list[Recognition | Rejected] = []
    charts: list[tuple[int, Recognition, Fingerprint]] = []
    for name, content in images:
        try:
            image = decode_image(content)
        except Rejected as rejected:
            results.append(rejected)
            continue
        if rule := ruled_out(name, *image.size, settings):
            results.append(Recognition("other", 1.0, rule))
        elif settings.classifier == "none":
            results.append(Rejected("no-classifier", "no model was there to tell what it is"))
        else:
            [verdict] = classify([image], settings.classifier, classifier_models(settings)[settings.classifier] or "")
            seen = Recognition(verdict.kind, verdict.score)
            if drawings and seen.kind == "other" and max(image.size) >= _SMALLEST_DIAGRAM and is_drawing(image):
                seen = Recognition("chart", 1 - verdict.score, doubtful=True)
            if seen.kind != "other":
                charts.append((len(results), seen, fingerprint(image, content)))
            results.append(seen)
    for copy, original in find_copies([prints for *_, prints in charts]).items():
        at, seen, _ = charts[copy]
        results[at] = replace(seen, copy_of=charts[original][0])
    return results
