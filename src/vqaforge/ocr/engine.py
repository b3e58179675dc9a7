"""rapidocr and the two networks that its wheel holds, each loaded once in a process."""

from __future__ import annotations

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from vqaforge.errors import VqaforgeError

Network = Literal["det", "rec"]  # the first finds lines, and the second reads one
Pixels = NDArray[np.uint8]  # rows, columns, and blue, green and red
Floats = NDArray[np.float32]


def run(name: Network, pixels: Pixels, padding: int = 0) -> Floats:
    """A network's output for one picture, with `padding` grey columns on its right."""
    height, width, _ = pixels.shape
    batch = np.zeros((1, 3, height, width + padding), np.float32)
    batch[0, :, :, :width] = pixels.transpose(2, 0, 1) * np.float32(2 / 255) - np.float32(1)
    output: Floats = _session(name).run(None, {"x": batch})[0][0]
    return output


@cache
def alphabet() -> list[str]:
    """The character of each of the reading network's outputs. The first is none, and the last a space."""
    return ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


@cache
def _session(name: Network) -> Any:
    import onnxruntime

    package = find_spec("rapidocr")
    path = Path(package.origin if package and package.origin else "rapidocr").parent / "models"
    path /= f"PP-OCRv6_{name}_small.onnx"
    if not path.is_file():
        raise VqaforgeError(f"rapidocr's model {path.name} is missing.", "Run: pip install 'rapidocr==3.10.*'")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    limit = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(limit) if limit.isdecimal() else 0
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
