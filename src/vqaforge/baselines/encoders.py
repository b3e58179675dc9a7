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

from vqaforge.baselines.examples import GRID, Sheet
from vqaforge.baselines.settings import Training
from vqaforge.core.errors import Rejected, VqaforgeError
from vqaforge.imaging.decode import decode_image
from vqaforge.net.hub import check_tokenizer, load_model
from vqaforge.store.disk import write_whole

_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of ImageNet's colours


def device() -> torch.device:
    """A GPU if there is one."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def pretrained(kind: Any, name: str, layers: int | None = None, **options: object) -> Any:
    """A network of that class of the transformers library, cut to its first layers."""

    def load(local: bool) -> Any:
        config = transformers.AutoConfig.from_pretrained(name, local_files_only=local)
        if config.model_type != kind.config_class.model_type:
            raise ValueError(f"it is a {config.model_type}, not a {kind.config_class.model_type}")
        if layers:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        return kind.from_pretrained(name, config=config, local_files_only=local, **options)

    return load_model(name, load, lambda why: _unavailable(name, why))


class Pieces:
    """An encoder's tokenizer. `[SEP]` in a text is five characters like any others."""

    def __init__(self, name: str) -> None:
        def load(local: bool) -> Any:
            found = transformers.AutoTokenizer.from_pretrained(name, local_files_only=local, split_special_tokens=True)
            check_tokenizer(found)
            return found

        self.tokenizer = load_model(name, load, lambda why: _unavailable(name, why))
        self._known: dict[str, list[int]] = {}

    def of_words(self, words: Sequence[str], most: int) -> list[list[int]]:
        """Each word has at least one."""
        if new := list(set(words) - self._known.keys()):
            found = self.tokenizer(new, add_special_tokens=False, verbose=False)["input_ids"]
            self._known.update(zip(new, found, strict=True))
        return [self._known[word][:most] or [self.tokenizer.unk_token_id] for word in words]

    def of_question(self, question: str, most: int) -> list[int]:
        """Between the marks of its start and end."""
        return list(self.tokenizer(question, truncation=True, max_length=most)["input_ids"])


class Vision:
    """A frozen ResNet's view of each image: as a whole, and under each word. The features are kept in `folder`."""

    def __init__(self, settings: Training, folder: Path) -> None:
        self._side, self._folder = settings.visual_side, folder
        self._network = pretrained(transformers.ResNetModel, settings.visual_encoder).eval().to(device())
        self.word_width, self.image_width = self._network.config.hidden_sizes[-2:]

    def features(self, sheet: Sheet) -> tuple[Tensor, Tensor]:
        """Of the image, and a row for each word; all of length 1."""
        path, size = self._folder / sheet.key, self.image_width + self.word_width * len(sheet.words)
        content = path.read_bytes() if path.is_file() else b""
        if len(content) != 2 * size:
            write_whole(path, content := self._look(sheet).half().numpy().tobytes())
        flat = torch.from_numpy(np.frombuffer(content, np.float16).astype(np.float32))
        return flat[: self.image_width], flat[self.image_width :].view(len(sheet.words), self.word_width)

    @torch.no_grad()
    def _look(self, sheet: Sheet) -> Tensor:
        assert sheet.picture
        try:
            image = decode_image(sheet.picture.read_bytes())
        except Rejected as rejected:
            remedy = "Replace it, or pass --set visual=false."
            raise VqaforgeError(f"{sheet.picture} cannot be read: {rejected}.", remedy) from None
        scale = self._side / math.sqrt(image.width * image.height)
        small = image.resize((max(32, round(image.width * scale)), max(32, round(image.height * scale))))
        pixels = torch.from_numpy((np.asarray(small) / 255 - _MEAN) / _SPREAD).float().permute(2, 0, 1)
        stages = self._network(pixels[None].to(device()), output_hidden_states=True).hidden_states
        *_, fine, coarse = (one[0].cpu() for one in stages)
        parts = [
            coarse,
            *(fine[:, _cells(box[1::2], fine.shape[1]), _cells(box[::2], fine.shape[2])] for box in sheet.boxes),
        ]
        return torch.cat([torch.nn.functional.normalize(part.mean((1, 2)), dim=0) for part in parts])


def padded(rows: Sequence[Any], fill: float = 0) -> Tensor:
    """Lists or tensors of several lengths as one tensor, on the device."""
    tensors = [torch.as_tensor(row) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=fill).to(device())


def _cells(ends: Sequence[int], count: int) -> slice:
    first = min(count - 1, ends[0] * count // GRID)
    return slice(first, max(first + 1, math.ceil(ends[1] * count / GRID)))


def _unavailable(name: str, why: str) -> VqaforgeError:
    return VqaforgeError(f"The model {name} cannot be loaded: {why}", "Give a model of the hub, or its folder.")
