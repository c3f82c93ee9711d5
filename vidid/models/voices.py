"""What tells one voice from another: GE2E (Wan et al. 2018), or a user's network for 16 kHz sound or mels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vidid.errors import ModelError
from vidid.models.batching import RowNetwork
from vidid.models.spectrum import kaldi_log_mel, mel_power
from vidid.shipped import shipped
from vidid.vectors import Vectors, unit

LEVEL = 10 ** (-30 / 20)
"""The loudness that GE2E was trained on."""


class VoiceEncoder:
    def __init__(self, path: Path, device: str) -> None:
        self._network = RowNetwork(path, device)
        self._is_ours = path == shipped("ge2e.onnx")
        self._input = self._network.input
        if len(self._input.shape) != 2 and not isinstance(self._input.shape[-1], int):
            raise ModelError(f"{path}: no voice encoder, which takes (batch, samples) or (batch, frames, bands)")

    def __call__(self, clips: Sequence[Vectors]) -> Vectors:
        """The clips are of one length."""
        rows = np.stack([each * LEVEL / (each.std() + 1e-6) for each in clips]).astype(np.float32)
        if self._is_ours:
            rows = np.stack([mel_power(row, self._input.shape[-1]) for row in rows])
        elif len(self._input.shape) == 3:  # as WeSpeaker's networks take it, its ECAPA among them
            rows = np.stack([kaldi_log_mel(row, self._input.shape[-1]) for row in rows])
            rows -= rows.mean(axis=1, keepdims=True)
        return unit(self._network(rows).reshape(len(rows), -1) + np.float32(1e-9))
