"""What an index gives for delivery, to the command line and to the review page alike."""

from pathlib import Path

from vidid.errors import UsageError
from vidid.records import Cue, Description, Omitted, Provenance, ScreenText, Speaker, Utterance
from vidid.script.formats import TIMECODED
from vidid.script.formats.rows import Programme
from vidid.script.timecode import Timebase
from vidid.store import layout
from vidid.store.folder import IndexFolder


def descriptive_transcript(name: str, folder: IndexFolder) -> str:
    from vidid.script.transcript import document, entries

    utterances = folder.read_any(layout.TRANSCRIPT, Utterance) or [
        Utterance(x.start, x.end, " ".join(x.text.split()), "", None, "subtitles", 1.0, [])
        for x in folder.dialogue()
        if x.text
    ]
    script = folder.read_any(layout.DESCRIPTIONS, Description), folder.read_any(layout.OMITTED, Omitted)
    speakers, texts = folder.read_any(layout.SPEAKERS, Speaker), folder.read(layout.TEXT, ScreenText)
    title = Path(folder.require_manifest().source.path).name
    return document(name, title, entries(utterances, speakers, folder.everyone(), *script, texts))


def subtitles_of(folder: IndexFolder) -> list[Cue]:
    """The film's own, or else the transcript."""
    return folder.read(layout.CUES, Cue) or [
        Cue(x.start, x.end, x.text) for x in folder.read_any(layout.TRANSCRIPT, Utterance)
    ]


def programme(
    name: str | None, folder: IndexFolder | None, start: str | None = None, rate: float | None = None
) -> Programme:
    """Timecode is used where a start is known: given now, remembered by the index, or in the file."""
    if name not in TIMECODED:
        return Programme()
    speech, readings, duration = [], [], None
    if folder:
        manifest, speech = folder.require_manifest(), folder.dialogue()
        start = start or manifest.settings.get("start_timecode") or manifest.source.start_timecode
        rate, duration = rate or manifest.source.frame_rate, manifest.source.duration
        script = zip(
            folder.read_any(layout.DESCRIPTIONS, Description),
            folder.read_any(layout.PROVENANCE, Provenance),
            strict=False,
        )
        readings = [line.start for line, own in script if own.occasion and own.occasion.kind == "text"]
    if start and not rate:
        raise UsageError("timecode needs a frame rate. Give --frame-rate.")
    return Programme(Timebase(rate, start) if rate and start else None, speech, readings, duration)
