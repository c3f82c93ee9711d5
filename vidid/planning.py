"""Which stages must run, and why. Nothing here touches a file, or knows any stage by name.

A stage is stale when its settings or the content of its inputs differ from those that the manifest records, or one of
its files is gone. So a stage that runs again and writes the same bytes leaves the later ones alone. A stage that a
new version has added or improved is not stale, but outdated: it waits for `--upgrade`.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vidid.records import Manifest
from vidid.settings import Settings
from vidid.stages.declaration import VIDEO, Stage
from vidid.store.layout import Stored

DEFAULTS = Settings().values()


@dataclass
class Wanted:
    """Stages by name. The stages that these need are wanted too."""

    stages: set[str]
    forced: set[str]
    upgrade: bool = False


@dataclass(frozen=True)
class Step:
    stage: Stage
    reason: str


def plan(
    stages: Sequence[Stage], manifest: Manifest, settings: Mapping[str, Any], inputs: Mapping[str, str], wanted: Wanted
) -> list[Step]:
    """In order. `inputs` has the digest of all that exists. Plan again after each step: it may change nothing."""
    digests = up_to_date(stages, manifest, inputs)
    stale = staleness(stages, manifest, settings, inputs)
    reasons: dict[str, str] = {}
    needed = _with_needs(stages, wanted.stages)
    for stage in stages:
        changing = [other.name for other in _writers(stages, stage.inputs) if other.name in reasons]
        reason = stale[stage.name]
        if changing and stage.name in manifest.stages:
            reason = reason or f"it reads what {changing[0]} writes"
        if stage.name in wanted.forced:
            reason = "it is forced"
        elif wanted.upgrade and stage.name in needed and is_outdated(stage, manifest):
            reason = "this version does it better"
        if not reason:
            continue
        if stage.name in needed:
            for earlier in _never_run(stages, stage, manifest):
                reasons.setdefault(earlier.name, f"{stage.name} needs it")
            reasons[stage.name] = reason
        elif _can_follow(stage, manifest, digests) and not is_unfinished(stage.command, stages, manifest, stale):
            reasons[stage.name] = reason
    return [Step(stage, reasons[stage.name]) for stage in stages if stage.name in reasons]


def up_to_date(stages: Sequence[Stage], manifest: Manifest, inputs: Mapping[str, str]) -> dict[str, str]:
    """The digests of what may be read: not the files made from another video or from earlier ids."""
    written = {name for run in manifest.stages.values() for name in run.files}
    digests = {name: content for name, content in inputs.items() if content and name not in written}
    for stage in stages:
        if run := manifest.stages.get(stage.name):
            basis = [need.name for need in stage.needs if isinstance(need, Stored) or need == VIDEO]
            if all(run.inputs.get(name, "") == digests.get(name, "") for name in basis):
                digests |= run.files
    return digests


def staleness(
    stages: Sequence[Stage], manifest: Manifest, settings: Mapping[str, Any], inputs: Mapping[str, str]
) -> dict[str, str | None]:
    """For each stage, why it is stale if it is."""
    digests = up_to_date(stages, manifest, inputs)
    return {stage.name: _why_stale(stage, manifest, settings, inputs, digests) for stage in stages}


def is_unfinished(command: str, stages: Sequence[Stage], manifest: Manifest, stale: Mapping[str, str | None]) -> bool:
    """Whether the command has been begun, and has work left. Its files are then kept as they are."""
    own = [stage.name for stage in stages if stage.command == command and not stage.follows_edits]
    return any(name in manifest.stages for name in own) and any(stale[name] for name in own)


def _why_stale(
    stage: Stage, manifest: Manifest, settings: Mapping[str, Any], inputs: Mapping[str, str], digests: Mapping[str, str]
) -> str | None:
    run = manifest.stages.get(stage.name)
    if run is None:
        return "it has not run" if stage.name in manifest.known_stages else None
    for name in stage.settings:
        if run.settings.get(name, DEFAULTS[name]) != settings[name]:
            return f"the setting {name} has changed"
    for source in stage.inputs:
        if run.inputs.get(source.name, "") != digests.get(source.name, ""):
            return f"{source.name} has changed"
    return next((f"{name} is gone" for name in run.files if name not in inputs), None)


def is_outdated(stage: Stage, manifest: Manifest) -> bool:
    run = manifest.stages.get(stage.name)
    return run.revision < stage.revision if run else stage.name not in manifest.known_stages


def _writers(stages: Sequence[Stage], files: Collection[object]) -> list[Stage]:
    return [stage for stage in stages if any(file in files for file in stage.writes)]


def _with_needs(stages: Sequence[Stage], names: Collection[str]) -> set[str]:
    needed = set(names)
    for stage in reversed(stages):
        if stage.name in needed:
            needed.update(earlier.name for earlier in _writers(stages, stage.needs))
    return needed


def _never_run(stages: Sequence[Stage], stage: Stage, manifest: Manifest) -> list[Stage]:
    found = []
    for earlier in _writers(stages, stage.needs):
        if earlier.name not in manifest.stages:
            found += [*_never_run(stages, earlier, manifest), earlier]
    return found


def _can_follow(stage: Stage, manifest: Manifest, digests: Mapping[str, str]) -> bool:
    """Unasked, a stage is renewed if what it needs is there, and is begun only if it has something to show."""
    is_ready = all(need.name in digests for need in stage.needs if isinstance(need, Stored))
    has_news = not stage.uses or any(source.name in digests for source in stage.uses)
    return stage.follows_edits and is_ready and (stage.name in manifest.stages or has_news)
