"""The faces that an index shows during each line, as clues."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from vidid.fillin.blanks import Line
from vidid.fillin.evidence import CLUES, Faces
from vidid.intervals import Interval, overlap
from vidid.models.siglip import Siglip
from vidid.people.embeddings import face_distance, identity_vectors, mean_vectors
from vidid.people.labels import maleness
from vidid.records import Shot, Track
from vidid.vectors import Vectors

MIN_SECONDS = 0.2
"""A face seen for less of a line belongs to the shot before or after."""
SHORTEST_LINE = 0.5
WORDS_UNIT, CONTEXT_UNIT = 1.5, 2.0
"""About how far SigLIP's log-odds for one text differ between unrelated portraits, and keyframes."""
ALIKE_DISTANCE, ALIKE_SOFTNESS = 0.165, 0.02
"""The cosine distance at which two clusters are as likely one person as two, and how fast that falls off."""


class OnScreen:
    def __init__(
        self, shots: Sequence[Shot], tracks: Sequence[Track], keyframes: Vectors, crops: Vectors, siglip: Siglip
    ) -> None:
        self._shots, self._siglip = shots, siglip
        self._starts = [shot.start for shot in shots]
        rows = np.split(keyframes, np.cumsum([len(shot.keyframes) for shot in shots])[:-1])
        self._keyframes = {shot.id: vectors for shot, vectors in zip(shots, rows, strict=True)}
        self._tracks: dict[int, list[Track]] = defaultdict(list)
        for track in tracks:
            self._tracks[track.shot].append(track)
        self._crops = mean_vectors(tracks, crops)

    def faces(self, lines: Sequence[Line]) -> tuple[Faces, list[str]]:
        """The clues for one set of lines, and the id of each of their people."""
        views = [self._during(line) if line.spans else {} for line in lines]
        cast = list(dict.fromkeys(who for view in views for who in view))
        blanks = sum(len(line.spans) for line in lines)
        if not cast:
            return Faces.none(blanks, filmed=True), []
        clues = np.zeros((blanks, len(cast), len(CLUES)), np.float32)
        row = 0
        for line, view in zip(lines, views, strict=True):
            if view:
                clues[row : row + len(line.spans), [cast.index(who) for who in view]] = self._clues(line, view)
            row += len(line.spans)
        crops = np.stack([self._crops[who] for who in cast])
        identities = identity_vectors(crops)
        alike = expit((ALIKE_DISTANCE - face_distance(identities, identities)) / ALIKE_SOFTNESS)
        in_view = clues[..., 0]
        alike = np.where(np.eye(len(cast)), 1, np.minimum(alike, 0.5) * (in_view.T @ in_view == 0))
        return Faces(clues, np.tanh(maleness(crops, self._siglip) / 4), alike.astype(np.float32)), cast

    def _during(self, line: Line) -> dict[str, list[Track]]:
        span = _span(line)
        shots = self._shots[max(0, bisect_right(self._starts, span[0]) - 1) : bisect_left(self._starts, span[1])]
        view = defaultdict(list)
        for track in (track for shot in shots for track in self._tracks[shot.id]):
            if track.person and overlap(span, (track.start, track.end)) >= MIN_SECONDS:
                view[track.person].append(track)
        return view

    def _clues(self, line: Line, view: dict[str, list[Track]]) -> Vectors:
        """(blanks, people in view, clues)"""
        span = _span(line)
        time = np.array([sum(overlap(span, (t.start, t.end)) for t in own) for own in view.values()])
        boxes = np.array([_mean_box(own, span) for own in view.values()])
        height = boxes[:, 3] - boxes[:, 1]
        words, context = self._matches(line, view) if len(view) > 1 else (np.zeros(1), np.zeros(1))
        clues = {
            "in_view": 1.0,
            "time": np.minimum(1, time / (span[1] - span[0])),
            "size": height / height.max(),
            "centre": 1 - np.abs(boxes[:, 0] + boxes[:, 2] - 1),
            "alone": 1 / len(view),
            "words": (words - words.mean(axis=-1, keepdims=True)) / WORDS_UNIT,
            "context": (context - context.mean()) / CONTEXT_UNIT,
        }
        return np.stack([np.broadcast_to(clues[name], (len(line.spans), len(view))) for name in CLUES], axis=2)

    def _matches(self, line: Line, view: dict[str, list[Track]]) -> tuple[Vectors, Vectors]:
        """SigLIP's log-odds for each blank's own words against each portrait, and the line against each shot."""
        seen = line.seen or ("person",) * len(line.spans)
        own_words = [
            f"a {noun}{re.split(r'[.;!?]', after)[0]}" for noun, after in zip(seen, line.pieces[1:], strict=True)
        ]
        texts = self._siglip.texts([*own_words, "a person", "a person".join(line.pieces)])
        portraits = self._siglip.logits(np.stack([self._crops[who][1] for who in view]), texts[:-1]).T
        shots = [np.concatenate([self._keyframes[track.shot] for track in own]) for own in view.values()]
        context = np.array([self._siglip.logits(keyframes, texts[-1]).max() for keyframes in shots])
        return portraits[:-1] - portraits[-1], context  # less what any words would get with that portrait


def _span(line: Line) -> Interval:
    start = line.start or 0.0
    return start, max(line.end or 0.0, start + SHORTEST_LINE)


def _mean_box(tracks: Sequence[Track], span: Interval) -> Vectors:
    faces = [face for track in tracks for face in track.faces]
    return np.mean([face.box for face in [f for f in faces if span[0] <= f.time <= span[1]] or faces], axis=0)
