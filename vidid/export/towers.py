"""SigLIP's encoder, which is also SmolVLM2's eye."""

from typing import Any

import numpy as np
from onnx import TensorProto

from vidid.export.checkpoint import Checkpoint
from vidid.export.graph import RUNTIME_DOMAIN, Graph

# A checkpoint's config leaves out whatever equals these.
TOWER_DEFAULTS: dict[str, Any] = {
    "num_hidden_layers": 12,
    "num_attention_heads": 12,
    "layer_norm_eps": 1e-6,
    "image_size": 224,
    "patch_size": 16,
    "max_position_embeddings": 64,
}


class Tower:
    def __init__(self, graph: Graph, checkpoint: Checkpoint, prefix: str, config: dict[str, Any]) -> None:
        self.graph, self.checkpoint, self.prefix = graph, checkpoint, prefix
        self.config = TOWER_DEFAULTS | config

    def weight(self, name: str) -> np.ndarray:
        return self.checkpoint[f"{self.prefix}.{name}"]

    def linear(self, x: str, name: str, int8: str = "turned") -> str:
        return self.graph.linear(x, *self.checkpoint.affine(f"{self.prefix}.{name}"), int8=int8)

    def norm(self, x: str, name: str) -> str:
        gain, bias = self.checkpoint.affine(f"{self.prefix}.{name}")
        return self.graph.op("LayerNormalization", x, gain, bias, epsilon=self.config["layer_norm_eps"])

    def mlp(self, x: str, name: str) -> str:
        wide = self.graph.op("FastGelu", self.linear(x, f"{name}.fc1"), domain=RUNTIME_DOMAIN)
        return self.linear(wide, f"{name}.fc2")

    def patches(self) -> str:
        """Declare the input, RGB pictures as bytes, and return its embedded patches."""
        graph, side, patch = self.graph, self.config["image_size"], self.config["patch_size"]
        pixels = graph.input("pixels", TensorProto.UINT8, "batch", side, side, 3)
        x = graph.op("Cast", pixels, to=TensorProto.FLOAT)
        x = graph.op("Sub", graph.op("Div", x, np.float32(127.5)), np.float32(1))
        kernel, bias = self.checkpoint.affine(f"{self.prefix}.embeddings.patch_embedding")
        x = graph.op("Conv", graph.op("Transpose", x, perm=[0, 3, 1, 2]), kernel, bias, strides=[patch] * 2)
        return graph.op("Transpose", graph.op("Reshape", x, [0, 0, -1]), perm=[0, 2, 1])

    def encode(self, x: str, final_norm: str) -> str:
        graph = self.graph
        x = graph.op("Add", x, self.weight("embeddings.position_embedding.weight"))
        for index in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layers.{index}"
            normed = self.norm(x, f"{layer}.layer_norm1")
            query, key, value = (self.linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv")
            attended = graph.attention(query, key, value, self.config["num_attention_heads"])
            x = graph.op("Add", x, self.linear(attended, f"{layer}.self_attn.out_proj"))
            x = graph.op("Add", x, self.mlp(self.norm(x, f"{layer}.layer_norm2"), f"{layer}.mlp"))
        return self.norm(x, final_norm)
