"""A sentence encoder of the BERT kind: `encoder.onnx` gives a vector for each token."""

from pathlib import Path
from typing import Any

from onnx import TensorProto

from vidid.export.checkpoint import Checkpoint
from vidid.export.graph import Graph


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoint, graph = Checkpoint(source, "bert"), Graph(precision)

    def added(x: str, y: str, name: str) -> str:
        return graph.op(
            "LayerNormalization", graph.op("Add", x, y), *checkpoint.affine(f"{name}.LayerNorm"), epsilon=1e-12
        )

    def linear(x: str, name: str) -> str:
        return graph.linear(x, *checkpoint.affine(name))

    tokens = graph.input("tokens", TensorProto.INT64, "batch", "length")
    lengths = graph.input("lengths", TensorProto.INT32, "batch")
    places = (
        checkpoint["embeddings.position_embeddings.weight"] + checkpoint["embeddings.token_type_embeddings.weight"][0]
    )
    words = graph.op("Gather", checkpoint["embeddings.word_embeddings.weight"], tokens)
    x = added(words, graph.op("Slice", places, [0], graph.op("Shape", tokens, start=1)), "embeddings")
    for layer in (f"encoder.layer.{k}" for k in range(checkpoint.config["num_hidden_layers"])):
        query, key, value = (linear(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value"))
        attended = graph.attention(query, key, value, checkpoint.config["num_attention_heads"], lengths)
        x = added(x, linear(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = graph.op("Gelu", linear(x, f"{layer}.intermediate.dense"))
        x = added(x, linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    graph.output("vectors", x)
    graph.save(target / "encoder.onnx")
    return {}
