"""Captions as a viewer gets them: with the user's corrections, a label at each change of speaker, and the sounds."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from vidid.intervals import Interval, complement, spans, union
from vidid.records import Cue, Person, Sound, Speaker, Utterance
from vidid.speech.captions import as_cues, within_limits, wrapped
from vidid.speech.cues import SOUND_CAPTION, SPEAKER_TAG, is_dialogue
from vidid.speech.labels import LABEL, NAMELESS, with_label
from vidid.speech.subtitled import parts_of

SOUND_SECONDS = (2.0, 5.0)
"""A sound's cue needs this much room between the words, and stays no longer than this."""
SAME_SOUND_SECONDS = 15.0
"""A sound that comes back within this time is not announced again."""
DASH = re.compile(r"[-–>]+\s*")


@dataclass(frozen=True)
class Voice:
    name: str
    named_from: float = 0.0
    """DCMP names nobody before the film does."""
    given_to: Literal["voice", "person"] | None = None
    """What the user gave the name to, if it is theirs. That a voice is a person's is only a model's guess."""


Voices = dict[str, Voice]
"""Those that have a name, by speaker id."""
History = dict[Interval, deque[tuple[Utterance, Utterance | None]]]
"""By its times, which no edit changes: each utterance as it was, and as it is unless it was deleted."""


def named_voices(speakers: Sequence[Speaker], people: Sequence[Person], given: Collection[str | None]) -> Voices:
    """`given` are the names that the user gave to speakers."""
    by_id = {person.id: person for person in people}
    voices = {}
    for speaker in speakers:
        if not speaker.name or NAMELESS.fullmatch(speaker.name):
            continue
        person = by_id.get(speaker.person or "")
        if speaker.name in given:
            voice = Voice(speaker.name, given_to="voice")
        elif person and person.name == speaker.name:
            voice = Voice(speaker.name, person.named_from or 0.0, "person" if person.name_source == "user" else None)
        else:
            voice = Voice(speaker.name)
        voices[speaker.id] = voice
    return voices


def from_transcript(utterances: Sequence[Utterance], voices: Voices, sounds: Sequence[Sound]) -> list[Cue]:
    cues = [replace(cue, speaker=_called(cue.speaker, cue, voices)) for cue in as_cues(utterances, {})]
    return _with_sounds(_labelled(cues), sounds)


def from_subtitles(
    subtitles: Sequence[Cue],
    heard: Sequence[Utterance],
    edited: Sequence[Utterance],
    voices: Voices,
    sounds: Sequence[Sound],
    is_corrected: bool,
) -> list[Cue]:
    """They keep their times, lines and marks. `heard` is their transcript before the user's edits.

    The models add speakers only if the subtitles name none, and sounds only if they have none. To captions that the
    user has corrected they add neither, or what was taken out would return.
    """
    history = _history(heard, edited)
    has_users_speakers = any(voice.given_to for voice in voices.values())
    has_own_speakers = any(cue.speaker or _names_speaker(cue.text) for cue in subtitles)
    goes_by_voice = has_users_speakers or not (is_corrected or has_own_speakers)
    cues = []
    for cue in subtitles:
        texts = []
        speaker = cue.speaker
        is_reworded = False
        for span, text in parts_of(cue.text, (cue.start, cue.end)):
            if not (is_dialogue(text) and history[span]):
                texts.append(text)
                continue
            before, now = history[span].popleft()
            if now is None:
                continue
            is_reassigned = now.speaker != before.speaker
            if not texts and (is_reassigned or _outranks(voices.get(now.speaker), cue.speaker, goes_by_voice)):
                speaker = _called(now.speaker, cue, voices)
            texts.append(_reworded(text, before.text, now.text))
            is_reworded |= now.text != before.text
        if texts and cue.end > 0:
            shown = Cue(cue.start, cue.end, "\n".join(texts).replace("\u2060", ""), speaker)
            cues += within_limits(shown) if is_reworded else [shown]
    lines = (line for cue in subtitles for line in cue.text.splitlines())
    has_own_sounds = any(SOUND_CAPTION.search(line) and not is_dialogue(line) for line in lines)
    return _with_sounds(_labelled(cues), [] if is_corrected or has_own_sounds else sounds)


def _history(heard: Sequence[Utterance], edited: Sequence[Utterance]) -> History:
    left: dict[Interval, deque[Utterance]] = defaultdict(deque)
    for said in edited:
        left[said.start, said.end].append(said)
    history: History = defaultdict(deque)
    for said in heard:
        span = (said.start, said.end)
        history[span].append((said, left[span].popleft() if left[span] else None))
    return history


def _outranks(voice: Voice | None, own: str | None, goes_by_voice: bool) -> bool:
    """Whether the voice says who speaks, in place of the subtitle's `own` speaker."""
    if own is None:
        return goes_by_voice
    given_to = voice.given_to if voice else None
    return given_to == "voice" or (given_to == "person" and bool(NAMELESS.fullmatch(own)))


def _reworded(text: str, before: str, now: str) -> str:
    """The transcript has only the words, so the subtitle's dash, name and sounds are kept around the new ones."""
    if now == before:
        return text
    flat = " ".join(text.split())
    head, found, tail = flat.rpartition(before)
    if not found:  # a sound stands among the words
        mark = SPEAKER_TAG.match(flat) or DASH.match(flat)
        head = " ".join([mark[0] if mark else "", *SOUND_CAPTION.findall(flat), ""])
        tail = ""
    return wrapped(f"{head}{now}{tail}")


def _called(speaker: str | None, cue: Cue, voices: Voices) -> str | None:
    voice = voices.get(speaker or "")
    return voice.name if voice and voice.named_from <= cue.end else speaker or None


def _names_speaker(text: str) -> bool:
    return bool(SPEAKER_TAG.search(text) or LABEL.match(text) or text.startswith(">>"))


def _labelled(cues: Sequence[Cue]) -> list[Cue]:
    """A lone voice without a name needs no label. Nor does a cue that shows the change in a way of its own."""
    speakers = {cue.speaker for cue in cues if cue.speaker}
    if len(speakers) == 1 and NAMELESS.fullmatch(speakers.pop()):
        return list(cues)
    labelled = []
    last = None
    for cue in cues:
        text = cue.text
        if any(map(DASH.match, text.splitlines())):
            last = None
        elif is_dialogue(text):
            if cue.speaker and cue.speaker != last and not _names_speaker(text):
                text = with_label(text, cue.speaker)
            last = cue.speaker
        labelled.append(replace(cue, text=text))
    return labelled


def _with_sounds(cues: Sequence[Cue], sounds: Sequence[Sound]) -> list[Cue]:
    """Each sound is announced once, in the first room that the words leave while it is heard."""
    shortest, longest = SOUND_SECONDS
    shown = list(cues)
    for kind in dict.fromkeys(sound.kind for sound in sounds):
        heard = spans(sound for sound in sounds if sound.kind == kind)
        for first, last in union(heard, bridge=SAME_SOUND_SECONDS):
            taken = spans(shown) + complement(heard, (first, last))
            rooms = [(start, end) for start, end in complement(taken, (first, last)) if end - start >= shortest]
            shown += [Cue(start, min(end, start + longest), f"[{kind}]") for start, end in rooms[:1]]
    return sorted(shown, key=lambda cue: cue.start)
