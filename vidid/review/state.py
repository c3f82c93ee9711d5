"""All that the review page shows of an index, as JSON."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from msgspec import to_builtins

from vidid.english.grammar import capitalised
from vidid.records import Description, Draft, Omitted, Provenance, Shot, Speaker, Track, Utterance, portrait_name
from vidid.review.report import DOUBTFUL
from vidid.script.check import RULES, Finding, Subject, check
from vidid.script.gaps import find_gaps, room_of
from vidid.settings import Settings
from vidid.store import layout
from vidid.store.folder import IndexFolder


def findings(lines: Sequence[Description], folder: IndexFolder) -> list[Finding]:
    manifest = folder.require_manifest()
    subject = Subject(lines, folder.dialogue(), Settings().changed(manifest.settings).wpm, manifest.source.duration)
    return check(subject, [rule for rule in RULES if rule != "undescribed"])


def state(folder: IndexFolder) -> dict[str, Any]:
    version, manifest = folder.version(), folder.require_manifest()
    speech, duration = folder.dialogue(), folder.read(layout.SHOTS, Shot)[-1].end
    gaps, lines = find_gaps(speech, duration), folder.read_any(layout.DESCRIPTIONS, Description)
    approved, drafts = (
        set(folder.edits(manifest.source.fingerprint).approved),
        folder.read_any(layout.FILLED_DRAFTS, Draft),
    )
    shown = [
        to_builtins(line)
        | {
            "room": room_of(k, lines, gaps),
            "checked": line.origin == "user" or (line.start, line.template) in approved,
            "doubtful": line.confidence < DOUBTFUL,
            "others": [each for each in _others(line, provenance, drafts) if each != line.text],
            "findings": [],
        }
        for k, (line, provenance) in enumerate(zip(lines, folder.read_any(layout.PROVENANCE, Provenance), strict=False))
    ]
    for each in findings(lines, folder):
        shown[each.cue or 0]["findings"].append(each.message)
    faces = len(folder.read(layout.TRACKS, Track))
    return {
        "version": version,
        "duration": duration,
        "wpm": Settings().changed(manifest.settings).wpm,
        "speech": [(each.start, each.end) for each in speech],
        "gaps": gaps,
        "lines": shown,
        "omitted": folder.read_any(layout.OMITTED, Omitted),
        "people": folder.everyone(),
        "tracks": [
            {
                "id": x.id,
                "person": x.person,
                "start": x.start,
                "end": x.end,
                "portrait": portrait_name(x.id, x.id > faces),
            }
            for x in folder.anchor_tracks()
            if x.person
        ],
        "speakers": folder.read_any(layout.SPEAKERS, Speaker),
        "transcript": [
            {"start": x.start, "end": x.end, "text": x.text, "speaker": x.speaker}
            for x in folder.read_any(layout.TRANSCRIPT, Utterance)
        ],
    }


def _others(line: Description, provenance: Provenance, drafts: Sequence[Draft]) -> list[str]:
    """The line's other lengths, and the describer's other candidates."""
    if not (occasion := provenance.occasion):
        return []
    first = bisect_left(drafts, occasion.start, key=lambda each: each.time)
    own = next((each for each in drafts[first : first + 3] if occasion.holds(each)), None)
    if own is None:
        return []
    lengths = own.wordings if len(provenance.words) >= len(own.blanks) else []
    return [*(capitalised(each.format(*provenance.words)) for each in lengths), *own.others]
