"""The one pass over the frames, with the detectors that plug into it."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from vidid.errors import InputError
from vidid.records import (
    KEYFRAMES,
    PORTRAITS,
)
from vidid.settings import PRESETS
from vidid.stages.declaration import VIDEO, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging

if TYPE_CHECKING:
    from vidid.picture.detector import Detector
    from vidid.picture.scan import Part

SAMPLES_AHEAD = 16


def picture(job: Job, out: Staging) -> None:
    from vidid.ocr.blocks import blocks
    from vidid.ocr.lines import TextTracker
    from vidid.people.detection import FaceTracker
    from vidid.picture.flipbook import Flipbook
    from vidid.picture.scan import findings, shots_of
    from vidid.vectors import unpacked

    settings, models = job.settings, job.models
    out.picture_folder(KEYFRAMES)
    out.picture_folder(PORTRAITS)
    out.picture_folder(layout.FRAME_PICTURES)
    preset = PRESETS[settings.preset]
    text, flipbook = (
        TextTracker(models.text_reader, preset.search_seconds),
        Flipbook(layout.FRAME_PICTURES, out.picture),
    )
    faces = FaceTracker(
        models.faces,
        models.siglip(settings.image_model),
        models.recogniser(settings.face_model),
        out.picture,
        settings.face_rate,
        preset.portraits,
        preset.search_seconds,
    )
    if not (parts := _scan(job, out, [text, faces, flipbook])):
        raise InputError(f"{job.video}: no frame of it can be decoded. Check that it plays in a player.")
    for warning in dict.fromkeys(each for part in parts for each in part.warnings):
        job.warn(warning)
    keyframes, tracks = unpacked([row for part in parts for row in part.keyframe_vectors], -1), findings(parts, faces)
    recognised = [each.recognised for each in tracks if each.recognised]
    out.records(layout.SHOTS, shots_of(parts))
    out.records(layout.FRAMES, findings(parts, flipbook))
    out.records(layout.FACE_TRACKS, (each.track for each in tracks))
    out.records(layout.TEXT_BLOCKS, blocks(findings(parts, text)))
    out.vectors(layout.KEYFRAME_VECTORS, keyframes)
    out.vectors(layout.TRACK_VECTORS, unpacked([each.crops for each in tracks], 2, keyframes.shape[1]))
    out.vectors(layout.RECOGNISER_VECTORS, unpacked(recognised, -1 if recognised else 0))


def _scan(job: Job, out: Staging, detectors: list[Detector[Any]]) -> list[Part]:
    """Decoding, the detectors' searches and the rest each have a thread."""
    from vidid.ahead import ahead, meanwhile
    from vidid.media.container import decodes_on_gpu
    from vidid.media.video import read_frames
    from vidid.picture.cuts import mark_cuts
    from vidid.picture.resuming import frames_from
    from vidid.picture.sampling import sample
    from vidid.picture.scan import Part, Scanner

    settings, journal = job.settings, out.journal(Part)
    resumable = max((n for n, part in enumerate(journal.records, 1) if part.following.mark is not None), default=0)
    journal.keep(journal.records[:resumable])
    start = journal.records[-1].following if resumable else None
    if start:
        job.reporter.notice(f"Going on from {start.time:.0f} s")
    warnings: list[str] = []
    read = partial(read_frames, job.video, on_gpu=job.models.device == "cuda" and decodes_on_gpu(job.video))
    frames = frames_from(read, start, warnings.append) if start else read(warnings.append)
    marked = mark_cuts(frames, start.time if start else 0.0)
    with (
        ahead(sample(marked, settings.face_rate, start is None or start.is_cut), SAMPLES_AHEAD) as samples,
        ahead(reduce(lambda events, each: each.search(events), detectors, samples), SAMPLES_AHEAD) as events,
        meanwhile(_load_english),
        job.reporter.task("Finding shots and faces", job.source.duration or None) as advance,
    ):
        scanner = Scanner(job.models.siglip(settings.image_model), detectors, out.picture, advance)
        for part in scanner.scan(events, list(journal.records)):
            part.warnings = [warnings.pop(0) for _ in range(len(warnings))]
            journal.add(part)
    return journal.records


def _load_english() -> None:
    """The next stages use one core, and would begin by waiting for these lexicons."""
    from vidid.english import grammar, wordnet

    wordnet.senses("cat")
    grammar.simple_present("sitting", plural=False)


STAGE = Stage(
    picture,
    "extract",
    inputs=(VIDEO,),
    files=(
        KEYFRAMES,
        PORTRAITS,
        layout.FRAME_PICTURES,
        layout.FRAMES,
        layout.SHOTS,
        layout.FACE_TRACKS,
        layout.TEXT_BLOCKS,
        layout.KEYFRAME_VECTORS,
        layout.TRACK_VECTORS,
        layout.RECOGNISER_VECTORS,
    ),
    settings=("face_rate", "image_model", "face_model"),
    preset=("portraits", "search_seconds"),
    models=("retinaface", "image_model", "pp-ocr"),
    revision=2,
    prepare=lambda models, settings: models.recogniser(settings.face_model),
)
