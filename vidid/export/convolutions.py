"""Convolutions in 8 bits, for a CPU.

Each tensor has one scale, which `exported_models/recipes/ranges.py` measured once. So a picture's result does not
depend on its batch. The runtime joins a convolution and the rounding around it into one integer operator.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

LARGEST_WEIGHT = 63
"""With 8 full bits, the AVX2 kernel's sums saturate."""


def quantise(graph: onnx.GraphProto, ranges: Mapping[str, Sequence[float]]) -> None:
    """`ranges` has the least and the greatest value of each tensor that is to be rounded."""
    weights = {tensor.name: tensor for tensor in graph.initializer}
    scales = {name: np.float32((max(high, 0) - min(low, 0)) / 255) for name, (low, high) in ranges.items()}
    nodes: list[onnx.NodeProto] = []

    def constants(name: str, **values: np.ndarray | np.generic) -> list[str]:
        graph.initializer.extend(numpy_helper.from_array(np.array(v), f"{name}.{key}") for key, v in values.items())
        return [f"{name}.{key}" for key in values]

    def restored(name: str, levels: np.ndarray, scale: np.ndarray) -> str:
        inputs = constants(name, levels=levels, scale=scale.astype(np.float32), zero=np.zeros_like(scale, levels.dtype))
        nodes.append(helper.make_node("DequantizeLinear", inputs, [name], axis=0))
        return name

    for node in graph.node:
        if node.op_type == "Conv" and node.input[0] in ranges:
            kernel, bias = (numpy_helper.to_array(weights[name]) for name in node.input[1:])
            scale = np.maximum(
                np.abs(kernel).max(axis=(1, 2, 3)) / LARGEST_WEIGHT, np.abs(bias) / scales[node.input[0]] / 2**30
            )
            scale = np.maximum(scale, 1e-12).astype(np.float32)
            levels = np.rint(kernel / scale[:, None, None, None]).astype(np.int8)
            step = scale * scales[node.input[0]]
            node.input[1] = restored(f"{node.output[0]}.kernel", levels, scale)
            node.input[2] = restored(f"{node.output[0]}.bias", np.rint(bias / step).astype(np.int32), step)
        nodes.append(node)
        if (name := node.output[0]) in ranges:
            node.output[0] = f"{name}.exact"
            grid = constants(name, scale=scales[name], zero=np.uint8(round(-min(ranges[name][0], 0) / scales[name])))
            nodes.append(helper.make_node("QuantizeLinear", [f"{name}.exact", *grid], [f"{name}.levels"]))
            nodes.append(helper.make_node("DequantizeLinear", [f"{name}.levels", *grid], [name]))
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend(kept)
