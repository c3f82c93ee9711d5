"""What an index now says, with the user's edits and approvals. Commands, pages and the Python API all read this."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal

from vidid import records as r
from vidid.atomic import file_digest
from vidid.errors import UsageError
from vidid.intervals import Interval, spans, union
from vidid.link.name_captions import overruled_captions
from vidid.media.container import require_picture
from vidid.ocr.readings import Reading, readings
from vidid.picture.changes import picture_changes
from vidid.pipeline import STAGES
from vidid.planning import is_outdated, up_to_date
from vidid.script import descriptive
from vidid.script.captions import captions_text
from vidid.script.check import RULES, Finding, Subject, check
from vidid.script.formats import TIMECODED, exported
from vidid.script.formats.rows import Programme
from vidid.script.gaps import find_gaps
from vidid.script.lines import Script
from vidid.script.needs import Film
from vidid.script.timecode import Timebase
from vidid.script.verdict import Verdict, judge
from vidid.settings import Settings
from vidid.speech import finishing
from vidid.speech.language import main_language
from vidid.stages.declaration import SUBTITLE_FILE, VIDEO
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.layout import File, Record
from vidid.store.location import locate_current, video_of
from vidid.store.receipts import corrected_captions

CaptionState = Literal["none", "model", "subtitles", "checked"]


@dataclass(frozen=True)
class ScriptLine:
    description: r.Description
    provenance: r.Provenance
    is_approved: bool
    """Whether the user wrote it or has checked it."""


class _Records(Generic[Record]):
    """A property that gives one file's records."""

    def __init__(self, file: File[Record]) -> None:
        self._file = file

    def __get__(self, index: "Index", owner: type) -> list[Record]:
        return index.folder.read(self._file) if index else []


