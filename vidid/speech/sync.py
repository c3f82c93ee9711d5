"""Noticing subtitles that are out of step with the sound, or are another film's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidid.intervals import Interval, total, union

STEP_SECONDS = 0.1
MIN_SECONDS = 8.0
"""With less than this of cues, or of speech heard, nothing is plain."""
FITS, UNRELATED, GAIN = 0.4, 0.1, 0.15
"""Correlations of cues with speech: of a fit, of no relation, and what a shift must add."""
MIN_SHIFT_SECONDS = 1.0
FULL_SHARE = 0.93
"""Cues that would fill this much of the film say nothing of when its speech is."""


@dataclass(frozen=True)
class OutOfSync:
    shift: float | None
    """Seconds to add to the cues' times, if any number would make them fit."""


def check_sync(cues: Sequence[Interval], heard: Sequence[Interval], duration: float) -> OutOfSync | None:
    if cues and duration and sum(start > duration for start, _ in cues) > len(cues) / 2:
        return _by_sound(cues, heard, duration) or OutOfSync(None)
    return _by_sound(cues, heard, duration)


def run_end_to_end(cues: Sequence[Interval], duration: float) -> bool:
    return FULL_SHARE * duration < total(union(cues)) < duration / FULL_SHARE


def _by_sound(cues: Sequence[Interval], heard: Sequence[Interval], duration: float) -> OutOfSync | None:
    if min(sum(end - start for start, end in each) for each in (cues, heard)) < MIN_SECONDS:
        return None
    if run_end_to_end(cues, duration):
        return None
    steps = round(max(duration, heard[-1][1]) / STEP_SECONDS) + 1
    reach = steps + min(round(max(end for _, end in cues) / STEP_SECONDS), 24 * 36_000)
    written, sounded = _raster(cues, reach), _raster(heard, steps)
    spread, sounded = float(sounded.std()), sounded - sounded.mean()
    share = min(0.9, written.sum() / steps)
    if spread < 0.25:  # speech from end to end fits anything
        return None
    size = reach + steps
    # Entry k is the correlation with the cues k steps later; those for earlier are counted from the end.
    fits = np.fft.irfft(np.fft.rfft(sounded, size) * np.fft.rfft(written, size).conj(), size)
    fits /= steps * spread * np.sqrt(share * (1 - share)) + 1e-9
    best = int(fits.argmax())
    shift = STEP_SECONDS * (best if best < steps else best - size)
    if abs(shift) >= MIN_SHIFT_SECONDS and fits[best] >= max(FITS, fits[0] + GAIN):
        return OutOfSync(round(shift, 1))
    return OutOfSync(None) if fits[0] < UNRELATED else None


def _raster(spans: Sequence[Interval], steps: int) -> np.ndarray:
    raster = np.zeros(steps)
    for start, end in spans:
        raster[round(start / STEP_SECONDS) : round(end / STEP_SECONDS)] = 1
    return raster
