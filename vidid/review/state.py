"""All that the review page shows of an index, as JSON."""

from typing import Any

from vidid.editing.lines import LineEditor
from vidid.intervals import spans
from vidid.people.corrections import corrected, corrected_bodies
from vidid.records import DOUBTFUL, Utterance, all_tracks
from vidid.script.lines import Worded
from vidid.store import layout
from vidid.view import Index


def state(index: Index, editor: LineEditor) -> dict[str, Any]:
    script, film = editor.script, editor.film
    without_room = [Worded(line.description, line.provenance) for line in script.reserve if line.reason == "no room"]
    return {
        "duration": film.duration,
        "speech": spans(film.speech),
        "gaps": film.gaps,
        "lines": [row(line, editor) for line in (*map(Worded, script.lines, script.provenances), *without_room)],
        "chapters": index.folder.optional(layout.CHAPTERS) or [],
        "people": list(film.cast.people.values()),
        "tracks": _tracks(index, editor),
        "speakers": index.folder.optional(layout.SPEAKERS) or [],
        "transcript": [
            {"start": said.start, "end": said.end, "text": said.text, "speaker": said.speaker, "doubts": _doubts(said)}
            for said in index.folder.optional(layout.TRANSCRIPT) or []
        ],
    }


def row(worded: Worded, editor: LineEditor) -> dict[str, Any]:
    line = worded.description
    return {
        "id": line.id,
        "start": line.start,
        "end": line.end,
        "pause": line.pause,
        "text": line.text,
        "own": line.origin == "user",
        "approved": editor.edit_of(line.id) is not None,
        "doubtful": line.confidence < DOUBTFUL,
        "omitted": line.end == line.start,
        "renamed": worded.provenance.renamed,
    }


def _tracks(index: Index, editor: LineEditor) -> list[dict[str, Any]]:
    """Every face and body. One is ignored if it was somebody's until the user said otherwise."""
    folder = index.folder
    corrections = folder.optional(layout.CORRECTIONS) or []
    bodies = corrected_bodies(folder.optional(layout.FOUND_BODIES) or [], corrections)
    found = all_tracks(corrected(folder.read(layout.FOUND_TRACKS), corrections), bodies)
    had_owner = {track.id for track in found if track.person}
    return [
        {
            "id": track.id,
            "person": track.person or ("ignored" if track.id in had_owner else "nobody"),
            "kind": track.kind,
            "start": track.start,
            "end": track.end,
            "portrait": track.portrait,
        }
        for track in editor.film.cast.tracks
    ]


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
