"""Bringing high dynamic range down to the ordinary pictures that the networks know."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

PQ, HLG = 16, 18
"""Transfer characteristics, as H.273 numbers them."""
WHITE_NITS = 203
"""The white of a sheet of paper, after BT.2408."""
KNEE = 0.75
"""Of that white. Brighter light is pressed into what is left."""
TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32)
LEVELS, HEADROOM = 16_383, 4


def ordinary(rgb48: NDArray[np.uint16], transfer: int) -> NDArray[np.uint8]:
    """From BT.2020 to BT.709."""
    light = _light(transfer)[rgb48] @ TO_BT709.T
    return _shown()[(light * (LEVELS / HEADROOM)).clip(0, LEVELS).astype(np.uint16)]


@cache
def _light(transfer: int) -> NDArray[np.float32]:
    """BT.2100's display light for each 16-bit signal, with white at 1. HLG's display is of 1,000 nits."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    return (nits / WHITE_NITS).astype(np.float32)


@cache
def _shown() -> NDArray[np.uint8]:
    light = np.linspace(0, HEADROOM, LEVELS + 1)
    pressed = np.where(light < KNEE, light, KNEE + (1 - KNEE) * np.tanh((light - KNEE) / (1 - KNEE)))
    return np.rint(255 * pressed ** (1 / 2.4)).astype(np.uint8)
