"""Speakers' labels.

DCMP's Captioning Key has a name in parentheses, on a line of its own above the words. A meeting's transcript has
whatever each person called their account, and a colon, before every cue.
"""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from vidid.records import Cue
from vidid.speech.cues import NO_SPEAKER, SPEAKER_TAG, is_dialogue

LABEL = re.compile(r"\((.+)\)\n")
NAMELESS = re.compile(r"speaker ?(\d+)", re.IGNORECASE)
ACCOUNT = re.compile(r"(?![-–>])([^:\n]{1,64}): +(?=\S)")
ACCOUNT_WORDS = 6
PRONOUNS = re.compile(r"\s*[(\[]\s*[^\W\d]+(?:\s*/\s*[^\W\d]+)+\s*[)\]]")
"""Such as "(she/her)", which is no part of a name."""


def with_label(text: str, speaker: str) -> str:
    """`speaker` is a name, or an id such as SPEAKER1."""
    nameless = NAMELESS.fullmatch(speaker)
    name = f"Speaker {nameless[1]}" if nameless else speaker[:1].upper() + speaker[1:]
    return f"({name})\n{text}"


def without_label(text: str) -> str:
    label = LABEL.match(text)
    return text[label.end() :] if label else text


def spoken_text(text: str) -> str:
    """Without its label and its sounds in square brackets."""
    return re.sub(r"\[[^\]]*\]", " ", without_label(text))


def read_labels(cues: Sequence[Cue], is_ours: bool) -> list[Cue]:
    """Each label leaves the text, and becomes the speaker of the dialogue up to the next.

    In captions that vidid wrote, the labels are what the user has corrected. They outrank WebVTT's unseen voices.
    """
    if not _has_labels(cues, is_ours):
        return [replace(cue, speaker=cue.speaker and PRONOUNS.sub("", cue.speaker)) for cue in _read_accounts(cues)]
    found = []
    speaker = None
    for cue in cues:
        if not is_dialogue(cue.text):
            found.append(cue)
        elif name := _name_in(cue, is_ours):
            speaker = name
            found.append(replace(cue, text=without_label(cue.text), speaker=speaker))
        else:
            if LABEL.match(cue.text):  # "(narrator)" or "(laughing)": it may be someone else, so no name goes on
                speaker = None
            voice = None if NAMELESS.fullmatch(cue.speaker or "") else cue.speaker
            found.append(replace(cue, speaker=None if SPEAKER_TAG.match(cue.text) else speaker or voice))
    return found


def _read_accounts(cues: Sequence[Cue]) -> list[Cue]:
    """ "jsmith:" is a speaker only in a file where most cues open with a name. Plain names need no such help."""
    openings = [None if cue.speaker else ACCOUNT.match(cue.text) for cue in cues]
    counts = Counter(opening[1] for opening in openings if opening)
    named = sum(count for label, count in counts.items() if _may_be_name(label))
    if named <= max(1, len(cues) / 2) or all(SPEAKER_TAG.fullmatch(f"{label}:") for label in counts):
        return list(cues)
    return [
        replace(cue, text=cue.text[opening.end() :], speaker=opening[1].strip())
        if opening and (_may_be_name(opening[1]) or counts[opening[1]] > 1)
        else cue
        for cue, opening in zip(cues, openings, strict=True)
    ]


def _may_be_name(label: str) -> bool:
    words = PRONOUNS.sub("", label).lower().split()
    return len(words) <= ACCOUNT_WORDS and set(words).isdisjoint(NO_SPEAKER.split())


def _has_labels(cues: Sequence[Cue], is_ours: bool) -> bool:
    """Some subtitles have sounds that look the same: "(Laughter)". Those stand alone too, and seldom come first."""
    if any(re.fullmatch(r"\([^a-z][^)]*\)", cue.text) for cue in cues):
        return False
    first = next((cue for cue in cues if is_dialogue(cue.text)), None)
    return is_ours or bool(first and _name_in(first, is_ours))


def _name_in(cue: Cue, is_ours: bool) -> str | None:
    """Sounds are written "(laughing)", and in others' subtitles also "(LAUGHING)"."""
    label = LABEL.match(cue.text)
    if not label or label[1][0].islower():
        return None
    if nameless := NAMELESS.fullmatch(label[1]):
        return f"SPEAKER{nameless[1]}"
    return label[1] if is_ours or not label[1].isupper() else None
