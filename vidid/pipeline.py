"""The order of stages, and what is stale.

    picture → people ──────────┬→ link, cast → edit ───┬→ entities
    subtitles, sound → speech ─┴→ text → draft → fill ─┴→ render

The models' stages never see the user's edits. Those enter at `edit` and `render`, so an edit costs no inference.

A stage is stale when its settings or the content of its inputs differ from those that the manifest records,
or one of its files is gone. So a stage that runs again and writes the same bytes leaves the later ones alone.
"""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from vidid.errors import InputError
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import FORMAT, Manifest, StageRun
from vidid.settings import Settings
from vidid.stages.job import Job
from vidid.stages.outside import MENTION_FILE, PHOTOGRAPHS, SUBTITLE_FILE, look_outside, source_of
from vidid.store.folder import IndexFolder
from vidid.store.writing import IndexWriter, Staging, digest, writing
from vidid.version import __version__

VIDEO, PEOPLE_EDITS, SCRIPT_EDITS = "video", "people_edits", "script_edits"


@dataclass(frozen=True)
class Stage:
    name: str
    module: str
    """The module of `vidid.stages` that has a function of this name. It is imported only if it runs."""
    inputs: tuple[str, ...]
    settings: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    """Fixed networks, or settings that name one."""
    optional: tuple[str, ...] = ()
    """Stages that it reads if they have run, and otherwise does without."""


STAGES = (
    Stage(
        "subtitles", "listening", (VIDEO, SUBTITLE_FILE), ("subs_lang", "subs_track", "subs_encoding", "subs_offset")
    ),
    Stage("sound", "listening", (VIDEO,), ("audio_track",), ("silero_vad",)),
    Stage("speech", "listening", ("subtitles", "sound")),
    Stage(
        "picture",
        "scanning",
        (VIDEO,),
        ("face_rate", "image_model", "face_model", "preset"),
        ("retinaface", "image_model", "pp-ocr"),
    ),
    Stage("text", "reading", ("picture", "speech")),
    Stage("people", "watching", ("picture",), ("person_distance",), ("image_model",)),
    Stage("cast", "watching", ("picture", "people", PHOTOGRAPHS), ("cast",)),
    Stage(
        "link",
        "linking",
        ("subtitles", "picture", "people", MENTION_FILE),
        ("kind", "vocabulary", "inference", "mentions"),
        ("image_model", "distilbert"),
    ),
    Stage("edit", "editing", ("speech", "picture", "people", "cast", PEOPLE_EDITS), optional=("link",)),
    Stage("entities", "editing", ("picture", "link", "edit", PEOPLE_EDITS), ("kind",)),
    Stage(
        "draft",
        "describing",
        ("speech", "picture", "text", "people"),
        ("describer", "describer_model", "extended", "preset"),
        ("describer", "image_model"),
    ),
    Stage("fill", "filling", ("picture", "people", "draft"), models=("fillin", "image_model")),
    Stage(
        "render",
        "rendering",
        ("speech", "text", "edit", PEOPLE_EDITS, SCRIPT_EDITS),
        ("ids", "wpm", "extended"),
        optional=("fill",),
    ),
)
OF_ONE_VIDEO = ("subs", "subs_track", "subs_encoding", "subs_offset", "audio_track", "start_timecode")
"""Settings that are forgotten when another video takes the name."""
BY_NAME = {stage.name: stage for stage in STAGES}
OWN_STAGES = {
    "extract": ("subtitles", "sound", "speech", "picture", "text", "people", "cast", "edit"),
    "link": ("link", "entities"),
    "describe": ("draft", "fill", "render"),
    "fillin": (),
    "index": tuple(stage.name for stage in STAGES),
}
"""What each command is for, and what its --force redoes."""


@dataclass
class Outcome:
    ran: list[str]
    """The stages that ran, or in a dry run those that may."""
    warnings: list[str]
    partial: bool
    """Whether some of the picture could not be read."""


