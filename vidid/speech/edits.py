"""Applying the user's changes to who speaks and what they say."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from vidid.records import SpeechEdit, Utterance
from vidid.speech.captions import spread

ANCHORS = 20
"""A speaker is found again by this many of their longest utterances."""


def moments(utterances: Sequence[Utterance]) -> list[float]:
    longest = sorted(utterances, key=lambda each: each.start - each.end)[:ANCHORS]
    return sorted(round((each.start + each.end) / 2, 3) for each in longest)


def apply_edits(
    heard: Sequence[Utterance], edits: Sequence[SpeechEdit]
) -> tuple[list[Utterance], dict[str, str | None]]:
    """The utterances, and the names that the user gave. A rewording does not outlast new subtitles' own words."""
    utterances, names = [replace(each) for each in heard], {}
    count = max((int(each.speaker.removeprefix("SPEAKER")) for each in heard), default=0)

    def at(times: Sequence[float]) -> list[Utterance]:
        around = ([each for each in utterances if each.start <= time <= each.end] for time in times)
        return [
            min(own, key=lambda x: abs(x.start + x.end - 2 * time))
            for own, time in zip(around, times, strict=True)
            if own
        ]

    def who(times: Sequence[float]) -> str | None:
        return next((speaker for speaker, _ in Counter(each.speaker for each in at(times)).most_common(1)), None)

    for edit in edits:
        if (speaker := who(edit.times)) is None:
            continue
        if edit.verb == "name":
            names[speaker] = edit.text
        elif edit.verb == "reword":
            for each in (each for each in at(edit.times) if each.text == edit.was):
                each.text, each.confidence = edit.text or "", 1.0
                if edit.text == edit.was:  # the user has found the words right
                    each.words = [replace(word, confidence=1.0) for word in each.words]
                else:
                    each.words = spread(each.text, each.start, each.end)
        else:
            kept = who(edit.speaker) or f"SPEAKER{(count := count + 1)}"
            for each in at(edit.times) if edit.verb == "assign" else [x for x in utterances if x.speaker == speaker]:
                each.speaker = kept
            if edit.verb == "merge" and speaker in names:
                names.setdefault(kept, names[speaker])
    return [each for each in utterances if each.text], names
