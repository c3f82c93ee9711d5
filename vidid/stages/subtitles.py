"""Reads the subtitles, and keeps a copy of their cues."""

from msgspec.structs import replace

from vidid.errors import InputError
from vidid.media.sidecars import passed_over
from vidid.media.subtitles import read_embedded, read_subtitles
from vidid.records import Cue
from vidid.stages.declaration import SUBTITLE_FILE, VIDEO
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    def moved(time: float) -> float:
        return max(0.0, round(time + job.settings.subs_offset, 3))

    cues = _cues(job)
    job.write(layout.CUES_AS_READ, cues)
    job.write(layout.CUES, [replace(cue, start=moved(cue.start), end=moved(cue.end)) for cue in cues])


def _cues(job: Job) -> list[Cue]:
    settings, file = job.settings, job.read(SUBTITLE_FILE)
    if file is None:
        return _embedded(job) if settings.subs else []
    if not file.exists():
        return job.read(layout.CUES_AS_READ)
    job.reporter.notice(f"Subtitles: {file}")
    try:
        return read_subtitles(file, settings.subs_encoding, job.reporter.notice)
    except InputError as error:
        if isinstance(settings.subs, str) or settings.subs_encoding:  # the user asked for this very file
            raise
        job.warn(f"{error} The video is indexed without them.")
        return []


def _embedded(job: Job) -> list[Cue]:
    video, language = job.read(VIDEO), job.settings.subs_lang
    if cues := read_embedded(video, language, job.warn, job.settings.subs_track):
        job.reporter.notice("Subtitles: the video's own track")
        return cues
    job.reporter.notice("No subtitles: going by the sound")
    if others := passed_over(video):
        job.reporter.notice(f"Not taken for {language} dialogue: {', '.join(others)}. --subs names one.")
    return []
