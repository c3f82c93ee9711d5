"""`vidid transcribe`"""

import os
import shutil
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import msgspec
import typer
from filelock import FileLock

from vidid import running
from vidid.cli import options as o
from vidid.cli.delivery import deliver
from vidid.cli.reporter import ConsoleReporter
from vidid.media.files import fingerprint
from vidid.models.cache import cache_root
from vidid.models.loader import Models
from vidid.outputs import Output
from vidid.progress import Reporter
from vidid.records import Sound, Utterance
from vidid.script.captions import captions_text
from vidid.script.formats import chosen_format
from vidid.settings import Settings
from vidid.speech.finishing import from_transcript
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.location import is_replaced, locate
from vidid.view import Index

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
    output: o.AnyOutput = None,
    overwrite: o.Overwrite = False,
    encoding: o.Encoding = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    changes = o.changes(locals())
    wanted = chosen_format(caption_format, output, FORMATS) or "srt"
    reporter = ConsoleReporter(quiet)
    path, folder = locate(video, index_dir)
    are_captions = wanted in ("srt", "vtt")
    target = Output(output, overwrite, [folder, path, vocabulary], index_dir, are_captions) if output else None
    manifest = folder.manifest()
    remembered = Settings().changed(manifest.settings if manifest else {})
    settings = remembered.changed(changes)
    is_kept = manifest and not force and settings == remembered and not is_replaced(path, manifest.source)
    utterances = folder.optional(layout.TRANSCRIPT) if is_kept else None
    if utterances and utterances[0].source == "model":
        cues = Index(folder).captions
    else:
        if manifest:
            reporter.notice("Hearing it anew. `vidid captions` gives the index's captions, with your corrections.")
        utterances, sounds = _heard(path, settings, Models(device, reporter), reporter)
        cues = from_transcript(utterances, {}, sounds)
    if not utterances:
        reporter.warning(f"{path}: no speech is heard in it")
    if wanted == "jsonl":
        deliver(layout.TRANSCRIPT.encode(utterances).decode(), target)
    elif wanted == "txt":
        deliver("".join(f"{said.text}\n" for said in utterances), target)
    else:
        deliver(captions_text(wanted, cues), target)


def _heard(path: Path, settings: Settings, models: Models, reporter: Reporter) -> tuple[list[Utterance], list[Sound]]:
    """The stages run in an index of their own in the cache, which is kept only until they have finished."""
    order = running.Order("transcribe", msgspec.to_builtins(settings) | {"subs": False, "transcribe": True})
    home = cache_root() / "transcribing"
    with suppress(OSError):
        home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if not os.access(home, os.W_OK):  # a shared cache may be read-only
            home = Path(stack.enter_context(TemporaryDirectory()))
        folder = IndexFolder(home / fingerprint(path))
        stack.enter_context(FileLock(f"{folder.path}.lock"))
        running.run(order, path, folder, models, reporter)
        heard = folder.read(layout.HEARD), folder.read(layout.SOUNDS)
        shutil.rmtree(folder.path)
    return heard
