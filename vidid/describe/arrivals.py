"""Lines for people who come into a still shot or leave it. They need no describer."""

from collections.abc import Sequence

from msgspec.structs import replace

from vidid.records import Blank, Body, Draft

MIN_STAY_SECONDS, STEP_SECONDS = 2.0, 1.5
"""A shorter stay is not told. The second is how long coming in takes."""


def with_arrivals(drafts: Sequence[Draft], bodies: Sequence[Body], called: dict[str | None, str]) -> list[Draft]:
    """In order. Nobody is said to do anything before they have come in."""
    drafts = list(drafts)
    for body in (each for each in bodies if each.person and each.end - each.start >= MIN_STAY_SECONDS):
        blanks, inside = [Blank(body.id, called[body.person], body.person)], body.start + STEP_SECONDS
        if body.enters:
            drafts = [x for x in drafts if x.wordings != ["{0} appears."] or x.blanks[0].person != body.person]
            early = [
                each
                for each in drafts
                if each.start < inside and each.end > body.start and any(x.person == body.person for x in each.blanks)
            ]
            drafts = [each for each in drafts if each not in early]
            drafts += (
                replace(x, time=max(x.time, inside), start=inside) for x in early if x.end > inside + STEP_SECONDS
            )
            drafts.append(Draft(body.start, body.start, inside, body.shot, ["{0} comes in."], blanks, 0.9))
        if body.leaves:
            drafts.append(Draft(body.end, body.end - 1, body.end + 1, body.shot, ["{0} leaves."], blanks, 0.9))
    return sorted(drafts, key=lambda each: each.time)
