"""Carrying out the plan for one index: for a command, or after an edit."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from vidid import pipeline
from vidid.atomic import digest
from vidid.chat.asking import Forecast, Usage
from vidid.chat.choosing import choose_describer
from vidid.errors import DescriberError, InputError, Pending
from vidid.media.container import require_picture
from vidid.models.cache import Export
from vidid.models.fetching import fetching
from vidid.models.loader import Models
from vidid.planning import Step, Wanted, is_outdated, is_unfinished, plan, staleness, up_to_date
from vidid.progress import Reporter
from vidid.records import FORMAT, WORK_LAYOUT, Edits, Manifest, Source, StageRun
from vidid.settings import AUTO, Settings, check_describer, is_chat, remembered, with_changes
from vidid.stages.declaration import NAMED_SERVER, SCRIPT_EDITS, VIDEO, Stage
from vidid.stages.external import Given, source_of, users_edits, users_files
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.following import note_place
from vidid.store.writer import IndexWriter, Staging, writing
from vidid.version import __version__

Result = TypeVar("Result")
Amended = Callable[[], dict[layout.Stored[Any], Any]]
"""Asked after an edit: the script's files as they now are, or nothing if they must be rendered."""


@dataclass(frozen=True)
class Order:
    """What a command asks for each of its videos."""

    command: str
    changes: dict[str, Any] = field(default_factory=dict)
    """The settings that it gives."""
    force: bool = False
    dry_run: bool = False
    upgrade: bool = False


@dataclass
class Outcome:
    stages: dict[str, str] = field(default_factory=dict)
    """Those that ran, or in a dry run those that may, each with its reason."""
    warnings: list[str] = field(default_factory=list)
    is_partial: bool = False
    waiting: str | None = None
    """What a pending stage waits for."""
    usage: Usage = field(default_factory=Usage)
    forecast: Forecast | None = None
    """What a chat describer was sent, and in a dry run what it would be."""
    outdated: list[str] = field(default_factory=list)
    """The stages that `--upgrade` would add or redo."""
    choice: str | None = None
    """What `--describer auto` said, if it chose in this run."""


def run(order: Order, video: Path, folder: IndexFolder, models: Models, reporter: Reporter) -> Outcome:
    """Bring the command's stages, and those that they need, up to date."""
    state = _State(order, video, folder, models, reporter)
    if state.edits.other_videos and not (state.edits.people or state.edits.script):
        reporter.warning(f"{folder.path}: its edits were made on another video. They are kept, but not applied.")

    def with_describer() -> tuple[_State, str | None]:
        """The index as it is now, with its describer chosen if that is still open, and what was said of the choice."""
        state = _State(order, video, folder, models, reporter)
        if not state.needs_describer:
            return state, None
        chosen = choose_describer(state.settings.preset, models, reporter, may_fetch=not order.dry_run)
        if choice := chosen.announcement(state.manifest.source.duration):
            reporter.notice(choice)
        settled = replace(order, changes=order.changes | {"chosen_describer": chosen.describer})
        return _State(settled, video, folder, models, reporter), choice

    if order.dry_run:
        return with_describer()[0].forecast()
    if not (state.needs_describer or state.plan() or state.has_changed):  # needs no lock, so a read-only index will do
        return state.finish()
    with writing(folder, reporter) as writer:
        state, choice = with_describer()  # another run may have finished while this one waited
        with fetching(state.later_exports(), reporter):
            state.carry_out(writer)
    state.warn_of_script()
    return replace(state.finish(), choice=choice)


def edit(
    folder: IndexFolder,
    change: Callable[[Edits, Manifest], Result],
    models: Models,
    reporter: Reporter,
    needs_script: bool = False,
    amended: Amended | None = None,
) -> Result:
    """Let `change` alter the edits, then store them with every file that shows them, or else store nothing."""
    folder.require_manifest()
    with writing(folder, reporter) as writer:
        state = _State(Order("edit"), None, folder, models.at_hand(), reporter)
        state.carry_out(writer, saves=False)  # so that `change` reads what the stored edits lead to
        if not {layout.PEOPLE.name, layout.TEXT.name} <= state.digests().keys():
            raise InputError(f"{folder.path}: is unfinished. Run `vidid index` on the video first.")
        if needs_script:
            require_picture(state.manifest.source)
        if needs_script and state.script_is_out_of_date:
            raise InputError(f"{folder.path}: run `vidid describe` first, so that there is a script to compare with.")
        result = change(state.edits, state.manifest)
        state.outside |= users_edits(state.edits)
        staging = writer.staging("edit")
        if amended:
            state.amend(amended(), staging)
        state.folder = IndexFolder(folder.path, staging.path)
        while steps := state.plan():
            state.perform(steps[0].stage, staging)
        writer.commit(state.manifest, staging, state.edits)
    state.warn_of_script()
    return result


