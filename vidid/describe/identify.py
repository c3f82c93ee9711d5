"""Who is in each drafted line: the paper's second stage."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from vidid.fillin.blanks import NOUN_GENDERS, UNKNOWN, Line
from vidid.fillin.filling import Answer
from vidid.intervals import overlap
from vidid.records import Blank, Draft, Track

SURE = 0.8
"""A person whose face was not in the keyframe is named only above this."""


def identify(
    drafts: Sequence[Draft], tracks: Sequence[Track], fill: Callable[[list[Line]], list[list[Answer]]]
) -> list[Draft]:
    """The drafts with each blank's `person` set.

    A line that was written about a face is about that face's person. The model decides the other blanks, from
    the lines around them, the faces nearby and what the describer saw. It may only name someone who is on screen
    during the line, and may only call two strangers one if the describer saw them alike.
    """
    person_of = {track.id: track.person for track in tracks}
    open_blanks = any(blank.track is None for draft in drafts for blank in draft.blanks)
    answers = fill([_line(draft) for draft in drafts]) if open_blanks else []
    strangers: dict[tuple[object, str], str] = {}
    previous: tuple[int, str, str] | None = None
    identified = []
    for row, draft in enumerate(drafts):
        blanks: list[Blank] = []
        confidence, stranger = draft.confidence, None
        for k, blank in enumerate(draft.blanks):
            person = person_of[blank.track] if blank.track else None
            if person is None:
                answer, seen = answers[row][k], blank.seen
                if answer.confidence >= SURE and _on_screen(answer.person, draft, tracks):
                    person, confidence = answer.person, round(confidence * answer.confidence, 3)
                elif previous and previous[0] == draft.shot and _agree(previous[1], blank.seen):  # still there
                    person, seen = previous[2], max(previous[1], seen, key=len)
                else:
                    key = answer.person if blank.seen not in NOUN_GENDERS and blank.seen != "person" else row
                    person = strangers.setdefault((key, blank.seen), f"UNSEEN{len(strangers) + 1}")
                stranger = (draft.shot, seen, person)
            blanks.append(replace(blank, person=person))
        previous = stranger
        identified.append(replace(draft, blanks=blanks, confidence=confidence))
    return identified


def _agree(first: str, second: str) -> bool:
    """ "woman in grey" agrees with "woman" and with "person in grey", but not with "woman in black"."""
    nouns, colours = zip(*(each.partition(" in ")[::2] for each in (first, second)), strict=True)
    return len({*nouns} - {"person"}) <= 1 and len({*colours} - {""}) <= 1


def _line(draft: Draft) -> Line:
    spans = tuple(found.span() for found in re.finditer(r"\{\d\}", draft.wordings[0]))
    seen = tuple(blank.seen for blank in draft.blanks)
    genders = tuple(NOUN_GENDERS.get(each.split()[0], UNKNOWN) for each in seen)
    return Line(draft.wordings[0], spans, genders, draft.start, draft.end, seen)


def _on_screen(person: str, draft: Draft, tracks: Sequence[Track]) -> bool:
    span = (draft.start, draft.end)
    return any(track.person == person and overlap(span, (track.start, track.end)) > 0 for track in tracks)
