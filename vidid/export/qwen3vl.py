"""Qwen3-VL: `vision.onnx`, `decoder.onnx` with a key-value cache, and the token table `tokens.npy`.

A picture enters the decoder at several levels ("DeepStack"): level 0 stands for the tokens' embeddings, and level k is
added to the output of the kth layer. Both graphs are given their rotary angles, which `models/qwen.py` works out.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from vidid.export.checkpoint import Checkpoint
from vidid.export.decoder import Decoder
from vidid.export.graph import RUNTIME_DOMAIN, Graph

TEXT, VISION = "model.language_model", "model.visual"
VISION_EPSILON, VISION_THETA = 1e-6, 10_000.0
"""Fixed in the model's code, and so not in its config."""


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoint = Checkpoint(source, "qwen3_vl")
    if "quantization_config" in checkpoint.config:
        raise ValueError("its weights are already quantised; name the checkpoint that they were made from")
    vision, text = checkpoint.config["vision_config"], checkpoint.config["text_config"]
    levels = 1 + len(vision["deepstack_visual_indexes"])
    with Graph.written_to(target / "vision.onnx", precision) as graph:
        _Vision(graph, checkpoint).build()
    with Graph.written_to(target / "decoder.onnx", precision) as graph:
        _Decoder(graph, checkpoint, TEXT, text).build(levels)
    _save_tokens(checkpoint, target / "tokens.npy")
    rotary = text | (text.get("rope_scaling") or {}) | (text.get("rope_parameters") or {})  # as versions have put it
    return {
        "patch_size": vision["patch_size"],
        "group": vision["spatial_merge_size"],
        "levels": levels,
        "vision_head_size": vision["hidden_size"] // vision["num_heads"],
        "vision_theta": VISION_THETA,
        "theta": rotary["rope_theta"],
        "sections": rotary["mrope_section"],
    }


def _save_tokens(checkpoint: Checkpoint, path: Path) -> None:
    config = checkpoint.config["text_config"]
    header = {"descr": "<f2", "fortran_order": False, "shape": (config["vocab_size"], config["hidden_size"])}
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for rows in checkpoint.in_parts(f"{TEXT}.embed_tokens.weight"):
            file.write(rows.astype("<f2").data)