def run(
    command: str,
    video: Path,
    folder: IndexFolder,
    changes: dict[str, Any],
    models: Models,
    reporter: Reporter,
    force: bool = False,
    dry_run: bool = False,
) -> Outcome:
    """Bring the command's stages, and those that they need, up to date. `changes` are the settings given."""

    def begin() -> tuple[_Run, list[Stage]]:
        state = _Run(video, folder, changes, models, reporter)
        wanted = {*OWN_STAGES["extract"], *OWN_STAGES[command]}
        if command != "extract":
            wanted.update(OWN_STAGES["link"])  # which gives people their names
        if command == "index" and not state.job.settings.describe:
            wanted -= set(OWN_STAGES["describe"])
        return state, [stage for stage in STAGES if stage.name in wanted]

    forced = OWN_STAGES[command] if force else ()
    state, stages = begin()
    if state.job.edits.other_videos and not (state.job.edits.people or state.job.edits.script):
        reporter.warning(f"{folder.path}: its edits were made on another video. They are kept, but not applied.")
    pending = state.pending(stages, forced)
    if dry_run or not (pending or state.changed):  # needs no lock, so a read-only index will do
        return state.outcome(pending)
    ran = []
    with writing(folder, reporter) as writer:
        state, stages = begin()  # another run may have finished while this one waited
        for stage in stages:
            if stage.name in forced or state.is_stale(stage):
                state.redo(stage, writer)
                ran.append(stage.name)
        ran += state.follow(writer)
        writer.save(state.manifest)
    state.warn_of_script()
    return state.outcome(ran)


def edit(
    folder: IndexFolder,
    change: Callable[[Job, Manifest], None],
    models: Models,
    reporter: Reporter,
    needs_script: bool = False,
) -> None:
    """Let `change` alter `job.edits`, store them, and renew what shows them. Needs no video, and starts no indexing."""
    folder.require_manifest()
    with writing(folder, reporter) as writer:
        state = _Run(None, folder, {}, models, reporter)
        if not all(map(state.is_current, ("cast", "text"))):
            raise InputError(f"{folder.path}: is unfinished. Run `vidid index` on the video first.")
        state.follow(writer)  # so that `change` reads what the stored edits lead to
        if needs_script and state.script_is_out_of_date:
            raise InputError(f"{folder.path}: run `vidid describe` first, so that there is a script to compare with.")
        change(state.job, state.manifest)
        writer.save_edits(state.job.edits)
        writer.save(state.manifest)
        state.follow(writer)
    state.warn_of_script()


