"""BLIP: `vision.onnx`, `memory.onnx`, which turns what it saw into each layer's keys and values, and `decoder.onnx`."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from scipy.ndimage import zoom

from vidid.export.checkpoint import Checkpoint
from vidid.export.graph import RUNTIME_DOMAIN, Array, Graph

MEAN, DEVIATION = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
"""Of red, green and blue, as in the checkpoint's own processor."""
SIDE = 256
"""Pixels. It was trained on 384, which takes more than twice as long and makes it little better as a witness."""


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoint = Checkpoint(source, "blip")
    _Blip(checkpoint, Graph(precision)).vision().save(target / "vision.onnx")
    _Blip(checkpoint, Graph(precision)).memory().save(target / "memory.onnx")
    _Blip(checkpoint, Graph(precision)).decoder().save(target / "decoder.onnx")
    text = checkpoint.config["text_config"]
    return {"image_size": SIDE, "start": text["bos_token_id"], "end": text["sep_token_id"]}


class _Blip:
    def __init__(self, checkpoint: Checkpoint, graph: Graph) -> None:
        self.checkpoint, self.graph = checkpoint, graph
        self.eye, self.text = checkpoint.config["vision_config"], checkpoint.config["text_config"]
        self.heads = self.text["num_attention_heads"]
        self.head_size = self.text["hidden_size"] // self.heads
        self.layers = [f"text_decoder.bert.encoder.layer.{k}" for k in range(self.text["num_hidden_layers"])]

    def vision(self) -> Graph:
        graph, x = self.graph, self._patches()
        for index in range(self.eye["num_hidden_layers"]):
            layer = f"vision_model.encoder.layers.{index}"
            packed = self._linear(self._norm(x, f"{layer}.layer_norm1", self.eye), f"{layer}.self_attn.qkv")
            query, key, value = graph.node("Split", 3, packed, axis=-1, num_outputs=3)
            attended = graph.attention(query, key, value, self.eye["num_attention_heads"])
            x = graph.op("Add", x, self._linear(attended, f"{layer}.self_attn.projection"))
            wide = self._linear(self._norm(x, f"{layer}.layer_norm2", self.eye), f"{layer}.mlp.fc1")
            x = graph.op("Add", x, self._linear(graph.op("Gelu", wide), f"{layer}.mlp.fc2"))
        graph.output("features", self._norm(x, "vision_model.post_layernorm", self.eye))
        return graph

    def memory(self) -> Graph:
        graph = self.graph
        x = graph.input("features", TensorProto.FLOAT, "batch", "patches", self.eye["hidden_size"])
        for index, layer in enumerate(self.layers):
            for part in ("key", "value"):
                seen = self._linear(x, f"{layer}.crossattention.self.{part}")
                by_head = graph.op("Reshape", seen, [0, 0, self.heads, self.head_size])
                seen = graph.narrow(graph.op("Transpose", by_head, perm=[0, 2, 1, 3]))
                graph.output(f"seen.{index}.{part}", seen, graph.attention_type)
        return graph

    def decoder(self) -> Graph:
        graph, embeddings = self.graph, "text_decoder.bert.embeddings"
        tokens, lengths = graph.input("new", TensorProto.INT64, "batch", "length"), graph.cache_lengths()
        words = graph.op("Gather", self.checkpoint[f"{embeddings}.word_embeddings.weight"], tokens)
        table = self.checkpoint[f"{embeddings}.position_embeddings.weight"]
        x = self._added(words, graph.op("Gather", table, graph.new_positions(tokens)), embeddings)
        for index, layer in enumerate(self.layers):
            own = [self._linear(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
            attended = graph.cached_attention(index, own, lengths, self.heads, self.heads, self.head_size)
            x = self._added(x, self._linear(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            x = self._look(x, index, f"{layer}.crossattention")
            wide = graph.op("Gelu", self._linear(x, f"{layer}.intermediate.dense"))
            x = self._added(x, self._linear(wide, f"{layer}.output.dense"), f"{layer}.output")
        head = "text_decoder.cls.predictions"
        x = graph.op("Gather", x, np.int64(-1), axis=1)
        x = graph.op("Gelu", self._linear(x, f"{head}.transform.dense"))
        x = self._norm(x, f"{head}.transform.LayerNorm", self.text)
        logits = graph.linear(x, self.checkpoint[f"{head}.decoder.weight"], self.checkpoint[f"{head}.bias"])
        graph.output_choice(logits)
        return graph

    def _patches(self) -> str:
        graph, embeddings = self.graph, "vision_model.embeddings"
        pixels = graph.input("pixels", TensorProto.UINT8, "batch", SIDE, SIDE, 3)
        x = graph.op("Sub", graph.op("Cast", pixels, to=TensorProto.FLOAT), 255 * np.array(MEAN, np.float32))
        x = graph.op("Transpose", graph.op("Div", x, 255 * np.array(DEVIATION, np.float32)), perm=[0, 3, 1, 2])
        kernel, bias = self.checkpoint.affine(f"{embeddings}.patch_embedding")
        x = graph.op("Conv", x, kernel, bias, strides=[self.eye["patch_size"]] * 2)
        x = graph.op("Transpose", graph.op("Reshape", x, [0, 0, -1]), perm=[0, 2, 1])
        x = graph.op("Concat", graph.for_each_row(self.checkpoint[f"{embeddings}.class_embedding"], x), x, axis=1)
        return graph.op("Add", x, self._positions())

    def _positions(self) -> Array:
        """The class token's, and then the grid of the patches', scaled to our picture."""
        table = self.checkpoint["vision_model.embeddings.position_embedding"][0]
        side = self.eye["image_size"] // self.eye["patch_size"]
        scale = SIDE / self.eye["image_size"]
        grid = zoom(table[1:].reshape(side, side, -1), (scale, scale, 1), order=1, grid_mode=True, mode="nearest")
        return np.vstack([table[:1], grid.reshape(-1, table.shape[1])])

    def _look(self, x: str, index: int, name: str) -> str:
        graph, shape = self.graph, ("batch", self.heads, "patches", self.head_size)
        seen = [graph.input(f"seen.{index}.{part}", graph.attention_type, *shape) for part in ("key", "value")]
        query = graph.narrow(self._linear(x, f"{name}.self.query"))
        attended = graph.op("MultiHeadAttention", query, *seen, num_heads=self.heads, domain=RUNTIME_DOMAIN)
        return self._added(x, self._linear(graph.widen(attended), f"{name}.output.dense"), f"{name}.output")

    def _linear(self, x: str, name: str) -> str:
        return self.graph.linear(x, *self.checkpoint.affine(name))

    def _norm(self, x: str, name: str, config: dict[str, Any]) -> str:
        return self.graph.op("LayerNormalization", x, *self.checkpoint.affine(name), epsilon=config["layer_norm_eps"])

    def _added(self, x: str, y: str, name: str) -> str:
        return self._norm(self.graph.op("Add", x, y), f"{name}.LayerNorm", self.text)
