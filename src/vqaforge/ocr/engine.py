"""rapidocr, loaded once in a process with the models that its wheel holds."""

from __future__ import annotations

import os
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vqaforge.errors import VqaforgeError

Pixels = NDArray[np.uint8]  # rows, columns, and blue, green and red
Floats = NDArray[np.float32]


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


def detector() -> Any:
    """The part that finds lines: its network, `session`, and what turns the output into boxes, `postprocess_op`."""
    return engine()._load_det_model()


def recogniser() -> Any:
    """The part that reads a line: its network, `session`, and its alphabet, `postprocess_op.character`."""
    return engine()._load_rec_model()


def run(part: Any, pixels: Pixels, width: int = 0) -> Floats:
    """A part's output for one picture, which grey on its right brings up to `width`."""
    rows, columns, _ = pixels.shape
    batch = np.zeros((1, 3, rows, max(columns, width)), np.float32)
    batch[0, :, :, :columns] = pixels.transpose(2, 0, 1) / np.float32(127.5) - np.float32(1)
    output: Floats = part.session(batch)[0]
    return output
