"""Quicker copies of rapidocr's networks."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

_RUNTIME = "com.microsoft"  # ONNX Runtime's own operators
_MIXER = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]  # two 1 × 1 convolutions around a GELU
_HEAD = ["MatMul", "Add", "Softmax"]
_LARGEST = 63  # with larger weights, sums overflow on processors that lack VNNI
_NEGLIGIBLE = 1e-20


def without_denormals(path: str) -> bytes:
    """The model with zeros for its dead weights. Some are so near zero that Intel's processors multiply them slowly."""
    model = onnx.load(path)
    for tensor in model.graph.initializer:
        if (weights := numpy_helper.to_array(tensor)).dtype == np.float32 and weights.ndim == 4:
            tensor.CopyFrom(numpy_helper.from_array(weights * (np.abs(weights) >= _NEGLIGIBLE), tensor.name))
    return bytes(model.SerializeToString())


def quantised(path: str) -> bytes:
    """The reader with 8-bit products in its mixers and its head. Whatever is not of their form is left as it is."""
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
