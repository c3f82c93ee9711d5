"""Makes ranges.json: the values that DETR's convolutions take and give, by which they are rounded.

    python exported_models/recipes/ranges.py VIDEO...

Run it again when its graph changes. exported_models/README.md names the videos.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import snapshot_download

from vidid.export import detr
from vidid.export.checkpoint import Checkpoint
from vidid.media.container import probe
from vidid.media.video import read_frames
from vidid.models.bodies import places
from vidid.models.cache import CHECKPOINT_FILES
from vidid.models.registry import BODY_MODEL
from vidid.shipped import shipped

PICTURES_EACH = 8
PERCENTILE = 75
"""Of the pictures' extremes. Clipping the rare ones leaves finer steps for the rest."""


def rounded_tensors(graph: onnx.GraphProto) -> list[str]:
    """What the convolutions take and give, and the sums of those."""
    users = defaultdict(list)
    for node in graph.node:
        for name in node.input:
            users[name].append(node)

    def clipped(name: str) -> str:
        is_clipped = len(users[name]) == 1 and users[name][0].op_type == "Relu"  # which the rounding does by itself
        return users[name][0].output[0] if is_clipped else name

    convolutions = [node for node in graph.node if node.op_type == "Conv"]
    names = {name for node in convolutions for name in (node.input[0], clipped(node.output[0]))}
    for node in graph.node:
        if node.op_type == "Add" and names.issuperset(node.input):
            names.add(clipped(node.output[0]))
    return sorted(names)


def measured(model: onnx.ModelProto, feeds: list[dict[str, np.ndarray]]) -> dict[str, list[float]]:
    names = rounded_tensors(model.graph)
    del model.graph.output[:]
    model.graph.output.extend(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names)
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    extremes = [[(-values.min(), values.max()) for values in session.run(None, feed)] for feed in feeds]
    ranges = (np.percentile(extremes, PERCENTILE, axis=0).astype(float) * [-1, 1]).round(3)
    return dict(zip(names, ranges.tolist(), strict=True))


def main(videos: list[Path]) -> None:
    pictures = []
    for video in videos:
        for time in np.linspace(0.1, 0.8, PICTURES_EACH) * probe(video).duration:
            pictures.append(next(frame for frame in read_frames(video, print, time) if frame.time >= time).picture())
    checkpoint = Checkpoint(Path(snapshot_download(BODY_MODEL, allow_patterns=CHECKPOINT_FILES)), "detr")
    cells = places(8, 14, checkpoint.config["d_model"])[None]
    feeds = [{"pixels": np.asarray(each.resize((448, 256)))[None], "places": cells} for each in pictures]
    ranges = measured(detr.unrounded(checkpoint, "int8").model, feeds)
    shipped("ranges.json").write_text(json.dumps(ranges) + "\n", "utf-8")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
