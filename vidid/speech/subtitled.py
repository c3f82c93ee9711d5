"""Who says each subtitle: the speaker whom it names, or else the voice that is heard during it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from vidid.intervals import Interval, touching
from vidid.records import Cue, Speech, Turn, Utterance
from vidid.speech.captions import spread
from vidid.speech.cues import SOUND_CAPTION, SPEAKER_TAG, tag_of
from vidid.speech.speakers import speaker_during


def worth_hearing(voiced: Sequence[Interval], worded: Sequence[Interval]) -> list[Interval]:
    """Cries and grunts would each pass for another voice."""
    return [span for span in voiced if touching(worded, span)]


def tagged(text: str, cue: Cue) -> str | None:
    name = tag[1] if (tag := tag_of(text, cue.speaker)) else cue.speaker
    return name.title() if name and name.isupper() and not re.fullmatch(r"SPEAKER\d+", name) else name


def parts_of(text: str, span: Interval) -> Iterator[tuple[Interval, str]]:
    """A cue whose lines begin with dashes or names is several, which share its time."""
    done = 0
    for part in re.split(r"\n(?=[-–>]\s*\S|[A-Z][\w.' -]{0,24}:\s)", text):
        start, end = (round(span[0] + (span[1] - span[0]) * min(1, k / len(text)), 3) for k in (done, done + len(part)))
        yield (start, end), part
        done += len(part) + 1


def subtitled(spoken: Sequence[Speech], cues: Sequence[Cue], turns: Sequence[Turn]) -> list[Utterance]:
    """A voice that mostly has one name has it throughout."""
    parts = []
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for each in spoken:
        cue = cues[each.cue or 0]
        for (start, end), part in parts_of(each.text or "", (each.start, each.end)):
            own = cue if start == each.start else replace(cue, speaker=None)
            voice = speaker_during((start, end), turns) or ""
            name = tagged(part, own) or tagged("", cue)
            votes[voice].update([name] if name else [])
            is_first_word = SPEAKER_TAG.match(part) and not tag_of(part, own.speaker)
            words = part if is_first_word else SPEAKER_TAG.sub("", part)
            if said := " ".join(SOUND_CAPTION.sub("", words).lstrip("-–> ").split()):
                parts.append((start, end, said, voice, name))
    numbers: dict[str, int] = {}
    utterances = []
    for start, end, said, voice, name in parts:
        usual = next(
            (own for own, count in votes[voice].most_common(1) if voice and count > votes[voice].total() / 2), voice
        )
        speaker = f"SPEAKER{numbers.setdefault(name or usual, len(numbers) + 1)}"
        utterances.append(Utterance(start, end, said, speaker, None, "subtitles", 1.0, spread(said, start, end)))
    return utterances
