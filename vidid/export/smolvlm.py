"""SmolVLM2: `vision.onnx`, `decoder.onnx` with a key-value cache, and the token table `tokens.npy`."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto

from vidid.export.checkpoint import Checkpoint
from vidid.export.decoder import Decoder
from vidid.export.graph import Graph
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
    graph = Graph(precision)
    eye = Tower(graph, checkpoint, "model.vision_model", VISION_DEFAULTS | checkpoint.config["vision_config"])
    x = eye.encode(eye.patches(), "post_layernorm")
    projection = checkpoint["model.connector.modality_projection.proj.weight"]
    # Pixel shuffle: in `order`, each square of patches is a run, and becomes one token.
    side, group = eye.config["image_size"] // eye.config["patch_size"], checkpoint.config["scale_factor"]
    order = np.arange(side * side).reshape(side // group, group, -1, group).transpose(0, 2, 1, 3).ravel()
    x = graph.op("Reshape", graph.op("Gather", x, order, axis=1), [0, -1, projection.shape[1]])
    graph.output("features", graph.linear(x, projection, int8="blocks"))
    graph.save(path)
    return {"image_size": eye.config["image_size"]}


class _Decoder(Decoder):
    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        config = DECODER_DEFAULTS | checkpoint.config["text_config"]
        super().__init__(Graph(precision), checkpoint, "model.text_model", config)
        theta = config.get("rope_parameters", config)["rope_theta"]
        angles = np.outer(np.arange(MAX_POSITIONS), theta ** -(np.arange(0, 1, 2 / self.head_size)))
        element = np.float16 if precision == "fp16" else np.float32
        self._rotary_tables = [self.graph.constant(table(angles).astype(element)) for table in (np.cos, np.sin)]

    def build(self) -> Graph:
        x = self.graph.input("new", TensorProto.FLOAT, "batch", "length", self.config["hidden_size"])
        for index in range(self.config["num_hidden_layers"]):
            x = self.layer(x, index)
        self.finish(x)
        return self.graph

    def attend(self, packed: str, index: int) -> str:
        shape = self.heads, self.key_heads, self.head_size
        return self.graph.cached_attention(index, [packed], [*self.lengths, *self._rotary_tables], *shape, do_rotary=1)
