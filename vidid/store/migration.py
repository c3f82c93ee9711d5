"""Presents an index from vidid 0.1 or 0.2 in today's form. No other code knows that such indexes exist.

The names here are those that the releases used, so they are spelt out and must not follow the rest of the code.
"""

from contextlib import suppress
from functools import lru_cache
from itertools import count, pairwise
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from vidid import records as r
from vidid.atomic import digest
from vidid.records import WORK_LAYOUT, Manifest, StageRun
from vidid.settings import PRESETS

Record = TypeVar("Record")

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


def migrate(old: Manifest, folder: Path) -> Manifest:
    if old.work_layout == WORK_LAYOUT:
        return old
    manifest = _with_todays_stages(old) if old.work_layout == 1 else old
    _note_upgraded_edits(manifest, folder)
    return replace(manifest, work_layout=WORK_LAYOUT)


def _with_todays_stages(old: Manifest) -> Manifest:
    stand_ins: dict[str, str | None] = {}
    files = {name: _files(name, run, stand_ins) for name, run in old.stages.items()}
    stages = {
        STAGE_NAMES.get(name, name): replace(
            run, settings=_settings(name, old), inputs=_inputs(name, old, files), files=files[name]
        )
        for name, run in old.stages.items()
    }
    known = [STAGE_NAMES.get(name, name) for name in old.known_stages or FIRST_STAGES]
    return replace(old, stages=stages, known_stages=known, stand_ins=stand_ins)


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


# Format 1 of edits.json kept whole copies of the user's lines, without ids, and knew an approved line by its start.

OLD_EDITS_COPY = "work/edits-format-1.json"
SPOTS = 40
"""By so many of their tracks, the people of an approved line are found again."""


class _Line(Struct, frozen=True):
    start: float
    end: float
    pause: float
    template: str
    words: tuple[str, ...]


class _Script(Struct):
    ids: str
    lines: list[_Line]
    removed: list[r.Occasion]
    people: list[r.Called]


class _Edits(Struct):
    format: int
    fingerprint: str
    script: list[_Script] = []
    approved: list[tuple[float, str]] = []


def upgraded_edits(folder: Path) -> bytes:
    """An `edits.json` of format 1 as one of today. Raises what reading and decoding it do."""
    return _upgrade(folder, _stamp(folder))[0]


