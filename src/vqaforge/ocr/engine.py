"""rapidocr, loaded once in a process with the models that its wheel holds."""

from __future__ import annotations

import os
from copy import copy
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from vqaforge.errors import VqaforgeError

Pixels = NDArray[np.uint8]  # rows, columns, and blue, green and red
Floats = NDArray[np.float32]

_MOST_LINES = 20_000


@cache
def engine() -> Any:
    """The `RapidOCR` object. It uses as many threads as `OMP_NUM_THREADS` says, else every core."""
    try:
        import cv2
        from rapidocr import RapidOCR
    except ImportError as error:
        remedy = "If libGL is missing, install it, or replace opencv-python with opencv-python-headless."
        raise VqaforgeError(f"rapidocr cannot be loaded: {error}", remedy) from None
    limit = os.environ.get("OMP_NUM_THREADS", "")
    threads = int(limit) if limit.isdecimal() and int(limit) else -1
    cv2.setNumThreads(threads)
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            "EngineConfig.onnxruntime.inter_op_num_threads": threads,
            "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,  # else each layer asks the system for fresh memory
        }
    )


@cache
def network(name: Literal["finder", "reader", "quick reader"]) -> Any:
    """The ONNX session that finds lines, the one that reads a line, or a quantised copy of that."""
    if name == "reader":
        return engine()._load_rec_model().session.session
    from onnxruntime import InferenceSession  # type: ignore[import-untyped, unused-ignore]

    from vqaforge.ocr.rewrite import quantised, without_denormals

    original = engine()._load_det_model().session.session if name == "finder" else network("reader")
    model = (without_denormals if name == "finder" else quantised)(original._model_path)
    return InferenceSession(model, original.get_session_options(), original.get_providers())


def alphabet() -> list[str]:
    """The character of each of a reader's outputs. The first stands for none, and the last is a space."""
    characters: list[str] = engine()._load_rec_model().postprocess_op.character
    return characters


def trace(likely: Floats, shape: tuple[int, ...]) -> list[Floats]:
    """The corners of the lines in the finder's map, clockwise from the top left, for an image of this shape."""
    tracer = copy(engine()._load_det_model().postprocess_op)
    tracer.max_candidates = _MOST_LINES
    return list(tracer(likely[None, None], shape[:2])[0])


def run(session: Any, pixels: Pixels, width: int = 0) -> Floats:
    """A network's output for one picture, which grey on its right brings up to `width`."""
    rows, columns, _ = pixels.shape
    batch = np.zeros((1, 3, rows, max(columns, width)), np.float32)
    batch[0, :, :, :columns] = pixels.transpose(2, 0, 1) / np.float32(127.5) - np.float32(1)
    output: Floats = session.run(None, {session.get_inputs()[0].name: batch})[0][0]
    return output
