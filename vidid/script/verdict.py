"""Whether a film needs no description, standard description in its pauses, or extended description that stops it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from vidid.english.grammar import capitalised
from vidid.intervals import Interval, complement, total
from vidid.records import Description
from vidid.script.gaps import find_gaps
from vidid.script.needs import Film, Need, needs_of, screens_of_writing
from vidid.script.placement import Claim, fit, seconds_for
from vidid.script.telling import Telling

Level = Literal["none", "standard", "extended"]
REACH_SECONDS = 3.0
"""What is spoken over may be told this much before or after it is shown."""
SHORTEST_LINE_SECONDS = 1.0
"""Even one word needs this much of a pause."""
GLIMPSE_SECONDS = 2.0
"""A face that is lost for less has only turned away."""
CUTAWAY_SHARE = 0.2
"""With more of its time in pictures that nobody has judged, a film is not one of people talking."""


class Reason(Struct):
    start: float
    end: float
    text: str
    fits: bool | None
    """Whether the pauses have room to tell it. None for a moment that someone has to watch."""
    told: bool
    """Whether the script tells it."""


@dataclass(frozen=True)
class Verdict:
    needs: Level | None
    """None if nothing was found to tell, and something may have been missed."""
    reasons: list[Reason]
    doubts: list[str]
    """Why something may have been missed, each as a sentence."""


def judge(film: Film, script: Sequence[Description], wpm: int) -> Verdict:
    """The level is the film's own, and stays the same as its script is written."""
    needs = needs_of(film)
    telling = Telling(script, film)
    reasons = [
        Reason(round(need.start, 3), round(need.end, 3), capitalised(need.text), fits, telling.tells(need))
        for need, fits in zip(needs, _fitting(needs, film, wpm), strict=True)
    ]
    doubts = list(_doubts(film))
    if reasons:
        return Verdict("standard" if all(reason.fits for reason in reasons) else "extended", reasons, doubts)
    if not film.has_speech:
        doubts.append("Nothing is said in it, so the sound cannot be known to tell what it shows.")
    elif cutaways := _cutaways(film):
        reasons = [Reason(start, end, "Pictures under the speech", None, False) for start, end in cutaways]
        doubts.append("Much of it shows neither a speaker nor a slide. Watch whether the speech tells those pictures.")
    return Verdict(None if doubts else "none", reasons, doubts)


def advice(verdict: Verdict, lines: int, is_extended: bool) -> str | None:
    """What to say of a script that has just been written, if anything."""
    untold = [reason for reason in verdict.reasons if not reason.told and reason.fits is not None]
    without_room = [reason for reason in untold if not reason.fits]
    if without_room and not is_extended:
        return f"speech leaves no room for {_moments(without_room)}. --extended pauses the film to make room."
    if untold:
        remedy = "`vidid review` lists the work left; a stronger --describer does more of it."
        return f"its script does not tell {_moments(untold)}. {remedy}"
    if lines:
        return None
    if verdict.needs == "none":
        return "its script is empty, because the sound tells all that vidid finds in the picture."
    return " ".join(["its script is empty.", *verdict.doubts])


def _doubts(film: Film) -> Iterator[str]:
    if not film.is_whole:
        yield "Some of its picture could not be read."
    if not film.is_current:
        yield "This version finds more of its writing: run `vidid index --upgrade` on it."
    if film.has_speech and not film.is_transcribed:
        yield "Its speech has no words to compare with: run `vidid index --transcribe` on it."


def _moments(reasons: Sequence[Reason]) -> str:
    first = f"at {reasons[0].start:.0f} s"
    if len(reasons) == 1:
        return f"1 moment that needs description, {first}"
    return f"{len(reasons)} moments that need description, the first {first}"


def _fitting(needs: Sequence[Need], film: Film, wpm: int) -> list[bool]:
    """They share the pauses as the lines of a script do, so one pause is not counted for two needs."""
    spoken = [need for need in needs if need.length]
    claims = [
        Claim(need.span, [max(seconds_for(need.length, wpm), SHORTEST_LINE_SECONDS)], need.importance, REACH_SECONDS)
        for need in spoken
    ]
    placements = fit(claims, find_gaps(film.speech, film.duration))
    left_out = {need for need, placement in zip(spoken, placements, strict=True) if placement is None}
    return [need not in left_out for need in needs]


def _cutaways(film: Film) -> list[Interval]:
    """Pictures that may or may not matter. Only a chat describer can say, so there are none once it has looked."""
    if film.observed:
        return []
    pictures = complement([*film.faces, *screens_of_writing(film)], (0.0, film.duration))
    stretches = [(round(start, 3), round(end, 3)) for start, end in pictures if end - start >= GLIMPSE_SECONDS]
    return stretches if total(stretches) > CUTAWAY_SHARE * film.duration else []