def files_to_upgrade(folder: Path) -> dict[str, bytes]:
    """Old edits are read with the script that was stored beside them, so they are stored anew before that changes."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        old = (folder / "edits.json").read_bytes()
        if msgspec.json.decode(old.decode("utf-8-sig"), type=_Format).format == 1:
            return {OLD_EDITS_COPY: old, "edits.json": msgspec.json.format(upgraded_edits(folder), indent=1) + b"\n"}
    return {}


class _Format(Struct):
    format: int


def _note_upgraded_edits(manifest: Manifest, folder: Path) -> None:
    """A script that was rendered from the old edits is taken to be rendered from the new."""
    render = manifest.stages.get("render")
    with suppress(OSError, ValueError, msgspec.DecodeError):
        _, old_digest, new_digest = _upgrade(folder, _stamp(folder))
        if render and render.inputs.get("script_edits", "") == old_digest:
            render.inputs["script_edits"] = new_digest


def _stamp(folder: Path) -> tuple[int, ...]:
    facts = (folder / "edits.json").stat()
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


@lru_cache(4)
def _upgrade(folder: Path, stamp: tuple[int, ...]) -> tuple[bytes, str, str]:
    """The new file, and the digests that the render stage has for the old edits and for the new."""
    document = msgspec.json.decode((folder / "edits.json").read_bytes().decode("utf-8-sig"), type=dict[str, Any])
    indexed = {}
    with suppress(OSError, ValueError, msgspec.DecodeError):
        indexed = msgspec.json.decode((folder / "manifest.json").read_bytes(), type=dict[str, Any])
    mode = indexed.get("stages", {}).get("render", {}).get("settings", {}).get("ids", "names")
    videos = []
    digests = ("", "")
    for stored in [document, *msgspec.convert(document.get("other_videos", []), list[dict[str, Any]])]:
        old = msgspec.convert(stored, _Edits)
        edits = msgspec.convert(stored | {"format": r.EDITS_FORMAT, "script": [], "other_videos": []}, r.Edits)
        is_indexed = old.fingerprint == indexed.get("source", {}).get("fingerprint")
        _add_lines(edits, old, folder if is_indexed else None, mode)
        videos.append(edits)
        if is_indexed:
            digests = (_digest(old.script[-1:]), _digest(edits.script))
    return msgspec.json.encode(replace(videos[0], other_videos=videos[1:])), *digests


def _digest(edits: list[Any]) -> str:
    return digest(msgspec.json.encode(edits)) if edits else ""


def _add_lines(edits: r.Edits, old: _Edits, folder: Path | None, mode: str) -> None:
    """Each earlier copy becomes a step that can be undone. A line keeps the id that it has in the stored script."""
    script = _records(folder, r.Description, "descriptions.jsonl")
    provenances = _records(folder, r.Provenance, "work/provenance.jsonl", "work/tellings.jsonl")
    taken = max((line.id for line in script), default=0) + len(_records(folder, r.Omitted, "omitted.jsonl"))
    new_ids = count(taken + 1)
    ids: dict[object, int] = {}
    if old.script:
        own_ids = [line.id for line in script if line.origin == "user"]
        ids = dict(zip(_numbered(old.script[-1].lines), own_ids, strict=False))
    made: dict[object, r.LineEdit] = {}

    def state_of(copy: _Script) -> dict[int, r.LineEdit]:
        numbers = {called.who.id: _number(called, edits) for called in copy.people}
        state = {}
        items: list[_Line | r.Occasion] = [*copy.lines, *copy.removed]
        for key in _numbered(items):
            if key not in made:
                made[key] = _line_edit(ids.get(key) or next(new_ids), key[0], copy.ids, numbers)
            state[made[key].id] = made[key]
        return state

    states = [*map(state_of, old.script[::-1]), {}][::-1]
    for before, after in pairwise(states):
        changes = [r.LineChange(k, before.get(k), after.get(k)) for k in sorted(before.keys() ^ after.keys())]
        edits.history.append(r.EditStep("Changed the script", "", changes))
    edits.script = list(states[-1].values())
    approved = set(old.approved)
    for line, provenance in zip(script, provenances, strict=False):
        if line.origin == "model" and (line.start, line.template) in approved and provenance.occasion:
            called = [_number(person, edits) for person in _called(line.people, folder)]
            own = r.OwnLine(
                line.start, line.end, line.template, line.pause, provenance.words, mode, called, line.confidence
            )
            edits.script.append(r.LineEdit(line.id, own, r.Replaced(provenance.occasion, line.template)))
    edits.script.sort(key=lambda edit: edit.id)
    edits.last_line = next(new_ids) - 1


def _numbered(items: list[Record]) -> list[tuple[Record, int]]:
    """Each with the count of its equals before it."""
    seen: dict[Record, int] = {}
    numbered = []
    for item in items:
        seen[item] = seen.get(item, -1) + 1
        numbered.append((item, seen[item]))
    return numbered


def _line_edit(line_id: int, old: _Line | r.Occasion, mode: str, numbers: dict[str, int]) -> r.LineEdit:
    if isinstance(old, r.Occasion):
        return r.LineEdit(line_id, None, r.Replaced(old, None))
    called = [number for who, number in numbers.items() if f"[{who}]" in old.template]
    return r.LineEdit(line_id, r.OwnLine(old.start, old.end, old.template, old.pause, list(old.words), mode, called))


def _number(called: r.Called, edits: r.Edits) -> int:
    if called not in edits.called:
        edits.called.append(called)
    return edits.called.index(called)


def _called(ids: list[str], folder: Path | None) -> list[r.Called]:
    if not ids or folder is None:
        return []
    return [called for called in _everyone(folder, _stamp(folder)) if called.who.id in ids]


@lru_cache(1)
def _everyone(folder: Path, stamp: tuple[int, ...]) -> list[r.Called]:
    faces, bodies = _records(folder, r.Track, "tracks.jsonl"), _records(folder, r.Body, "bodies.jsonl")
    everyone = []
    for person in _records(folder, r.Person, "people.jsonl") + _records(folder, r.Person, "unseen.jsonl"):
        own = [track for track in r.distinct_tracks(faces, bodies) if track.person == person.id]
        firsts = [track.faces[0] for track in own[:SPOTS]]
        spots = [(face.time, (face.box[0] + face.box[2]) / 2, (face.box[1] + face.box[3]) / 2) for face in firsts]
        everyone.append(r.Called(r.Who(person.id, spots), person.name, person.label))
    return everyone


def missing_file(name: str, folder: Path) -> Any:
    """The records that an older index would have in a file that it lacks; None for most files.

    Its lines without room had no ids, and only their time tells which draft each was.
    """
    if name != "work/reserve.jsonl" or not (omitted := _records(folder, r.Omitted, "omitted.jsonl")):
        return None
    last_id = max((line.id for line in _records(folder, r.Description, "descriptions.jsonl")), default=0)
    provenances = _records(folder, r.Provenance, "work/provenance.jsonl", "work/tellings.jsonl")
    observed = {event.id for event in _records(folder, r.Event, "work/observed.jsonl")}
    readings = {event.start for event in _records(folder, r.Event, "events.jsonl") if event.id not in observed}
    drafts = _records(folder, r.Draft, "work/filled_drafts.jsonl", "work/lines.jsonl")
    reserve = []
    for line_id, line in enumerate(omitted, last_id + 1):
        draft = next((draft for draft in drafts if draft.time == line.time), None)
        if draft and draft.events and any(told.occasion and told.occasion.holds(draft) for told in provenances):
            draft = None
        is_event = observed and not draft and line.time not in readings
        occasion = r.Occasion(line.time, round(line.time + 0.001, 3), "event" if is_event else "text")
        if draft and draft.kind == "picture":
            occasion = r.Occasion(min(draft.start, draft.time), max(draft.end, draft.time + 0.001), "picture")
        description = r.Description(line_id, line.time, line.time, line.text, line.text, [], 1.0, "model", 0.0)
        reserve.append(r.ReserveLine(description, r.Provenance([], occasion), "no room", False))
    return reserve


def _records(folder: Path | None, record: type[Record], *names: str) -> list[Record]:
    """Of the first of these files that can be read."""
    for name in names:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.Decoder(record).decode_lines((folder / name).read_bytes()) if folder else []
    return []
