"""A film's chapters: those that it marks, with its long unmarked stretches divided by topic."""

from collections.abc import Sequence

from vidid.chapters.headings import SHORTEST_SECONDS, marked_chapters
from vidid.chapters.topics import Encoder, topic_chapters
from vidid.records import Chapter, ScreenText, Speech


def outline(writing: Sequence[ScreenText], speech: Sequence[Speech], duration: float, encode: Encoder) -> list[Chapter]:
    """In order. An opening that has neither a title nor a topic is in no chapter."""
    marked = marked_chapters(writing, duration)
    opening_end = marked[0].start if marked else duration
    if marked and opening_end < SHORTEST_SECONDS:
        marked[0].start = opening_end = 0.0
    chapters = topic_chapters(speech, (0.0, opening_end), encode)
    for chapter in marked:
        shown_until = max(
            block.end for block in writing if block.role in ("card", "heading") and block.start < chapter.end
        )
        topics = topic_chapters(speech, (chapter.start, chapter.end), encode) if shown_until < chapter.end else []
        later = [topic for topic in topics[1:] if topic.start >= shown_until]  # a title holds while it is on screen
        chapters += [Chapter(chapter.start, later[0].start if later else chapter.end, chapter.title), *later]
    return chapters
