"""A language model of the Llama kind: new embeddings and the cache in, the cache and the last position's logits out."""

from typing import Any

import numpy as np

from vidid.export.checkpoint import Checkpoint
from vidid.export.graph import Graph


class Decoder:
    """A family's subclass declares the embeddings, and says how a token's position enters its attention."""

    def __init__(self, graph: Graph, checkpoint: Checkpoint, prefix: str, config: dict[str, Any]) -> None:
        self.graph = graph
        self.checkpoint = checkpoint
        self.prefix = prefix
        self.config = config
        self.heads = config["num_attention_heads"]
        self.key_heads = config.get("num_key_value_heads", self.heads)
        self.head_size = config.get("head_dim", config["hidden_size"] // self.heads)
        self.lengths = graph.cache_lengths()

    def attend(self, packed: str, index: int) -> str:
        """`packed` is each token's queries, keys and values, in that order."""
        raise NotImplementedError

    def layer(self, x: str, index: int) -> str:
        graph = self.graph
        name = f"layers.{index}"
        weights = np.vstack([self.weight(f"{name}.self_attn.{part}_proj") for part in "qkv"])
        attended = self.attend(graph.linear(self.norm(x, f"{name}.input_layernorm"), weights), index)
        x = graph.op("Add", x, graph.linear(attended, self.weight(f"{name}.self_attn.o_proj")))
        return graph.op("Add", x, self._mlp(self.norm(x, f"{name}.post_attention_layernorm"), name))

    def finish(self, x: str) -> None:
        """The head is the largest matrix by far, so it is read and rounded a part at a time."""
        graph = self.graph
        last = self.norm(graph.op("Gather", x, np.int64(-1), axis=1), "norm")
        head = "lm_head.weight" if "lm_head.weight" in self.checkpoint else f"{self.prefix}.embed_tokens.weight"
        parts = [graph.linear(last, rows) for rows in self.checkpoint.in_parts(head)]
        graph.output_choice(graph.op("Concat", *parts, axis=-1))

    def weight(self, name: str) -> np.ndarray:
        return self.checkpoint[f"{self.prefix}.{name}.weight"]

    def norm(self, x: str, name: str) -> str:
        return self.graph.op("SimplifiedLayerNormalization", x, self.weight(name), epsilon=self.config["rms_norm_eps"])

    def _mlp(self, x: str, layer: str) -> str:
        graph = self.graph
        weights = np.vstack([self.weight(f"{layer}.mlp.{part}_proj") for part in ("gate", "up")])
        gated, wide = graph.node("Split", 2, graph.linear(x, weights), axis=-1, num_outputs=2)
        wide = graph.op("Mul", graph.op("Mul", gated, graph.op("Sigmoid", gated)), wide)
        return graph.linear(wide, self.weight(f"{layer}.mlp.down_proj"))
