"""The order of stages, and what is stale.

    picture → people, figures → bodies, survey ──────┬→ link, cast → edit ───┬→ transcript, entities
    subtitles, sound → words → speech → speakers ────┴→ text → draft → fill ─┴→ render

The models' stages never see the user's edits. Those enter at `edit` and `render`, so an edit costs no inference.

A stage is stale when its settings or the content of its inputs differ from those that the manifest records,
or one of its files is gone. So a stage that runs again and writes the same bytes leaves the later ones alone.
A stage that a new version has added or improved is not stale, but outdated: it waits for `--upgrade`.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from vidid.errors import InputError
from vidid.models.loader import Models
from vidid.models.registry import MODELS
from vidid.progress import Reporter
from vidid.records import FORMAT, Manifest, StageRun
from vidid.settings import OF_ONE_VIDEO, PRESETS, Settings
from vidid.stages.declaration import PEOPLE_EDITS, SCRIPT_EDITS, SPEECH_EDITS, VIDEO, Stage
from vidid.stages.external import SUBTITLE_FILE, external_inputs, source_of
from vidid.stages.job import Job
from vidid.store.folder import IndexFolder
from vidid.store.location import orphan_of
from vidid.store.writer import IndexWriter, Staging, digest, writing
from vidid.version import __version__

ORDER = """subtitles sound words speech speakers picture text people figures bodies survey cast link edit transcript
entities draft fill render"""
STAGES: list[Stage] = [import_module(f"vidid.stages.{name}").STAGE for name in ORDER.split()]
Result = TypeVar("Result")
DEFAULTS = msgspec.to_builtins(Settings())


@dataclass
class Outcome:
    ran: list[str]
    """The stages that ran, or in a dry run those that may."""
    warnings: list[str]
    partial: bool
    """Whether the subtitles, or some of the picture, could not be read."""
    outdated: list[str]
    """The stages that `--upgrade` would add or redo."""


def run(
    command: str,
    video: Path,
    folder: IndexFolder,
    changes: dict[str, Any],
    models: Models,
    reporter: Reporter,
    force: bool = False,
    dry_run: bool = False,
    upgrade: bool = False,
) -> Outcome:
    """Bring the command's stages, and those that they need, up to date. `changes` are the settings given."""

    def begin() -> tuple[_Run, list[Stage], set[str]]:
        state = _Run(video, folder, changes, models, reporter)
        wanted = {"extract"} if command == "extract" else {"extract", "link", command}  # link gives people their names
        if command == "index" and state.job.settings.describe:
            wanted.add("describe")
        stages = [stage for stage in STAGES if stage.command in wanted]
        forced = {stage.name for stage in stages if force and command in {"index", stage.command}}
        if upgrade:
            forced.update(stage.name for stage in stages if state.is_outdated(stage))
            state.manifest.known_stages = list(state.stages)
        return state, stages, forced

    if orphan := None if dry_run else orphan_of(video, folder):
        with suppress(OSError):  # another worker may have taken it, for a copy of the same video
            orphan.rename(folder.path)
            reporter.notice(f"{orphan.name} is this video's index, and is now {folder.path.name}")
    state, stages, forced = begin()
    if state.job.edits.other_videos and not (state.job.edits.people or state.job.edits.script):
        reporter.warning(f"{folder.path}: its edits were made on another video. They are kept, but not applied.")
    pending = state.pending(stages, forced)
    if dry_run or not (pending or state.changed):  # needs no lock, so a read-only index will do
        return state.outcome(pending, stages)
    ran = []
    with writing(folder, reporter) as writer:
        state, stages, forced = begin()  # another run may have finished while this one waited
        while due := next((each for each in stages if each.name in forced or state.is_stale(each)), None):
            stage = [*state.lacking(due), due][0]
            state.redo(stage, writer)
            forced.discard(stage.name)
            ran.append(stage.name)
        ran += state.follow(writer)
        writer.save(state.manifest)
    state.warn_of_script()
    return state.outcome(ran, stages)


