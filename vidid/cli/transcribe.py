"""`vidid transcribe`"""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import msgspec
import typer

from vidid.cli import options as o
from vidid.cli.console import ConsoleReporter
from vidid.cli.delivery import checked, deliver
from vidid.errors import InputError
from vidid.models.cache import cache_root
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Speaker, Utterance
from vidid.script.formats import chosen_format
from vidid.script.transcript import captions
from vidid.settings import Settings
from vidid.store import layout
from vidid.store.location import is_replaced, locate
from vidid.store.writer import digest

FORMATS = ("srt", "vtt", "txt", "jsonl")


def transcribe(
    video: Annotated[Path, typer.Argument(help="A video, its index folder, or a sound file.", readable=False)],
    language: o.Language = None,
    transcriber: o.Transcriber = None,
    voice_model: o.VoiceModel = None,
    audio_track: o.AudioTrack = None,
    cast: o.Cast = None,
    vocabulary: o.Vocabulary = None,
    caption_format: Annotated[
        str | None, typer.Option("--format", metavar="|".join(FORMATS), show_default="srt")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The suffix gives the format.")
    ] = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    changes, wanted = o.changes(locals()), chosen_format(caption_format, output, FORMATS) or "srt"
    reporter, (path, folder) = ConsoleReporter(quiet), locate(video, index_dir)
    target, manifest = checked(output, index_dir, [folder], path), folder.manifest()
    remembered = Settings().changed(manifest.settings if manifest else {})
    stored = (
        folder.read_any(layout.TRANSCRIPT, Utterance) if manifest and not is_replaced(path, manifest.source) else []
    )
    if stored and stored[0].source == "model" and remembered.changed(changes) == remembered and not force:
        utterances, names = stored, {each.id: each.name for each in folder.read(layout.SPEAKERS, Speaker) if each.name}
    else:
        utterances, names = _heard(path, remembered.changed(changes), Models(device, reporter), reporter), {}
    if not utterances:
        reporter.warning(f"{path}: no speech is heard in it")
    deliver(captions(wanted, utterances, names), target)


def _heard(path: Path, settings: Settings, models: Models, reporter: Reporter) -> list[Utterance]:
    """It needs no index, so its journal is kept in the cache until it has finished."""
    from vidid.intervals import union
    from vidid.media.files import fingerprint
    from vidid.speech.captions import transcribed
    from vidid.speech.subtitled import worth_hearing
    from vidid.speech.transcription import Window
    from vidid.stages.sound import detect_speech
    from vidid.stages.speakers import hear_turns
    from vidid.stages.words import hear_words
    from vidid.store.journal import Journal

    if not path.is_file():
        raise InputError(f"{path}: no such file")
    with reporter.task("Listening for speech"):
        voiced = detect_speech(path, models, settings.audio_track)
    kept = cache_root() / "transcribing" / digest(msgspec.json.encode([fingerprint(path), settings]))
    with ExitStack() as stack:
        try:
            kept.parent.mkdir(parents=True, exist_ok=True)
            journal = Journal(kept, Window)
        except OSError:  # a shared cache may be read-only
            journal = Journal(kept := Path(stack.enter_context(TemporaryDirectory()), "journal"), Window)
        words = hear_words(path, voiced, settings, models, reporter, journal)
        turns = hear_turns(path, worth_hearing(voiced, union((x.start, x.end) for x in words)), settings, models)
        kept.unlink(missing_ok=True)
    return transcribed(words, turns)
