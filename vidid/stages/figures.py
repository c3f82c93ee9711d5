"""Finds and follows the human figures in the stored frames, whether or not their faces show."""

from collections import defaultdict
from collections.abc import Sequence

from vidid.ahead import in_lanes
from vidid.intervals import Interval, overlap
from vidid.models.batching import lanes
from vidid.models.registry import DETR, SIGLIP
from vidid.ocr.kinds import credit_spans
from vidid.people.figures import FigureFinder, best_view
from vidid.records import Body, Keyframe, Shot
from vidid.stages.job import Job
from vidid.store import layout
from vidid.vectors import packed, unpacked

CREDITS_SHARE = 0.8
"""A shot that is under credits for more than this share of its time is not searched."""


def run(job: Job) -> None:
    found = _find(job) if job.preset.bodies else []
    job.write(layout.FIGURE_TRACKS, [body for body, _ in found])
    job.write(layout.FIGURE_VECTORS, unpacked([vector for _, vector in found], -1 if found else 0))


def _find(job: Job) -> list[tuple[Body, bytes]]:
    shots, tracks, frames = job.read(layout.SHOTS), job.read(layout.FACE_TRACKS), job.read(layout.FRAMES)
    credits = credit_spans(job.read(layout.TEXT), shots[-1].end)
    faces = defaultdict(list)
    for track in tracks:
        faces[track.shot].append(track)
    busts = dict(zip((track.id for track in tracks), job.read(layout.TRACK_VECTORS)[:, 1], strict=True))
    detect, siglip, width = job.model(DETR), job.model(SIGLIP), lanes(job.device)
    finder, journal = FigureFinder(detect, job.picture, width), job.journal(list[tuple[Body, bytes]])

    def others_of(shot: Shot) -> list[Keyframe]:
        return [frame for frame in frames if shot.start <= frame.time < shot.end]

    def search(shot: Shot) -> list[tuple[Body, bytes]]:
        if (known := journal.get(shot)) is not None:
            return known
        own, between = [], others_of(shot)
        for body in finder.find(shot, between, faces[shot.id]):
            if body.track:
                own.append((body, packed(busts[body.track])))
            else:
                own.append((body, packed(siglip.pictures([best_view(body, [*shot.keyframes, *between], job.picture)]))))
        return own

    searched = [shot for shot in shots if not _is_under(credits, shot)]
    found: list[tuple[Body, bytes]] = []
    with job.reporter.task("Finding figures", shots[-1].end) as advance:
        for shot, own in zip(searched, in_lanes(search, searched, width), strict=True):
            if journal.get(shot) is None:
                for number, (body, _) in enumerate(own, len(tracks) + len(found) + 1):
                    body.id = number
                    portrait = best_view(body, [*shot.keyframes, *others_of(shot)], job.picture)
                    job.save_picture(body.as_track().portrait, portrait)
                journal[shot] = own
            found += own
            advance(shot.end)
    return found


def _is_under(credits: Sequence[Interval], shot: Shot) -> bool:
    return any(overlap(span, (shot.start, shot.end)) > CREDITS_SHARE * (shot.end - shot.start) for span in credits)
