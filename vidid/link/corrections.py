"""Applying the user's edits to the animals, things and places."""

from collections.abc import Sequence

from msgspec.structs import replace

from vidid.records import EntityEdit, Label, Mention


def corrected_labels(labels: Sequence[Label], edits: Sequence[EntityEdit]) -> list[Label]:
    """The user is sure. A keyframe has each entity once."""
    found: dict[tuple[float, str], Label] = {}
    for label in labels:
        entity = _now(label.entity, label.time, edits)
        if entity and entity != label.entity:
            found[label.time, entity] = replace(label, entity=entity, confidence=1.0)
        elif entity:
            found.setdefault((label.time, entity), label)
    return list(found.values())


def corrected_mentions(mentions: Sequence[Mention], edits: Sequence[EntityEdit]) -> list[Mention]:
    of_words = [edit for edit in edits if not edit.is_sight_only]
    return [replace(mention, entity=_now(mention.entity, mention.start, of_words)) for mention in mentions]


def _now(entity: str | None, time: float, edits: Sequence[EntityEdit]) -> str | None:
    for edit in edits:
        if edit.entity == entity and edit.covers(time):
            entity = edit.becomes
    return entity
