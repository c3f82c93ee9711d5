"""RetinaFace, from its shipped graph: `detector.onnx`, which takes a batch of pictures as bytes.

The shipped graph goes on to choose the faces of one picture. That part is cut off, and `models/faces.py` does it.
It stays in fp32: with 8-bit convolutions it loses many dark faces.
"""

from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper
from onnx.utils import Extractor

OUTPUTS = {
    "offsets": "RetinaFaceModel/tf_op_layer_concat/concat:0",
    "landmarks": "RetinaFaceModel/tf_op_layer_concat_1/concat_1:0",
    "chances": "RetinaFaceModel/softmax/Softmax:0",
}
"""Each has a row for every anchor."""


def export(source: Path, target: Path, _precision: str) -> dict[str, Any]:
    model = onnx.load(source)
    graph = model.graph
    graph.input[0].CopyFrom(helper.make_tensor_value_info("pixels", TensorProto.UINT8, ["batch", "height", "width", 3]))
    graph.node.insert(0, helper.make_node("Cast", ["pixels"], ["x:0"], to=TensorProto.FLOAT))
    for name, inner in OUTPUTS.items():
        graph.node.append(helper.make_node("Identity", [inner], [name]))
        graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", "anchors", None]))
    onnx.save(Extractor(model).extract_model(["pixels"], list(OUTPUTS)), target / "detector.onnx")
    return {}
