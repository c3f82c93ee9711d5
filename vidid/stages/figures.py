"""Finds and follows the human figures in the stored frames, whether or not their faces show."""

from collections import defaultdict

from vidid.intervals import overlap
from vidid.records import FIGURES, Body, Keyframe, ScreenText, Shot, Track, portrait_name
from vidid.settings import PRESETS
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def figures(job: Job, out: Staging) -> None:
    from vidid.ocr.kinds import credit_spans
    from vidid.people.figures import FigureFinder, upper_body
    from vidid.vectors import packed, unpacked

    folder, siglip = job.folder, job.models.siglip(job.settings.image_model)
    shots, tracks = folder.read(layout.SHOTS, Shot), folder.read(layout.FACE_TRACKS, Track)
    frames = folder.read_any(layout.FRAMES, Keyframe)
    credits, faces = credit_spans(folder.read(layout.TEXT, ScreenText), shots[-1].end), defaultdict(list)
    for track in tracks:
        faces[track.shot].append(track)
    busts = folder.vectors(layout.TRACK_VECTORS)[:, 1]
    finder = FigureFinder(lambda picture: job.models.bodies(picture), folder.picture)
    journal = out.journal(list[tuple[Body, bytes]])  # for each shot
    number = len(tracks) + sum(map(len, journal.records))
    out.picture_folder(FIGURES)
    with job.reporter.task("Finding figures", shots[-1].end) as advance:
        for shot in shots[len(journal.records) :] if PRESETS[job.settings.preset].bodies else ():
            between, found = [each for each in frames if shot.start <= each.time < shot.end], []
            is_credits = any(overlap(span, (shot.start, shot.end)) > 0.8 * (shot.end - shot.start) for span in credits)
            for body in [] if is_credits else finder.find(shot, between, faces[shot.id]):
                body.id = number = number + 1
                best = max(body.boxes, key=lambda each: (each.box[3] - each.box[1]) * each.score**20)
                frame = next(each for each in (*shot.keyframes, *between) if each.time == best.time)
                out.picture(
                    portrait_name(body.id, True), portrait := upper_body(folder.picture(frame.thumbnail), best.box)
                )
                found.append((body, packed(busts[body.track - 1] if body.track else siglip.pictures([portrait]))))
            journal.add(found)
            advance(shot.end)
    found = [each for shot in journal.records for each in shot]
    out.records(layout.FIGURE_TRACKS, (body for body, _ in found))
    out.vectors(layout.FIGURE_VECTORS, unpacked([vector for _, vector in found], -1 if found else 0))


STAGE = Stage(
    figures,
    "extract",
    inputs=("picture", "text"),
    files=(FIGURES, layout.FIGURE_TRACKS, layout.FIGURE_VECTORS),
    preset=("bodies",),
    models=("detr", "image_model"),
)