class _Run:
    def __init__(
        self, video: Path | None, folder: IndexFolder, changes: dict[str, Any], models: Models, reporter: Reporter
    ) -> None:
        """Without a video, nothing outside the index is looked at."""
        stored = folder.manifest()
        source = source_of(video, stored) if video else folder.require_manifest().source
        same_video = stored is not None and stored.source.fingerprint == source.fingerprint
        remembered = dict(stored.settings) if stored else {}
        if not same_video:
            remembered = {k: v for k, v in remembered.items() if k not in OF_ONE_VIDEO or v is False}
        settings = Settings().changed(remembered).changed(changes)
        kept = stored or Manifest(FORMAT, source)
        self.manifest = msgspec.structs.replace(kept, source=source, settings=msgspec.to_builtins(settings))
        self.changed = self.manifest != stored
        just_named = isinstance(changes.get("subs"), str)
        subtitles, self._outside = look_outside(self.manifest, video, settings, just_named) if video else (None, {})
        self._outside[VIDEO] = source.fingerprint
        edits = folder.edits(source.fingerprint)
        self.job = Job(video or Path(source.path), source, subtitles, folder, settings, models, reporter, edits)

    def _input(self, name: str) -> str:
        if name in BY_NAME:
            return digest(msgspec.json.encode(self.manifest.stages[name].files)) if self.is_current(name) else ""
        edits = {PEOPLE_EDITS: self.job.edits.people, SCRIPT_EDITS: self.job.edits.script[-1:]}
        return digest(msgspec.json.encode(edits[name])) if name in edits else self._outside[name]

    def _inputs(self, stage: Stage) -> dict[str, str]:
        return {name: self._input(name) for name in (*stage.inputs, *stage.optional)}

    def is_current(self, name: str) -> bool:
        """Whether the stage has run on what the earlier stages now hold, so that their ids agree."""
        last = self.manifest.stages.get(name)
        earlier = (each for each in BY_NAME[name].inputs if each in BY_NAME or each == VIDEO)
        return last is not None and all(last.inputs.get(each) in (None, self._input(each)) for each in earlier)

    def _settings(self, stage: Stage) -> dict[str, Any]:
        return {name: self.manifest.settings[name] for name in stage.settings}

    def is_stale(self, stage: Stage) -> bool:
        """A setting that the last run did not know of counts as its default, so a new version redoes nothing."""
        last = self.manifest.stages.get(stage.name)
        if last is None:
            return True
        then = msgspec.to_builtins(Settings()) | last.settings
        return (
            any(then[name] != value for name, value in self._settings(stage).items())
            or any(last.inputs.get(name, value) != value for name, value in self._inputs(stage).items())
            or not all((self.job.folder.path / name).exists() for name in last.files)
        )

    def pending(self, stages: Sequence[Stage], forced: Collection[str]) -> list[str]:
        names: list[str] = []
        for stage in stages:
            if (
                stage.name in forced
                or self.is_stale(stage)
                or any(name in names for name in (*stage.inputs, *stage.optional))
            ):
                names.append(stage.name)
        return names

    def follow(self, writer: IndexWriter) -> list[str]:
        """Renew the stages that use no model and show the names and edits, as far as their inputs are there."""
        ran, stages = [], self.manifest.stages
        for stage in map(BY_NAME.__getitem__, ("edit", "entities", "render")):
            ready = all(self.is_current(name) for name in stage.inputs if name in BY_NAME)
            if stage.name == "render" and self.script_is_out_of_date:
                continue
            if stage.name == "render" and "render" not in stages and not self.job.edits.script:
                continue
            if ready and self.is_stale(stage):
                self.redo(stage, writer)
                ran.append(stage.name)
        return ran

    @property
    def script_is_out_of_date(self) -> bool:
        return "draft" in self.manifest.stages and (not self.is_current("fill") or self.is_stale(BY_NAME["draft"]))

    def warn_of_script(self) -> None:
        if self.script_is_out_of_date:
            self.job.reporter.warning(f"{self.job.folder.path}: its script is out of date. Run `vidid describe`.")

    def redo(self, stage: Stage, writer: IndexWriter) -> None:
        purpose = digest(msgspec.json.encode([__version__, self._settings(stage), self._inputs(stage)]))
        staging = writer.staging(stage.name, purpose)
        writer.commit(self.manifest, stage.name, self._perform(stage, staging), staging)

    def _perform(self, stage: Stage, staging: Staging) -> StageRun:
        job, began = self.job, time.perf_counter()
        if VIDEO in stage.inputs and not job.video.exists() and not (stage.name == "subtitles" and job.subtitles):
            raise InputError(f"{job.video}: no such file, and the {stage.name} stage needs it")
        job.warnings, job.available = [], frozenset(filter(self.is_current, stage.optional))
        getattr(import_module(f"vidid.stages.{stage.module}"), stage.name)(job, staging)
        return StageRun(
            settings=self._settings(stage),
            models=[self.manifest.settings.get(name, name) for name in stage.models],
            inputs=self._inputs(stage),
            device=None if not stage.models else "cpu" if stage.name == "sound" else job.models.device,
            seconds=round(time.perf_counter() - began, 2),
            files=staging.files,
            warnings=job.warnings,
        )

    def outcome(self, ran: list[str]) -> Outcome:
        warnings = {name: run.warnings for name, run in self.manifest.stages.items()}
        return Outcome(ran, [each for stage in warnings.values() for each in stage], bool(warnings.get("picture")))
