"""Words from sound. Whisper invents words over music and silence, so it hears only what the speech detector passes."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise

import numpy as np
from msgspec import Struct
from scipy.ndimage import median_filter

from vidid.intervals import Interval, overlap, total, union
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.models.whisper import SAMPLES, STEPS, Decoded, Whisper
from vidid.records import Word
from vidid.speech.excerpts import excerpts
from vidid.store.journal import Journal
from vidid.vectors import Vectors

WINDOW_SECONDS, MARGIN_SECONDS = SAMPLES / SAMPLE_RATE, 0.7
SCENE_PAUSE_SECONDS = 30.0
"""Speech after a longer pause starts a new window: Whisper drops what does not follow from what came before."""
LANGUAGE_WINDOWS, SURE_LANGUAGE = 4, 0.9
MIN_CHANCE = 0.4
"""An utterance whose words are on average less likely than this is a cry, a grunt or a noise."""
NOISES = re.compile(r"(?i)(?:\W*(?:a+h+|u+g*h+|o+h+|h+m+|m+|h[uae]+h*|gr+|ar+g+h*|sh+))+\W*")
PERHAPS_MUSIC, MUSIC, SUNG_PACE = 0.03, 0.1, 9.0
"""With the first chance of music, a window's spans are heard one by one. A span with the second is sung if it has
fewer bytes of text a second than this. Speech has about 13."""
UNSPACED = frozenset({"zh", "ja", "th", "lo", "my", "yue"})
SMOOTHING = 7


class Window(Struct):
    language: str
    words: list[Word]


def windows(voiced: Sequence[Interval]) -> list[list[Interval]]:
    """The speech, with its pauses shortened, packed into as few of Whisper's windows as will hold it."""
    packed: list[list[Interval]] = []
    for start, end in voiced:
        count = math.ceil((end - start) / (WINDOW_SECONDS - 2))
        edges = np.linspace(max(0.0, start - MARGIN_SECONDS), end + MARGIN_SECONDS, count + 1).round(3).tolist()
        for span in pairwise(edges):
            joined = union([*packed[-1], span]) if packed else []
            if joined and span[0] - packed[-1][-1][1] < SCENE_PAUSE_SECONDS and total(joined) < WINDOW_SECONDS - 0.1:
                packed[-1] = joined
            else:
                packed.append([(max(span[0], packed[-1][-1][1]) if packed else span[0], span[1])])
    return packed


def transcribe(
    sound: Callable[[], Iterable[Vectors]],
    voiced: Sequence[Interval],
    whisper: Whisper,
    language: str | None,
    hint: str,
    journal: Journal[Window],
    advance: Callable[[float], None],
) -> list[Window]:
    """It goes on from the windows that the journal has."""
    every = windows(voiced)
    language = first.language if (first := journal.get(every[0])) else language
    heard = {}
    if not language and whisper.languages:
        votes: Counter[str] = Counter()
        for k in sorted(range(len(every)), key=lambda k: (-min(total(every[k]), 20), k))[:LANGUAGE_WINDOWS]:
            (heard[k],) = whisper.hear([np.concatenate(list(excerpts(sound(), every[k])))])
            votes.update(whisper.language_chances(heard[k]))
            if (language := votes.most_common(1)[0][0]) and votes[language] >= SURE_LANGUAGE:
                break
    language = language or "en"
    left = {k: spans for k, spans in enumerate(every) if journal.get(spans) is None}
    clips = excerpts(sound(), (span for spans in left.values() for span in spans))
    for k, spans in left.items():
        samples = [next(clips) for _ in spans]
        whole = heard.pop(k) if k in heard else whisper.hear([np.concatenate(samples)])[0]
        by_span = _words(whisper.decode([whole], language, hint)[0], spans, whisper, language in UNSPACED)
        if whisper.music_chance(whole, language) >= PERHAPS_MUSIC:
            by_span = [x for x, own in zip(by_span, samples, strict=True) if not _is_sung(x, own, whisper, language)]
        journal[spans] = Window(language, [word for own in by_span for word in own])
        advance(spans[-1][1])
    return [window for spans in every if (window := journal.get(spans))]


