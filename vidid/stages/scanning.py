"""The stage that goes through the picture."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from vidid.ahead import ahead, meanwhile
from vidid.english import grammar, wordnet
from vidid.errors import InputError
from vidid.extract.sampling import Boundary, mark_of, sample
from vidid.extract.scan import Part, Scanner, shots_of, unpacked
from vidid.extract.shots import mark_cuts
from vidid.extract.sightings import with_faces
from vidid.extract.writing import blocks
from vidid.media.container import decodes_on_gpu
from vidid.media.video import Frame, read_frames
from vidid.records import KEYFRAMES, PORTRAITS
from vidid.settings import PRESETS
from vidid.stages.job import FACE_TRACKS, KEYFRAME_VECTORS, RECOGNISER_VECTORS, TRACK_VECTORS, WRITING, Job
from vidid.store.writing import Staging

SAMPLES_AHEAD = 16
PRE_ROLL_SECONDS = 10.0
"""Decoded before the place to resume from, so that a stream has found its feet."""


def picture(job: Job, out: Staging) -> None:
    out.picture_folder(KEYFRAMES)
    out.picture_folder(PORTRAITS)
    parts = _scan(job, out)
    if not parts:
        raise InputError(f"{job.video}: no frame of it can be decoded. Check that it plays in a player.")
    for warning in dict.fromkeys(each for part in parts for each in part.warnings):
        job.warn(warning)
    keyframes = unpacked([row for part in parts for row in part.keyframe_vectors], -1)
    recognised = [row for part in parts for row in part.recognised]
    out.records("shots.jsonl", shots_of(parts))
    out.records(FACE_TRACKS, (track for part in parts for track in part.tracks))
    out.records(WRITING, blocks([line for part in parts for line in part.writing]))
    out.vectors(KEYFRAME_VECTORS, keyframes)
    out.vectors(TRACK_VECTORS, unpacked([row for part in parts for row in part.track_vectors], 2, keyframes.shape[1]))
    out.vectors(RECOGNISER_VECTORS, unpacked(recognised, -1 if recognised else 0))


def _scan(job: Job, out: Staging) -> list[Part]:
    settings, journal = job.settings, out.journal(Part)
    resumable = max((n for n, part in enumerate(journal.records, 1) if part.following.mark is not None), default=0)
    journal.keep(journal.records[:resumable])
    start = journal.records[-1].following if resumable else None
    if start:
        job.reporter.notice(f"Going on from {start.time:.0f} s")
    warnings: list[str] = []
    read = partial(read_frames, job.video, on_gpu=job.models.device == "cuda" and decodes_on_gpu(job.video))
    frames = _frames_from(read, start, warnings.append) if start else read(warnings.append)
    marked = mark_cuts(frames, start.time if start else 0.0)
    with (
        ahead(sample(marked, settings.face_rate, start is None or start.is_cut), SAMPLES_AHEAD) as samples,
        ahead(with_faces(samples, job.models.faces), SAMPLES_AHEAD) as events,
        meanwhile(_load_english),
        job.reporter.task("Finding shots and faces", job.source.duration or None) as advance,
    ):
        scanner = Scanner(
            job.models.siglip(settings.image_model),
            job.models.reader,
            job.models.recogniser(settings.face_model) if settings.face_model else None,
            out.picture,
            settings.face_rate,
            PRESETS[settings.preset].portraits,
            advance,
        )
        for part in scanner.scan(events, list(journal.records)):
            part.warnings = [warnings.pop(0) for _ in range(len(warnings))]
            journal.add(part)
    return journal.records


def _load_english() -> None:
    """The next stages use one core, and would begin by waiting for these lexicons."""
    wordnet.senses("cat")
    grammar.simple_present("sitting", plural=False)


def _frames_from(read: Callable[..., Iterator[Frame]], start: Boundary, warn: Callable[[str], None]) -> Iterator[Frame]:
    """A seek is trusted only if it leads to the very frame that was there before. Otherwise all is decoded again."""
    before: list[Frame] = []

    def warn_of_new(message: str) -> None:
        if before and before[-1].time >= start.time:
            warn(message)

    for seek in (start.time - PRE_ROLL_SECONDS, 0.0):
        before.clear()
        frames = read(warn_of_new, seek)
        for frame in frames:
            before[:] = [*before[-8:], frame]
            if frame.time >= start.time:
                break
        if before and (before[-1].time, mark_of(before[-1])) == (start.time, start.mark):
            break
    yield from chain(list(before), frames)
