"""The stages that find shots, writing and people."""

from vidid.extract.cast import find_people
from vidid.extract.scan import KEYFRAMES, PORTRAITS, Scanner
from vidid.media.video import read_frames
from vidid.records import Track
from vidid.stages.job import CAST, CAST_TRACKS, FACE_TRACKS, KEYFRAME_VECTORS, TRACK_VECTORS, WRITING, Job
from vidid.store.writing import Staging


def picture(job: Job, out: Staging) -> None:
    out.picture_folder(KEYFRAMES)
    out.picture_folder(PORTRAITS)
    siglip = job.models.siglip(job.settings.image_model)
    scanner = Scanner(job.models.faces, siglip, job.models.reader, out.picture, job.settings.face_rate)
    with job.reporter.task("Finding shots and faces", job.source.duration or None) as advance:
        scan = scanner.scan(read_frames(job.video, job.warn), advance)
    out.records("shots.jsonl", scan.shots)
    out.records(FACE_TRACKS, scan.tracks)
    out.records(WRITING, scan.writing)
    out.vectors(KEYFRAME_VECTORS, scan.keyframe_vectors)
    out.vectors(TRACK_VECTORS, scan.track_vectors)


def people(job: Job, out: Staging) -> None:
    siglip = job.models.siglip(job.settings.image_model)
    tracks, vectors = job.folder.read(FACE_TRACKS, Track), job.folder.vectors(TRACK_VECTORS)
    with job.reporter.task("Telling people apart"):
        tracks, cast = find_people(tracks, vectors, job.settings.person_distance, siglip, job.folder.picture)
    out.records(CAST_TRACKS, tracks)
    out.records(CAST, cast)
