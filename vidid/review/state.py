"""All that the review page shows of an index, as JSON."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from msgspec import to_builtins

from vidid.english.grammar import capitalised
from vidid.intervals import spans
from vidid.records import DOUBTFUL, Draft, Utterance
from vidid.script.gaps import room_of
from vidid.script.wording import BLANK, people_in
from vidid.store import layout
from vidid.view import Index, ScriptLine


def state(index: Index) -> dict[str, Any]:
    version, gaps, lines = index.folder.version(), index.gaps, index.lines
    script = [line.description for line in lines]
    drafts = index.folder.optional(layout.FILLED_DRAFTS) or []
    shown = [
        to_builtins(line.description)
        | {
            "room": room_of(place, script, gaps),
            "checked": line.is_approved,
            "doubtful": line.description.confidence < DOUBTFUL,
            "others": [text for text in _others(line, drafts) if text != line.description.text],
            "findings": [],
        }
        for place, line in enumerate(lines)
    ]
    findings = index.findings(script)
    for finding in findings:
        if finding.cue is not None:
            shown[finding.cue]["findings"].append(finding.message)
    return {
        "version": version,
        "duration": index.shots[-1].end,
        "wpm": index.settings.wpm,
        "speech": spans(index.dialogue),
        "gaps": gaps,
        "lines": shown,
        "untold": [finding for finding in findings if finding.cue is None],
        "chapters": index.folder.optional(layout.CHAPTERS) or [],
        "omitted": index.folder.optional(layout.OMITTED) or [],
        "people": index.everyone,
        "tracks": [
            {"id": track.id, "person": track.person, "start": track.start, "end": track.end, "portrait": track.portrait}
            for track in index.anchor_tracks
            if track.person
        ],
        "speakers": index.folder.optional(layout.SPEAKERS) or [],
        "transcript": [
            {"start": said.start, "end": said.end, "text": said.text, "speaker": said.speaker, "doubts": _doubts(said)}
            for said in index.folder.optional(layout.TRANSCRIPT) or []
        ],
    }


def _doubts(said: Utterance) -> list[dict[str, Any]]:
    """Each doubtful word's time, and its place in the text. A browser counts that in UTF-16 units."""
    doubts = []
    done = 0
    for word in said.words:
        place = said.text.find(word.text, done)
        done = max(done, place + len(word.text))
        if word.is_doubtful and place >= 0:
            first, last = (len(said.text[:k].encode("utf-16-le")) // 2 for k in (place, done))
            doubts.append({"start": word.start, "from": first, "to": last})
    return doubts


def _others(line: ScriptLine, drafts: Sequence[Draft]) -> list[str]:
    """The line's other lengths, and the describer's other candidates."""
    if not (occasion := line.provenance.occasion):
        return []
    first = bisect_left(drafts, occasion.start, key=lambda each: each.time)
    own = next((each for each in drafts[first : first + 3] if occasion.holds(each)), None)
    if own is None:
        return []
    words = dict(zip(line.description.people, line.provenance.words, strict=True))
    lengths = [template for template in own.templates if words.keys() >= set(people_in(template))]
    return [*(capitalised(BLANK.sub(lambda tag: words[tag[1]], template)) for template in lengths), *own.others]
