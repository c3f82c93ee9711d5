"""Reads the subtitles, and keeps a copy of their cues."""

from msgspec.structs import replace

from vidid.errors import InputError
from vidid.records import Cue
from vidid.stages.declaration import VIDEO, Stage
from vidid.stages.external import SUBTITLE_FILE
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def subtitles(job: Job, out: Staging) -> None:
    from vidid.media.sidecars import passed_over
    from vidid.media.subtitles import read_embedded, read_subtitles

    settings, offset = job.settings, job.settings.subs_offset
    cues: list[Cue] = []
    if job.subtitles and job.subtitles.exists():
        job.reporter.notice(f"Subtitles: {job.subtitles}")
        try:
            cues = read_subtitles(job.subtitles, job.reporter.notice, settings.subs_encoding)
        except InputError as error:
            if isinstance(settings.subs, str) or settings.subs_encoding:  # the user asked for this very file
                raise
            job.warn(f"{error} The video is indexed without them.")
    elif job.subtitles:
        cues = job.folder.read(layout.CUES_AS_READ, Cue)
    elif settings.subs:
        cues = read_embedded(job.video, settings.subs_lang, job.warn, settings.subs_track) or []
        job.reporter.notice("Subtitles: the video's own track" if cues else "No subtitles: going by the sound")
        if others := [] if cues else passed_over(job.video):
            job.reporter.notice(f"Not taken for {settings.subs_lang} dialogue: {', '.join(others)}. --subs names one.")
    out.records(layout.CUES_AS_READ, cues)
    out.records(
        layout.CUES,
        (replace(c, start=max(0.0, round(c.start + offset, 3)), end=max(0.0, round(c.end + offset, 3))) for c in cues),
    )


STAGE = Stage(
    subtitles,
    "extract",
    inputs=(VIDEO, SUBTITLE_FILE),
    files=(layout.CUES_AS_READ, layout.CUES),
    settings=("subs_lang", "subs_track", "subs_encoding", "subs_offset"),
)
