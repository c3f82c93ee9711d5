"""The user's own lines, worded for the people as they now are."""

import re
from collections.abc import Sequence

from vidid.people.anchors import TrackFinder
from vidid.records import Called, OwnLine, Person, ScriptEdit, Track
from vidid.script.lines import Line
from vidid.script.wording import BLANK

PRONOUNS = {"he", "she"}
TYPED_ID = re.compile(r"\[?(?:PERSON|UNSEEN)\d+\]?")


def own_lines(edit: ScriptEdit, people: Sequence[Person], tracks: Sequence[Track], mode: str) -> list[Line]:
    """The user's words stand until the person is called something else, or is gone."""
    finder, by_id = TrackFinder(tracks), {each.id: each for each in people}
    then = {each.who.id: each for each in edit.people}
    now = {who: by_id.get(finder.person(each.who) or "") for who, each in then.items()}

    def line(own: OwnLine) -> Line:
        typed, fixed = iter(own.words), []

        def blank(found: re.Match[str]) -> str:
            words, person = next(typed, found[1]), now.get(found[1])
            if person is None and not found[1].startswith("UNSEEN"):
                was = then.get(found[1])
                return (was.name or was.label) if was and TYPED_ID.fullmatch(words) else words.strip("[]")
            fixed.append(_still_said(words, then.get(found[1]), person, edit.ids) if mode == edit.ids else None)
            return f"[{person.id if person else found[1]}]"

        template = BLANK.sub(blank, own.template)
        return Line(own.start, own.end, own.pause, template, own.start, None, fixed)

    return list(map(line, edit.lines))


def _still_said(words: str, then: Called | None, now: Person | None, mode: str) -> str | None:
    """None where the script must word the person anew."""
    if TYPED_ID.fullmatch(words) or mode != "names":
        return None
    if then is None or now is None or (then.name, then.label) == (now.name, now.label):
        return words
    if words == then.name:
        return now.name
    is_pronoun = len(words.split()) == 1 and words.casefold() != then.label.casefold()  # in any language
    return words if is_pronoun else None
