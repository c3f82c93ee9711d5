"""DistilBERT: `encoder.onnx` gives a vector per token, and `words.onnx` the word behind a masked one."""

from pathlib import Path
from typing import Any

from onnx import TensorProto

from vidid.export.checkpoint import Checkpoint
from vidid.export.graph import Graph

EPSILON = 1e-12


def export(source: Path, target: Path, precision: str) -> dict[str, Any]:
    checkpoint = Checkpoint(source, "distilbert")
    _encoder(checkpoint, Graph(precision)).save(target / "encoder.onnx")
    _words(checkpoint, Graph(precision)).save(target / "words.onnx")
    return {"text_length": checkpoint.config["max_position_embeddings"]}


def _encoder(checkpoint: Checkpoint, graph: Graph) -> Graph:
    def norm(x: str, name: str) -> str:
        return graph.op("LayerNormalization", x, *checkpoint.affine(f"distilbert.{name}"), epsilon=EPSILON)

    def linear(x: str, name: str, int8: str = "rows") -> str:
        """Not turned: the shipped fill-in model was trained on the vectors of this very scheme."""
        return graph.linear(x, *checkpoint.affine(f"distilbert.{name}"), int8=int8)

    tokens = graph.input("tokens", TensorProto.INT64, "batch", "length")
    lengths = graph.input("lengths", TensorProto.INT32, "batch")
    words = graph.op("Gather", checkpoint["distilbert.embeddings.word_embeddings.weight"], tokens)
    table = checkpoint["distilbert.embeddings.position_embeddings.weight"]
    positions = graph.op("Slice", table, [0], graph.op("Shape", tokens, start=1))
    x = norm(graph.op("Add", words, positions), "embeddings.LayerNorm")
    for index in range(checkpoint.config["n_layers"]):
        layer = f"transformer.layer.{index}"
        query, key, value = (linear(x, f"{layer}.attention.{part}_lin") for part in "qkv")
        attended = graph.attention(query, key, value, checkpoint.config["n_heads"], lengths)
        attended = linear(attended, f"{layer}.attention.out_lin")
        x = norm(graph.op("Add", x, attended), f"{layer}.sa_layer_norm")
        # BERT's outlying channels are at the input of the first of these two layers.
        wide = graph.op("Gelu", linear(x, f"{layer}.ffn.lin1", int8="blocks"))
        x = norm(graph.op("Add", x, linear(wide, f"{layer}.ffn.lin2")), f"{layer}.output_layer_norm")
    graph.output("vectors", x)
    return graph


def _words(checkpoint: Checkpoint, graph: Graph) -> Graph:
    x = graph.input("vectors", TensorProto.FLOAT, "count", checkpoint.config["dim"])
    x = graph.op("Gelu", graph.linear(x, *checkpoint.affine("vocab_transform"), int8="none"))
    x = graph.op("LayerNormalization", x, *checkpoint.affine("vocab_layer_norm"), epsilon=EPSILON)
    table = checkpoint["distilbert.embeddings.word_embeddings.weight"]
    logits = graph.linear(x, table, checkpoint["vocab_projector.bias"], int8="blocks")
    graph.output("log_probs", graph.op("LogSoftmax", logits))
    return graph
