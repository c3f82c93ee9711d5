"""The one pass over the picture: shots, keyframes, face tracks, their vectors, and writing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from vidid.extract.keyframes import THUMBNAIL_SIDE, KeyframePicker, Sample
from vidid.extract.shots import mark_cuts
from vidid.extract.tracks import SURE_SCORE, Tracker, Trail
from vidid.extract.writing import WritingTracker
from vidid.media.video import Frame
from vidid.models.faces import Detection
from vidid.models.ocr import TextReader
from vidid.models.siglip import Siglip
from vidid.records import Keyframe, ScreenText, Shot, Track
from vidid.vectors import Vectors, unit

KEYFRAMES, PORTRAITS = "keyframes", "portraits"
SETTLE_SECONDS = 0.08
"""A shot's first sample waits this long, since the frame at a cut may be a blend of both shots."""


def portrait_name(track: int) -> str:
    return f"{PORTRAITS}/{track:06}.jpg"


@dataclass
class Scan:
    shots: list[Shot]
    tracks: list[Track]
    keyframe_vectors: Vectors
    """(keyframes, width)"""
    track_vectors: Vectors
    """(tracks, 2, width): the face, then the head and shoulders."""
    recognised: Vectors
    """(tracks, the recogniser's width), or empty without one."""
    writing: list[ScreenText]


class Scanner:
    """Memory does not grow with the pictures: each is handed to `save` or dropped within seconds."""

    def __init__(
        self,
        find_faces: Callable[[Image.Image], list[Detection]],
        siglip: Siglip,
        reader: TextReader,
        save: Callable[[str, Image.Image], None],
        face_rate: float,
        recogniser: Callable[[Sequence[Image.Image]], Vectors] | None = None,
    ) -> None:
        self._find_faces, self._siglip, self._save = find_faces, siglip, save
        self._recogniser = recogniser
        self._recognised: list[Vectors] = []
        self._interval = 1 / face_rate
        self._shots: list[Shot] = []
        self._tracks: list[Track] = []
        self._keyframe_vectors: list[Vectors] = []
        self._track_vectors: list[Vectors] = []
        self._tracker, self._picker = Tracker(), KeyframePicker()
        self._writing = WritingTracker(reader)

    def scan(self, frames: Iterable[Frame], advance: Callable[[float], None]) -> Scan:
        previous, due, sampled = None, 0.0, False
        for frame, is_cut in mark_cuts(frames):
            if is_cut:
                if previous:
                    self._end_shot(frame.time, None if sampled else previous)
                self._shots.append(Shot(len(self._shots) + 1, frame.time, frame.end, []))
                due, sampled = frame.time + SETTLE_SECONDS, False
            self._shots[-1].end = frame.end
            if frame.time >= due:
                self._sample(frame)
                due, sampled = max(due + self._interval, frame.time + self._interval / 2), True
                advance(frame.time)
            previous = frame
        if previous:
            self._end_shot(previous.end, None if sampled else previous)
        keyframes = np.stack(self._keyframe_vectors)
        tracks = np.array(self._track_vectors, np.float32).reshape(-1, 2, keyframes.shape[1])
        return Scan(
            self._shots,
            self._tracks,
            keyframes,
            tracks,
            np.array(self._recognised, np.float32),
            self._writing.finish(self._shots[-1].end),
        )

    def _sample(self, frame: Frame) -> None:
        picture = frame.picture()
        self._writing.add(frame.time, picture, self._shots[-1].start)
        detections = self._find_faces(picture)
        for trail in self._tracker.add(frame.time, picture, detections):
            self._keep_track(trail)
        faces = sum(detection.score >= SURE_SCORE for detection in detections)
        if keyframe := self._picker.add(Sample(frame.time, picture, faces)):
            self._keep_keyframe(keyframe)

    def _end_shot(self, end: float, only_frame: Frame | None) -> None:
        self._shots[-1].end = end
        if only_frame:
            self._sample(only_frame)
        for trail in self._tracker.finish():
            self._keep_track(trail)
        self._keep_keyframe(self._picker.finish())
        self._tracker, self._picker = Tracker(), KeyframePicker()

    def _keep_keyframe(self, sample: Sample) -> None:
        name = f"{KEYFRAMES}/{len(self._keyframe_vectors) + 1:06}.jpg"
        self._shots[-1].keyframes.append(Keyframe(sample.time, name))
        self._keyframe_vectors.append(self._siglip.pictures([sample.picture])[0])
        thumbnail = sample.picture.copy()
        thumbnail.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.LANCZOS)
        self._save(name, thumbnail)

    def _keep_track(self, trail: Trail) -> None:
        """A face is taken to be there from halfway to the sample before until halfway to the one after."""
        shot, first, last = self._shots[-1], trail.faces[0].time, trail.faces[-1].time
        start = max(shot.start, first - self._interval / 2)
        end = shot.end if shot.end - last <= self._interval else last + self._interval / 2
        track = Track(len(self._tracks) + 1, shot.id, None, round(start, 3), round(end, 3), trail.faces)
        self._tracks.append(track)
        portraits = [entry[2] for entry in trail.best]
        vectors = self._siglip.pictures([crop for each in portraits for crop in (each.face, each.bust)])
        self._track_vectors.append(unit(vectors.reshape(len(portraits), 2, -1).mean(axis=0)))
        if self._recogniser:
            self._recognised.append(unit(self._recogniser([each.aligned for each in portraits]).mean(axis=0)))
        self._save(portrait_name(track.id), portraits[0].bust)
