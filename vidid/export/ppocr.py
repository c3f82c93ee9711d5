"""PP-OCR's two networks, which are ONNX already, as `finder.onnx` and `reader.onnx`. Both take RGB bytes.

The finder has 255,000 subnormal weights, which triple its time on Intel processors, and are set to zero. The runtime's
own option for them would change the arithmetic of the caller's thread, and would miss our other threads.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from vidid.shipped import ocr_file

NEGLIGIBLE = 1e-20
"""A weight whose products may be subnormal, and are far too small to change a sum."""
FINDER_MEAN, FINDER_SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
"""As PaddleOCR trains its detectors. With RapidOCR's 0.5 and 0.5, pale lines and the ends of names are missed."""


def export(source: Path, target: Path, _precision: str) -> dict[str, Any]:
    finder, reader = onnx.load(source), onnx.load(ocr_file("rec"))
    for tensor in finder.graph.initializer:
        weights = numpy_helper.to_array(tensor)
        if weights.dtype == np.float32:
            tensor.CopyFrom(numpy_helper.from_array(np.where(abs(weights) < NEGLIGIBLE, 0, weights), tensor.name))
    _take_bytes(finder.graph, FINDER_MEAN, FINDER_SPREAD)
    _take_bytes(reader.graph, (0.5,) * 3, (0.5,) * 3)
    _choose_letters(reader.graph)
    onnx.save(finder, target / "finder.onnx")
    onnx.save(reader, target / "reader.onnx")
    return {}


def _take_bytes(graph: onnx.GraphProto, mean: tuple[float, ...], spread: tuple[float, ...]) -> None:
    """The networks want blue first."""
    constants: dict[str, np.ndarray] = {
        "blue_first": np.array([2, 1, 0], np.int64),
        "pixel_mean": 255 * np.array(mean, np.float32)[:, None, None],
        "pixel_spread": 255 * np.array(spread, np.float32)[:, None, None],
    }
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in constants.items())
    nodes = [
        helper.make_node("Transpose", ["pixels"], ["rgb"], perm=[0, 3, 1, 2]),
        helper.make_node("Gather", ["rgb", "blue_first"], ["bgr"], axis=1),
        helper.make_node("Cast", ["bgr"], ["levels"], to=TensorProto.FLOAT),
        helper.make_node("Sub", ["levels", "pixel_mean"], ["centred"]),
        helper.make_node("Div", ["centred", "pixel_spread"], [graph.input[0].name]),
    ]
    for node in reversed(nodes):
        graph.node.insert(0, node)
    graph.input[0].CopyFrom(helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["batch", "height", "width", 3]))


def _choose_letters(graph: onnx.GraphProto) -> None:
    """Each step's likeliest letter and its chance, in place of the chances of many thousands."""
    every = graph.output.pop().name
    graph.node.append(helper.make_node("ArgMax", [every], ["letters"], axis=2, keepdims=0))
    graph.node.append(helper.make_node("ReduceMax", [every], ["chances"], axes=[2], keepdims=0))
    graph.output.append(helper.make_tensor_value_info("letters", TensorProto.INT64, ["batch", "steps"]))
    graph.output.append(helper.make_tensor_value_info("chances", TensorProto.FLOAT, ["batch", "steps"]))