class Index:
    """Each property reads anew. One that is named after a file raises `InputError` if its stage has not run."""

    shots = _Records(layout.SHOTS)
    tracks = _Records(layout.TRACKS)
    people = _Records(layout.PEOPLE)
    bodies = _Records(layout.BODIES)
    unseen = _Records(layout.UNSEEN)
    speech = _Records(layout.SPEECH)
    dialogue = _Records(layout.DIALOGUE)
    transcript = _Records(layout.TRANSCRIPT)
    speakers = _Records(layout.SPEAKERS)
    sounds = _Records(layout.SOUNDS)
    text = _Records(layout.TEXT)
    events = _Records(layout.EVENTS)
    chapters = _Records(layout.CHAPTERS)
    descriptions = _Records(layout.DESCRIPTIONS)
    omitted = _Records(layout.OMITTED)
    mentions = _Records(layout.MENTIONS)
    labels = _Records(layout.LABELS)
    entities = _Records(layout.ENTITIES)

    def __init__(self, folder: IndexFolder) -> None:
        self.folder = folder
        self.path: Path = folder.path

    @classmethod
    def of(cls, video: Path, index_dir: Path | None = None) -> "Index":
        """Given a video or its index folder."""
        _, folder = locate_current(video, index_dir)
        folder.require_manifest()
        return cls(folder)

    def __repr__(self) -> str:
        return f"<vidid.Index {self.path}>"

    @property
    def manifest(self) -> r.Manifest:
        return self.folder.require_manifest()

    @property
    def settings(self) -> Settings:
        return Settings().changed(self.manifest.settings)

    @property
    def is_scanned(self) -> bool:
        """Whether indexing has got as far as the shots, speech, writing and people. It may have no script."""
        manifest = self.manifest
        current = up_to_date(STAGES, manifest, {VIDEO.name: manifest.source.fingerprint})
        return all(file.name in current for file in (layout.SHOTS, layout.DIALOGUE, layout.TEXT, layout.PEOPLE))

    @property
    def duration(self) -> float:
        """To the end of the last shot, or of a sound file."""
        shots = self.shots
        return shots[-1].end if shots else self.manifest.source.duration

    @property
    def audio_track(self) -> int | None:
        """The sound track that has the speech, from 1. None is the video's usual one."""
        return next(iter(self.folder.optional(layout.SPEECH_TRACK) or []), self.settings.audio_track)

    @property
    def edits(self) -> r.Edits:
        return self.folder.edits(self.manifest.source.fingerprint)

    @property
    def everyone(self) -> list[r.Person]:
        """The people, and then those whose face is never seen."""
        return self.people + self.unseen

    @property
    def all_tracks(self) -> list[r.Track]:
        return r.all_tracks(self.tracks, self.bodies)

    @property
    def gaps(self) -> list[Interval]:
        return find_gaps(self.dialogue, self.duration)

    @property
    def lines(self) -> list[ScriptLine]:
        """Empty if the video has not been described."""
        descriptions = self.folder.optional(layout.DESCRIPTIONS)
        if descriptions is None:
            return []
        edited = {edit.id for edit in self.edits.script}
        return [
            ScriptLine(line, provenance, line.origin == "user" or line.id in edited)
            for line, provenance in zip(descriptions, self.folder.read(layout.PROVENANCE), strict=False)
        ]

    @property
    def script(self) -> list[r.Description]:
        """Empty if the video has not been described."""
        return self.folder.optional(layout.DESCRIPTIONS) or []

    @property
    def whole_script(self) -> Script:
        """With how each line came about, and the model's lines that are not in it."""
        folder = self.folder
        return Script(self.script, folder.optional(layout.PROVENANCE) or [], folder.optional(layout.RESERVE) or [])

    @property
    def utterances(self) -> list[r.Utterance]:
        """The transcript, or the dialogue with no speakers if the voices have not been told apart."""
        return self.folder.optional(layout.TRANSCRIPT) or [
            r.Utterance(said.start, said.end, " ".join(said.text.split()), "", None, "subtitles", 1.0, [])
            for said in self.dialogue
            if said.text
        ]

    @property
    def language(self) -> str | None:
        """The BCP 47 code of most of the speech, if it is known. An utterance may have another of its own."""
        return main_language(self.utterances, self.settings, bool(self.folder.read(layout.CUES)))

    @property
    def captions(self) -> list[r.Cue]:
        """The film's subtitles or else its transcript, with corrections, speakers' labels and sounds."""
        folder = self.folder
        given = {edit.text for edit in self.edits.speech if edit.verb == "name"}
        people = (folder.optional(layout.PEOPLE) or []) + (folder.optional(layout.UNSEEN) or [])
        voices = finishing.named_voices(folder.optional(layout.SPEAKERS) or [], people, given)
        sounds = folder.optional(layout.SOUNDS) or []
        edited = folder.optional(layout.TRANSCRIPT)
        if subtitles := folder.read(layout.CUES):
            heard = [] if edited is None else folder.read(layout.HEARD)
            return finishing.from_subtitles(subtitles, heard, edited or [], voices, sounds, self._has_corrected_file)
        return finishing.from_transcript(self.utterances if edited is None else edited, voices, sounds)

    def exported_captions(self, caption_format: str) -> str:
        """The captions as they now stand, as "vtt", "srt" or "txt"."""
        return captions_text(caption_format, self.captions)

    @property
    def caption_state(self) -> CaptionState:
        """They are checked once the user has corrected their file, or gone over the last of their doubtful words."""
        if self.folder.read(layout.CUES):
            return "checked" if self._has_corrected_file else "subtitles"
        utterances = self.utterances
        gone_over = {edit.text for edit in self.edits.speech if edit.verb == "reword"}
        is_begun = any(said.text in gone_over for said in utterances)
        if is_begun and not any(word.is_doubtful for said in utterances for word in said.words):
            return "checked"
        return "model" if utterances else "none"

    @property
    def waiting_corrections(self) -> str | None:
        """What to do, if the user has corrected captions beside the video and the index has not read them."""
        manifest, settings = self.manifest, self.settings
        file = corrected_captions(manifest, video_of(self.path, manifest.source))
        read = {run.inputs.get(SUBTITLE_FILE.name) for run in manifest.stages.values()}
        if file is None or file_digest(file) in read:
            return None
        flag = "" if settings.subs is True and not settings.subs_track else " and --subs naming it"
        return f"{file.name} has corrections that the index lacks. Run `vidid index` with the video{flag}."

    @property
    def _has_corrected_file(self) -> bool:
        return any(source.is_corrected for source in self.folder.optional(layout.SUBTITLE_SOURCE) or [])

    @property
    def film(self) -> Film:
        """What it shows and says, for judging what it needs and what a script leaves out."""
        shots = self.shots
        manifest = self.manifest
        runs = manifest.stages
        events = self.folder.optional(layout.EVENTS) or []
        has_chat_events = bool(self.folder.optional(layout.OBSERVED))  # the small describer's are only its own lines
        main = {person.id for person in self.people if not person.extra}
        return Film(
            duration=self.duration,
            speech=self.dialogue,
            writing=self.text,
            observed=[event for event in events if has_chat_events and event.kind != "writing"],
            changes=picture_changes(shots, self.folder.read(layout.KEYFRAME_VECTORS), self.bodies),
            faces=union(spans(track for track in self.tracks if track.person in main)),
            is_transcribed=bool(self.folder.read(layout.CUES)) or (self.settings.transcribe and "words" in runs),
            is_current=not any(is_outdated(stage, manifest) for stage in STAGES if stage.name in ("picture", "text")),
            is_whole=not runs["picture"].warnings,
        )

    def verdict(self) -> Verdict:
        """Whether it needs no, standard or extended description, and why."""
        if not self.manifest.source.has_picture:
            return Verdict("none", [], [])
        return judge(self.film, self.script, self.settings.wpm)

    def findings(self, script: Sequence[r.Description] | None = None) -> list[Finding]:
        """What `vidid check` finds in the index's script, or in another for the same film."""
        lines = self.script if script is None else script
        return check(Subject(lines, self.dialogue, self.settings.wpm, self.film), list(RULES))

    @property
    def readings(self) -> list[Reading]:
        """The writing on screen that matters, whether or not a line reads it."""
        return readings(self.text, self.manifest.source.duration)

    @property
    def rejected_writing(self) -> list[Reading]:
        """That whose line the user deleted or reworded, and the name captions that they have overruled."""
        found = self.readings
        removed = [
            edit.replaces
            for edit in self.edits.script
            if edit.replaces and not (edit.line and edit.line.template == edit.replaces.template)
        ]
        deleted = descriptive.rejected(found, removed, self.settings.extended)
        overruled = overruled_captions(self.text, self.tracks, self.people)
        return [reading for reading in found if reading in deleted or reading.block in overruled]

    @property
    def accepted_chapters(self) -> list[r.Chapter]:
        return descriptive.accepted_chapters(self.folder.optional(layout.CHAPTERS) or [], self.rejected_writing)

    def transcript_entries(self, as_draft: bool | None = None) -> list[descriptive.Entry]:
        """A draft also has the model's lines that found no room. It is one until the user edits or approves it."""
        language, utterances, lines = self.language, self.utterances, self.lines
        if as_draft is None:
            as_draft = not lines or not all(line.is_approved for line in lines)
        omitted = (self.folder.optional(layout.OMITTED) or []) if as_draft and not self.edits.script else []
        described = descriptive.descriptions(self.script, omitted, self.settings.language_written)
        rejected = self.rejected_writing
        accepted = [reading for reading in self.readings if reading not in rejected]
        entries = [
            *descriptive.writing(accepted, described, language),
            *described,
            *descriptive.sounds(self.captions, utterances, language if self.folder.read(layout.CUES) else "en"),
            *descriptive.speech(utterances, self.folder.optional(layout.SPEAKERS) or [], self.everyone, language),
        ]
        return descriptive.in_paragraphs(entries, self.accepted_chapters)

    def descriptive_transcript(self, page_format: str, as_draft: bool | None = None) -> str:
        title = Path(self.manifest.source.path).name
        return descriptive.document(page_format, title, self.transcript_entries(as_draft), self.language)

    def exported(self, script_format: str, start: str | None = None, rate: float | None = None) -> str | bytes:
        require_picture(self.manifest.source)
        return exported(script_format, self.descriptions, programme(script_format, self, start, rate))


def programme(
    script_format: str | None, index: Index | None, start: str | None = None, rate: float | None = None
) -> Programme:
    """Timecode is used where a start is known: given now, remembered by the index, or in the file."""
    if script_format not in TIMECODED:
        return Programme()
    if index:
        source = index.manifest.source
        start = start or index.settings.start_timecode or source.start_timecode
        rate = rate or source.frame_rate
    if start and not rate:
        raise UsageError("timecode needs a frame rate. Give --frame-rate.")
    timebase = Timebase(rate, start) if rate and start else None
    if index is None:
        return Programme(timebase)
    occasions = {line.description.start: line.provenance.occasion for line in index.lines}
    readings = [time for time, occasion in occasions.items() if occasion and occasion.kind == "text"]
    return Programme(timebase, index.dialogue, readings, source.duration, index.settings.language_written)