def _words(decoded: Decoded, spans: Sequence[Interval], whisper: Whisper, is_unspaced: bool) -> list[list[Word]]:
    """For each span."""
    if not (tokens := decoded.tokens):
        return [[] for _ in spans]
    edges = [0.0, *accumulate(end - start for start, end in spans)]
    times = (
        token_starts(decoded.attention[..., : max(1, int(edges[-1] / WINDOW_SECONDS * STEPS))]) * WINDOW_SECONDS / STEPS
    )
    firsts = [0]
    for k in range(1, len(tokens)):
        piece, is_whole = whisper.text(tokens[k : k + 1]), not whisper.text(tokens[firsts[-1] : k]).endswith("\ufffd")
        if is_whole and (piece.startswith(" ") or (is_unspaced and (piece[:1].isalpha() or "\ufffd" in piece))):
            firsts.append(k)
    by_span: list[list[Word]] = [[] for _ in spans]
    for first, following in pairwise([*firsts, len(tokens)]):
        spoken = [k for k in range(first, following) if re.search(r"[\w\ufffd]", whisper.text(tokens[k : k + 1]))]
        if text := whisper.text(tokens[first:following]).strip():
            start, end = times[first], times[max(spoken, default=first) + 1]
            start = max(start, end - 0.35 - 0.12 * len(text))  # a pause before a word is not part of it
            own = max(range(len(spans)), key=lambda k: overlap((start, end + 0.01), (edges[k], edges[k + 1])))
            start, end = (
                np.clip(np.array([start, end], float) - edges[own] + spans[own][0], *spans[own]).round(3).tolist()
            )
            if not by_span[own]:  # the first word would take in the margin before it
                start = round(max(start, min(end - 0.2, spans[own][0] + MARGIN_SECONDS - 0.1)), 3)
            by_span[own].append(Word(start, end, text, round(float(np.mean(decoded.chances[first:following])), 3)))
    return [own if own and _is_speech(own) else [] for own in by_span]


def _is_sung(words: Sequence[Word], sound: Vectors, whisper: Whisper, language: str) -> bool:
    is_slow = 0 < sum(len(each.text.encode()) for each in words) < SUNG_PACE * len(sound) / SAMPLE_RATE
    return is_slow and whisper.music_chance(whisper.hear([sound])[0], language) >= MUSIC


def _is_speech(words: Sequence[Word]) -> bool:
    text = " ".join(each.text for each in words)
    is_likely = np.mean([each.confidence for each in words]) >= MIN_CHANCE
    return bool(is_likely) and any(map(str.isalnum, text)) and not (len(text) < 30 and NOISES.fullmatch(text))


def token_starts(attention: Vectors) -> Vectors:
    """The step at which each token begins, by dynamic time warping of the cross-attention, as Whisper's makers do."""
    attention = attention / (attention.sum(axis=2, keepdims=True) + 1e-9)
    standard = (attention - attention.mean(axis=0)) / (attention.std(axis=0) + 1e-9)
    gains = median_filter(standard.mean(axis=1), (1, SMOOTHING)).cumsum(axis=1)
    before = np.pad(gains, ((0, 0), (1, 0)))[:, :-1]
    best, entries = gains[0], []
    for own, earlier in zip(gains[1:], before[1:], strict=True):
        entries.append(best - earlier)  # the worth of beginning this token at each step
        best = np.maximum.accumulate(entries[-1]) + own
    starts = [gains.shape[1] - 1]
    for entry in reversed(entries):
        starts.append(int(entry[: starts[-1] + 1].argmax()))
    return np.array([0, *starts[:0:-1]], np.float32)