class _Rotary:
    """Turns queries and keys by the input `angles`, which has a row for each token of the batch."""

    def __init__(self, graph: Graph, tokens: str, head_size: int) -> None:
        """`tokens` is any value whose first two axes are the batch and its tokens."""
        self._graph = graph
        angles = graph.input("angles", TensorProto.FLOAT, "tokens", head_size // 2)
        count = graph.op("Squeeze", graph.op("Shape", angles, end=1))
        rows = graph.op("Reshape", graph.op("Range", np.int64(0), count, np.int64(1)), graph.op("Shape", tokens, end=2))
        self._tables = [rows, graph.op("Cos", angles), graph.op("Sin", angles)]

    def __call__(self, x: str) -> str:
        return self._graph.op("RotaryEmbedding", x, *self._tables, domain=RUNTIME_DOMAIN)


class _Vision:
    """One picture of any size in, with its patches' `order`, in which each square that becomes a token is a run."""

    def __init__(self, graph: Graph, checkpoint: Checkpoint) -> None:
        self.graph = graph
        self.checkpoint = checkpoint
        self.config = checkpoint.config["vision_config"]

    def build(self) -> None:
        graph, config = self.graph, self.config
        x = self._patches()
        rotary = _Rotary(graph, x, config["hidden_size"] // config["num_heads"])
        deeper: list[str] = []
        for index in range(config["depth"]):
            x = self._block(x, f"blocks.{index}", rotary)
            if index in config["deepstack_visual_indexes"]:
                name = f"deepstack_merger_list.{len(deeper)}"
                deeper.append(self._project(self._norm(self._grouped(x), f"{name}.norm"), name))
        embeddings = self._project(self._grouped(self._norm(x, "merger.norm")), "merger")
        graph.output("levels", graph.op("Concat", embeddings, *deeper, axis=0))

    def _patches(self) -> str:
        graph = self.graph
        pixels = graph.input("pixels", TensorProto.UINT8, 1, "height", "width", 3)
        x = graph.op("Cast", pixels, to=TensorProto.FLOAT)
        x = graph.op("Sub", graph.op("Div", x, np.float32(127.5)), np.float32(1))
        kernel, bias = self.checkpoint.affine(f"{VISION}.patch_embed.proj")
        kernel = kernel.sum(axis=2)  # it spans two frames, and a still picture is both
        strides = [self.config["patch_size"]] * 2
        x = graph.op("Conv", graph.op("Transpose", x, perm=[0, 3, 1, 2]), kernel, bias, strides=strides)
        table = self.checkpoint[f"{VISION}.pos_embed.weight"]
        grid = table.T.reshape(1, -1, math.isqrt(len(table)), math.isqrt(len(table)))
        places = graph.op(
            "Resize", grid, "", "", graph.op("Shape", x), mode="linear", coordinate_transformation_mode="align_corners"
        )
        x = graph.op("Transpose", graph.op("Reshape", graph.op("Add", x, places), [0, 0, -1]), perm=[0, 2, 1])
        return graph.op("Gather", x, graph.input("order", TensorProto.INT64, "patches"), axis=1)

    def _block(self, x: str, name: str, rotary: _Rotary) -> str:
        graph = self.graph
        packed = self._linear(self._norm(x, f"{name}.norm1"), f"{name}.attn.qkv")
        query, key, value = graph.node("Split", 3, packed, axis=-1, num_outputs=3)
        attended = graph.attention(rotary(query), rotary(key), value, self.config["num_heads"])
        x = graph.op("Add", x, self._linear(attended, f"{name}.attn.proj"))
        wide = self._linear(self._norm(x, f"{name}.norm2"), f"{name}.mlp.linear_fc1")
        wide = graph.op("FastGelu", wide, domain=RUNTIME_DOMAIN)
        return graph.op("Add", x, self._linear(wide, f"{name}.mlp.linear_fc2"))

    def _grouped(self, x: str) -> str:
        width = self.config["hidden_size"] * self.config["spatial_merge_size"] ** 2
        return self.graph.op("Reshape", x, [1, -1, width])

    def _project(self, x: str, name: str) -> str:
        """The tower's last layers have its largest outliers, so these products are rounded by the block."""
        wide = self.graph.op("Gelu", self._linear(x, f"{name}.linear_fc1", int8="blocks"))
        return self._linear(wide, f"{name}.linear_fc2", int8="blocks")

    def _linear(self, x: str, name: str, int8: str = "turned") -> str:
        return self.graph.linear(x, *self.checkpoint.affine(f"{VISION}.{name}"), int8=int8)

    def _norm(self, x: str, name: str) -> str:
        gain, bias = self.checkpoint.affine(f"{VISION}.{name}")
        return self.graph.op("LayerNormalization", x, gain, bias, epsilon=VISION_EPSILON)


class _Decoder(Decoder):
    def build(self, levels: int) -> None:
        graph = self.graph
        stack = graph.input("levels", TensorProto.FLOAT, levels, "batch", "new", self.config["hidden_size"])
        x, *deeper = (graph.op("Gather", stack, np.int64(level)) for level in range(levels))
        self._rotary = _Rotary(graph, x, self.head_size)
        for index in range(self.config["num_hidden_layers"]):
            x = self.layer(x, index)
            if index < len(deeper):
                x = graph.op("Add", x, deeper[index])
        self.finish(x)

    def attend(self, packed: str, index: int) -> str:
        widths = [heads * self.head_size for heads in (self.heads, self.key_heads, self.key_heads)]
        query, key, value = self.graph.node("Split", 3, packed, widths, axis=-1)
        query = self._rotary(self._norm_heads(query, f"layers.{index}.self_attn.q_norm"))
        key = self._rotary(self._norm_heads(key, f"layers.{index}.self_attn.k_norm"))
        sizes = (self.heads, self.key_heads, self.head_size)
        return self.graph.cached_attention(index, [query, key, value], self.lengths, *sizes)

    def _norm_heads(self, x: str, name: str) -> str:
        """Without these norms it is a Llama decoder."""
        if f"{self.prefix}.{name}.weight" not in self.checkpoint:
            return x
        by_head = self.graph.op("Reshape", x, [0, 0, -1, self.head_size])
        return self.graph.op("Reshape", self.norm(by_head, name), [0, 0, -1])
