"""From Whisper's tokens to words, each with its time in the film."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from vidid.intervals import Interval, end_to_end, overlap, touching
from vidid.models.whisper import STEP_SECONDS, Decoded
from vidid.records import HeardWord
from vidid.vectors import Vectors

UNSPACED = frozenset({"zh", "ja", "th", "lo", "my", "yue"})
SMOOTHING_STEPS = 7
WORD_SECONDS, BYTE_SECONDS = 0.35, 0.12
"""A word lasts at most the first, and the second for each byte of its text. Any more is a pause, or speech left out."""
SOUNDED = re.compile(r"\w")


def timed_words(
    decoded: Decoded, spans: Sequence[Interval], voiced: Sequence[Interval], language: str
) -> list[HeardWord]:
    """`spans` are the stretches of the film that were heard, one after the other."""
    if not decoded.tokens:
        return []
    starts = token_starts(decoded.attention)
    words: list[HeardWord] = []
    for own in _word_tokens(decoded.texts, language in UNSPACED):
        text = "".join(decoded.texts[k] for k in own).strip()
        sounded = [k for k in own if SOUNDED.search(decoded.texts[k]) or not decoded.texts[k]] or own
        first, last = int(starts[own[0]]), int(starts[sounded[-1] + 1])
        longest = round((WORD_SECONDS + BYTE_SECONDS * len(text.encode())) / STEP_SECONDS)
        if last - first > longest:
            opens_phrase = not words or _has_stop(words[-1])
            attended = np.convolve(
                decoded.attention[sounded, :, first:last].sum(axis=(0, 1)), np.ones(longest), "valid"
            )
            first = last - longest if opens_phrase else first + int(attended.argmax())
            last = first + longest
        start, end = _without_silence(_in_film((first * STEP_SECONDS, last * STEP_SECONDS), spans), voiced)
        confidence = round(float(np.mean([decoded.chances[k] for k in own])), 3)
        if text:
            words.append(HeardWord(start, end, text, confidence, language))
    _close_up(words)
    return words


def _close_up(words: Sequence[HeardWord]) -> None:
    """A phrase's first word is often aligned with a breath or a noise before it. It is moved up to the second."""
    for k, (word, following) in enumerate(pairwise(words)):
        opens_phrase = k == 0 or _has_stop(words[k - 1])
        if opens_phrase and not _has_stop(word) and following.start - word.end > WORD_SECONDS:
            word.start, word.end = round(following.start - WORD_SECONDS, 3), following.start


def _has_stop(word: HeardWord) -> bool:
    return not word.text[-1].isalnum()


def _word_tokens(texts: Sequence[str], is_unspaced: bool) -> list[range]:
    """A word begins with a space or, in a language that writes none, with any letter."""
    firsts, pending = [0], 0
    for k, text in enumerate(texts):
        if text:
            if pending and (text[0] == " " or (is_unspaced and text[0].isalpha())):
                firsts.append(pending)
            pending = k + 1
    return [range(first, following) for first, following in pairwise([*firsts, len(texts)])]


def _in_film(heard: Interval, spans: Sequence[Interval]) -> Interval:
    """It is kept within the span that has most of it."""
    parts = end_to_end(spans)
    own = max(range(len(spans)), key=lambda k: overlap(heard, parts[k]))
    start, end = np.clip(np.array(heard) - parts[own][0] + spans[own][0], *spans[own]).round(3).tolist()
    return start, end


def _without_silence(word: Interval, voiced: Sequence[Interval]) -> Interval:
    """A word after a pause would take in the pause."""
    start, end = word
    onset = max((onset for onset, _ in touching(voiced, word)), default=start)
    return round(max(start, min(onset, end - WORD_SECONDS)), 3), end


def token_starts(attention: Vectors) -> Vectors:
    """The step at which each token begins, by dynamic time warping of the cross-attention, as Whisper's makers do."""
    attention = attention / (attention.sum(axis=2, keepdims=True) + 1e-9)
    standard = (attention - attention.mean(axis=0)) / (attention.std(axis=0) + 1e-9)
    gains = median_filter(standard.mean(axis=1), (1, SMOOTHING_STEPS)).cumsum(axis=1)
    before = np.pad(gains, ((0, 0), (1, 0)))[:, :-1]
    best, entries = gains[0], []
    for own, earlier in zip(gains[1:], before[1:], strict=True):
        entries.append(best - earlier)  # the worth of beginning this token at each step
        best = np.maximum.accumulate(entries[-1]) + own
    starts = [gains.shape[1] - 1]
    for entry in reversed(entries):
        starts.append(int(entry[: starts[-1] + 1].argmax()))
    return np.array([0, *starts[:0:-1]], np.float32)
