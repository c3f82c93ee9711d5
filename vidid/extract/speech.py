"""When someone is speaking, from the subtitles and from the sound."""

import re
from collections.abc import Iterable, Sequence

from vidid.intervals import Interval, complement, union
from vidid.records import Cue, Speech

ONSET, RELEASE = 0.5, 0.3
"""Speech starts above the first probability and ends below the second, so that it does not flicker."""
MIN_SPEECH_SECONDS = 0.15
"""Shorter bursts are clicks and bangs."""
BREATH_SECONDS = 0.3
"""A pause no longer than this is part of the utterance."""

SOUND_CAPTION = re.compile(r"\[[^\]]*\]|\([^)]*\)|[♪♫][^♪♫]*[♪♫]|[♪♫].*|^\*[^*]*\*$")
SPEAKER_TAG = re.compile(r"^[-–>\s]*([A-Z][\w.'’ -]{0,24}):(?=\s|$)", re.MULTILINE)


def is_dialogue(text: str) -> bool:
    """False for a cue that only names a sound: "[door slams]", "♪"."""
    return any(map(str.isalnum, SPEAKER_TAG.sub("", SOUND_CAPTION.sub("", text))))


def voiced(probabilities: Iterable[float], window_seconds: float) -> list[Interval]:
    """The stretches of speech in a run of per-window probabilities."""
    runs: list[Interval] = []
    speaking = False
    for index, probability in enumerate(probabilities):
        was_speaking, speaking = speaking, probability >= (RELEASE if speaking else ONSET)
        if speaking:
            start = runs.pop()[0] if was_speaking else index * window_seconds
            runs.append((start, (index + 1) * window_seconds))
    return [(round(a, 3), round(b, 3)) for a, b in union(runs, BREATH_SECONDS) if b - a >= MIN_SPEECH_SECONDS]


def speech(cues: Sequence[Cue], heard: Sequence[Interval]) -> list[Speech]:
    """Every cue of dialogue, and whatever was heard outside them."""
    spoken = [
        Speech(cue.start, cue.end, cue.text, number, "subtitles")
        for number, cue in enumerate(cues)
        if is_dialogue(cue.text) and cue.end > 0
    ]
    end = heard[-1][1] if heard else 0.0
    accounted_for = [(each.start, each.end) for each in spoken] + complement(heard, (0.0, end))
    spoken += [Speech(a, b, None, None, "sound") for a, b in complement(accounted_for, (0.0, end))]
    return sorted(spoken, key=lambda each: (each.start, each.end))
