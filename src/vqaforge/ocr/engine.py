"""rapidocr, loaded once in a process with the models that its wheel holds."""

from __future__ import annotations

import os
from copy import copy
from functools import cache
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

from vqaforge.core.errors import VqaforgeError

_RUNTIME = "com.microsoft"  # ONNX Runtime's own operators
_MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]  # two 1 × 1 convolutions around a GELU
_HEAD = ["MatMul", "Add", "Softmax"]
_LARGEST = 63  # with larger weights, sums overflow on processors that lack VNNI
_NEGLIGIBLE = 1e-20
Pixels = NDArray[np.uint8]  # rows, columns, and blue, green and red
Floats = NDArray[np.float32]
_MOST_LINES = 20_000


def without_denormals(path: str) -> bytes:
    """The model with zeros for weights so near zero that Intel's processors multiply them slowly.

    Its output is unchanged, and on those processors it runs 2.5 times as fast.
    """
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if (weights := numpy_helper.to_array(tensor)).dtype == np.float32 and weights.ndim == 4:
            tensor.CopyFrom(numpy_helper.from_array(weights * (np.abs(weights) >= _NEGLIGIBLE), tensor.name))
    return bytes(model.SerializeToString())


def quantised(path: str) -> bytes:
    """Return the text reader with 8-bit products in its mixer blocks and its head. Other nodes are left as they are."""
    model = onnx.load(path)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}

    def product(source: str, times: NodeProto, plus: NodeProto, result: str) -> NodeProto:
        matrix = weights[times.input[1]]
        matrix = matrix.squeeze((2, 3)).T if times.op_type == "Conv" else matrix
        scale = np.abs(matrix).max(axis=0) / _LARGEST + np.float32(1e-12)
        parts: list[Any] = [np.round(matrix / scale).astype(np.int8), scale, np.int8(0), weights[plus.input[1]].ravel()]
        names = [f"{result}/{number}" for number in range(len(parts))]
        graph.initializer.extend(map(numpy_helper.from_array, parts, names))
        return helper.make_node("DynamicQuantizeMatMul", [source, *names], [result], domain=_RUNTIME)

    old, new = _without_identities(graph), []
    while old:
        kinds = [node.op_type for node in old[: len(_MIXER)]]
        if kinds == _MIXER:
            mixer, old = old[: len(_MIXER)], old[len(_MIXER) :]
            a, b, c, d = (f"{mixer[-1].output[0]}/{step}" for step in "abcd")
            new += [
                helper.make_node("Transpose", mixer[0].input[:1], [a], perm=[0, 2, 3, 1]),
                product(a, mixer[0], mixer[1], b),
                helper.make_node("FastGelu", [b], [c], domain=_RUNTIME),  # its error is far below that of 8 bits
                product(c, mixer[-2], mixer[-1], d),
                helper.make_node("Transpose", [d], mixer[-1].output, perm=[0, 3, 1, 2]),
            ]
        elif kinds == _HEAD:
            times, plus, *old = old
            new.append(product(times.input[0], times, plus, plus.output[0]))
        else:
            new.append(old.pop(0))
    graph.ClearField("node")
    graph.node.extend(new)
    model.opset_import.append(helper.make_opsetid(_RUNTIME, 1))
    return bytes(model.SerializeToString())


def _without_identities(graph: onnx.GraphProto) -> list[NodeProto]:
    outputs, nodes = {output.name for output in graph.output}, []
    same: dict[str, str] = {}
    for node in graph.node:
        node.input[:] = [same.get(name, name) for name in node.input]
        if node.op_type == "Identity" and node.output[0] not in outputs:
            same[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes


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

    original = engine()._load_det_model().session.session if name == "finder" else network("reader")
    model = (without_denormals if name == "finder" else quantised)(original._model_path)
    return InferenceSession(model, original.get_session_options(), original.get_providers())


def alphabet() -> list[str]:
    """Return the character for each output of the reader. The first is the blank, and the last is a space."""
    characters: list[str] = engine()._load_rec_model().postprocess_op.character
    return characters


def trace(likely: Floats, shape: tuple[int, ...]) -> list[Floats]:
    """The corners of the lines in the finder's map, clockwise from the top left, for an image of this shape."""
    tracer = copy(engine()._load_det_model().postprocess_op)
    tracer.max_candidates = _MOST_LINES
    return list(tracer(likely[None, None], shape[:2])[0])


def run(session: Any, pixels: Pixels, width: int = 0) -> Floats:
    """Run a network on one picture, padded on its right with grey up to `width`."""
    rows, columns, _ = pixels.shape
    batch = np.zeros((1, 3, rows, max(columns, width)), np.float32)
    batch[0, :, :, :columns] = pixels.transpose(2, 0, 1) / np.float32(127.5) - np.float32(1)
    output: Floats = session.run(None, {session.get_inputs()[0].name: batch})[0][0]
    return output
