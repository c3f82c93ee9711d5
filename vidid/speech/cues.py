"""Which subtitles are dialogue, and their joining with what was heard."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from vidid.intervals import Interval, complement, spans, touching
from vidid.records import Cue, Speech
from vidid.speech.sync import run_end_to_end

SOUND_CAPTION = re.compile(r"\[[^\]]*\]|\([^)]*\)|[♪♫][^♪♫]*[♪♫]|[♪♫].*|^\*[^*]*\*$")
NO_SPEAKER = """a all and are be here i is it just listen look my no note now of one question remember so that the there
this to wait warning was we well what yes you your answer"""
NAME_WORD = rf"(?!(?i:{'|'.join(NO_SPEAKER.split())})\b(?![.-]))[A-ZÀ-Þ\d#][\w.'’-]*"
SPEAKER_TAG = re.compile(
    rf"^[-–>\s]*(?=\D)((?:THE )?{NAME_WORD}(?: (?:on |ON )?{NAME_WORD}){{0,2}}) *:(?=\s|$)", re.MULTILINE
)
"""Up to three words, each with a capital, and none of those with which a sentence leads up to a colon."""
LINGER_SECONDS, SLOW_LETTER_SECONDS = 30.0, 0.2
"""Dialogue that stays this much longer than the slowest speaker needs for it has a wrong end, such as 09:59:59."""
SHORTEST_SECONDS, LETTER_SECONDS = 2.0, 1 / 12
"""It is then shown for as long as it takes to read."""


def is_dialogue(text: str) -> bool:
    """False for a cue that only names a sound: "[door slams]", "♪"."""
    return any(map(str.isalnum, SPEAKER_TAG.sub("", SOUND_CAPTION.sub("", text))))


def tag_of(text: str, speaker: str | None) -> re.Match[str] | None:
    """The name that opens a cue. Where the file has said who speaks, "Agenda:" is only the first word."""
    tag = SPEAKER_TAG.match(text)
    if tag is None or speaker is None or re.fullmatch(r"SPEAKER\d+", speaker):
        return tag
    return tag if tag[1].isupper() or tag.start(1) > 0 or tag[1].lower() in speaker.lower() else None


def without_overruns(cues: Sequence[Cue]) -> list[Cue]:
    """A cue that never ends would leave no gap for any description."""
    return [
        replace(cue, end=round(cue.start + max(SHORTEST_SECONDS, len(cue.text) * LETTER_SECONDS), 3))
        if cue.end - cue.start > LINGER_SECONDS + len(cue.text) * SLOW_LETTER_SECONDS and is_dialogue(cue.text)
        else cue
        for cue in cues
    ]


def speech(cues: Sequence[Cue], heard: Sequence[Interval], duration: float = 0.0) -> list[Speech]:
    """Every cue of dialogue, and whatever was heard outside them.

    Subtitles that never pause also quote the titles and credits, so of those only the ones with a voice are speech.
    That needs a voice in most of them, as singing may go unheard.
    """
    spoken = [
        Speech(cue.start, cue.end, cue.text, number, "subtitles")
        for number, cue in enumerate(cues)
        if is_dialogue(cue.text) and cue.end > 0
    ]
    voiced = [line for line in spoken if touching(heard, (line.start, line.end))]
    if run_end_to_end(spans(spoken), duration) and len(voiced) > len(spoken) / 2:
        spoken = voiced
    end = heard[-1][1] if heard else 0.0
    accounted_for = [(each.start, each.end) for each in spoken] + complement(heard, (0.0, end))
    spoken += [Speech(a, b, None, None, "sound") for a, b in complement(accounted_for, (0.0, end))]
    return sorted(spoken, key=lambda each: (each.start, each.end))
