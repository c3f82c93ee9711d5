"""Who speaks when: telling the voices apart.

The segmenter says where the voice changes and where two overlap. Whose voice it is comes from clustering short clips,
since the segmenter often takes two like voices for one.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, pairwise

import numpy as np
from scipy.cluster.hierarchy import fclusterdata
from scipy.sparse.csgraph import laplacian
from sklearn.cluster import AgglomerativeClustering
from sklearn.manifold import spectral_embedding

from vidid.intervals import Interval, complement, intersection, overlap, touching
from vidid.models.segmenter import Segmenter
from vidid.models.speech_detector import SAMPLE_RATE, WINDOW, SpeechDetector
from vidid.records import Turn
from vidid.speech.recording import Recording
from vidid.speech.segments import segmented
from vidid.speech.viterbi import best_path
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
"""What a change of speaker within a stretch must gain in cosine."""
CLEAR_SHARE = 0.65
"""Only clips with so much plain speech are clustered. The pauses and murmurs of a room would pass for another voice."""
NEAR_TURNS = 10
"""The second voice in an overlap is looked for among so many turns before and after."""

Encoder = Callable[[Sequence[Vectors]], Vectors]


def diarise(
    sound: Recording, speech: Sequence[Interval], detector: SpeechDetector, segmenter: Segmenter, encode: Encoder
) -> list[Turn]:
    """Speakers are numbered as they are first heard. While two speak at once, each has a turn with the same times."""
    if not speech:
        return []
    with ThreadPoolExecutor(1) as thread:  # each of the two networks keeps to one core
        chances = thread.submit(lambda: np.array(list(detector(sound.blocks()))))
        segmentation = segmented(sound, speech, segmenter)
    stretches = [list(_steps(stretch)) for stretch in segmentation.stretches]
    clips = sorted({clip for steps in stretches for _, clip in steps})
    samples = (np.resize(sound[clip], round(CLIP_SECONDS * SAMPLE_RATE)) for clip in clips)
    batches = iter(lambda: list(islice(samples, BATCH)), [])
    vectors = dict(zip(clips, (vector for batch in batches for vector in encode(batch)), strict=True))
    clear = _clear(clips, chances.result()) or clips
    clustered = clear[:: len(clear) // MAX_CLIPS + 1]
    voices = _voices(np.array([vectors[clip] for clip in clustered]), np.mean(clustered, axis=1))
    numbers: dict[int, int] = {}
    turns: list[Turn] = []
    for steps in stretches:
        fits = np.array([vectors[clip] for _, clip in steps]) @ voices.T
        for ((start, end), _), voice in zip(steps, best_path(fits, SWITCH_COST), strict=True):
            speaker = f"SPEAKER{numbers.setdefault(voice, len(numbers) + 1)}"
            if turns and (turns[-1].speaker, turns[-1].end) == (speaker, start):
                turns[-1].end = end
            else:
                turns.append(Turn(start, end, speaker))
    return with_overlaps(turns, segmentation.overlaps)


def with_overlaps(turns: Sequence[Turn], overlaps: Sequence[Interval]) -> list[Turn]:
    """The second voice is that of the nearest turn by someone else (Otterson and Ostendorf 2007)."""
    found = []
    for k, turn in enumerate(turns):
        whole = (turn.start, turn.end)
        others = [other for other in turns[max(0, k - NEAR_TURNS) : k + NEAR_TURNS] if other.speaker != turn.speaker]
        shared = intersection([whole], touching(overlaps, whole)) if others else []
        for span in sorted(shared + complement(shared, whole)):
            found.append(Turn(*span, turn.speaker))
            if span in shared:
                nearness = [overlap(span, (other.start, other.end)) for other in others]
                found.append(Turn(*span, others[int(np.argmax(nearness))].speaker))
    return found


def _steps(stretch: Interval) -> Iterator[tuple[Interval, Interval]]:
    """Each step, with the clip around it, which stays within the stretch."""
    start, end = stretch
    edges = np.linspace(start, end, max(1, round((end - start) / STEP_SECONDS)) + 1).round(3).tolist()
    for step in pairwise(edges):
        first = max(start, min(sum(step) / 2 - CLIP_SECONDS / 2, end - CLIP_SECONDS))
        yield step, (first, min(end, first + CLIP_SECONDS))


def _clear(clips: Sequence[Interval], chances: Vectors) -> list[Interval]:
    """`chances` are the speech detector's, for each of its windows."""

    def share(clip: Interval) -> float:
        first, last = (int(time * SAMPLE_RATE / WINDOW) for time in clip)
        return float(chances[first : last + 1].sum()) / (last + 1 - first)

    return [clip for clip in clips if share(clip) >= CLEAR_SHARE]


def _voices(vectors: Vectors, times: Vectors) -> Vectors:
    """By spectral clustering (Wang et al. 2018). It goes by ranks, since music and rooms change every distance."""
    most = min(MAX_VOICES, len(vectors) // MIN_CLIPS)
    if most < 2:
        return unit(vectors.sum(axis=0, keepdims=True))
    alike = np.where(np.abs(times[:, None] - times) < OVERLAP_SECONDS, -1, vectors @ vectors.T)
    neighbours = int(np.clip(NEIGHBOUR_SHARE * len(vectors), 1, MAX_NEIGHBOURS))
    edges = (alike >= np.sort(alike, axis=1)[:, -neighbours, None]).astype(float)
    graph = edges + edges.T + 1e-9  # scikit-learn needs a graph in one piece
    eigengaps = np.diff(np.linalg.eigvalsh(laplacian(graph, normed=True))[1 : most + 1])
    count = int(eigengaps.argmax()) + 2  # the first gap stands for two voices
    points = unit(spectral_embedding(graph, n_components=count, drop_first=False, random_state=0))
    labels = AgglomerativeClustering(count, linkage="ward").fit_predict(points)
    sums = np.array([vectors[labels == label].sum(axis=0) for label in range(count)])
    voices = fclusterdata(sums, VOICE_DISTANCE, "distance", metric="cosine", method="average")
    return unit(np.array([sums[voices == voice].sum(axis=0) for voice in np.unique(voices)]))