def edit(
    folder: IndexFolder,
    change: Callable[[Job, Manifest], Result],
    models: Models,
    reporter: Reporter,
    needs_script: bool = False,
) -> Result:
    """Let `change` alter `job.edits`, store them, and renew what shows them. Needs no video, and starts no indexing."""
    folder.require_manifest()
    with writing(folder, reporter) as writer:
        state = _Run(None, folder, {}, models, reporter)
        if not all(map(state.is_current, ("cast", "text"))):
            raise InputError(f"{folder.path}: is unfinished. Run `vidid index` on the video first.")
        state.follow(writer)  # so that `change` reads what the stored edits lead to
        if needs_script and state.script_is_out_of_date:
            raise InputError(f"{folder.path}: run `vidid describe` first, so that there is a script to compare with.")
        result = change(state.job, state.manifest)
        writer.save_edits(state.job.edits)
        writer.save(state.manifest)
        state.follow(writer)
    state.warn_of_script()
    return result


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
        self.stages = {stage.name: stage for stage in STAGES}
        kept = stored or Manifest(FORMAT, source)
        self.manifest = msgspec.structs.replace(kept, source=source, settings=msgspec.to_builtins(settings))
        if not same_video:
            self.manifest.known_stages = list(self.stages)
        self.changed = not stored or (stored.source, Settings().changed(stored.settings)) != (source, settings)
        just_named = isinstance(changes.get("subs"), str)
        subtitles, self._external = external_inputs(self.manifest, video, settings, just_named) if video else (None, {})
        self._external[VIDEO] = source.fingerprint
        edits = folder.edits(source.fingerprint)
        self.job = Job(video or Path(source.path), source, subtitles, folder, settings, models, reporter, edits)
        for stage in STAGES:  # an input that was declared after a stage ran counts as unchanged until it next changes
            if last := self.manifest.stages.get(stage.name):
                earlier = (name for name in (*stage.inputs, *stage.optional) if name in self.stages)
                last.inputs |= {name: self._input(name) for name in earlier if name not in last.inputs}

    def _input(self, name: str) -> str:
        if name in self.stages:
            return digest(msgspec.json.encode(self.manifest.stages[name].files)) if self.is_current(name) else ""
        made = self.job.edits
        edits = {PEOPLE_EDITS: made.people, SCRIPT_EDITS: made.script[-1:], SPEECH_EDITS: made.speech}
        return digest(msgspec.json.encode(edits[name])) if name in edits else self._external[name]

    def _inputs(self, stage: Stage) -> dict[str, str]:
        return {name: self._input(name) for name in (*stage.inputs, *stage.optional)}

    def is_current(self, name: str) -> bool:
        """Whether the stage has run on what the earlier stages now hold, so that their ids agree."""
        last = self.manifest.stages.get(name)
        earlier = (each for each in self.stages[name].inputs if each in self.stages or each == VIDEO)
        return last is not None and all(last.inputs.get(each) in (None, self._input(each)) for each in earlier)

    def is_stale(self, stage: Stage) -> bool:
        if (last := self.manifest.stages.get(stage.name)) is None:
            return stage.name in self.manifest.known_stages
        return (
            _in_effect(stage, last.settings) != _in_effect(stage, self.manifest.settings)
            or any(last.inputs.get(name, value) != value for name, value in self._inputs(stage).items())
            or not all((self.job.folder.path / name).exists() for name in last.files)
        )

    def is_outdated(self, stage: Stage) -> bool:
        last = self.manifest.stages.get(stage.name)
        return last.revision < stage.revision if last else stage.name not in self.manifest.known_stages

    def lacking(self, stage: Stage) -> list[Stage]:
        """The added stages that must run before this one can."""
        found = []
        for earlier in (self.stages[name] for name in stage.inputs if name in self.stages):
            if earlier.name not in self.manifest.stages:
                found += [*self.lacking(earlier), earlier]
        return found

    def pending(self, stages: Sequence[Stage], forced: set[str]) -> list[str]:
        names: set[str] = set()
        for stage in stages:
            has_run = stage.name in self.manifest.stages
            follows = has_run and names.intersection((*stage.inputs, *stage.optional))
            if stage.name in forced or follows or self.is_stale(stage):
                names.update(each.name for each in (*self.lacking(stage), stage))
        return [name for name in self.stages if name in names]

    def follow(self, writer: IndexWriter) -> list[str]:
        """Renew the stages that show the names and edits, as far as their inputs are there."""
        ran = []
        for stage in (each for each in STAGES if each.shows_edits):
            ready = all(self.is_current(name) for name in stage.inputs if name in self.stages)
            if SCRIPT_EDITS in stage.inputs:  # a script that was never asked for is not begun
                ready &= not self.script_is_out_of_date and bool(
                    stage.name in self.manifest.stages or self.job.edits.script
                )
            if ready and self.is_stale(stage):
                self.redo(stage, writer)
                ran.append(stage.name)
        return ran

    @property
    def script_is_out_of_date(self) -> bool:
        return "draft" in self.manifest.stages and (not self.is_current("fill") or self.is_stale(self.stages["draft"]))

    def warn_of_script(self) -> None:
        if self.script_is_out_of_date:
            self.job.reporter.warning(f"{self.job.folder.path}: its script is out of date. Run `vidid describe`.")

    def redo(self, stage: Stage, writer: IndexWriter) -> None:
        purpose = [__version__, stage.revision, _in_effect(stage, self.manifest.settings), self._inputs(stage)]
        staging = writer.staging(stage.name, digest(msgspec.json.encode(purpose)))
        writer.commit(self.manifest, stage.name, self._perform(stage, staging), staging)

    def _perform(self, stage: Stage, staging: Staging) -> StageRun:
        job, settings, began = self.job, self.manifest.settings, time.perf_counter()
        if VIDEO in stage.inputs and not job.video.exists() and not (SUBTITLE_FILE in stage.inputs and job.subtitles):
            raise InputError(f"{job.video}: no such file, and the {stage.name} stage needs it")
        job.warnings, job.available = [], frozenset(filter(self.is_current, stage.optional))
        stage.run(job, staging)
        assert staging.files.keys() == set(stage.files), f"{stage.name} wrote other files than it declares"
        on_cpu = all(MODELS[name].cpu_only for name in stage.models)
        return StageRun(
            settings={name: settings[name] for name in (*stage.settings, *["preset"] * bool(stage.preset))},
            models=[settings.get(name, name) for name in stage.models],
            inputs=self._inputs(stage),
            device=None if not stage.models else "cpu" if on_cpu else job.models.device,
            seconds=round(time.perf_counter() - began, 2),
            files=staging.files,
            warnings=job.warnings,
            revision=stage.revision,
        )

    def outcome(self, ran: list[str], wanted: Sequence[Stage]) -> Outcome:
        warnings = {name: run.warnings for name, run in self.manifest.stages.items()}
        outdated = [stage.name for stage in wanted if self.is_outdated(stage) and stage.name not in ran]
        return Outcome(
            ran,
            [each for own in warnings.values() for each in own],
            bool(warnings.get("picture") or warnings.get("subtitles")),
            outdated,
        )


def _in_effect(stage: Stage, recorded: dict[str, Any]) -> list[Any]:
    """The values that a stage goes by. A setting that an earlier version did not know of counts as its default."""
    settings = DEFAULTS | recorded
    preset = PRESETS[settings["preset"]]
    return [*(settings[name] for name in stage.settings), *(getattr(preset, name) for name in stage.preset)]
