"""An ONNX graph under construction, with the layers that transformers are made of."""

import math
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from scipy.linalg import hadamard

Array = NDArray[Any]

RUNTIME_DOMAIN = "com.microsoft"
TURN, WIDE_TURN = 32, 64
"""Channels that are mixed before rounding. The largest outliers are in the wide middle of an MLP."""
STEP, ZERO = np.float32(1 / 127), np.uint8(128)
BLOCK_SIZE = 64
"""Weights that share one scale in a blockwise layer. 64 divides every width of the supported models."""
PAGE_BYTES = 2**16
"""A weight that is written as it is added begins at a multiple of this, as Windows needs in order to map it."""


class Graph:
    """Values are passed around by name. An array given as an input becomes a constant.

    `precision` is fp32, fp16 (for a GPU) or int8 (for a CPU). It applies to matrix products and attention
    only: residual sums and norms stay in fp32, where outlying activations cannot overflow.
    """

    def __init__(self, precision: str) -> None:
        self.precision = precision
        self.attention_type = TensorProto.FLOAT16 if precision == "fp16" else TensorProto.FLOAT
        self.model = helper.make_model(
            helper.make_graph([], "vidid", [], []),
            opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid(RUNTIME_DOMAIN, 1)],
            ir_version=10,
        )
        self._graph = self.model.graph
        self._rounded: dict[tuple[str, int], tuple[str, str]] = {}
        self._weights: BinaryIO | None = None

    @classmethod
    @contextmanager
    def written_to(cls, path: Path, precision: str) -> Iterator["Graph"]:
        """A graph that may be larger than the memory: its weights go to their file as they are added."""
        graph = cls(precision)
        with path.with_suffix(".weights").open("wb") as graph._weights:
            yield graph
        onnx.save(graph.model, path)

    def input(self, name: str, element: int, *shape: int | str) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, value: str, element: int = TensorProto.FLOAT) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, element, None))

    def constant(self, value: Any) -> str:
        name = f"c{len(self._graph.initializer)}"
        array = np.asarray(value, np.int64) if isinstance(value, list) else np.asarray(value, order="C")
        if self._weights and array.nbytes >= PAGE_BYTES:
            self._graph.initializer.append(_written(array, name, self._weights))
        else:
            self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def node(self, kind: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        """Add an operator with `count` outputs."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"{kind}{len(self._graph.node)}.{k}" for k in range(count)]
        self._graph.node.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.node(kind, 1, *inputs, **attributes)[0]

    def for_each_row(self, constant: Array, batch: str) -> str:
        """A constant of shape (1, tokens, width), once for each row of the batch."""
        return self.op("Expand", constant, self.op("Concat", self.op("Shape", batch, end=1), [1, 1], axis=0))

    def narrow(self, x: str) -> str:
        return self.op("Cast", x, to=TensorProto.FLOAT16) if self.precision == "fp16" else x

    def widen(self, x: str) -> str:
        return self.op("Cast", x, to=TensorProto.FLOAT) if self.precision == "fp16" else x

    def attention(self, query: str, key: str, value: str, heads: int, lengths: str | None = None) -> str:
        """Every position attends to every other, or to the first so many of its row."""
        inputs = [*map(self.narrow, (query, key, value)), *(["", lengths] if lengths else [])]
        return self.widen(self.op("MultiHeadAttention", *inputs, num_heads=heads, domain=RUNTIME_DOMAIN))

    def cache_lengths(self) -> list[str]:
        """Declare what `cached_attention` must be told: each row's last position, and the longest row's length."""
        return [self.input("last_position", TensorProto.INT32, "batch"), self.input("total_length", TensorProto.INT32)]

    def new_positions(self, x: str) -> str:
        """Those of the tokens that are read now, when all the rows are equally long."""
        total = self.op("Cast", "total_length", to=TensorProto.INT64)
        count = self.op("Gather", self.op("Shape", x), np.int64(1))
        return self.op("Range", self.op("Sub", total, count), total, np.int64(1))

    def output_choice(self, logits: str) -> None:
        """The `logits`, and the likeliest `token`, which is all that need leave the device."""
        self.output("logits", logits)
        self.output("token", self.op("ArgMax", logits, axis=-1, keepdims=0), TensorProto.INT64)

    def cached_attention(
        self,
        index: int,
        parts: Sequence[str],
        lengths: Sequence[str],
        heads: int,
        key_heads: int,
        size: int,
        **options: int,
    ) -> str:
        """Each new position attends to those before it. This declares the layer's `past` and `present`.

        `parts` are the queries, keys and values, or the three packed as one. Rotary tables may follow the `lengths`.
        """
        inputs = [*map(self.narrow, parts), "", ""][:3]
        past = [
            self.input(f"past.{index}.{part}", self.attention_type, "batch", key_heads, "past", size) for part in "kv"
        ]
        attended, *present = self.node(
            "GroupQueryAttention", 3, *inputs, *past, *lengths,
            num_heads=heads, kv_num_heads=key_heads, domain=RUNTIME_DOMAIN, **options,
        )  # fmt: skip
        for part, value in zip("kv", present, strict=True):
            self.output(f"present.{index}.{part}", value, self.attention_type)
        return self.widen(attended)

    def linear(self, x: str, weight: Array, bias: Array | None = None, int8: str = "turned") -> str:
        """`x @ weight.T + bias`. In an int8 graph, `int8` picks the scheme: turned, rows, blocks or none."""
        if self.precision == "fp16":
            y = self.widen(self.op("MatMul", self.narrow(x), weight.T.astype(np.float16)))
        elif self.precision == "fp32" or int8 == "none":
            y = self.op("MatMul", x, weight.T)
        elif int8 == "blocks":
            y = self._blockwise(x, weight)
        elif int8 == "rows":
            y = self._rowwise(*self._round(x), weight, 127, np.uint8(128))
        else:
            y = self._turned(x, weight)
        return y if bias is None else self.op("Add", y, bias)

    def _turned(self, x: str, weight: Array) -> str:
        """The fastest product over many tokens, and more exact than plain rows.

        Both sides are first turned by a Hadamard matrix, as in QuaRot, which spreads the few huge channels that
        would leave no levels for the rest. Weights have 7 bits, because with 8 the signed AVX2 kernel saturates.
        """
        size = math.gcd(weight.shape[1], WIDE_TURN if weight.shape[1] > 2 * weight.shape[0] else TURN)
        signs = np.random.default_rng(0).choice([-1, 1], (size, 1))
        turn = (hadamard(size) * signs / size**0.5).astype(np.float32)
        if (x, size) not in self._rounded:  # the query, key and value share it
            turned = self.op("MatMul", self.op("Reshape", x, [-1, size]), turn)
            self._rounded[x, size] = self._round(self.op("Reshape", turned, self.op("Shape", x)))
        weight = (weight.reshape(-1, size) @ turn).reshape(weight.shape)
        return self._rowwise(*self._rounded[x, size], weight, 63, np.int8(0))

    def _round(self, x: str) -> tuple[str, str]:
        """Each token's levels, and the value of the highest."""
        peak = self.op("Max", self.op("ReduceMax", self.op("Abs", x), [-1]), np.float32(1e-12))
        return self.op("QuantizeLinear", self.op("Div", x, peak), STEP, ZERO), peak

    def _rowwise(self, levels: str, peak: str, weight: Array, largest: int, weight_zero: np.int8 | np.uint8) -> str:
        """One scale per token and per output. A token's result does not depend on the rest of its batch."""
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / largest
        packed = (np.rint(weight / scale[:, None]) + weight_zero).astype(weight_zero.dtype).T
        y = self.op("MatMulIntegerToFloat", levels, packed, STEP, scale, ZERO, weight_zero, domain=RUNTIME_DOMAIN)
        return self.op("Mul", y, peak)

    def _blockwise(self, x: str, weight: Array) -> str:
        """One scale per block of inputs: slower over many tokens, but an outlier spoils only its block."""
        outputs, inputs = weight.shape
        blocks = weight.reshape(outputs, -1, BLOCK_SIZE)
        scale = np.maximum(np.abs(blocks).max(axis=2), 1e-12) / 127
        packed = (np.rint(blocks / scale[..., None]) + 128).astype(np.uint8)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK_SIZE}
        return self.op("MatMulNBits", x, packed, scale, accuracy_level=4, domain=RUNTIME_DOMAIN, **shape)

    def save(self, path: Path) -> None:
        """Weights go in a file of their own, which the runtime maps and which may pass 2 GB."""
        onnx.save(self.model, path, save_as_external_data=True, location=f"{path.stem}.weights")
        shutil.copymode(path, path.with_suffix(".weights"))  # which onnx makes private, and a cache may be shared


def _written(array: Array, name: str, file: BinaryIO) -> TensorProto:
    file.write(bytes(-file.tell() % PAGE_BYTES))
    tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in {"location": Path(file.name).name, "offset": file.tell(), "length": array.nbytes}.items():
        tensor.external_data.add(key=key, value=str(value))
    file.write(array.data)
    return tensor
