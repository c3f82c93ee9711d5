"""Making the files of one video's folder."""

import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from vidid.atomic import digest, file_digest
from vidid.clock import TIME, clock, parse_time
from vidid.errors import InputError, ModelError
from vidid.intervals import spans
from vidid.models.narrator import Narrator
from vidid.narration import voices
from vidid.narration.narrate import Film
from vidid.narration.recut import Recut
from vidid.progress import Reporter
from vidid.publishing import record as names
from vidid.publishing.pages import player_page
from vidid.publishing.record import Playback, Publication
from vidid.publishing.voicing import RememberedNarration, unvoiced, write_voiced
from vidid.publishing.web_film import write_web_film
from vidid.records import Cue
from vidid.script import descriptive
from vidid.script.formats import vtt, write
from vidid.settings import VOICE
from vidid.version import __version__
from vidid.view import Index

CUE_TIMES = re.compile(rf"(?m)^({TIME}) --> ({TIME})")


@dataclass
class Voice:
    """It is loaded when a line is first spoken. Without a name, each script has the voice of its language."""

    name: str | None
    reporter: Reporter
    pronunciations: dict[str, str] = field(default_factory=dict)
    _loaded: dict[str, Narrator] = field(default_factory=dict)

    def narrator(self, language: str) -> Narrator:
        name = self.name or voices.default_voice(language)
        if name not in self._loaded:
            try:
                self._loaded[name] = Narrator(name, self.reporter)
            except ModelError as error:
                if name != (self.name or VOICE):  # the library's other videos may not need it
                    raise InputError(str(error)) from error
                raise ModelError(f"{str(error).rstrip('.')}. Or give --no-voice.") from error
        voices.warn_if_foreign(self._loaded[name], language, self.reporter)
        return self._loaded[name]


