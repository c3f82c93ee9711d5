"""The one pass over the frames, with the detectors that plug into it."""

from functools import partial, reduce
from typing import Any

from vidid.ahead import ahead, meanwhile
from vidid.english import grammar, wordnet
from vidid.errors import InputError
from vidid.media.container import decodes_on_gpu
from vidid.media.video import read_frames
from vidid.models.batching import lanes
from vidid.models.registry import PP_OCR, RECOGNISER, RETINAFACE, SIGLIP
from vidid.ocr.lines import TextTracker
from vidid.people.detection import FaceTracker
from vidid.picture.cuts import mark_cuts
from vidid.picture.detector import Detector
from vidid.picture.flipbook import Flipbook
from vidid.picture.resuming import frames_from
from vidid.picture.sampling import sample
from vidid.picture.scan import Part, Scanner, findings, shots_of
from vidid.stages.declaration import VIDEO
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.journal import Journal
from vidid.vectors import unpacked

SAMPLES_AHEAD = 16


def run(job: Job) -> None:
    text = TextTracker(job.model(PP_OCR), job.preset.search_seconds)
    flipbook = Flipbook(layout.FRAME_PICTURES.name, job.save_picture)
    networks = job.model(RETINAFACE), job.model(SIGLIP), job.model(RECOGNISER)
    faces = FaceTracker(
        *networks, job.save_picture, job.settings.face_rate, job.preset.portraits, job.preset.search_seconds
    )
    if not (parts := _scan(job, [text, faces, flipbook])):
        raise InputError(f"{job.source.path}: no frame of it can be decoded. Check that it plays in a player.")
    for warning in dict.fromkeys(warning for part in parts for warning in part.warnings):
        job.warn(warning)
    keyframes = unpacked([row for part in parts for row in part.keyframe_vectors], -1)
    tracks = findings(parts, faces)
    recognised = [track.recognised for track in tracks if track.recognised]
    job.write(layout.SHOTS, shots_of(parts))
    job.write(layout.FRAMES, findings(parts, flipbook))
    job.write(layout.FACE_TRACKS, [embedded.track for embedded in tracks])
    job.write(layout.TEXT_LINES, findings(parts, text))
    job.write(layout.KEYFRAME_VECTORS, keyframes)
    job.write(layout.TRACK_VECTORS, unpacked([track.crops for track in tracks], 2, keyframes.shape[1]))
    job.write(layout.RECOGNISER_VECTORS, unpacked(recognised, -1 if recognised else 0))


def prepare(job: Job) -> None:
    job.model(RECOGNISER)


def _scan(job: Job, detectors: list[Detector[Any]]) -> list[Part]:
    """Decoding, the detectors' searches and the rest each have a thread."""
    video, journal = job.read(VIDEO), job.journal(Part)
    parts = _done(journal)
    start = parts[-1].following if parts else None
    if start:
        job.reporter.notice(f"Going on from {start.time:.0f} s")
    warnings: list[str] = []
    read = partial(read_frames, video, on_gpu=job.device == "cuda" and decodes_on_gpu(video))
    frames = frames_from(read, start, warnings.append) if start else read(warnings.append)
    marked = mark_cuts(frames, start.time if start else 0.0)
    with (
        ahead(sample(marked, job.settings.face_rate, start is None or start.is_cut), SAMPLES_AHEAD) as samples,
        ahead(reduce(lambda events, detector: detector.search(events), detectors, samples), SAMPLES_AHEAD) as events,
        meanwhile(_load_english),
        job.reporter.task("Finding shots and faces", job.source.duration or None) as advance,
    ):
        scanner = Scanner(job.model(SIGLIP), detectors, job.save_picture, advance, lanes(job.device))
        for part in scanner.scan(events, list(parts)):
            part.warnings = [warnings.pop(0) for _ in range(len(warnings))]
            journal[parts[-1].following if parts else None] = part
            parts.append(part)
    return parts


def _done(journal: Journal[Part]) -> list[Part]:
    """Each part is kept under the boundary at which it begins. A run can go on only from one with a mark."""
    parts: list[Part] = []
    while part := journal.get(parts[-1].following if parts else None):
        parts.append(part)
    while parts and parts[-1].following.mark is None:
        parts.pop()
    return parts


def _load_english() -> None:
    """The next stages use one core, and would begin by waiting for these lexicons."""
    wordnet.senses("cat")
    grammar.simple_present("sitting", plural=False)
