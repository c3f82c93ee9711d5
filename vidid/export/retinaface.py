"""RetinaFace, from its shipped graph: `detector.onnx`, which takes a batch of pictures as bytes.

The shipped graph goes on to choose the faces of one picture. That part is cut off, and `models/faces.py` does it.
"""

from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.utils import Extractor

from vidid.export.convolutions import quantise, shipped_ranges

OUTPUTS = {
    "offsets": "RetinaFaceModel/tf_op_layer_concat/concat:0",
    "landmarks": "RetinaFaceModel/tf_op_layer_concat_1/concat_1:0",
    "chances": "RetinaFaceModel/softmax/Softmax:0",
}
"""Each has a row for every anchor."""


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    model = unrounded(source)
    if precision == "int8":
        quantise(model.graph, shipped_ranges("retinaface"))
    onnx.save(model, target / "detector.onnx")
    return {}


def unrounded(source: Path) -> onnx.ModelProto:
    model = onnx.load(source)
    graph = model.graph
    _fold_padding(graph)
    graph.input[0].CopyFrom(helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["batch", "height", "width", 3]))
    graph.node.insert(0, helper.make_node("Cast", ["pixels"], ["x:0"], to=TensorProto.FLOAT))
    for name, inner in OUTPUTS.items():
        graph.node.append(helper.make_node("Identity", [inner], [name]))
        graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "anchors", None]))
    return Extractor(model).extract_model(["pixels"], list(OUTPUTS))


def _fold_padding(graph: onnx.GraphProto) -> None:
    """A convolution can pad its own input, and then nothing stands between it and the one before."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    paddings = {node.output[0]: node for node in graph.node if node.op_type == "Pad"}
    for node in graph.node:
        if padding := paddings.get(node.input[0]):
            node.input[0] = padding.input[0]
            sides = numpy_helper.to_array(constants[padding.input[1]]).reshape(2, 4)[:, 2:]
            kept = [each for each in node.attribute if each.name not in {"pads", "auto_pad"}]
            del node.attribute[:]
            node.attribute.extend([*kept, helper.make_attribute("pads", sides.ravel().tolist())])
