"""The first round: a chat model says which portraits are of one person, and what each person is to be called."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
from msgspec import Struct
from PIL import Image
from scipy.optimize import linear_sum_assignment

from vidid.chat.requests import Picture, Request
from vidid.chat.sheets import Cell, sheets
from vidid.chat.texts import section
from vidid.describe.briefing import Briefing
from vidid.describe.tags import tag_fault
from vidid.people.edits import number
from vidid.people.presence import prominence, screen_time
from vidid.records import Correction, Person, Role, Track
from vidid.script.wording import introduction
from vidid.vectors import Vectors

VIEWS = 16
"""Shown of one person."""
PORTRAIT_SIZE = (208, 208)
LABEL_CHARACTERS = 60


class Character(Struct):
    portraits: list[int]
    label: str
    introduction: str
    name: str | None


class CastAnswer(Struct):
    people: list[Character]
    not_people: list[int]


def chosen_views(tracks: Sequence[Track], looks: Mapping[int, Vectors], most: int) -> list[list[Track]]:
    """For each person, and each track that is nobody's, the views to show. Those seen longest get the most."""
    groups = defaultdict(list)
    for track in tracks:
        groups[track.person or track.id].append(track)
    offers = []
    for key, own in groups.items():
        weight = screen_time(own) ** 0.5
        offers += [(weight / rank, key, view) for rank, view in enumerate(_most_unlike(own, looks), 1)]
    views = defaultdict(list)
    for _, key, view in sorted(offers, key=lambda offer: -offer[0])[:most]:
        views[key].append(view)
    return [sorted(own, key=lambda track: track.start) for own in views.values()]


def _most_unlike(tracks: Sequence[Track], looks: Mapping[int, Vectors]) -> list[Track]:
    """The clearest face, and then each time the one least like any before it, so that a mistake of ours shows."""
    left = [track for track in tracks if track.kind == "face"] or list(tracks)
    left.sort(key=prominence, reverse=True)
    nearest = {track.id: 0.0 for track in left}
    chosen: list[Track] = []
    while left and len(chosen) < VIEWS:
        view = min(left, key=lambda track: nearest[track.id])
        left.remove(view)
        chosen.append(view)
        for track in left:
            nearest[track.id] = max(nearest[track.id], float(looks[track.id] @ looks[view.id]))
    return chosen


def cast_request(
    views: Sequence[Sequence[Track]], film: str, load: Callable[[str], Image.Image], briefing: Briefing
) -> Request[CastAnswer]:
    shown = [track for own in views for track in own]
    cells = [Cell(f"#{track.id}  {track.start:.0f} s", partial(load, track.portrait)) for track in shown]
    groups = (_numbers(own) for own in views if own[0].person)
    strays = [own[0] for own in views if not own[0].person]
    guesses = section("The program's guesses, one person to a line", groups)
    parts: list[str | Picture] = [
        *sheets(film, cells, PORTRAIT_SIZE, portion=briefing.portion),
        guesses,
        f"It could not place: {_numbers(strays) or '(none)'}",
    ]
    fault = partial(_fault, {track.id for track in shown}, briefing.brief or "")
    return Request("cast", "the cast", briefing.instructions("cast"), parts, CastAnswer, fault)


def _numbers(tracks: Sequence[Track]) -> str:
    return " ".join(f"#{track.id}" for track in tracks)


def _fault(shown: set[int], brief: str, answer: CastAnswer) -> str | None:
    listed = Counter([*answer.not_people, *(view for person in answer.people for view in person.portraits)])
    for portrait, times in listed.items():
        if portrait not in shown:
            return f"there is no portrait #{portrait}"
        if times > 1:
            return f"portrait #{portrait} is listed twice"
    labels = Counter(person.label.casefold() for person in answer.people)
    for person in answer.people:
        if not person.portraits:
            return f'"{person.label}" has no portraits'
        if labels[person.label.casefold()] > 1:
            return f'two people have the label "{person.label}"'
        if max(len(person.label), len(person.introduction)) > LABEL_CHARACTERS:
            return f'the label "{person.label}" is too long'
        if person.name and person.name.casefold() not in brief.casefold():
            return f'no brief gives the name "{person.name}"'
    return tag_fault([text for person in answer.people for text in (person.label, person.introduction)], ())


def recast(answer: CastAnswer, tracks: Sequence[Track]) -> tuple[list[Role], list[Correction]]:
    """A track that the model did not place goes where most of its person's placed tracks went."""
    by_id = {track.id: track for track in tracks}
    characters = sorted(answer.people, key=lambda person: -screen_time([by_id[k] for k in person.portraits]))
    views = [[by_id[view] for view in character.portraits] for character in characters]
    ids = _ids_for(views, sorted({track.person for track in tracks if track.person}))
    verdicts: dict[int, str | None] = dict.fromkeys(answer.not_people)
    roles: list[Role] = []
    for character, who in zip(characters, ids, strict=True):
        label, first_said = (" ".join(text.split()) for text in (character.label, character.introduction))
        roles.append(Role(who, label, first_said, character.name))
        verdicts |= dict.fromkeys(character.portraits, who)
    votes: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for track_id, verdict in verdicts.items():
        votes[by_id[track_id].person][verdict] += 1
    corrections = []
    for track in tracks:
        usual = votes[track.person].most_common(1)[0][0] if track.person and votes[track.person] else track.person
        if (person := verdicts.get(track.id, usual)) != track.person:
            corrections.append(Correction(track.id, person))
    return roles, corrections


def _ids_for(characters: Sequence[Sequence[Track]], known: Sequence[str]) -> list[str]:
    """The known ids, shared out so that the most views keep theirs, since names go with them. The rest get new ones."""
    prefixes = ["PERSON" if any(view.kind == "face" for view in views) else "UNSEEN" for views in characters]
    seconds = np.zeros((len(characters), len(known)))
    for row, views in enumerate(characters):
        for view in views:
            if view.person and view.person.startswith(prefixes[row]):
                seconds[row, known.index(view.person)] += view.seconds
    pairs = zip(*linear_sum_assignment(seconds, maximize=True), strict=True)
    kept = {row: known[column] for row, column in pairs if seconds[row, column]}
    ids: list[str] = []
    for row, prefix in enumerate(prefixes):
        unused = 1 + max((number(who) for who in [*known, *ids] if who.startswith(prefix)), default=0)
        ids.append(kept.get(row, f"{prefix}{unused}"))
    return ids


def roles_as_found(people: Sequence[Person]) -> list[Role]:
    """For when the model has given no answer."""
    return [Role(person.id, person.label, introduction(person.label)) for person in people if not person.extra]
