"""A film in a few sentences: some of the main events that a chat describer saw, in their order."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from vidid.english.grammar import FUNCTION_WORDS
from vidid.records import Event
from vidid.store import layout
from vidid.view import Index

SENTENCES = 6
"""A paragraph, as catalogues have."""


def summary(index: Index) -> str | None:
    """None without a chat describer: the small one tells what pictures show, and not what happens."""
    if not index.folder.optional(layout.OBSERVED):
        return None
    return " ".join(event.text for event in telling_events(index.folder.optional(layout.EVENTS) or [])) or None


def telling_events(events: Sequence[Event]) -> list[Event]:
    """From each part of the story, the main event that has most in common with the others of that part."""
    sure = [event for event in events if event.kind != "writing" and not event.is_doubtful]
    highest = max((event.importance for event in sure), default=None)
    main = sorted((event for event in sure if event.importance == highest), key=lambda event: event.start)
    parts = np.array_split(np.arange(len(main)), SENTENCES)
    return [_most_typical([main[place] for place in part]) for part in parts if part.size]


def _most_typical(events: Sequence[Event]) -> Event:
    counts = Counter(word for event in events for word in _words(event))
    return max(events, key=lambda event: sum(counts[word] - 1 for word in _words(event)))


def _words(event: Event) -> set[str]:
    return set(re.findall(r"\w+", event.template.lower())) - FUNCTION_WORDS
