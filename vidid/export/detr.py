"""DETR on a ResNet: `detector.onnx`, which gives a box and the chance of each class for every query."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from vidid.export.checkpoint import Checkpoint
from vidid.export.convolutions import quantise
from vidid.export.graph import Graph
from vidid.shipped import shipped

BACKBONE = "model.backbone.conv_encoder.model"
BLOCKS = (3, 4, 6, 3)
MEAN, SPREAD = np.array([123.675, 116.28, 103.53], np.float32), np.array([58.395, 57.12, 57.375], np.float32)


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoint = Checkpoint(source, "detr")
    graph = unrounded(checkpoint, precision)
    if precision == "int8":
        quantise(graph.model.graph, json.loads(shipped("ranges.json").read_bytes()))
    graph.save(target / "detector.onnx")
    return {"person": checkpoint.config["label2id"]["person"], "width": checkpoint.config["d_model"]}


def unrounded(checkpoint: Checkpoint, precision: str) -> Graph:
    """With its convolutions as they were trained."""
    return _Detr(checkpoint, Graph(precision)).build()


class _Detr:
    def __init__(self, checkpoint: Checkpoint, graph: Graph) -> None:
        self.checkpoint, self.config, self.graph = checkpoint, checkpoint.config, graph

    def build(self) -> Graph:
        graph = self.graph
        pixels = graph.op(
            "Cast", graph.input("pixels", TensorProto.UINT8, "batch", "height", "width", 3), to=TensorProto.FLOAT
        )
        places = graph.input("places", TensorProto.FLOAT, "batch", "cells", self.config["d_model"])
        x = self._backbone(
            graph.op("Transpose", graph.op("Div", graph.op("Sub", pixels, MEAN), SPREAD), perm=[0, 3, 1, 2])
        )
        x = graph.op("Conv", x, *self.checkpoint.affine("model.input_projection"))
        x = graph.op("Transpose", graph.op("Reshape", x, [0, 0, -1]), perm=[0, 2, 1])
        for layer in (f"model.encoder.layers.{k}" for k in range(self.config["encoder_layers"])):
            placed = graph.op("Add", x, places)
            x = self._feed_forward(self._attend(x, placed, placed, x, f"{layer}.self_attn"), layer)
        queries = self.checkpoint["model.query_position_embeddings.weight"][None]
        y, keys = graph.for_each_row(np.zeros_like(queries), x), graph.op("Add", x, places)
        for layer in (f"model.decoder.layers.{k}" for k in range(self.config["decoder_layers"])):
            placed = graph.op("Add", y, queries)
            y = self._attend(y, placed, placed, y, f"{layer}.self_attn")
            y = self._feed_forward(
                self._attend(y, graph.op("Add", y, queries), keys, x, f"{layer}.encoder_attn"), layer
            )
        y = self._norm(y, "model.decoder.layernorm")
        graph.output("chances", graph.op("Softmax", self._linear(y, "class_labels_classifier")))
        for k, activation in enumerate(("Relu", "Relu", "Sigmoid")):
            y = graph.op(activation, self._linear(y, f"bbox_predictor.layers.{k}"))
        graph.output("boxes", y)
        return graph

    def _backbone(self, x: str) -> str:
        graph = self.graph
        x = graph.op("Relu", self._convolve(graph.narrow(x), "conv1", "bn1", 2))
        x = graph.op("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for level, count in enumerate(BLOCKS, 1):
            for index in range(count):
                block, stride, y = f"layer{level}.{index}", 2 if level > 1 and index == 0 else 1, x
                for k in (1, 2, 3):
                    y = self._convolve(y, f"{block}.conv{k}", f"{block}.bn{k}", stride if k == 2 else 1)
                    y = graph.op("Relu", y) if k < 3 else y
                if index == 0:
                    x = self._convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
                x = graph.op("Relu", graph.op("Add", y, x))
        return graph.widen(x)

    def _convolve(self, x: str, name: str, norm: str, stride: int) -> str:
        """With the frozen batch norm folded in."""
        gain, bias, mean, variance = (
            self.checkpoint[f"{BACKBONE}.{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + 1e-5)
        kernel = self.checkpoint[f"{BACKBONE}.{name}.weight"] * gain[:, None, None, None]
        element = np.float16 if self.graph.precision == "fp16" else np.float32
        weights = (each.astype(element) for each in (kernel, bias - mean * gain))
        return self.graph.op("Conv", x, *weights, strides=[stride] * 2, pads=[kernel.shape[-1] // 2] * 4)

    def _linear(self, x: str, name: str) -> str:
        return self.graph.linear(x, *self.checkpoint.affine(name), int8="turned" if "coder.layers" in name else "none")

    def _norm(self, x: str, name: str) -> str:
        return self.graph.op("LayerNormalization", x, *self.checkpoint.affine(name))

    def _attend(self, x: str, query: str, key: str, value: str, name: str) -> str:
        q, k, v = (
            self._linear(each, f"{name}.{part}_proj") for each, part in zip((query, key, value), "qkv", strict=True)
        )
        attended = self._linear(
            self.graph.attention(q, k, v, self.config["encoder_attention_heads"]), f"{name}.out_proj"
        )
        return self._norm(self.graph.op("Add", x, attended), f"{name}_layer_norm")

    def _feed_forward(self, x: str, layer: str) -> str:
        wide = self.graph.op("Relu", self._linear(x, f"{layer}.fc1"))
        return self._norm(self.graph.op("Add", x, self._linear(wide, f"{layer}.fc2")), f"{layer}.final_layer_norm")
