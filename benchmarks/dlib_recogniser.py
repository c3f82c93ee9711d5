"""Convert dlib's face recogniser (public domain) to ONNX, to measure what a real recogniser adds.

    pip install face-recognition-models && python benchmarks/dlib_recogniser.py dlib.onnx

The graph takes the usual 112 × 112 five-point face, and cuts dlib's tighter 150 × 150 one out of it. dlib compares
faces by Euclidean distance and the usual recognisers by cosine, so the graph ends in random Fourier features (Rahimi
and Recht, 2007), whose cosine is a Gaussian of that distance. Its width puts dlib's published threshold on SFace's.
"""

import io
import re
import sys
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from onnx import TensorProto

from vidid.export.graph import Array, Graph
from vidid.people.embeddings import RECOGNISER_DISTANCE

WEIGHTS = "face_recognition_models/models/dlib_face_recognition_resnet_model_v1.dat"
LEVELS = [(32, 3, False), (64, 4, True), (128, 3, True), (256, 3, True), (256, 1, True)]
"""Channels, residual blocks, and whether the first block halves the picture."""
MEAN = np.array([122.782, 117.001, 104.298], np.float32)[:, None, None]
THRESHOLD = 0.6
"""The distance within which dlib sees one person."""
WAVES = 1024


def parameters(content: bytes) -> Iterator[Array]:
    """Each layer's, from the input on. dlib writes a number as its length in bytes and then those bytes."""
    stream = io.BytesIO(content)

    def number() -> int:
        return int.from_bytes(stream.read(stream.read(1)[0] & 15), "little")

    while found := re.compile(rb"con_\d|affine_|fc_2").search(content, stream.tell()):
        stream.seek(found.end())
        *_, n, k, rows, columns = (number() for _ in range(7 if found[0] == b"fc_2" else 5))
        yield np.frombuffer(stream.read(4 * n * k * rows * columns), "<f4")


def convert(target: Path) -> None:
    layers = parameters(Path(str(distribution("face-recognition-models").locate_file(WEIGHTS))).read_bytes())
    graph = Graph("fp32")

    def convolve(x: str, channels: int, size: int, stride: int) -> str:
        weights, (gain, shift) = next(layers), next(layers).reshape(2, -1)
        kernel = weights[:-channels].reshape(channels, -1, size, size) * gain[:, None, None, None]
        pads = [size // 2 * (stride == 1)] * 4
        return graph.op("Conv", x, kernel, weights[-channels:] * gain + shift, strides=[stride] * 2, pads=pads)

    x = graph.op("Slice", graph.input("face", TensorProto.FLOAT, 1, 3, 112, 112), [20, 6], [112, 106], [2, 3])
    x = graph.op("Pad", x, [0, 0, 0, 0, 0, 0, 8, 0], mode="edge")
    x = graph.op("Resize", x, "", "", [1, 3, 150, 150], mode="linear")
    x = graph.op("Add", graph.op("Mul", x, np.float32(127.5 / 256)), (127.5 - MEAN) / 256)
    x = graph.op("MaxPool", graph.op("Relu", convolve(x, 32, 7, 2)), kernel_shape=[3, 3], strides=[2, 2])
    width, side = 32, 35
    for channels, blocks, halves in LEVELS:
        for stride in [1 + halves, *[1] * (blocks - 1)]:
            y = convolve(graph.op("Relu", convolve(x, channels, 3, stride)), channels, 3, 1)
            if stride == 2:  # dlib pads the smaller of the two with zeros
                x = graph.op("AveragePool", x, kernel_shape=[2, 2], strides=[2, 2])
                x = graph.op("Pad", x, [0, 0, 0, 0, 0, channels - width, 0, 0])
                y = graph.op("Pad", y, [0] * 6 + [1 - side % 2] * 2)
                width, side = channels, side // 2
            x = graph.op("Relu", graph.op("Add", x, y))
    x = graph.op("Flatten", graph.op("GlobalAveragePool", x))
    x = graph.op("MatMul", x, next(layers).reshape(256, 128))
    spread = np.sqrt(-2 * np.log(1 - RECOGNISER_DISTANCE)) / THRESHOLD
    phases = graph.op("MatMul", x, np.random.default_rng(0).normal(0, spread, (128, WAVES)).astype(np.float32))
    graph.output("vector", graph.op("Concat", graph.op("Cos", phases), graph.op("Sin", phases), axis=1))
    graph.save(target)


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
