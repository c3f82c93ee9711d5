"""Cutting speech into pieces at its pauses, and packing those into the windows that Whisper hears."""

from collections.abc import Iterator, Sequence

from scipy.ndimage import uniform_filter1d

from vidid.intervals import Interval, total, union
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.models.whisper import WINDOW_SECONDS
from vidid.speech.recording import Recording

MARGIN_SECONDS = 0.5
"""Heard before and after each stretch of speech, since the detector clips soft beginnings and ends."""
SHORTEST_PIECE_SECONDS, LONGEST_PIECE_SECONDS = 1.5, 7.0
"""A piece has one language, so it is about a sentence."""
PAUSE_SECONDS = 0.25
"""The quiet is measured over this long, so that the stop in a word does not pass for a pause."""
SCENE_PAUSE_SECONDS = 30.0
"""Speech after a longer pause starts a new window: Whisper drops what does not follow from what came before."""


def with_margins(voiced: Sequence[Interval]) -> list[Interval]:
    return union((round(max(0.0, start - MARGIN_SECONDS), 3), round(end + MARGIN_SECONDS, 3)) for start, end in voiced)


def pieces(spans: Sequence[Interval], sound: Recording) -> Iterator[Interval]:
    for start, end in spans:
        while end - start > LONGEST_PIECE_SECONDS:
            latest = min(start + LONGEST_PIECE_SECONDS, end - SHORTEST_PIECE_SECONDS)
            cut = _quietest(sound, (start + SHORTEST_PIECE_SECONDS, latest))
            yield start, cut
            start = cut
        yield start, end


def windows(in_order: Sequence[Interval]) -> list[list[Interval]]:
    """The pieces, without the silences between them, in as few windows as will hold them."""
    packed: list[list[Interval]] = []
    for piece in in_order:
        follows = bool(packed) and piece[0] - packed[-1][-1][1] < SCENE_PAUSE_SECONDS
        if follows and total([*packed[-1], piece]) <= WINDOW_SECONDS:
            packed[-1].append(piece)
        else:
            packed.append([piece])
    return packed


def _quietest(sound: Recording, within: Interval) -> float:
    power = uniform_filter1d(sound[within] ** 2, round(PAUSE_SECONDS * SAMPLE_RATE), mode="constant", cval=1.0)
    return round(within[0] + int(power.argmin()) / SAMPLE_RATE, 3)
