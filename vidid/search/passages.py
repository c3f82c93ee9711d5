"""How far each kind of passage is trusted, and how speech runs on from one to the next."""

from collections.abc import Iterable

from vidid.search.words import VERSION
from vidid.store.catalogue import Passage

CONTENT = f"2 {VERSION}"
"""Raised when more is catalogued of an index, so that each is read again as it is next searched."""
TRUST = {"own words": 0.97, "chapter": 0.9, "person": 0.9, "small print": 0.75, "record": 0.8, "linked": 0.7}
"""The score of a passage that is just the query. The film's and the user's own words outrank any guess."""
CHAPTER_SECONDS = 10.0
"""A chapter's or a whole item's hit is its opening, since the whole would swallow every other hit inside it."""
CARRIED_WORDS = 6
"""The words of a query that are not in quotes may run this far into the captions after the first."""
PAUSE_SECONDS = 10.0
"""No phrase runs over a longer silence."""


def run_from(first: Passage, following: Iterable[Passage], words: int) -> list[Passage]:
    """A passage, and if it is speech, enough of those after it to add so many words."""
    run = [first]
    for passage in following if first.source == "said" else ():
        if words <= 0 or passage.source != "said" or passage.start - run[-1].end > PAUSE_SECONDS:
            break
        run.append(passage)
        words -= len(passage.words)
    return run
