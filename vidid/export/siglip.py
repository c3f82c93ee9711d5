"""SigLIP: `image.onnx` and `text.onnx`, which give unit vectors in one space."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from vidid.export.checkpoint import Checkpoint
from vidid.export.graph import Graph
from vidid.export.towers import Tower


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoint = Checkpoint(source, "siglip")
    eye = Tower(Graph(precision), checkpoint, "vision_model", checkpoint.config["vision_config"])
    _save(eye.graph, _pool(eye, eye.encode(eye.patches(), "post_layernorm")), target / "image.onnx")
    reader = Tower(Graph(precision), checkpoint, "text_model", checkpoint.config["text_config"])
    _save(reader.graph, _read(reader), target / "text.onnx")
    return {
        "image_size": eye.config["image_size"],
        "text_length": reader.config["max_position_embeddings"],
        "logit_scale": float(np.exp(checkpoint["logit_scale"][0])),
        "logit_bias": float(checkpoint["logit_bias"][0]),
    }


def _pool(eye: Tower, patches: str) -> str:
    """One learned query attends over the patches."""
    graph = eye.graph
    weights = np.split(eye.weight("head.attention.in_proj_weight"), 3)
    biases = np.split(eye.weight("head.attention.in_proj_bias"), 3)
    probe = eye.weight("head.probe") @ weights[0].T + biases[0]
    query = graph.for_each_row(probe, patches)
    key, value = (graph.linear(patches, weights[k], biases[k], int8="none") for k in (1, 2))
    x = graph.attention(query, key, value, eye.config["num_attention_heads"])
    x = eye.linear(x, "head.attention.out_proj", int8="none")
    x = graph.op("Add", x, eye.mlp(eye.norm(x, "head.layernorm"), "head.mlp"))
    return graph.op("Squeeze", x, [1])


def _read(reader: Tower) -> str:
    graph = reader.graph
    tokens = graph.input("tokens", TensorProto.INT64, "batch", reader.config["max_position_embeddings"])
    x = graph.op("Gather", reader.weight("embeddings.token_embedding.weight"), tokens)
    last = graph.op("Gather", reader.encode(x, "final_layer_norm"), np.int64(-1), axis=1)
    return reader.linear(last, "head", int8="none")


def _save(graph: Graph, vector: str, path: Path) -> None:
    graph.output("vectors", graph.op("Div", vector, graph.op("ReduceL2", vector, [-1])))
    graph.save(path)
