"""`vidid narrate`"""

import math
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from vidid.cli import options as o
from vidid.cli.console import counted
from vidid.cli.reporter import ConsoleReporter
from vidid.errors import InputError, UsageError
from vidid.intervals import spans
from vidid.media.container import require_picture
from vidid.media.embedded import read_embedded
from vidid.media.sidecars import language_tag, sidecars
from vidid.media.subtitles import read_subtitles
from vidid.models.loader import Models
from vidid.models.narrator import Narrator
from vidid.models.registry import SEGMENTER, SILERO
from vidid.narration import voices
from vidid.narration.mixing import Levels, check_target
from vidid.narration.narrate import Film, Narration
from vidid.outputs import Output
from vidid.records import Cue
from vidid.script.formats import read_descriptions
from vidid.speech.activity import speech_in
from vidid.stages.external import source_of
from vidid.store.location import locate
from vidid.view import Index


def narrate(
    video: o.Video,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A film (.mp4, .mkv), or a sound file for the mix alone.")
    ],
    script: Annotated[
        Path | None, Option(metavar="FILE", help="In any format.", show_default="the index's", readable=False)
    ] = None,
    voice_only: Annotated[bool, Option("--voice-only", help="Write the narration alone, at 48 kHz.")] = False,
    voice: o.Voice = None,
    script_language: Annotated[
        str | None, Option(metavar="CODE", help="It chooses the voice.", show_default="the index's, or a guess")
    ] = None,
    extended: Annotated[bool, Option("--extended", help="Pause the film for the lines that need it.")] = False,
    since: Annotated[str | None, Option("--from", metavar="TIME", help="Narrate an excerpt.")] = None,
    until: Annotated[str | None, Option("--to", metavar="TIME")] = None,
    duck: Annotated[float, Option(min=0, max=60, metavar="DB", help="Lower the film by this under the voice.")] = 12,
    voice_level: Annotated[float, Option(min=-30, max=30, metavar="DB", help="Beside the film's loudness.")] = 0,
    loudness: Annotated[
        str | None, Option(metavar="r128|LUFS", help="Of the mix. r128 is -23.", show_default="the film's")
    ] = None,
    pronounce: o.Pronounce = None,
    overwrite: o.Overwrite = False,
    encoding: o.Encoding = None,
    subs_encoding: o.SubsEncoding = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.NothingToForce = False,
    quiet: o.Quiet = False,
) -> None:
    check_target(output, voice_only)
    span = (o.seconds(since) if since else 0.0, o.seconds(until) if until else math.inf)
    if loudness and not re.fullmatch(r"(?i)r128|-(?:[5-9]|[1-5]\d)(?:\.\d+)?", loudness):
        raise UsageError(f"--loudness {loudness}: give r128, or LUFS such as -16.")
    levels = Levels(duck, voice_level, float(loudness.lower().replace("r128", "-23")) if loudness else None)
    spelt = o.pronunciations(pronounce)
    reporter = ConsoleReporter(quiet)
    video, folder = locate(video, index_dir)
    if not voice_only and not video.exists():
        raise InputError(f"{video}: no such file. Only --voice-only does without it.")
    manifest = folder.manifest()
    source = source_of(video, manifest)
    require_picture(source)
    target = Output(output, overwrite, [folder, video, script], index_dir)
    index = Index(folder) if manifest and manifest.source.fingerprint == source.fingerprint else None
    if script:
        lines = read_descriptions(script, encoding, reporter.notice)
    elif index:
        lines = index.descriptions
    else:
        raise InputError(f"{video}: has no script. Run `vidid describe` on it first, or give --script.")
    stated = index.settings.language_written if index and not script else "en"
    language = language_tag(script_language) if script_language else voices.script_language(lines, stated)
    narrator = Narrator(voice or voices.default_voice(language), reporter)
    voices.warn_if_foreign(narrator, language, reporter)
    narration = Narration(narrator, spelt, levels, extended, voice_only, span)
    if index:
        film = Film(video, source, spans(index.dialogue), index.captions, index.audio_track)
    else:
        models = Models(device, reporter)
        speech = speech_in(video, models.open(SILERO), models.open(SEGMENTER))
        film = Film(video, source, speech, _beside(video, subs_encoding), None)
    with target.replacing():
        spoken, left_out = narration.write(lines, film, output, reporter)
    reporter.notice(f"{counted(spoken, 'line')} spoken, {left_out} left out")
    print(output)


def _beside(video: Path, encoding: str | None) -> list[Cue]:
    with suppress(InputError):
        files = sidecars(video, "en")
        return read_subtitles(files[0], encoding) if files else read_embedded(video, "en", lambda warning: None) or []
    return []
