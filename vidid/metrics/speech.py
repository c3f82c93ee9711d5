"""Word error rate, as jiwer gives it, and diarisation error, as pyannote.metrics does with no collar."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec import Struct
from scipy.optimize import linear_sum_assignment

from vidid.errors import InputError
from vidid.media.text import parse_records, read_text
from vidid.records import Turn


class WordScore(Struct):
    wer: float
    """In percent."""
    errors: int
    words: int


class SpeakerScore(Struct):
    """In percent of the reference's speech, in which an overlap counts for each of its speakers."""

    der: float
    confusion: float
    missed: float
    false_alarm: float
    seconds: float


def plain_words(text: str) -> list[str]:
    """In lower case and without punctuation."""
    return re.sub(r"[^\w\s]|_", "", text.lower()).split()


def score_words(reference: Sequence[str], hypothesis: Sequence[str]) -> WordScore:
    guessed, places = np.array(hypothesis, str), np.arange(len(hypothesis) + 1)
    costs = places
    for word in reference:
        costs = np.minimum(costs + 1, np.r_[costs[0] + 1, costs[:-1] + (guessed != word)])
        costs = np.minimum.accumulate(costs - places) + places
    return WordScore(round(100 * int(costs[-1]) / max(1, len(reference)), 2), int(costs[-1]), len(reference))


def read_turns(path: Path) -> dict[str, list[Turn]]:
    """By recording, from RTTM. A transcript's JSONL is one recording with no name."""
    if (text := read_text(path)).lstrip().startswith("{") or not text.strip():
        return {"": parse_records(text, path, Turn, may_be_empty=True)}
    turns: dict[str, list[Turn]] = {}
    for number, fields in enumerate(map(str.split, text.splitlines()), 1):
        try:
            if fields and not fields[0].startswith((";;", "SPKR-INFO")):
                turns.setdefault(fields[1], []).append(
                    Turn(float(fields[3]), float(fields[3]) + float(fields[4]), fields[7])
                )
        except (IndexError, ValueError) as error:
            raise InputError(f"{path}, line {number}: is not RTTM, nor a transcript's JSONL") from error
    return turns


def score_speakers(recordings: Sequence[tuple[Sequence[Turn], Sequence[Turn]]]) -> SpeakerScore:
    """Each is the reference and the hypothesis. Speakers are matched anew in each."""
    sums = np.zeros(4)
    for both in recordings:
        edges = sorted({time for turns in both for each in turns for time in (each.start, each.end)})
        starts, ends = np.array(list(pairwise(edges))).reshape(-1, 2).T
        true, guessed = (_speaking(turns, (starts + ends) / 2) for turns in both)
        shared = (true * (ends - starts)) @ guessed.T
        many, said = true.sum(axis=0), guessed.sum(axis=0)
        parts = np.array([np.minimum(many, said), (many - said).clip(0), (said - many).clip(0), many]) @ (ends - starts)
        sums += parts - [shared[linear_sum_assignment(-shared)].sum(), 0, 0, 0]
    shares = (100 * np.r_[sums[:3].sum(), sums[:3]] / max(sums[3], 1e-9)).round(2).tolist()
    return SpeakerScore(shares[0], shares[1], shares[2], shares[3], round(float(sums[3]), 3))


def _speaking(turns: Sequence[Turn], times: np.ndarray) -> np.ndarray:
    speakers = sorted({each.speaker for each in turns})
    speaking = np.zeros((len(speakers), len(times)))
    for each in turns:
        speaking[speakers.index(each.speaker), slice(*np.searchsorted(times, (each.start, each.end)))] = 1
    return speaking
