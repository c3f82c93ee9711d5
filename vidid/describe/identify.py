"""Who is in each drafted line: the paper's second stage."""

import re
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from vidid.describe.phrasing import SEXES
from vidid.fillin.blanks import NOUN_GENDERS, UNKNOWN, Line
from vidid.fillin.filling import Answer
from vidid.intervals import overlap
from vidid.people.bodies import STRANGER_SECONDS, presences
from vidid.records import Blank, Draft, Track

SURE = 0.8
"""A person who was not found in the keyframe is named only above this."""


def identify(
    drafts: Sequence[Draft],
    tracks: Sequence[Track],
    nouns: Mapping[str, str],
    fill: Callable[[list[Line]], list[list[Answer]]],
) -> list[Draft]:
    """The drafts with each blank's `person` set. `tracks` are of faces and bodies, and `nouns` has everyone's.

    A line that was written about someone's face or body is about them. Anyone else is whoever has nearly all of the
    film's time around the line, or whoever the fill-in model finds on screen during it, or else a stranger.
    """
    is_open = any(blank.person is None for draft in drafts for blank in draft.blanks)
    answers = fill([_line(draft) for draft in drafts]) if is_open else []
    strangers: dict[tuple[int, int, str], str] = {}
    unseen = sum(who.startswith("UNSEEN") for who in nouns)
    identified = []
    for row, draft in enumerate(drafts):
        blanks, confidence = list(draft.blanks), draft.confidence
        for k, blank in ((k, each) for k, each in enumerate(draft.blanks) if each.person is None):
            free = {
                who for who, noun in nouns.items() if {SEXES[noun], SEXES[blank.seen.split()[0]]} != {"man", "woman"}
            }
            free -= {each.person for each in blanks}
            person, chance = _nearby(draft, tracks, free)
            if chance < SURE and answers[row][k].person in free and _on_screen(answers[row][k].person, draft, tracks):
                person, chance = answers[row][k].person, answers[row][k].confidence
            if chance >= SURE:
                confidence = round(confidence * chance, 3)
            else:
                person = strangers.setdefault((draft.shot, k, blank.seen), f"UNSEEN{unseen + len(strangers) + 1}")
            blanks[k] = Blank(None, blank.seen, person)
        identified.append(replace(draft, blanks=blanks, confidence=confidence))
    return identified


def _nearby(draft: Draft, tracks: Sequence[Track], free: set[str]) -> tuple[str | None, float]:
    odds = {who: seconds for who, seconds in presences(tracks, (draft.start, draft.end)).items() if who in free}
    best = max(odds, key=lambda who: odds[who], default=None)
    return best, odds[best] / (sum(odds.values()) + 2 * STRANGER_SECONDS) if best else 0.0


def _line(draft: Draft) -> Line:
    spans = tuple(found.span() for found in re.finditer(r"\{\d\}", draft.wordings[0]))[: len(draft.blanks)]
    seen = tuple(blank.seen for blank in draft.blanks)
    genders = tuple(NOUN_GENDERS.get(each.split()[0], UNKNOWN) for each in seen)
    return Line(draft.wordings[0], spans, genders, draft.start, draft.end, seen)


def _on_screen(person: str, draft: Draft, tracks: Sequence[Track]) -> bool:
    span = (draft.start, draft.end)
    return any(track.person == person and overlap(span, (track.start, track.end)) > 0 for track in tracks)
