"""Reads the subtitles, and keeps a copy of their cues."""

from pathlib import Path

from msgspec.structs import replace

from vidid.atomic import file_digest
from vidid.clock import clock
from vidid.errors import InputError
from vidid.media.embedded import read_embedded
from vidid.media.sidecars import passed_over
from vidid.media.subtitles import read_subtitles
from vidid.records import Cue, SubtitleSource, WrittenCaptions
from vidid.speech.cues import without_overruns
from vidid.speech.labels import read_labels
from vidid.stages.declaration import AS_WRITTEN, SUBTITLE_FILE, VIDEO
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    file, written = job.read(SUBTITLE_FILE), job.read(AS_WRITTEN)
    offset = 0.0 if written and written.subs_offset == job.settings.subs_offset else job.settings.subs_offset

    def moved(time: float) -> float:
        return max(0.0, round(time + offset, 3))

    read, sources = _cues(job, file, written)
    cues = without_overruns(read)
    for was, cue in zip(read, cues, strict=True):
        if cue != was:
            times = f"at {clock(was.start)} lasts until {clock(was.end)}"
            job.reporter.notice(f"The cue {times}, too long for its words. It is ended at {clock(cue.end)}.")
    job.write(layout.CUES_AS_READ, cues)
    job.write(layout.CUES, [replace(cue, start=moved(cue.start), end=moved(cue.end)) for cue in cues])
    job.write(layout.SUBTITLE_SOURCE, sources)


def _cues(job: Job, file: Path | None, written: WrittenCaptions | None) -> tuple[list[Cue], list[SubtitleSource]]:
    settings = job.settings
    if file is None:
        return (read_labels(_embedded(job), is_ours=False) if settings.subs else []), []
    if not file.exists():
        return job.read(layout.CUES_AS_READ), job.optional(layout.SUBTITLE_SOURCE) or []
    is_corrected = written is not None and file_digest(file) != written.digest
    job.reporter.notice(f"Subtitles: {file}" + (", as you have corrected it" if is_corrected else ""))
    encoding = None if written and written.subs_encoding == settings.subs_encoding else settings.subs_encoding
    try:
        cues = read_subtitles(file, encoding, job.reporter.notice, settings.subs_lang, job.source.start_timecode)
    except InputError as error:
        if isinstance(settings.subs, str) or encoding:  # the user asked for this very file
            raise
        job.warn(f"{error} The video is indexed without them.")
        return [], []
    return read_labels(cues, is_ours=written is not None), [SubtitleSource(file.name, is_corrected)]


def _embedded(job: Job) -> list[Cue]:
    video, language = job.read(VIDEO), job.settings.subs_lang
    if cues := read_embedded(video, language, job.warn, job.settings.subs_track):
        job.reporter.notice("Subtitles: the video's own track")
        return cues
    job.reporter.notice("No subtitles: going by the sound")
    if others := passed_over(video):
        job.reporter.notice(f"Not taken for {language} dialogue: {', '.join(others)}. --subs names one.")
    return []
