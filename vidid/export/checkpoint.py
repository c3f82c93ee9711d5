"""A Hugging Face checkpoint folder, read one tensor at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, in which larger checkpoints are saved)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

PART_ROWS = 16_384
"""Of a table of tokens, in memory at once."""


class Checkpoint:
    """A file is opened anew for each tensor: while it is open, all that has been read of it counts as memory in use."""

    def __init__(self, folder: Path, model_type: str) -> None:
        self.folder = folder
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        found = self.config.get("model_type")
        if found != model_type:
            raise ValueError(f"it is a {found} checkpoint, and this job needs a {model_type} one")
        shards = sorted(folder.glob("*.safetensors"))
        if not shards:
            raise ValueError("it has no .safetensors weights")
        self._shard_of = {name: shard for shard in shards for name in safe_open(shard, "numpy").keys()}  # noqa: SIM118

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        return safe_open(self._shard_of[name], "numpy").get_tensor(name).astype(np.float32)

    def __contains__(self, name: str) -> bool:
        return name in self._shard_of

    def in_parts(self, name: str) -> Iterator[NDArray[np.float32]]:
        """A matrix, some rows at a time."""
        count = safe_open(self._shard_of[name], "numpy").get_slice(name).get_shape()[0]
        for start in range(0, count, PART_ROWS):
            matrix = safe_open(self._shard_of[name], "numpy").get_slice(name)
            yield matrix[start : min(start + PART_ROWS, count)].astype(np.float32)

    def affine(self, prefix: str) -> tuple[NDArray[np.float32], NDArray[np.float32] | None]:
        """A linear layer's weight, and its bias if it has one."""
        bias = f"{prefix}.bias"
        return self[f"{prefix}.weight"], self[bias] if bias in self._shard_of else None