@dataclass
class Edition:
    """One video, as its index now stands."""

    video: Path
    index: Index
    voice: Voice | None
    reporter: Reporter

    @property
    def place(self) -> str:
        return digest(os.fsencode(self.video))

    @property
    def title(self) -> str:
        return " ".join(self.video.stem.replace("_", " ").split()) or self.video.name

    @property
    def unapproved(self) -> int:
        return sum(not line.is_approved for line in self.index.lines)

    @property
    def file_names(self) -> tuple[str, ...]:
        return (*names.SILENT_FILES, *(names.VOICED_FILES if self.voice else ()))

    def lacks(self) -> Iterator[str]:
        """What a viewer will miss, and what to do about it."""
        index = self.index
        if index.dialogue and not index.utterances:
            yield "has speech and no captions. Run `vidid index` on it, with --subs or --transcribe."
        elif waiting := index.waiting_corrections:
            yield waiting
        elif index.caption_state == "model":
            yield "nobody has checked its captions, which a model wrote. `vidid review` steps through them."
        if not index.script and index.verdict().needs in ("standard", "extended"):
            yield "needs description and has none. `vidid audit` says why."
        elif errors := sum(finding.severity == "error" for finding in index.findings()):
            yield f"`vidid check` finds errors in its script ({errors})."

    def make(self, scratch: Path, home: Path, earlier: Publication | None) -> Publication:
        """Write to `scratch` all but the films that are in `home` already, made from the same things."""
        index = self.index
        source = index.manifest.source
        recipes = self._recipes()
        kept = _still_good(earlier, recipes, home)
        if names.VIDEO not in kept:
            write_web_film(self.video, index.audio_track, source.duration, scratch / names.VIDEO, self.reporter)
        if earlier and names.DESCRIBED in kept and names.VOICE in kept:
            playback = earlier.playback
        else:
            playback = self._describe((home if names.VIDEO in kept else scratch) / names.VIDEO, scratch)

        is_draft = self.unapproved > 0
        entries = index.transcript_entries(as_draft=is_draft)
        chapters = index.accepted_chapters
        captions = index.exported_captions("vtt")
        texts = {
            names.CAPTIONS: captions,
            names.DESCRIPTIONS: write("vtt", index.script),
            names.CHAPTERS: vtt.cues_text([Cue(chapter.start, chapter.end, chapter.title) for chapter in chapters]),
            names.TRANSCRIPT: descriptive.document("html", self.title, entries, index.language, is_draft),
        }
        if self.voice:
            texts[names.DESCRIBED_CAPTIONS] = _retimed(captions, Recut((0.0, source.duration), playback.holds))
        for name, text in texts.items():
            (scratch / name).write_bytes(text.encode())
        self._write_poster(scratch / names.POSTER)

        publication = Publication(
            title=self.title,
            duration=source.duration,
            language=index.language,
            is_draft=is_draft,
            has_captions=bool(CUE_TIMES.search(captions)),
            playback=playback,
            paragraphs=[[(passage.start, passage.text) for passage in entry.passages] for entry in entries],
            place=self.place,
            fingerprint=source.fingerprint,
            recipes=recipes,
            files=dict(sorted((kept | {path.name: file_digest(path) for path in scratch.iterdir()}).items())),
        )
        page = player_page(publication, entries, chapters, captions, index.settings.language_written).encode()
        (scratch / names.PAGE).write_bytes(page)
        publication.files[names.PAGE] = digest(page)
        return publication

    def _recipes(self) -> dict[str, str]:
        index = self.index
        film = [__version__, index.manifest.source.fingerprint, index.audio_track]
        recipes = {names.VIDEO: digest(msgspec.json.encode(film))}
        if self.voice:
            lines = [(line.start, line.end, line.pause, line.text) for line in index.script]
            narration = [film, lines, spans(index.dialogue), self.voice.name, self.voice.pronunciations]
            recipes[names.DESCRIBED] = recipes[names.VOICE] = digest(msgspec.json.encode(narration))
        return recipes

    def _describe(self, web_film: Path, scratch: Path) -> Playback:
        index = self.index
        if self.voice is None:
            return unvoiced(index.script, index.settings.wpm)
        if not index.script:
            shutil.copyfile(web_film, scratch / names.DESCRIBED)
            (scratch / names.VOICE).write_bytes(b"window.recordings = [];\n")
            return Playback([])
        try:
            narrator = self.voice.narrator(voices.script_language(index.script, index.settings.language_written))
        except InputError as error:
            raise InputError(f"{self.video}: {error} Or give --no-voice.") from error
        narration = RememberedNarration(narrator, self.voice.pronunciations, sole_sound=True)
        film = Film(web_film, index.manifest.source, spans(index.dialogue))
        return write_voiced(index.script, film, narration, scratch, self.reporter)

    def _write_poster(self, target: Path) -> None:
        """From the longest shot that starts in the first half: the first is often black, and the last the credits."""
        middle = self.index.manifest.source.duration / 2
        shots = [shot for shot in self.index.shots if shot.keyframes and shot.start <= middle]
        if shots:
            keyframes = max(shots, key=lambda shot: shot.end - shot.start).keyframes
            self.index.folder.picture(keyframes[len(keyframes) // 2].thumbnail).save(target, quality=85)


def _still_good(earlier: Publication | None, recipes: dict[str, str], home: Path) -> dict[str, str]:
    """The digests of the files that need not be made again."""
    if earlier is None:
        return {}
    alike = [name for name, recipe in recipes.items() if earlier.recipes.get(name) == recipe]
    found = {name: file_digest(home / name) for name in alike if (home / name).is_file()}
    return {name: content for name, content in found.items() if content == earlier.files.get(name)}


def _retimed(captions: str, recut: Recut) -> str:
    """For the described film, which may stop where the original does not."""

    def moved(times: re.Match[str]) -> str:
        start = recut.at(parse_time(times[1]) or 0.0, after=True)
        return f"{clock(start)} --> {clock(max(start, recut.at(parse_time(times[2]) or 0.0)))}"

    return CUE_TIMES.sub(moved, captions) if recut.holds else captions
