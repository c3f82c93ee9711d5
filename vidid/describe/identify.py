"""Who is in each drafted line: the paper's second stage."""

import re
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from vidid.english.grammar import may_be_same_sex
from vidid.fillin.blanks import NOUN_GENDERS, UNKNOWN, Line
from vidid.fillin.filling import Answer
from vidid.intervals import overlap
from vidid.records import Blank, Draft, Track

SURE = 0.8
"""The confidence that the fill-in model needs to name someone."""


def identify(
    drafts: Sequence[Draft],
    tracks: Sequence[Track],
    nouns: Mapping[str, str],
    fill: Callable[[list[Line]], list[list[Answer]]],
) -> list[Draft]:
    """The drafts with each blank's `person` set. `tracks` are of faces and bodies, and `nouns` has everyone's.

    A blank that is tied to a track keeps its person. Any other is whoever the fill-in model is sure of, if they are on
    screen, or else a stranger.
    """
    is_open = any(blank.person is None for draft in drafts for blank in draft.blanks)
    answers = fill([_line(draft) for draft in drafts]) if is_open else []
    strangers: dict[tuple[int, int, str], str] = {}
    unseen = sum(who.startswith("UNSEEN") for who in nouns)
    identified = []
    for row, draft in enumerate(drafts):
        blanks, confidence = list(draft.blanks), draft.confidence
        for k, blank in ((k, each) for k, each in enumerate(draft.blanks) if each.person is None):
            person, chance = answers[row][k].person, answers[row][k].confidence
            fits = person in nouns and may_be_same_sex(nouns[person], blank.seen.split()[0])
            is_free = all(other.person != person for other in blanks)
            if chance >= SURE and fits and is_free and _on_screen(person, draft, tracks):
                confidence = round(confidence * chance, 3)
            else:
                person = strangers.setdefault((draft.shot, k, blank.seen), f"UNSEEN{unseen + len(strangers) + 1}")
            blanks[k] = Blank(None, blank.seen, person)
        identified.append(replace(draft, blanks=blanks, confidence=confidence))
    return identified


def _line(draft: Draft) -> Line:
    spans = tuple(found.span() for found in re.finditer(r"\{\d\}", draft.wordings[0]))[: len(draft.blanks)]
    genders = tuple(NOUN_GENDERS.get(blank.seen.split()[0], UNKNOWN) for blank in draft.blanks)
    return Line(draft.wordings[0], spans, genders, draft.start, draft.end)


def _on_screen(person: str, draft: Draft, tracks: Sequence[Track]) -> bool:
    span = (draft.start, draft.end)
    return any(track.person == person and overlap(span, (track.start, track.end)) > 0 for track in tracks)
