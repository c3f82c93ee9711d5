"""`vidid narrate`"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter, counted
from vidid.clock import clock
from vidid.errors import InputError
from vidid.intervals import Interval
from vidid.models.loader import Models
from vidid.outputs import Output
from vidid.records import Description
from vidid.settings import VOICE
from vidid.stages.external import source_of
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.location import locate


def narrate(
    video: o.Video,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A film (.mp4, .mkv), or a sound file for the mix alone.")
    ],
    script: Annotated[
        Path | None, Option(metavar="FILE", help="In any format.", show_default="the index's", readable=False)
    ] = None,
    voice_only: Annotated[bool, Option("--voice-only", help="Write the narration alone, at 48 kHz.")] = False,
    voice: Annotated[str, Option(metavar="NAME", help="A Piper voice, or its .onnx file.")] = VOICE,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.NothingToForce = False,
    quiet: o.Quiet = False,
) -> None:
    from vidid.models.narrator import Narrator
    from vidid.narration.mixing import check_target, is_narration_of, write_narrated
    from vidid.narration.takes import Take, takes
    from vidid.script.formats import read_descriptions

    check_target(output, voice_only)
    reporter = ConsoleReporter(quiet)
    video, folder = locate(video, index_dir)
    if not voice_only and not video.exists():
        raise InputError(f"{video}: no such file. Only --voice-only does without it.")
    manifest = folder.manifest()
    source = source_of(video, manifest)
    Output(output, [folder], [video, script], index_dir, partial(is_narration_of, source)).check()
    is_indexed = manifest is not None and manifest.source.fingerprint == source.fingerprint
    if not script and not is_indexed:
        raise InputError(f"{video}: has no script. Run `vidid describe` on it first, or give --script.")
    lines = read_descriptions(script, reporter.notice) if script else folder.read(layout.DESCRIPTIONS, Description)
    speaker, left_out = Narrator(voice, reporter), []
    track = manifest.settings.get("audio_track") if manifest and is_indexed else None
    speech = _speech(video, folder if is_indexed else None, Models(device, reporter))

    def spoken() -> Iterator[Take]:
        with reporter.task("Speaking", source.duration) as advance:
            for take in takes(lines, speech, source.duration, speaker.say, speaker.rate):
                advance(take.start)
                left_out.extend([take.line] if take.sound is None else [])
                yield take

    write_narrated(spoken(), source.duration, None if voice_only else video, output, track)
    for line in left_out:
        cause = "needs the film to pause" if line.pause else "has no room between speech"
        reporter.warning(f"{clock(line.start)} {cause}, and is left out: {line.text}")
    reporter.notice(f"{counted(len(lines) - len(left_out), 'line')} spoken, {len(left_out)} left out")
    print(output)


def _speech(video: Path, folder: IndexFolder | None, models: Models) -> list[Interval]:
    if folder:
        return [(each.start, each.end) for each in folder.dialogue()]
    from vidid.stages.sound import detect_speech

    return detect_speech(video, models)
