"""Who says what: the speaker of a span, and the person whose mouth moves with each voice."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vidid.intervals import Interval, intersection, overlap, total, touching, union
from vidid.people.presence import mouth_movement
from vidid.records import Track, Turn

MOUTH_LEAD, MIN_SIGHTINGS, MIN_SHOWN = 2.0, 4, 0.25
"""A tie needs this many standard errors, from so many sightings, which cover this share of the voice's time."""
MOVING = 1.0
"""The `mouth` at which a face is as likely speaking as not."""
MAIN_SHARE = 0.6


def speaker_during(span: Interval, turns: Sequence[Turn]) -> str | None:
    """Whoever has most of it, or else is nearest. The turns' starts are in order, and so are their ends."""
    first = max(0, bisect_right(turns, span[0], key=lambda turn: turn.end) - 1)
    seconds: dict[str, float] = defaultdict(float)
    for turn in turns[first : bisect_right(turns, span[1], key=lambda turn: turn.start) + 1]:
        shared = overlap(span, (turn.start, turn.end))
        seconds[turn.speaker] += shared if shared > 0 else 1e-6 / (1 - shared)
    return max(seconds, key=lambda speaker: seconds[speaker], default=None)


def main_speaker(span: Interval, turns: Sequence[Turn]) -> str | None:
    """Whoever speaks for most of the span, if anyone does."""
    speaker = speaker_during(span, turns)
    spoken = intersection([span], union((turn.start, turn.end) for turn in turns if turn.speaker == speaker))
    return speaker if total(spoken) >= MAIN_SHARE * (span[1] - span[0]) else None


def tie_voices(
    turns: Sequence[Turn], tracks: Sequence[Track], captioned: Sequence[tuple[Interval, Track]] = ()
) -> dict[str, str]:
    """Each voice's person. Someone who is seen to talk under their name caption has the voice that is heard then.

    A voice that two such people have is two voices taken for one, and gets nobody.
    """
    ties = _by_mouths(turns, tracks)
    claims = defaultdict(set)
    for span, track in captioned:
        speaker = main_speaker(span, turns)
        if speaker and track.person and (mouth_movement(track, span) or 0) >= MOVING:
            claims[speaker].add(track.person)
    for speaker, people in claims.items():
        if ties.get(speaker) not in people or len(people) > 1:
            is_disputed = ties.pop(speaker, None) is not None or len(people) > 1
            if not is_disputed:
                ties[speaker] = people.pop()
    return ties


def _by_mouths(turns: Sequence[Turn], tracks: Sequence[Track]) -> dict[str, str]:
    """The person whose mouth moves more while the voice is heard than it otherwise does, and than the others' do then.

    A narrator, or a voice that is mostly off screen, gets nobody.
    """
    faces = [(f.time, t.person, np.log(f.mouth)) for t in tracks if t.person for f in t.faces if f.mouth]
    times, who, moves = (np.array(column) for column in zip(*faces, strict=True)) if faces else [np.zeros(0)] * 3
    ties = []
    for speaker in dict.fromkeys(turn.speaker for turn in turns):
        spans = union((turn.start, turn.end) for turn in turns if turn.speaker == speaker)
        is_heard, leads = np.array([bool(touching(spans, (time, time))) for time in times], bool), {}
        for person in set(who[is_heard].tolist()):
            own, rest = moves[is_heard & (who == person)], moves[is_heard != (who == person)]
            shown = intersection(spans, union((t.start, t.end) for t in tracks if t.person == person))
            if min(len(own), len(rest)) >= MIN_SIGHTINGS and total(shown) >= MIN_SHOWN * total(spans):
                leads[person] = (own.mean() - rest.mean()) / (
                    moves.std() * (1 / len(own) + 1 / len(rest)) ** 0.5 + 1e-9
                )
        *_, second, best = [-np.inf, -np.inf, *sorted(leads.values())]
        if best >= MOUTH_LEAD and best - second >= 1:
            person = max(leads, key=lambda person: leads[person])
            ties.append((moves[is_heard & (who == person)].mean(), person, speaker))
    # A listener's face moves too, so a person has only the voice with which their mouth moves most.
    return {speaker: person for person, speaker in {person: speaker for _, person, speaker in sorted(ties)}.items()}
