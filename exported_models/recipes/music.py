"""Write music.onnx from the weights in the `inaSpeechSegmenter` 0.6.8 wheel. It needs h5py.

python music.py keras_speech_music_noise_cnn.hdf5 music.onnx
"""

import json
import sys

import h5py
import numpy as np
import onnx

from vidid.export.graph import Graph

stored = h5py.File(sys.argv[1])
graph = Graph("fp32")


def weight(layer: str, name: str) -> np.ndarray:
    (group,) = stored["model_weights"][layer].values()
    return group[f"{name}:0"][()]


def halved(array: np.ndarray) -> str:
    return graph.op("Cast", array.astype(np.float16), to=onnx.TensorProto.FLOAT)


x = graph.input("bands", onnx.TensorProto.FLOAT, "batch", 68, 21)
for layer in json.loads(stored.attrs["model_config"])["config"]["layers"]:
    config = layer["config"]
    name = config["name"]
    match layer["class_name"]:
        case "Reshape":
            x = graph.op("Unsqueeze", x, [1])
        case "Conv2D":
            x = graph.op("Conv", x, halved(weight(name, "kernel").transpose(3, 2, 0, 1)), weight(name, "bias"))
        case "BatchNormalization":
            parts = [weight(name, part) for part in ("gamma", "beta", "moving_mean", "moving_variance")]
            x = graph.op("BatchNormalization", x, *parts, epsilon=config["epsilon"])
        case "Activation":
            x = graph.op("Relu", x)
        case "MaxPooling2D":
            padding = "SAME_UPPER" if config["padding"] == "same" else "VALID"
            x = graph.op("MaxPool", x, kernel_shape=config["pool_size"], strides=config["strides"], auto_pad=padding)
        case "Flatten":  # Keras has the channels last
            x = graph.op("Flatten", graph.op("Transpose", x, perm=[0, 2, 3, 1]))
        case "Dense":
            x = graph.op("Gemm", x, halved(weight(name, "kernel")), weight(name, "bias"))
graph.output("speech_music_noise", graph.op("Softmax", x))
onnx.save(graph._model, sys.argv[2])
