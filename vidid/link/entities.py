"""Gathering each person's and animal's appearances and mentions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from vidid.intervals import union
from vidid.picture.keyframes import Stretch
from vidid.records import Appearance, Cue, Entity, Label, Mention, Person, Spoken, Surveyed, Track

BRIDGE_SECONDS = 0.5
"""Appearances nearer together than this are one."""
RECURRING_SHOTS = 3


def person_labels(stretches: Sequence[Stretch], tracks: Sequence[Track]) -> list[Label]:
    by_shot = defaultdict(list)
    for track in tracks:
        by_shot[track.shot].append(track)
    found = {
        (stretch.row, track.person): Label(stretch.keyframe.time, stretch.shot, track.person, _certainty(track))
        for stretch in stretches
        for track in reversed(by_shot[stretch.shot])  # a face, which comes first, is surer than its body
        if track.person and track.box_at(stretch.keyframe.time)
    }
    return list(found.values())


def with_survey(
    labels: Sequence[Label],
    stretches: Sequence[Stretch],
    survey: Sequence[Surveyed],
    kinds: Collection[str],
    spoken: Collection[str | None],
) -> list[Label]:
    """Add what recurs in the film. A creature that does takes the place of a rarer one that it was taken for."""
    listed = _listed(kinds)
    shots = defaultdict(set)
    for stretch, seen in zip(stretches, survey, strict=True):
        for entity in seen.names:
            shots[entity].add(stretch.shot)
    recurring = {each for each, own in shots.items() if len(own) >= RECURRING_SHOTS and each.split(":")[0] in listed}
    added = [
        Label(stretch.keyframe.time, stretch.shot, entity, chance)
        for stretch, seen in zip(stretches, survey, strict=True)
        for entity, chance in seen.names.items()
        if entity in recurring
    ]
    most = max((len(shots[each]) for each in recurring if each.startswith("animal:")), default=0)
    counts = Counter(each.entity for each in labels)

    def is_mistaken(label: Label) -> bool:
        is_unconfirmed = label.entity.startswith("animal:") and label.entity not in {*shots, *spoken}
        return is_unconfirmed and counts[label.entity] < most / 4

    kept = {(each.time, each.entity): each for each in (*added, *labels) if not is_mistaken(each)}
    return list(kept.values())


def with_captioned(labels: Sequence[Label], captioned: Sequence[Label], kinds: Collection[str]) -> list[Label]:
    """Add what the describer saw, unless its keyframe has that label already."""
    wanted = (label for label in captioned if label.entity.partition(":")[0] in _listed(kinds))
    return list({(label.time, label.entity): label for label in (*wanted, *labels)}.values())


def unless_overruled(labels: Sequence[Label], linked: Sequence[Label], written: Sequence[Label]) -> list[Label]:
    """In a keyframe with one of the `written` names, only the `linked` labels of that kind stand."""
    decided = {(label.time, label.entity) for label in linked}
    settled = {(label.time, label.entity.partition(":")[0]) for label in written}
    return [
        label
        for label in labels
        if (label.time, label.entity) in decided or (label.time, label.entity.partition(":")[0]) not in settled
    ]


def _listed(kinds: Collection[str]) -> set[str]:
    """Places are listed with things."""
    return {*kinds, "place"} if "thing" in kinds else set(kinds)


def gather(
    people: Sequence[Person],
    tracks: Sequence[Track],
    stretches: Sequence[Stretch],
    labels: Sequence[Label],
    mentions: Sequence[Mention],
) -> list[Entity]:
    """People by number, then the rest by id. People appear by their tracks, the rest by their keyframes."""
    names = {person.id: person.name or person.label for person in people}
    stretch_at = {stretch.keyframe.time: stretch for stretch in stretches}
    seen, spoken = defaultdict(list), defaultdict(list)
    for track in tracks:
        if track.person in names:
            seen[track.person].append(Appearance(track.start, track.end, _certainty(track)))
    for label in labels:
        if label.entity not in names:
            stretch = stretch_at[label.time]
            seen[label.entity].append(Appearance(stretch.start, stretch.end, label.confidence))
    for mention in mentions:
        if mention.entity:
            spoken[mention.entity].append(Spoken(mention.start, mention.end, mention.text))
    entities = [Entity(each, "person", name, _joined(seen[each]), spoken[each]) for each, name in names.items()]
    for each in sorted({*seen, *spoken} - names.keys()):
        kind, _, name = each.replace("_", " ").partition(":")
        entities.append(Entity(each, kind, name, _joined(seen[each]), spoken[each]))
    return entities


def on_screen(entities: Sequence[Entity]) -> list[Cue]:
    """One cue for each stretch in which the same people and things are in view."""
    changes = defaultdict(list)
    for rank, entity in enumerate(entities):
        for appearance in entity.appearances:
            changes[appearance.start].append(rank)
            changes[appearance.end].append(rank)
    cues = []
    present: set[int] = set()
    for start, end in pairwise(sorted(changes)):
        for rank in changes[start]:
            present ^= {rank}
        if present:
            cues.append(Cue(start, end, "\n".join(_caption(entities[rank]) for rank in sorted(present))))
    return cues


def _caption(entity: Entity) -> str:
    return f"{entity.id}: {entity.name}" if entity.kind == "person" else entity.name


def _certainty(track: Track) -> float:
    return max(face.score for face in track.faces)


def _joined(appearances: Iterable[Appearance]) -> list[Appearance]:
    parts = list(appearances)
    return [
        Appearance(start, end, max(part.confidence for part in parts if start <= part.start <= end))
        for start, end in union(((part.start, part.end) for part in parts), BRIDGE_SECONDS)
    ]
