"""The pretrained networks that the two models start from, and the features of images."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from vqaforge.baselines.examples import GRID, OcrPage
from vqaforge.baselines.settings import TrainingSettings
from vqaforge.core.atomic import write_whole
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.imaging.decode import decode_image
from vqaforge.net.hub import check_tokenizer, load_model

_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of ImageNet's colours


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def pretrained(kind: Any, name: str, layers: int | None = None, **options: object) -> Any:
    """Load a network of the transformers class `kind`, cut to its first `layers`."""

    def load(local: bool) -> Any:
        config = transformers.AutoConfig.from_pretrained(name, local_files_only=local)
        if config.model_type != kind.config_class.model_type:
            raise ValueError(f"it is a {config.model_type}, not a {kind.config_class.model_type}")
        if layers:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        return kind.from_pretrained(name, config=config, local_files_only=local, **options)

    return load_model(name, load, lambda why: _unavailable(name, why))


class WordPieces:
    """An encoder's tokenizer, for which `[SEP]` in a text is five characters like any others."""

    def __init__(self, name: str) -> None:
        def load(local: bool) -> Any:
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, local_files_only=local, split_special_tokens=True
            )
            check_tokenizer(tokenizer)
            return tokenizer

        self.tokenizer = load_model(name, load, lambda why: _unavailable(name, why))
        self._cache: dict[str, list[int]] = {}

    def of_words(self, words: Sequence[str], most: int) -> list[list[int]]:
        """Return each word's token ids: at least one, and at most `most`."""
        if new := list(set(words) - self._cache.keys()):
            ids = self.tokenizer(new, add_special_tokens=False, verbose=False)["input_ids"]
            self._cache.update(zip(new, ids, strict=True))
        return [self._cache[word][:most] or [self.tokenizer.unk_token_id] for word in words]

    def of_question(self, question: str, most: int) -> list[int]:
        """Return a question's token ids, between the tokens that mark its start and end."""
        return list(self.tokenizer(question, truncation=True, max_length=most)["input_ids"])


class VisualEncoder:
    """A frozen ResNet's features of each image and of each word on it, cached in `folder`.

    The image's feature is the last stage averaged over the image, and a word's is the stage before, averaged over its
    box. There are no detected objects, which did worse in the paper than one feature of the whole image.
    """

    def __init__(self, settings: TrainingSettings, folder: Path) -> None:
        self._side, self._folder = settings.visual_side, folder
        self._network = pretrained(transformers.ResNetModel, settings.visual_encoder).eval().to(device())
        self.word_width, self.image_width = self._network.config.hidden_sizes[-2:]

    def features(self, page: OcrPage) -> tuple[Tensor, Tensor]:
        """Return the image's feature, and a row for each word's. All have length 1."""
        path, size = self._folder / page.key, self.image_width + self.word_width * len(page.words)
        content = path.read_bytes() if path.is_file() else b""
        if len(content) != 2 * size:
            write_whole(path, content := self._extract(page).half().numpy().tobytes())
        flat = torch.from_numpy(np.frombuffer(content, np.float16).astype(np.float32))
        return flat[: self.image_width], flat[self.image_width :].view(len(page.words), self.word_width)

    @torch.no_grad()
    def _extract(self, page: OcrPage) -> Tensor:
        assert page.picture
        try:
            image = decode_image(page.picture.read_bytes())
        except Rejected as rejected:
            remedy = "Replace it, or pass --set visual=false."
            raise VqaforgeError(f"{page.picture} cannot be read: {rejected}.", remedy) from None
        scale = self._side / math.sqrt(image.width * image.height)
        small = image.resize((max(32, round(image.width * scale)), max(32, round(image.height * scale))))
        pixels = torch.from_numpy((np.asarray(small) / 255 - _MEAN) / _SPREAD).float().permute(2, 0, 1)
        stages = self._network(pixels[None].to(device()), output_hidden_states=True).hidden_states
        *_, fine, coarse = (one[0].cpu() for one in stages)
        parts = [
            coarse,
            *(fine[:, _cells(box[1::2], fine.shape[1]), _cells(box[::2], fine.shape[2])] for box in page.boxes),
        ]
        return torch.cat([torch.nn.functional.normalize(part.mean((1, 2)), dim=0) for part in parts])


def padded(rows: Sequence[Any], fill: float = 0) -> Tensor:
    tensors = [torch.as_tensor(row) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=fill).to(device())


def _cells(ends: Sequence[int], count: int) -> slice:
    first = min(count - 1, ends[0] * count // GRID)
    return slice(first, max(first + 1, math.ceil(ends[1] * count / GRID)))


def _unavailable(name: str, why: str) -> VqaforgeError:
    return VqaforgeError(f"The model {name} cannot be loaded: {why}", "Give a model of the hub, or its folder.")
