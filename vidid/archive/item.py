"""An item's catalogue record: what its file says of itself, and what its index found. It runs no model."""

import calendar
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from msgspec.structs import asdict

from vidid.archive.summary import summary
from vidid.english.content_words import content_words
from vidid.errors import InputError
from vidid.intervals import spans, total
from vidid.link.dialogue import Dialogue
from vidid.link.vocatives import spoken_names
from vidid.media.facts import read_facts
from vidid.ocr.captions import name_and_role
from vidid.records import Facts, Item
from vidid.store import layout
from vidid.store.location import is_replaced, video_of
from vidid.view import Index

SURE_SIGHT = 0.8
"""The confidence from which a sighting counts towards a subject."""
MAIN_SHARE = 0.1
"""What is seen for this share of the time needs no second witness."""
CALENDAR = {*calendar.month_name, *calendar.day_name}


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
        has_picture=source.has_picture,
        duration=source.duration,
        frame_rate=source.frame_rate,
        start_timecode=source.start_timecode,
        fingerprint=source.fingerprint,
        language=index.language if has_dialogue else None,
        people=list(dict.fromkeys(person.name for person in people if person.name)),
        speakers=list(dict.fromkeys(speaker.name for speaker in speakers if speaker.name)),
        subjects=_subjects(index),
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


def _subjects(index: Index) -> list[str]:
    """The animals, things and places. One picture model may be mistaken, so what it only glimpsed needs a witness."""
    folder = index.folder
    observed = content_words(" ".join(event.text for event in folder.optional(layout.OBSERVED) or []))
    main_seconds = MAIN_SHARE * index.manifest.source.duration
    seconds: dict[str, float] = {}
    for entity in folder.optional(layout.ENTITIES) or []:
        seen = total(spans(moment for moment in entity.appearances if moment.confidence >= SURE_SIGHT))
        is_witnessed = content_words(entity.name) <= observed if observed else seen >= main_seconds
        if entity.kind != "person" and (entity.mentions or (seen and is_witnessed)):
            seconds[entity.name] = seen + total(spans(entity.mentions))
    return sorted(seconds, key=lambda name: -seconds[name])


def _names(index: Index) -> list[str]:
    writing = index.folder.optional(layout.TEXT) or []
    written = [name_and_role(block.text)[0] for block in writing if block.role == "name"]
    return [name for name, _ in Counter([*written, *_names_spoken(index)]).most_common()]


def _names_spoken(index: Index) -> list[str]:
    """In English. A word that only ever opens one sentence has its capital for that reason."""
    dialogue = Dialogue.of(index.dialogue, index.folder.read(layout.CUES))
    if not dialogue.is_english:
        return []
    speech = " ".join(word for line in dialogue.lines for word in line.text.split())
    uses = spoken_names(dialogue)
    names = [use.name if speech.isupper() else " ".join(use.mention.text.split()) for use in uses]
    counts = Counter(name for name in names if name not in CALENDAR)
    return [name for name in counts.elements() if counts[name] > 1 or re.search(rf"[\w,] {re.escape(name)}", speech)]
