"""Which subtitles are dialogue, and their joining with what was heard."""

import re
from collections.abc import Sequence

from vidid.intervals import Interval, complement
from vidid.records import Cue, Speech

SOUND_CAPTION = re.compile(r"\[[^\]]*\]|\([^)]*\)|[♪♫][^♪♫]*[♪♫]|[♪♫].*|^\*[^*]*\*$")
SPEAKER_TAG = re.compile(r"^[-–>\s]*([A-Z][\w.'’ -]{0,24}):(?=\s|$)", re.MULTILINE)


def is_dialogue(text: str) -> bool:
    """False for a cue that only names a sound: "[door slams]", "♪"."""
    return any(map(str.isalnum, SPEAKER_TAG.sub("", SOUND_CAPTION.sub("", text))))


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
