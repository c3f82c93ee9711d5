"""Where a talk changes its topic, and what to call each part, by the meaning of its words."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from vidid.english import wordnet
from vidid.english.content_words import SMALL_WORDS, is_english
from vidid.english.grammar import capitalised, parts_of_speech
from vidid.intervals import Interval
from vidid.records import Chapter, Cue, Speech
from vidid.speech.cues import SOUND_CAPTION, SPEAKER_TAG
from vidid.vectors import Vectors, unit

Encoder = Callable[[Sequence[str]], Vectors]

PASSAGE_WORDS = 15
"""A passage ends with the first sentence that brings it to this length, or at twice this length without one."""
SHORTEST_PASSAGES = 6
"""A topic has at least this many: about a minute of talk."""
CUT_GAIN = 1.6
"""What a cut must add to the passages' summed likeness to their own topics. benchmarks/chapters.py measures it."""
TALK_WPM = 60
"""With fewer words a minute it is a story with dialogue, whose words do not divide it."""
TITLE_WORDS, CANDIDATES = 3, 40
"""The longest phrase that is taken for a title, and how many of a part's commonest phrases are weighed."""


def topic_chapters(speech: Sequence[Speech], span: Interval, encode: Encoder) -> list[Chapter]:
    """They fill the span. There are none if it has one topic, or is not a talk in English, the encoder's language."""
    passages = list(_passages([said for said in speech if span[0] <= said.start < span[1]]))
    text = " ".join(passage.text for passage in passages)
    is_talk = len(text.split()) >= TALK_WPM * (span[1] - span[0]) / 60
    if len(passages) < 2 * SHORTEST_PASSAGES or not (is_talk and is_english(text)):
        return []
    vectors = encode([passage.text for passage in passages])
    edges = [0, *topic_changes(vectors), len(passages)]
    if len(edges) == 2:
        return []
    chapters: list[Chapter] = []
    for first, last in pairwise(edges):
        title = _key_phrase(passages[first:last], vectors[first:last], encode, {chapter.title for chapter in chapters})
        start = passages[first].start if chapters else span[0]
        if chapters:
            chapters[-1].end = start
        chapters.append(Chapter(start, span[1], title))
    return chapters


def topic_changes(vectors: Vectors) -> list[int]:
    """The passages that begin a new topic: the best division of all, by dynamic programming.

    The length of a sum of unit vectors is their summed cosine with their own mean. Every cut raises the total, so
    each is charged for.
    """
    sums = np.vstack([np.zeros_like(vectors[0]), np.cumsum(vectors, axis=0)])
    best = np.full(len(sums), -math.inf)
    best[0] = 0.0
    begins = np.zeros(len(sums), int)
    for end in range(SHORTEST_PASSAGES, len(sums)):
        starts = slice(end - SHORTEST_PASSAGES + 1)
        values = best[starts] + np.linalg.norm(sums[end] - sums[starts], axis=1) - CUT_GAIN
        begins[end], best[end] = values.argmax(), values.max()
    changes = []
    place = len(vectors)
    while place := int(begins[place]):
        changes.append(place)
    return changes[::-1]


def _passages(speech: Sequence[Speech]) -> Iterator[Cue]:
    words: list[str] = []
    start = 0.0
    for said in speech:
        if not words:
            start = said.start
        words += SPEAKER_TAG.sub("", SOUND_CAPTION.sub("", said.text or "")).split()
        if len(words) >= 2 * PASSAGE_WORDS or (len(words) >= PASSAGE_WORDS and words[-1].rstrip("\"”'")[-1:] in ".?!"):
            yield Cue(start, said.end, " ".join(words))
            words = []


def _key_phrase(passages: Sequence[Cue], vectors: Vectors, encode: Encoder, taken: set[str]) -> str:
    """Of the phrases that are said, the nearest in meaning to the whole. Those said again are preferred."""
    counts = Counter(phrase for passage in passages for phrase in _phrases(passage.text) if phrase not in taken)
    repeated = [phrase for phrase, count in counts.most_common(CANDIDATES) if count > 1]
    phrases = repeated or list(counts)[:CANDIDATES] or [" ".join(passages[0].text.split()[:TITLE_WORDS])]
    return phrases[int(np.argmax(encode(phrases) @ unit(vectors.mean(axis=0))))]


def _phrases(text: str) -> Iterator[str]:
    """Runs of nouns, names and adjectives that end in a noun or a name."""
    for clause in re.split(r"[^\w\s'’-]+", text):
        words = clause.split()
        for end in range(1, len(words) + 1):
            if not _can_be(words[end - 1], {"NOUN"}):
                continue
            for start in reversed(range(max(0, end - TITLE_WORDS), end)):
                if not _can_be(words[start], {"NOUN", "ADJ"}):
                    break
                yield capitalised(" ".join(words[start:end]))


def _can_be(word: str, parts: set[str]) -> bool:
    """A word that the lexicon lacks may be a name, or a term that WordNet has."""
    if word.lower() in SMALL_WORDS or not word.replace("-", "").isalpha():
        return False
    if known := parts_of_speech(word.lower()):
        return bool(known & parts)
    return word[0].isupper() or bool(wordnet.singulars(word))
