"""The sizes of Qwen3-VL, and what each asks of a machine."""

import math
from dataclasses import dataclass

from vidid.models import hardware
from vidid.models.cache import Export
from vidid.models.registry import QWEN
from vidid.settings import THROUGH_ONNX

WEIGHT_BYTES = {"cpu": 1, "cuda": 2}
CHECKPOINT_BYTES = 2
"""For each parameter: as it runs, and as it is downloaded."""
OTHER_BYTES = {"cpu": 5e9, "cuda": 6.5e9}
"""Of memory, beside the weights: one request's cache and activations, vidid's other networks, and the system."""
PACE_ON_TWO_CORES = 1.8
"""Seconds of work for a second of film, for each billion parameters, by `benchmarks/strong_describer.py`."""


@dataclass(frozen=True)
class Size:
    checkpoint: str
    parameters: float

    @property
    def describer(self) -> str:
        return f"{THROUGH_ONNX}{self.checkpoint}"

    def export(self, device: str) -> Export:
        export = QWEN.export(self.describer, device)
        assert export
        return export

    def memory(self, device: str) -> float:
        return self.parameters * WEIGHT_BYTES[device] + OTHER_BYTES[device]

    def disk(self, device: str) -> float:
        return self.parameters * (CHECKPOINT_BYTES + WEIGHT_BYTES[device] + 0.5)  # the half is for the token table

    def pace_on_cpu(self) -> float:
        """A guess, before it has run here. Writing waits for memory, so more cores help less than in proportion."""
        return PACE_ON_TWO_CORES * self.parameters / 1e9 / math.sqrt(hardware.working_cores() / 2)


SIZES = [
    Size("Qwen/Qwen3-VL-8B-Instruct", 8.8e9),
    Size("Qwen/Qwen3-VL-4B-Instruct", 4.4e9),
    Size("Qwen/Qwen3-VL-2B-Instruct", 2.1e9),
]
"""The largest first."""
