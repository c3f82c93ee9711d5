"""Presents an index from vidid 0.1 or 0.2 in today's form. No other code knows that such indexes exist.

The names here are those that the releases used, so they are spelt out and must not follow the rest of the code.
"""

import msgspec
from msgspec.structs import asdict, replace

from vidid.atomic import digest
from vidid.records import WORK_LAYOUT, Manifest, StageRun
from vidid.settings import PRESETS

ORDER = """subtitles sound words speech speakers picture text people figures bodies survey cast link edit transcript
entities draft fill render""".split()
FIRST_STAGES = "subtitles sound speech picture text people cast link edit entities draft fill render".split()
STAGE_NAMES = {"speakers": "voices", "people": "clusters", "bodies": "figure_owners", "cast": "photographs"}
FILE_NAMES = {
    "work/cast.jsonl": "work/clusters.jsonl",
    "work/cast_tracks.jsonl": "work/clustered_tracks.jsonl",
    "work/named_cast.jsonl": "work/named_clusters.jsonl",
    "work/lines.jsonl": "work/filled_drafts.jsonl",
    "work/tellings.jsonl": "work/provenance.jsonl",
    "work/dialogue.jsonl": "work/spoken.jsonl",
}
ADDED_FILES = {"picture": ["work/frames.jsonl"], "edit": ["bodies.jsonl", "unseen.jsonl"]}
"""0.1 did not write these, and found nothing that belongs in them."""
EMPTY, NO_EDITS = digest(b""), digest(b"[]")


def migrate(old: Manifest) -> Manifest:
    if old.work_layout == WORK_LAYOUT:
        return old
    stand_ins: dict[str, str | None] = {}
    files = {name: _files(name, run, stand_ins) for name, run in old.stages.items()}
    stages = {
        STAGE_NAMES.get(name, name): replace(
            run, settings=_settings(name, old), inputs=_inputs(name, old, files), files=files[name]
        )
        for name, run in old.stages.items()
    }
    known = [STAGE_NAMES.get(name, name) for name in old.known_stages or FIRST_STAGES]
    return replace(old, stages=stages, known_stages=known, stand_ins=stand_ins, work_layout=WORK_LAYOUT)


def _files(stage: str, run: StageRun, stand_ins: dict[str, str | None]) -> dict[str, str]:
    files = {FILE_NAMES.get(name, name): content for name, content in run.files.items()}
    stand_ins |= {FILE_NAMES[name]: name for name in run.files if name in FILE_NAMES}
    for name in ADDED_FILES.get(stage, []):
        if name not in files:
            files[name] = EMPTY
            stand_ins[name] = None
    if stage == "speech" and files.get("work/spoken.jsonl", EMPTY) == EMPTY:  # it held transcribed words only
        files["work/spoken.jsonl"] = files["speech.jsonl"]
        stand_ins["work/spoken.jsonl"] = "speech.jsonl"
    return files


def _settings(stage: str, old: Manifest) -> dict[str, object]:
    settings = dict(old.stages[stage].settings)
    if "preset" in settings:
        settings |= asdict(PRESETS[settings["preset"]])
    if stage == "words":
        settings["vocabulary"] = old.settings.get("vocabulary", {})
    return settings


def _inputs(stage: str, old: Manifest, files: dict[str, dict[str, str]]) -> dict[str, str]:
    """There was one digest for all of an earlier stage's files, and a stage could read those of any."""
    recorded = old.stages[stage].inputs
    inputs = {name: content for name, content in recorded.items() if name not in ORDER and content != NO_EDITS}
    if stage == "words" and "cast" in old.stages:
        inputs["photographs"] = old.stages["cast"].inputs["photographs"]
    for earlier in filter(files.get, ORDER[: ORDER.index(stage)]):
        now = digest(msgspec.json.encode(old.stages[earlier].files))
        then = recorded.get(earlier, now)
        if then == now:
            inputs |= files[earlier]
        elif then:
            inputs |= dict.fromkeys(files[earlier], "changed")
    return inputs
