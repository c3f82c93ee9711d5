"""Who speaks when: voices told apart, and each tied to the person whose mouth moves with it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise

import numpy as np

from vidid.intervals import Interval, intersection, overlap, total, touching, union
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.records import Track, Turn
from vidid.speech.excerpts import excerpts
from vidid.vectors import Vectors, unit

CLIP_SECONDS, STEP_SECONDS, BATCH = 1.6, 0.4, 64
MAX_CLIPS = 2000
"""Of a long recording only so many are clustered, and the rest go to the nearest voice."""
NEIGHBOUR_SHARE, MAX_NEIGHBOURS, OVERLAP_SECONDS = 0.18, 25, 1.0
"""Each clip is joined to its nearest, but for those that are alike only because they share their sound."""
MAX_VOICES, MIN_CLIPS = 24, 5
VOICE_DISTANCE = 0.1
"""Two clusters whose means are within this cosine distance are one voice."""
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
    every = len(vectors) // MAX_CLIPS + 1
    fits = vectors[[row[clip] for clip in clips]] @ _voices(vectors[::every], np.mean(distinct[::every], axis=1)).T
    numbers: dict[int, int] = {}
    turns: list[Turn] = []
    for (start, end), voice in zip(steps, _smoothed(fits, follows), strict=True):
        speaker = f"SPEAKER{numbers.setdefault(voice, len(numbers) + 1)}"
        if turns and (turns[-1].speaker, turns[-1].end) == (speaker, start):
            turns[-1].end = end
        else:
            turns.append(Turn(start, end, speaker))
    return turns


def _voices(vectors: Vectors, times: Vectors) -> Vectors:
    """By spectral clustering (Wang et al. 2018). It goes by ranks, since music and rooms change every distance."""
    from scipy.cluster.hierarchy import cut_tree, linkage

    alike = np.where(np.abs(times[:, None] - times) < OVERLAP_SECONDS, -1, vectors @ vectors.T)
    count = int(np.clip(NEIGHBOUR_SHARE * len(vectors), 1, MAX_NEIGHBOURS))
    edges = (alike >= np.sort(alike, axis=1)[:, -count, None]).astype(np.float32)
    scale = (edges := edges + edges.T).sum(axis=1) ** -0.5
    values, axes = np.linalg.eigh(-edges * scale * scale[:, None])
    most = min(MAX_VOICES, len(vectors) // MIN_CLIPS)
    voices = int(np.diff(values[1 : most + 1]).argmax()) + 2 if most > 1 else 1
    labels = (
        cut_tree(linkage(unit(axes[:, :voices] + 1e-9), "ward"), voices)[:, 0] if voices > 1 else np.zeros(len(vectors))
    )
    sums = [vectors[labels == each].sum(axis=0) for each in range(voices)]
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
    ties = []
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
            person = max(leads, key=lambda person: leads[person])
            ties.append((moves[is_heard & (who == person)].mean(), person, speaker))
    # A listener's face moves too, so a person has only the voice with which their mouth moves most.
    return {speaker: person for person, speaker in {person: speaker for _, person, speaker in sorted(ties)}.items()}
