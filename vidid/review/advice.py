"""What the page says about a line before it is saved, and about the script as a whole."""

from bisect import bisect_left
from collections import defaultdict
from typing import Any

from msgspec import Struct

from vidid.editing.lines import LineEditor, Wanted
from vidid.english.grammar import capitalised, count_words
from vidid.errors import UsageError
from vidid.records import Description
from vidid.script.check import Subject, check
from vidid.script.edits import PRONOUNS
from vidid.script.wording import BLANK, people_in
from vidid.store import layout
from vidid.view import Index

LINE_RULES = ["over-dialogue", "too-fast", "past-tense", "camera-talk", "blank", "garbled"]
"""Those that need no other line."""


class Trial(Struct):
    """A line as it is being typed."""

    wanted: Wanted
    line: int | None = None


def on_line(trial: Trial, editor: LineEditor) -> dict[str, Any]:
    """`refusal` is why it could not be saved. If it does not fit, `nearest` is a better start."""
    try:
        line, seconds = editor.timed(trial.line, trial.wanted)
    except UsageError as error:
        return {"refusal": str(error)}
    wpm = editor.film.settings.wpm
    refusal = editor.clash(line)
    speech = [said for said in editor.film.speech if said.start < line.end and said.end > line.start]
    findings = check(Subject([line], speech, wpm), LINE_RULES)
    is_misplaced = refusal or any(finding.rule in ("over-dialogue", "too-fast") for finding in findings)
    return {
        "start": line.start,
        "end": line.end,
        "words": count_words(line.text),
        "room": words_in(seconds + line.pause, wpm),
        "refusal": refusal,
        "findings": [finding.message for finding in findings],
        "nearest": editor.nearest_room(line) if is_misplaced else None,
        "others": [text for text in _other_wordings(trial.line, editor) if text != line.text],
    }


def words_in(seconds: float, wpm: int) -> int:
    return int(seconds * wpm / 60 + 1e-6)


def on_script(index: Index, editor: LineEditor) -> dict[str, Any]:
    """The findings by line, and what no line tells. Where that is an event, `text` can be taken as a line."""
    lines = editor.script.lines
    by_line = defaultdict(list)
    untold = []
    events = {(event.start, event.end): event.text for event in index.folder.optional(layout.EVENTS) or []}
    listed = {line.start for line in editor.script.without_room}
    for finding in index.findings(lines):
        if finding.cue is not None:
            by_line[lines[finding.cue].id].append(finding.message)
        elif finding.rule != "untold" or finding.start not in listed:
            text = events.get((finding.start, finding.end)) if finding.rule == "untold" else None
            untold.append({"start": finding.start, "message": finding.message, "text": text})
    for place, (line, provenance) in enumerate(zip(lines, editor.script.provenances, strict=False)):
        pronoun = _unclear_pronoun(line, provenance.words, lines[place - 1] if place else None)
        if pronoun and not editor.edit_of(line.id):
            by_line[line.id].append(f'"{pronoun}" may be unclear: the line before is not about them')
    return {"lines": by_line, "untold": untold}


def _unclear_pronoun(line: Description, words: list[str], before: Description | None) -> str | None:
    """The model's line keeps its pronoun when the line before it is changed or deleted."""
    if words and words[0].casefold() in PRONOUNS and not (before and line.people[0] in before.people):
        return words[0]
    return None


def _other_wordings(line_id: int | None, editor: LineEditor) -> list[str]:
    """The line's other lengths, and the describer's other candidates."""
    line = editor.script.find(line_id) if line_id else None
    if line is None or (occasion := line.provenance.occasion) is None:
        return []
    drafts = editor.film.drafts
    first = bisect_left(drafts, occasion.start, key=lambda draft: draft.time)
    own = next((draft for draft in drafts[first : first + 3] if occasion.holds(draft)), None)
    if own is None:
        return []
    words = dict(zip(line.description.people, line.provenance.words, strict=True))
    lengths = [template for template in own.templates if words.keys() >= set(people_in(template))]
    return [*(capitalised(BLANK.sub(lambda tag: words[tag[1]], template)) for template in lengths), *own.others]
