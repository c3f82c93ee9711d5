"""Who speaks when: voices told apart, and each tied to the person whose mouth moves with it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise

import numpy as np

from vidid.intervals import Interval, intersection, overlap, total, touching, union
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.people.linkage import average_linkage
from vidid.records import Track, Turn
from vidid.speech.excerpts import excerpts
from vidid.vectors import Vectors, unit

CLIP_SECONDS, STEP_SECONDS, BATCH = 1.6, 0.4, 64
MAX_CLIPS = 6000
"""Of a long recording only so many are clustered, and the rest go to the nearest voice."""
CLIP_DISTANCE, VOICE_DISTANCE = 0.3, 0.13
"""Cosine distances: the mean between the clips of one voice, and that between the means of two halves of one."""
WANDER, MIN_CLIPS = 1.1, 6
SWITCH_COST = 0.12
"""What a change of speaker without a pause must gain in cosine."""
MOUTH_LEAD, MIN_SIGHTINGS, MIN_SHOWN = 2.0, 4, 0.25
"""A tie needs this many standard errors, from so many sightings, which cover this share of the voice's time."""


def diarise(
    sound: Iterable[Vectors], speech: Sequence[Interval], encode: Callable[[Sequence[Vectors]], Vectors]
) -> list[Turn]:
    """Speakers are numbered as they are first heard."""
    steps, clips, follows = [], [], []
    for start, end in speech:
        edges = np.linspace(start, end, max(1, round((end - start) / STEP_SECONDS)) + 1).round(3).tolist()
        for k, step in enumerate(pairwise(edges)):
            first = max(0.0, min(max(start, sum(step) / 2 - CLIP_SECONDS / 2), end - CLIP_SECONDS))
            steps.append(step)
            clips.append((max(first, start), min(end, first + CLIP_SECONDS)))
            follows.append(k > 0)
    if not steps:
        return []
    distinct = sorted(set(clips))
    samples = (np.resize(each, round(CLIP_SECONDS * SAMPLE_RATE)) for each in excerpts(sound, distinct))
    vectors = np.concatenate([encode(batch) for batch in iter(lambda: list(islice(samples, BATCH)), [])])
    row = {clip: k for k, clip in enumerate(distinct)}
    own, apart = vectors[[row[clip] for clip in clips]], round(CLIP_SECONDS / STEP_SECONDS)
    # Clips a moment apart are mostly of one voice, and show how much it varies here, as it does under music.
    wander = [
        1 - own[k - apart] @ own[k]
        for k in range(apart, len(own))
        if 0 <= clips[k][0] - clips[k - apart][1] + 0.2 < 0.4
    ]
    distance = max(CLIP_DISTANCE, WANDER * float(np.median(wander or [0])))
    fits = own @ _voices(vectors[:: len(vectors) // MAX_CLIPS + 1], distance).T
    numbers: dict[int, int] = {}
    turns: list[Turn] = []
    for (start, end), voice in zip(steps, _smoothed(fits, follows), strict=True):
        speaker = f"SPEAKER{numbers.setdefault(voice, len(numbers) + 1)}"
        if turns and (turns[-1].speaker, turns[-1].end) == (speaker, start):
            turns[-1].end = end
        else:
            turns.append(Turn(start, end, speaker))
    return turns


def _voices(vectors: Vectors, distance: float) -> Vectors:
    labels = np.array(average_linkage(lambda a, b: 1 - vectors[a] @ vectors[b].T, len(vectors), distance, []))
    groups = sorted((vectors[labels == each] for each in np.unique(labels)), key=len, reverse=True)
    sums = [each.sum(axis=0) for each in groups if len(each) >= min(len(groups[0]), max(MIN_CLIPS, len(vectors) / 200))]
    while len(sums) > 1:
        distances = 1 - unit(np.array(sums)) @ unit(np.array(sums)).T + np.eye(len(sums))
        first, second = sorted(np.unravel_index(distances.argmin(), distances.shape))
        if distances[first, second] > VOICE_DISTANCE:
            break
        sums[first] += sums.pop(second)
    return unit(np.array(sums))


def _smoothed(fits: Vectors, follows: Sequence[bool]) -> list[int]:
    """By Viterbi."""
    scores = [fits[0]]
    for fit, is_joined in zip(fits[1:], follows[1:], strict=True):
        scores.append(fit + np.maximum(scores[-1] - scores[-1].max(), -SWITCH_COST * is_joined))
    path = [int(scores[-1].argmax())]
    for score, is_joined in zip(scores[-2::-1], follows[:0:-1], strict=True):
        path.append(path[-1] if score[path[-1]] > score.max() - SWITCH_COST * is_joined else int(score.argmax()))
    return path[::-1]


def speaker_during(span: Interval, turns: Sequence[Turn]) -> str | None:
    """Whoever has most of it, or else is nearest. The turns are in order."""
    first = max(0, bisect_right(turns, span[0], key=lambda each: each.start) - 1)
    seconds: dict[str, float] = defaultdict(float)
    for turn in turns[first : bisect_right(turns, span[1], key=lambda each: each.start) + 1]:
        shared = overlap(span, (turn.start, turn.end))
        seconds[turn.speaker] += shared if shared > 0 else 1e-6 / (1 - shared)
    return max(seconds, key=lambda each: seconds[each], default=None)


def tie_voices(turns: Sequence[Turn], tracks: Sequence[Track]) -> dict[str, str]:
    """The person whose mouth moves more while the voice is heard than it otherwise does, and than the others' do then.

    A narrator, or a voice that is mostly off screen, gets nobody.
    """
    faces = [(f.time, t.person, np.log(f.mouth)) for t in tracks if t.person for f in t.faces if f.mouth]
    times, who, moves = (np.array(each) for each in zip(*faces, strict=True)) if faces else [np.zeros(0)] * 3
    ties = {}
    for speaker in dict.fromkeys(each.speaker for each in turns):
        spans = union((each.start, each.end) for each in turns if each.speaker == speaker)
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
            ties[speaker] = max(leads, key=lambda person: leads[person])
    return ties
