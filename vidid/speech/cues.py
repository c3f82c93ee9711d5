"""Which subtitles are dialogue, and their joining with what was heard."""

import re
from collections.abc import Sequence

from vidid.intervals import Interval, complement
from vidid.records import Cue, Speech

SOUND_CAPTION = re.compile(r"\[[^\]]*\]|\([^)]*\)|[♪♫][^♪♫]*[♪♫]|[♪♫].*|^\*[^*]*\*$")
NO_SPEAKER = """a all and are be here i is it just listen look my no note now of one question remember so that the there
this to wait warning was we well what yes you your answer"""
NAME_WORD = rf"(?!(?i:{'|'.join(NO_SPEAKER.split())})\b(?![.-]))[A-ZÀ-Þ\d#][\w.'’-]*"
SPEAKER_TAG = re.compile(
    rf"^[-–>\s]*(?=\D)((?:THE )?{NAME_WORD}(?: (?:on |ON )?{NAME_WORD}){{0,2}}) *:(?=\s|$)", re.MULTILINE
)
"""Up to three words, each with a capital, and none of those with which a sentence leads up to a colon."""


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
