"""What matches a query's words, its meaning, or a picture."""

import heapq
import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice

import msgspec
import numpy as np

from vidid.english.grammar import FUNCTION_WORDS
from vidid.intervals import Interval, intersection
from vidid.people.embeddings import face_distance
from vidid.search.cataloguing import WEIGHTS
from vidid.search.hits import Match
from vidid.store.catalogue import Catalogue, Passage
from vidid.vectors import Vectors

SMALL_WORDS = FUNCTION_WORDS | {"is", "are", "s"}
MIN_LOG_ODDS, MIN_LEAD = -6.5, -1.2
"""A keyframe shows the query if SigLIP's log-odds reach the first, and trail its best common name's by no more."""
SURE_SCORE = 0.52
"""Among many keyframes some always pass those. So they count only if one scores this, or words agree with them."""
SAME_PICTURE = 0.8
"""The cosine above which two pictures look alike."""

SAME_MEANING, SHORTLIST = {"said": 0.47, "described": 0.65, "chapter": 0.65}, 32
"""MiniLM's cosine above which a passage says what the query does, and how many passages are weighed."""
REMARK = re.compile(
    r"(?i)\b(?:i|me|my|you|your|we|us|our|not|never|must|should|will|have|has|please|s?he is)\b|n['’]t\b"
)
REMARK_MEANING, REMARK_SIGHT = 0.4, 0.5
"""A query with such words is likelier heard than seen: speech needs only this cosine, and a picture has this weight."""
QUOTED = re.compile(r'["“”]([^"“”]+)["“”]')

Windows = Mapping[int, Sequence[Interval]]


def terms(query: str) -> list[str]:
    """Every one must be found. Small words count only if there are no others, or in a phrase in quotes."""
    words = [word for word in QUOTED.sub(" ", query).split() if any(map(str.isalnum, word))]
    words = [re.sub(r"['’]s$", "", word) for word in words]
    phrases = [each for each in QUOTED.findall(query) if _plain(each)]
    return [*phrases, *(word for word in words if word.lower() not in SMALL_WORDS)] or words


def in_words(catalogue: Catalogue, query: str, windows: Windows, sources: Collection[str], most: int) -> list[Match]:
    """A passage scores more the more of it the query is, and more again if it has the very phrase."""
    wanted, phrase, exact = terms(query), _plain(query), [f" {_plain(each)} " for each in QUOTED.findall(query)]

    def matches() -> Iterator[Match]:
        for video, passage in catalogue.passages(wanted):
            words = _plain(passage.words)
            if passage.source in sources and all(each in f" {words} " or not each.isascii() for each in exact):
                share = min(1.0, len(wanted) / max(1, len(terms(words))))
                yield from _within(video, passage, 0.7 + 0.15 * share + 0.15 * (phrase in words), windows)

    return list(islice(matches(), most)) if wanted else []


def in_meaning(
    catalogue: Catalogue,
    query: str,
    encode: Callable[[Sequence[str]], Vectors],
    windows: Windows,
    sources: Collection[str],
) -> Iterator[Match]:
    """These score less than any match of the words themselves."""
    (meaning,) = encode([query])
    least = SAME_MEANING | ({"said": REMARK_MEANING} if REMARK.search(query) else {})
    near = [each for each in catalogue.near_in_meaning(meaning, SHORTLIST) if each[1].source in sources]
    for (video, passage), cosine in zip(near, encode([x.text for _, x in near]) @ meaning if near else (), strict=True):
        if cosine >= least[passage.source]:
            yield from _within(video, passage, min(0.69, 0.25 + 0.6 * float(cosine)), windows)


def _within(video: int, passage: Passage, share: float, windows: Windows) -> Iterator[Match]:
    is_guess = passage.source == "described" and passage.weight < WEIGHTS["described"]
    for start, end in intersection([(passage.start, max(passage.end, passage.start + 0.001))], windows[video]):
        yield Match(video, start, end, passage.weight * share, passage.source, passage.text, is_guess)


def shown(log_odds: Vectors, best_name: Vectors) -> Vectors:
    """A score for each keyframe; 0 where the query is not there."""
    lead = log_odds - best_name
    is_there = (log_odds >= MIN_LOG_ODDS) & (lead >= MIN_LEAD)
    return is_there * 0.95 / (1 + np.exp(-(log_odds + 4 + np.minimum(lead, 3)) / 4))


def alike(cosines: Vectors, best_name: Vectors) -> Vectors:
    return (cosines >= SAME_PICTURE) * np.minimum(cosines, 1) ** 3


def in_pictures(
    catalogue: Catalogue,
    wanted: Mapping[int, Vectors],
    score: Callable[[int, Vectors, Vectors], Vectors],
    windows: Windows,
    reason: str,
    most: int,
) -> list[Match]:
    """`wanted` has the query's vectors for each video. `score` takes a video, cosines and best names' log-odds.

    The search is exact. A graph index would have to be rewritten after each change, and cannot be filtered.
    """
    best: list[tuple[float, int, float, float]] = []
    for video, facts, vectors in catalogue.frames():
        rows = vectors.astype(np.float32)
        cosines = np.max([np.vecdot(rows, form) for form in wanted[video]], axis=0) / np.sqrt(np.vecdot(rows, rows))
        scores = score(video, cosines, facts[:, 2])
        starts, ends = np.transpose(windows[video])
        scores *= np.searchsorted(starts, facts[:, 1]) > np.searchsorted(ends, facts[:, 0], "right")  # in some window
        for k in np.flatnonzero(scores > (best[0][0] if len(best) == most else 0)):
            start, end = facts[k, :2].tolist()
            for span in intersection([(round(start, 3), round(end, 3))], windows[video]):
                (heapq.heappush if len(best) < most else heapq.heappushpop)(best, (float(scores[k]), video, *span))
    return [Match(video, start, end, value, "seen", reason) for value, video, start, end in best]


def in_faces(catalogue: Catalogue, recogniser: str, face: Vectors, within: float, windows: Windows) -> Iterator[Match]:
    """In each video, the nearest person within that distance."""
    found: dict[int, tuple[float, str]] = {}
    for video, each in catalogue.faces(recogniser):
        distance = max(0.0, float(face_distance(each.vector, face)))
        if distance <= within:
            found[video] = min(found.get(video, (math.inf, "")), (distance, each.entity))
    for video, entity, name, seen, _ in catalogue.entities("person"):
        if video in found and found[video][1] == entity:
            for start, end in intersection(msgspec.json.decode(seen, type=list[Interval]), windows[video]):
                yield Match(video, start, end, 1 - 0.5 * found[video][0] / within, "face", f"{entity}, {name}")


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
