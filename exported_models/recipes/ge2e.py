"""Write ge2e.onnx from the weights in the `resemblyzer` 0.1.4 wheel: python ge2e.py pretrained.pt ge2e.onnx"""

import sys

import numpy as np
import onnx
import torch

from vidid.export.graph import Graph

state = {name: each.numpy() for name, each in torch.load(sys.argv[1], map_location="cpu")["model_state"].items()}
graph = Graph("fp32")


def halved(array: np.ndarray) -> str:
    return graph.op("Cast", array.astype(np.float16), to=onnx.TensorProto.FLOAT)


def gates(name: str) -> np.ndarray:
    """From PyTorch's order of the gates to ONNX's."""
    entry, forget, cell, out = np.split(state[f"lstm.{name}"], 4)
    return np.concatenate([entry, out, forget, cell])[None]


x = graph.op("Transpose", graph.input("bands", onnx.TensorProto.FLOAT, "batch", "frames", 40), perm=[1, 0, 2])
for k in range(3):
    weights = (gates(f"weight_ih_l{k}"), gates(f"weight_hh_l{k}"), np.hstack([gates(f"bias_{x}h_l{k}") for x in "ih"]))
    x = graph.op("Squeeze", graph.op("LSTM", x, *map(halved, weights), hidden_size=256), [1])
last = graph.op("Gather", x, np.int64(-1), axis=0)
graph.output("vectors", graph.op("Relu", graph.linear(last, state["linear.weight"], state["linear.bias"])))
onnx.save(graph._model, sys.argv[2])
