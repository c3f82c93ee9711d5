"""Who speaks when: telling the voices apart."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise

import numpy as np
from scipy.cluster.hierarchy import fclusterdata
from scipy.sparse.csgraph import laplacian
from sklearn.cluster import AgglomerativeClustering
from sklearn.manifold import spectral_embedding

from vidid.intervals import Interval
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.records import Turn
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
    samples = (np.resize(clip, round(CLIP_SECONDS * SAMPLE_RATE)) for clip in excerpts(sound, distinct))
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


def _smoothed(fits: Vectors, follows: Sequence[bool]) -> list[int]:
    """By Viterbi."""
    scores = [fits[0]]
    for fit, is_joined in zip(fits[1:], follows[1:], strict=True):
        scores.append(fit + np.maximum(scores[-1] - scores[-1].max(), -SWITCH_COST * is_joined))
    path = [int(scores[-1].argmax())]
    for score, is_joined in zip(scores[-2::-1], follows[:0:-1], strict=True):
        path.append(path[-1] if score[path[-1]] > score.max() - SWITCH_COST * is_joined else int(score.argmax()))
    return path[::-1]
