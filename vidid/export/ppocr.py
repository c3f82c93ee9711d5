"""PP-OCR's detector, which is ONNX already, with its negligible weights set to zero.

It has 255,000 subnormal ones, which triple its time on Intel processors. The runtime's own option for them would
change the arithmetic of the caller's thread, and would miss our other threads.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx

NEGLIGIBLE = 1e-20
"""A weight whose products may be subnormal, and are far too small to change a sum."""


def export(source: Path, target: Path, _precision: str) -> dict[str, Any]:
    model = onnx.load(source)
    for tensor in model.graph.initializer:
        weights = onnx.numpy_helper.to_array(tensor)
        if weights.dtype == np.float32:
            tensor.CopyFrom(onnx.numpy_helper.from_array(np.where(abs(weights) < NEGLIGIBLE, 0, weights), tensor.name))
    onnx.save(model, target / "finder.onnx")
    return {}
