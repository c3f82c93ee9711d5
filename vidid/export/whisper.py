"""Whisper: `encoder.onnx`, `memory.onnx`, which gives each layer its keys and values, and `decoder.onnx`."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto
from tokenizers import Tokenizer

from vidid.export.checkpoint import Checkpoint
from vidid.export.graph import Array, Graph


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoint, rules = Checkpoint(source, "whisper"), json.loads((source / "generation_config.json").read_bytes())
    config = checkpoint.config
    aligning = aligning_heads(rules.get("alignment_heads"), config["decoder_layers"], config["decoder_attention_heads"])
    _Whisper(checkpoint, Graph(precision)).encoder().save(target / "encoder.onnx")
    _Whisper(checkpoint, Graph(precision)).memory().save(target / "memory.onnx")
    end = Tokenizer.from_file(str(source / "tokenizer.json")).token_to_id("<|endoftext|>") or 0
    barred = np.zeros(config["vocab_size"], np.float32)
    barred[end + 1 :] = barred[[token for token in rules.get("suppress_tokens") or [] if token < end]] = -np.inf
    _Whisper(checkpoint, Graph(precision)).decoder(aligning, barred).save(target / "decoder.onnx")
    np.save(target / "tokens.npy", checkpoint["model.decoder.embed_tokens.weight"].astype(np.float16))
    return {
        "bands": config["num_mel_bins"],
        "languages": {name[2:-2]: token for name, token in rules.get("lang_to_id", {}).items()},
    }


def aligning_heads(listed: list[list[int]] | None, layers: int, heads: int) -> list[list[int]]:
    """The layer and head of each that follows the sound. Unless they are listed, all of the later layers' heads serve.

    A distilled checkpoint may still list those of its teacher, which had more layers.
    """
    if listed and all(layer < layers and head < heads for layer, head in listed):
        return listed
    return [[layer, head] for layer in range(layers // 2, layers) for head in range(heads)]


class _Whisper:
    def __init__(self, checkpoint: Checkpoint, graph: Graph) -> None:
        self.checkpoint, self.config, self.graph = checkpoint, checkpoint.config, graph
        self.heads = self.config["decoder_attention_heads"]
        self.size = self.config["d_model"] // self.heads

    def encoder(self) -> Graph:
        graph = self.graph
        x = graph.input("bands", TensorProto.FLOAT, "batch", self.config["num_mel_bins"], "frames")
        for stride in (1, 2):
            weights = self.checkpoint.affine(f"model.encoder.conv{stride}")
            x = graph.op("Gelu", graph.op("Conv", x, *weights, strides=[stride], pads=[1, 1]))
        steps = graph.op("Shape", x, start=2)
        positions = graph.op("Slice", self.checkpoint["model.encoder.embed_positions.weight"], [0], steps)
        x = graph.op("Add", graph.op("Transpose", x, perm=[0, 2, 1]), positions)
        for layer in (f"model.encoder.layers.{k}" for k in range(self.config["encoder_layers"])):
            query, key, value = self._qkv(x, layer)
            attended = graph.attention(query, key, value, self.config["encoder_attention_heads"])
            x = self._mlp(graph.op("Add", x, self._linear(attended, f"{layer}.self_attn.out_proj")), layer)
        graph.output("features", self._norm(x, "model.encoder.layer_norm"))
        return graph

    def memory(self) -> Graph:
        graph = self.graph
        x = graph.input("features", TensorProto.FLOAT, "batch", "steps", self.config["d_model"])
        for k in range(self.config["decoder_layers"]):
            for part, order in (("k", [0, 2, 3, 1]), ("v", [0, 2, 1, 3])):
                y = self._linear(x, f"model.decoder.layers.{k}.encoder_attn.{part}_proj")
                graph.output(f"heard.{k}.{part}", self._by_head(y, order))
        return graph

    def decoder(self, aligning: list[list[int]], barred: Array) -> Graph:
        """A row of its `choice` is the likeliest token, that token's chance, and the aligning heads' attention.

        `barred` is added to the logits first, so that only words and the end can be chosen.
        """
        graph = self.graph
        x, lengths = (
            graph.input("new", TensorProto.FLOAT, "batch", "length", self.config["d_model"]),
            graph.cache_lengths(),
        )
        table = self.checkpoint["model.decoder.embed_positions.weight"]
        x = graph.op("Add", x, graph.op("Gather", table, graph.new_positions(x)))
        mask = graph.input("mask", TensorProto.FLOAT, "steps")
        attention = []
        for k in range(self.config["decoder_layers"]):
            layer = f"model.decoder.layers.{k}"
            attended = graph.cached_attention(k, self._qkv(x, layer), lengths, self.heads, self.heads, self.size)
            x = graph.op("Add", x, self._linear(attended, f"{layer}.self_attn.out_proj"))
            keys = graph.input(f"heard.{k}.k", TensorProto.FLOAT, "batch", self.heads, self.size, "steps")
            values = graph.input(f"heard.{k}.v", TensorProto.FLOAT, "batch", self.heads, "steps", self.size)
            query = self._linear(self._norm(x, f"{layer}.encoder_attn_layer_norm"), f"{layer}.encoder_attn.q_proj")
            query = self._by_head(graph.op("Mul", query, np.float32(self.size**-0.5)), [0, 2, 1, 3])
            weights = graph.op("Softmax", graph.op("Add", graph.op("MatMul", query, keys), mask))
            if heads := [head for own, head in aligning if own == k]:
                last = graph.op("Gather", weights, np.int64(-1), axis=2)
                attention.append(graph.op("Flatten", graph.op("Gather", last, heads, axis=1)))
            heard = graph.op(
                "Reshape", graph.op("Transpose", graph.op("MatMul", weights, values), perm=[0, 2, 1, 3]), [0, 0, -1]
            )
            x = self._mlp(graph.op("Add", x, self._linear(heard, f"{layer}.encoder_attn.out_proj")), layer)
        last = self._norm(graph.op("Gather", x, np.int64(-1), axis=1), "model.decoder.layer_norm")
        logits = graph.linear(last, self.checkpoint["model.decoder.embed_tokens.weight"])
        graph.output("logits", logits)
        chances = graph.op("Softmax", graph.op("Add", logits, barred))
        token = graph.op("Cast", graph.op("ArgMax", chances, axis=1), to=TensorProto.FLOAT)
        graph.output("choice", graph.op("Concat", token, graph.op("ReduceMax", chances, [1]), *attention, axis=1))
        return graph

    def _by_head(self, x: str, order: list[int]) -> str:
        return self.graph.op("Transpose", self.graph.op("Reshape", x, [0, 0, self.heads, self.size]), perm=order)

    def _linear(self, x: str, name: str) -> str:
        return self.graph.linear(x, *self.checkpoint.affine(name))

    def _norm(self, x: str, name: str) -> str:
        return self.graph.op("LayerNormalization", x, *self.checkpoint.affine(name))

    def _qkv(self, x: str, layer: str) -> list[str]:
        normed = self._norm(x, f"{layer}.self_attn_layer_norm")
        return [self._linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv"]

    def _mlp(self, x: str, layer: str) -> str:
        wide = self.graph.op("Gelu", self._linear(self._norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self.graph.op("Add", x, self._linear(wide, f"{layer}.fc2"))
