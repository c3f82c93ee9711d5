"""An item's catalogue record: what its file says of itself, and what its index found. It runs no model."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import asdict

from vidid.archive.summary import summary
from vidid.errors import InputError
from vidid.intervals import spans, total
from vidid.link.dialogue import Dialogue
from vidid.link.vocatives import spoken_names
from vidid.media.facts import read_facts
from vidid.ocr.captions import name_and_role
from vidid.records import Entity, Facts, Item
from vidid.store import layout
from vidid.store.location import is_replaced, video_of
from vidid.view import Index

SURE_SUBJECT = 0.8
"""A thing that is never spoken of is a subject only if it was seen with this confidence."""


def item_of(index: Index) -> Item:
    """What an unfinished index has not found yet is left empty."""
    folder, source = index.folder, index.manifest.source
    video = video_of(index.path, source)
    is_online = video.is_file() and not is_replaced(video, source)
    facts = _facts(index, video if is_online else None)
    has_dialogue = folder.has(layout.DIALOGUE.name)
    people = (folder.optional(layout.PEOPLE) or []) + (folder.optional(layout.UNSEEN) or [])
    people.sort(key=lambda person: -person.screen_time)
    speakers = sorted(folder.optional(layout.SPEAKERS) or [], key=lambda speaker: -speaker.seconds)
    return Item(
        **asdict(facts),
        video=str(video),
        index=str(index.path),
        online=is_online,
        duration=source.duration,
        frame_rate=source.frame_rate,
        start_timecode=source.start_timecode,
        fingerprint=source.fingerprint,
        language=index.language if has_dialogue else None,
        people=list(dict.fromkeys(person.name for person in people if person.name)),
        speakers=list(dict.fromkeys(speaker.name for speaker in speakers if speaker.name)),
        subjects=_subjects(folder.optional(layout.ENTITIES) or []),
        names=_names(index) if has_dialogue else [],
        chapters=index.accepted_chapters if folder.optional(layout.CHAPTERS) else [],
        summary=summary(index),
    )


def _facts(index: Index, video: Path | None) -> Facts:
    """The file itself is asked if the index does not have them."""
    if stored := index.folder.optional(layout.FACTS):
        return stored[0]
    if video:
        with suppress(InputError):
            return read_facts(video)
    return Facts()


def _subjects(entities: Sequence[Entity]) -> list[str]:
    """The animals, things and places, the most prominent first."""

    def prominence(entity: Entity) -> float:
        seen = (moment for moment in entity.appearances if moment.confidence >= SURE_SUBJECT)
        return total(spans(seen)) + total(spans(entity.mentions))

    things = [entity for entity in entities if entity.kind != "person" and prominence(entity)]
    return list(dict.fromkeys(entity.name for entity in sorted(things, key=prominence, reverse=True)))


def _names(index: Index) -> list[str]:
    """The proper names in English speech, and those in name captions, the commonest first."""
    dialogue = Dialogue.of(index.dialogue, index.folder.read(layout.CUES))
    spoken = [use.name for use in spoken_names(dialogue)] if dialogue.is_english else []
    writing = index.folder.optional(layout.TEXT) or []
    written = [name_and_role(block.text)[0] for block in writing if block.role == "name"]
    return [name for name, _ in Counter([*written, *spoken]).most_common()]
