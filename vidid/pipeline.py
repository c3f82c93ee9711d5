"""The order of stages, and what is stale.

    picture → people ──────────┬→ link ─────────┐
    subtitles, sound → speech ─┴→ draft → fill ─┴→ render

A stage is stale when its settings or the content of its inputs differ from those that the manifest records,
or one of its files is gone. So a stage that runs again and writes the same bytes leaves the later ones alone.
"""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from vidid.errors import InputError
from vidid.media.files import fingerprint
from vidid.media.sidecars import sidecars
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import FORMAT, Manifest, Source, StageRun
from vidid.settings import FILTERS, Settings
from vidid.stages.job import Job
from vidid.store.folder import IndexFolder
from vidid.store.writing import Staging, digest, writing

VIDEO, SUBTITLE_FILE, MENTION_FILE = "video", "subtitle_file", "mention_file"


@dataclass(frozen=True)
class Stage:
    name: str
    module: str
    """The module of `vidid.stages` that has a function of this name. It is imported only if it runs."""
    inputs: tuple[str, ...]
    settings: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    """Fixed networks, or settings that name one."""
    undoes: tuple[str, ...] = ()
    """Later stages that write one of its files again, and so must follow it."""


STAGES = (
    Stage("subtitles", "listening", (VIDEO, SUBTITLE_FILE), ("subs_lang",)),
    Stage("sound", "listening", (VIDEO,), models=("silero_vad",)),
    Stage("speech", "listening", ("subtitles", "sound")),
    Stage("picture", "watching", (VIDEO,), ("face_rate", "image_model"), ("retinaface", "image_model")),
    Stage("people", "watching", ("picture",), ("person_distance",), ("image_model",), undoes=("link",)),
    Stage(
        "link",
        "linking",
        ("subtitles", "picture", "people", MENTION_FILE),
        ("kind", "vocabulary", "inference", "mentions"),
        ("image_model", "distilbert"),
    ),
    Stage(
        "draft",
        "describing",
        ("speech", "picture", "people"),
        ("describer", "extended"),
        ("describer", "image_model"),
    ),
    Stage("fill", "filling", ("picture", "people", "draft"), models=("fillin", "image_model")),
    Stage("render", "describing", ("speech", "link", "fill"), ("ids", "wpm", "extended")),
)
OWN_STAGES = {
    "extract": ("subtitles", "sound", "speech", "picture", "people"),
    "link": ("link",),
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
            wanted.add("link")  # which gives people their names
        if command in {"link", "fillin"} and "fill" not in state.pending(STAGES, ()):
            wanted.add("render")  # so that a script which exists takes those names
        if command == "index" and not state.job.settings.describe:
            wanted -= set(OWN_STAGES["describe"])
        return state, [stage for stage in STAGES if stage.name in wanted]

    forced = OWN_STAGES[command] if force else ()
    state, stages = begin()
    pending = state.pending(stages, forced)
    if dry_run or not (pending or state.changed):  # needs no lock, so a read-only index will do
        return state.outcome(pending)
    ran = []
    with writing(folder, reporter) as writer:
        state, stages = begin()  # another run may have finished while this one waited
        for stage in stages:
            if stage.name in forced or state.is_stale(stage):
                with writer.staging() as staging:
                    writer.commit(state.manifest, stage.name, state.perform(stage, staging), staging, stage.undoes)
                ran.append(stage.name)
        writer.save(state.manifest)
    if "render" in state.manifest.stages and "render" in state.pending(STAGES, ()):
        reporter.warning(f"{folder.path}: its script is now out of date. Run `vidid describe` to renew it.")
    return state.outcome(ran)


class _Run:
    def __init__(
        self, video: Path, folder: IndexFolder, changes: dict[str, Any], models: Models, reporter: Reporter
    ) -> None:
        stored = folder.manifest()
        source = source_of(video, stored)
        same_video = stored is not None and stored.source.fingerprint == source.fingerprint
        remembered = dict(stored.settings) if stored else {}
        if not same_video and isinstance(remembered.get("subs"), str):
            del remembered["subs"]  # they were another video's
        settings = Settings().changed(remembered).changed(changes)
        stages, exports = (stored.stages, stored.exports) if stored else ({}, [])
        self.manifest = Manifest(FORMAT, source, msgspec.to_builtins(settings), stages, exports)
        self.changed = self.manifest != stored
        subtitles, subtitles_digest = self._subtitles(video, settings, isinstance(changes.get("subs"), str))
        self._outside = {
            VIDEO: source.fingerprint,
            SUBTITLE_FILE: subtitles_digest,
            MENTION_FILE: self._mentions(settings),
        }
        self.job = Job(video, source, subtitles, folder, settings, models, reporter)

    def _subtitles(self, video: Path, settings: Settings, just_named: bool) -> tuple[Path | None, str]:
        """The subtitle file, if there is one, and a digest that changes when the subtitles may have."""
        last = self.manifest.stages.get("subtitles")
        if isinstance(settings.subs, str):
            path = Path(settings.subs)
            if last and not just_named and not path.exists():  # the index has its own copy
                return path, last.inputs[SUBTITLE_FILE]
            return path, _file_digest(path)
        if not settings.subs:
            return None, "none"
        if not video.exists():
            return None, last.inputs[SUBTITLE_FILE] if last else "embedded"
        ours = {each for run in self.manifest.stages.values() for each in run.files.values()}
        for path in sidecars(video, settings.subs_lang):
            if str(path) not in self.manifest.exports and (content := _file_digest(path)) not in ours:
                return path, content
        return None, "embedded"

    def _mentions(self, settings: Settings) -> str:
        last = self.manifest.stages.get("link")
        if settings.mentions in FILTERS:
            return ""
        if last and last.settings.get("mentions") == settings.mentions and not Path(settings.mentions).exists():
            return last.inputs[MENTION_FILE]
        return _file_digest(Path(settings.mentions))

    def _inputs(self, stage: Stage) -> dict[str, str]:
        written = {name: digest(msgspec.json.encode(run.files)) for name, run in self.manifest.stages.items()}
        return {name: (self._outside | written).get(name, "") for name in stage.inputs}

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
            if stage.name in forced or self.is_stale(stage) or any(name in names for name in stage.inputs):
                names.append(stage.name)
        return names

    def perform(self, stage: Stage, staging: Staging) -> StageRun:
        job, began = self.job, time.perf_counter()
        if VIDEO in stage.inputs and not job.video.exists() and not (stage.name == "subtitles" and job.subtitles):
            raise InputError(f"{job.video}: no such file, and the {stage.name} stage needs it")
        job.warnings = []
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


def source_of(video: Path, stored: Manifest | None) -> Source:
    if not video.is_file():
        if stored is None:
            raise InputError(f"{video}: no such file")
        return stored.source
    if stored and stored.source.fingerprint == fingerprint(video):
        return msgspec.structs.replace(stored.source, path=str(video))
    from vidid.media.container import probe

    return probe(video)


def _file_digest(path: Path) -> str:
    try:
        return digest(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from error
