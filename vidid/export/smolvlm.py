"""SmolVLM2: `vision.onnx`, `decoder.onnx` with a key-value cache, and the token table `tokens.npy`."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from vidid.export.checkpoint import Checkpoint
from vidid.export.graph import RUNTIME_DOMAIN, Graph
from vidid.export.towers import Tower

MAX_POSITIONS = 1024
"""Tokens that one prompt and its answer may have. A picture is 64 or 81 of them."""

# A checkpoint's config leaves out whatever equals these.
VISION_DEFAULTS = {"num_attention_heads": 16}
DECODER_DEFAULTS = {"num_hidden_layers": 32, "num_attention_heads": 32, "rms_norm_eps": 1e-6}


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoint = Checkpoint(source, "smolvlm")
    facts = _vision(checkpoint, precision, target / "vision.onnx")
    _Decoder(checkpoint, precision).build().save(target / "decoder.onnx")
    np.save(target / "tokens.npy", checkpoint["model.text_model.embed_tokens.weight"])
    return facts


def _vision(checkpoint: Checkpoint, precision: str, path: Path) -> dict[str, Any]:
    """It takes a picture of any size, with each patch's `positions` in the full grid, and the patches' `order`."""
    graph = Graph(precision)
    eye = Tower(graph, checkpoint, "model.vision_model", VISION_DEFAULTS | checkpoint.config["vision_config"])
    positions, order = (graph.input(name, TensorProto.INT64, "patches") for name in ("positions", "order"))
    x = eye.encode(eye.patches(any_size=True), "post_layernorm", positions)
    projection = checkpoint["model.connector.modality_projection.proj.weight"]
    # Pixel shuffle: in `order`, each square of patches is a run, and becomes one token.
    x = graph.op("Reshape", graph.op("Gather", x, order, axis=1), [0, -1, projection.shape[1]])
    graph.output("features", graph.linear(x, projection, int8="blocks"))
    graph.save(path)
    return {name: eye.config[name] for name in ("image_size", "patch_size")} | {
        "group": checkpoint.config["scale_factor"]
    }


class _Decoder:
    """A Llama decoder: new embeddings and the cache in, the cache and the last position's logits out."""

    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        self.checkpoint, self.graph = checkpoint, Graph(precision)
        self.config = config = DECODER_DEFAULTS | checkpoint.config["text_config"]
        self.heads = config["num_attention_heads"]
        self.key_heads = config.get("num_key_value_heads", self.heads)
        self.head_size = config.get("head_dim", config["hidden_size"] // self.heads)

    def build(self) -> Graph:
        graph = self.graph
        x = graph.input("embeddings", TensorProto.FLOAT, "batch", "new", self.config["hidden_size"])
        positions = [
            graph.input("last_position", TensorProto.INT32, "batch"),
            graph.input("total_length", TensorProto.INT32),
            *self._rotary_tables(),
        ]
        for index in range(self.config["num_hidden_layers"]):
            layer = f"model.text_model.layers.{index}"
            attended = self._attend(self._norm(x, f"{layer}.input_layernorm"), layer, index, positions)
            x = graph.op("Add", x, attended)
            x = graph.op("Add", x, self._mlp(self._norm(x, f"{layer}.post_attention_layernorm"), layer))
        last = self._norm(graph.op("Gather", x, np.int64(-1), axis=1), "model.text_model.norm")
        graph.output("logits", graph.linear(last, self.checkpoint["lm_head.weight"]))
        return graph

    def _rotary_tables(self) -> list[str]:
        theta = self.config.get("rope_parameters", self.config)["rope_theta"]
        angles = np.outer(np.arange(MAX_POSITIONS), theta ** -(np.arange(0, 1, 2 / self.head_size)))
        element = np.float16 if self.graph.precision == "fp16" else np.float32
        return [self.graph.constant(table(angles).astype(element)) for table in (np.cos, np.sin)]

    def _norm(self, x: str, name: str) -> str:
        gain = self.checkpoint[f"{name}.weight"]
        return self.graph.op("SimplifiedLayerNormalization", x, gain, epsilon=self.config["rms_norm_eps"])

    def _attend(self, x: str, layer: str, index: int, positions: list[str]) -> str:
        graph, element = self.graph, self.graph.attention_type
        weights = {part: self.checkpoint[f"{layer}.self_attn.{part}_proj.weight"] for part in "qkvo"}
        packed = graph.narrow(graph.linear(x, np.vstack([weights[part] for part in "qkv"])))
        shape = ("batch", self.key_heads, "past", self.head_size)
        past = [graph.input(f"past.{index}.{part}", element, *shape) for part in "kv"]
        attended, *present = graph.node(
            "GroupQueryAttention", 3, packed, "", "", *past, *positions,
            num_heads=self.heads, kv_num_heads=self.key_heads, do_rotary=1, domain=RUNTIME_DOMAIN,
        )  # fmt: skip
        for part, value in zip("kv", present, strict=True):
            graph.output(f"present.{index}.{part}", value, element)
        return graph.linear(graph.widen(attended), weights["o"])

    def _mlp(self, x: str, layer: str) -> str:
        graph = self.graph
        gate, up, down = (self.checkpoint[f"{layer}.mlp.{part}_proj.weight"] for part in ("gate", "up", "down"))
        gated, wide = graph.node("Split", 2, graph.linear(x, np.vstack([gate, up])), axis=-1, num_outputs=2)
        wide = graph.op("Mul", graph.op("Mul", gated, graph.op("Sigmoid", gated)), wide)
        return graph.linear(wide, down)