def prepare(settings: Settings, models: Models, reporter: Reporter) -> None:
    """Fill the model cache with whatever the stages would otherwise work out on first use."""
    nowhere, source = Path(), Source("", 0, None, None, "")
    for stage in pipeline.STAGES:
        if prepare_stage := _function(stage, "prepare"):
            job = Job(
                stage, source, IndexFolder(nowhere), {}, (), settings.values(), models, reporter, Staging(nowhere)
            )
            prepare_stage(job)


def _function(stage: Stage, name: str) -> Any:
    return getattr(import_module(f"vidid.stages.{stage.name}"), name, None)


class _State:
    """An index, and all that its stages depend on, as one order sees them."""

    def __init__(
        self, order: Order, video: Path | None, folder: IndexFolder, models: Models, reporter: Reporter
    ) -> None:
        """Without a video, nothing outside the index is looked at."""
        self.folder, self._models, self._reporter = folder, models, reporter
        stored = folder.manifest()
        source = source_of(video, stored, order.command != "transcribe") if video else folder.require_manifest().source
        is_same_video = stored is not None and stored.source.fingerprint == source.fingerprint
        last = remembered(stored.settings if stored else {}, is_same_video)
        self.settings = settings = with_changes(last, order.changes, order.force)
        named = {name for name, value in order.changes.items() if value is not None}
        check_describer(settings, named)
        self._settings = settings.values()
        self._describer = "chat" if is_chat(settings.actual_describer) else "small"
        self.has_changed = stored is None or stored.source != source or last != settings
        self.manifest = stored or Manifest(FORMAT, source, work_layout=WORK_LAYOUT)
        if not is_same_video:
            self.manifest.source = source
            self.manifest.has_left_subtitles = False
        if video and video.is_file():
            note_place(self.manifest, video)
        self.manifest.settings = msgspec.to_builtins(settings)
        if order.upgrade or not is_same_video:
            self.manifest.known_stages = [stage.name for stage in pipeline.STAGES]
        self.edits = folder.edits(source.fingerprint)
        self.outside = users_files(self.manifest, video, settings, named) | users_edits(self.edits)
        self.outside[VIDEO] = Given(video or Path(source.path), source.fingerprint)
        self.outside[NAMED_SERVER] = Given("describer" in named, "")
        self._wanted = _wanted(order, settings, source)
        self._outcome = Outcome()

    @property
    def needs_describer(self) -> bool:
        """Whether a script is wanted, and it is still open who writes it."""
        is_wanted = any(stage.describer and stage.name in self._wanted.stages for stage in pipeline.STAGES)
        return is_wanted and self.settings.actual_describer == AUTO

    def plan(self) -> list[Step]:
        return plan(pipeline.STAGES, self.manifest, self._settings, self._inputs(), self._wanted)

    def later_exports(self) -> list[Export]:
        """Those that the planned stages are sure to need, if there is a scan during which to fetch them."""
        stages = [step.stage for step in self.plan() if step.stage.describer in (None, self._describer)]
        if not (self.manifest.source.has_picture and any(layout.SHOTS in stage.writes for stage in stages)):
            return []
        models = [model for stage in stages for model in stage.models if model.is_sure_to_run(self._settings)]
        exports = (model.export(self._settings.get(model.setting or ""), self._models.device) for model in models)
        return [export for export in exports if export]

    def digests(self) -> dict[str, str]:
        return up_to_date(pipeline.STAGES, self.manifest, self._inputs())

    def carry_out(self, writer: IndexWriter, saves: bool = True) -> None:
        """A describer that waits or fails holds up only its own command, so the rest of the index is finished."""
        failure = None
        while steps := self.plan():
            stage = steps[0].stage
            purpose = [__version__, stage.revision, self._settings_of(stage), self._inputs_of(stage)]
            staging = writer.staging(stage.name, digest(msgspec.json.encode(purpose)))
            try:
                self.perform(stage, staging)
            except (Pending, DescriberError) as error:
                failure = error
                held = {other.name for other in pipeline.STAGES if other.command == stage.command}
                self._wanted = Wanted(self._wanted.stages - held, self._wanted.forced - held, self._wanted.upgrade)
            else:
                writer.commit(self.manifest, staging)
                self._wanted.forced.discard(stage.name)
                self._outcome.stages.setdefault(stage.name, steps[0].reason)
        if isinstance(failure, DescriberError):
            raise DescriberError(f"{self.manifest.source.path}: {failure}") from failure
        self._outcome.waiting = str(failure) if failure else None
        if saves:
            writer.save(self.manifest)

    def perform(self, stage: Stage, staging: Staging) -> None:
        began = time.perf_counter()
        for file in stage.writes:
            if isinstance(file, layout.Pictures):
                staging.begin_pictures(file)
        job = self._job(stage, staging)
        lacks_picture = stage.is_visual and not self.manifest.source.has_picture
        if lacks_picture or stage.describer not in (None, self._describer):
            for file in stage.writes:
                if not isinstance(file, layout.Pictures):
                    job.write(file, file.empty())
        else:
            _function(stage, "run")(job)
        models = list(job.opened.values())
        device = None
        if stage.describer == self._describer == "chat":
            device = job.asker.chat.device
            self._outcome.usage += job.asker.usage
            models.append(self._settings["describer_model"] or self._settings["describer"])
        if job.opened:
            device = "cpu" if all(model.cpu_only for model in job.opened) else self._models.device
        self.manifest.stages.pop(stage.name, None)
        self.manifest.stages[stage.name] = StageRun(
            settings=self._settings_of(stage),
            models=models,
            inputs=self._inputs_of(stage),
            device=device,
            seconds=round(time.perf_counter() - began, 2),
            files={file.name: staging.files[file.name] for file in stage.writes},
            warnings=job.warnings,
            revision=stage.revision,
        )

    def amend(self, files: dict[layout.Stored[Any], Any], staging: Staging) -> None:
        """Take these files as what their stage would write for the script's edits as they now are."""
        for stage in pipeline.STAGES:
            if (last := self.manifest.stages.get(stage.name)) and files.keys() & stage.writes:
                for file, content in files.items():
                    staging.write(file, content)
                last.inputs[SCRIPT_EDITS.name] = self.outside[SCRIPT_EDITS].digest
                last.files |= staging.files

    def forecast(self) -> Outcome:
        coming: set[object] = set()
        for step in self.plan():
            stage, reason = step.stage, step.reason
            if stage.describer == self._describer == "chat":
                is_ready = coming.isdisjoint(stage.needs)
                forecast = _function(stage, "forecast")(self._job(stage, Staging(Path())), is_ready)
                self._outcome.forecast = forecast + (self._outcome.forecast or Forecast())
                reason += f" ({forecast})"
            self._outcome.stages[stage.name] = reason
            coming.update(stage.writes)
        return self.finish()

    def finish(self) -> Outcome:
        outcome = self._outcome
        for stage in pipeline.STAGES:
            if last := self.manifest.stages.get(stage.name):
                outcome.warnings += last.warnings
                outcome.is_partial |= stage.may_be_partial and bool(last.warnings)
            is_left = stage.name in self._wanted.stages and stage.name not in outcome.stages
            if is_left and is_outdated(stage, self.manifest):
                outcome.outdated.append(stage.name)
        return outcome

    @property
    def script_is_out_of_date(self) -> bool:
        stale = staleness(pipeline.STAGES, self.manifest, self._settings, self._inputs())
        return is_unfinished("describe", pipeline.STAGES, self.manifest, stale)

    def warn_of_script(self) -> None:
        if self.script_is_out_of_date and not self._outcome.waiting:
            self._reporter.warning(f"{self.folder.path}: its script is out of date. Run `vidid describe`.")

    def _job(self, stage: Stage, staging: Staging) -> Job:
        outside = {source: given.content for source, given in self.outside.items()}
        source, models, reporter = self.manifest.source, self._models, self._reporter
        return Job(stage, source, self.folder, outside, self.digests(), self._settings, models, reporter, staging)

    def _inputs(self) -> dict[str, str]:
        files = {name: content for run in self.manifest.stages.values() for name, content in run.files.items()}
        existing = {name: content for name, content in files.items() if self.folder.has(name)}
        return existing | {source.name: given.digest for source, given in self.outside.items()}

    def _inputs_of(self, stage: Stage) -> dict[str, str]:
        digests = self.digests()
        return {source.name: digests.get(source.name, "") for source in stage.inputs}

    def _settings_of(self, stage: Stage) -> dict[str, Any]:
        return {name: self._settings[name] for name in stage.settings}


def _wanted(order: Order, settings: Settings, source: Source) -> Wanted:
    if order.command == "transcribe":
        return Wanted(pipeline.TRANSCRIBING, set(), upgrade=True)
    if order.command in ("describe", "fillin"):
        require_picture(source)
    commands = pipeline.COMMANDS.get(order.command, set())
    if not (settings.describe and source.has_picture):
        commands = commands - {"describe"}
    stages = [stage for stage in pipeline.STAGES if stage.command in commands]
    forced = {stage.name for stage in stages if order.force and order.command in {"index", stage.command}}
    return Wanted({stage.name for stage in stages}, forced, order.upgrade)
