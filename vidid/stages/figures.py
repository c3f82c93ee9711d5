"""Finds and follows the human figures in the stored frames, whether or not their faces show."""

from collections import defaultdict

from vidid.intervals import overlap
from vidid.models.registry import DETR, SIGLIP
from vidid.ocr.kinds import credit_spans
from vidid.people.figures import FigureFinder, best_view
from vidid.records import Body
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
    finder = FigureFinder(lambda pictures: job.model(DETR)(pictures), job.picture)
    journal = job.journal(list[tuple[Body, bytes]])
    found: list[tuple[Body, bytes]] = []
    with job.reporter.task("Finding figures", shots[-1].end) as advance:
        for shot in shots:
            if any(overlap(span, (shot.start, shot.end)) > CREDITS_SHARE * (shot.end - shot.start) for span in credits):
                continue
            if (own := journal.get(shot)) is None:
                own = []
                between = [frame for frame in frames if shot.start <= frame.time < shot.end]
                for body in finder.find(shot, between, faces[shot.id]):
                    body.id = len(tracks) + len(found) + len(own) + 1
                    portrait = best_view(body, [*shot.keyframes, *between], job.picture)
                    job.save_picture(body.as_track().portrait, portrait)
                    vector = busts[body.track] if body.track else job.model(SIGLIP).pictures([portrait])
                    own.append((body, packed(vector)))
                journal[shot] = own
            found += own
            advance(shot.end)
    return found
