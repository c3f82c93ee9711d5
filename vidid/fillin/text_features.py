"""What the text says about each blank: the encoder's vector, and where the blank stands in its sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from vidid.english.grammar import PREPOSITIONS
from vidid.fillin.blanks import FEMALE, MALE, UNKNOWN, Line, joined_pieces
from vidid.models.text import TextEncoder
from vidid.records import SET_LINES
from vidid.vectors import Vectors

WORD = re.compile(r"['’]s\b|\w+|[^\w\s]")
HIS, HER = {"he", "him", "his", "himself"}, {"she", "her", "hers", "herself"}
ARTICLES = {"a", "an", "the"}
PARTICLES = {"up", "down", "away", "back", "off", "out", "aside"}
REFLEXIVES = {"himself", "herself"}
CONJUNCTIONS = {"and", "or", "&"}
SUBORDINATORS = set("as while when that after before but because if until who so where then".split())
STOP_WORDS = PREPOSITIONS | SUBORDINATORS | CONJUNCTIONS | HIS | HER | ARTICLES | set("is are has was had for".split())

PLACE_FEATURES, PAIR_FEATURES = 23, 25
TIMING_FEATURES = 4
"""The last of the pairs' features."""
SCENE_SECONDS = 60.0
"""Lines that are further apart than this are all equally far."""


def encode(lines: Sequence[Line], encoder: TextEncoder) -> Iterator[Vectors]:
    """For each set that has blanks, (blanks, 2 × width): the blank's own vector, and the whole set's."""
    for start in range(0, len(lines), SET_LINES):
        if len(pieces := joined_pieces(lines[start : start + SET_LINES])) > 1:
            yield np.hstack(encoder.masked([pieces])[0])


def inputs(lines: Sequence[Line], vectors: Vectors) -> dict[str, Vectors]:
    """All that the network is told about one set. `vectors` are those that `encode` gave its blanks."""
    return {
        "text": vectors,
        "places": places(lines),
        "pairs": pairs(lines),
        "stated": np.array([gender for line in lines for gender in line.genders], np.float32),
        "acted_on": np.array([_acted_on(_words(piece)) for line in lines for piece in line.pieces[1:]], np.float32),
    }


def _acted_on(words: list[str]) -> int:
    """The gender of the "him" or "her" to whom something is done. Unlike "his hat", that is someone else."""
    for word, following in pairwise([*words, "."]):
        if word == "him":
            return MALE
        if word == "her" and (following in STOP_WORDS | PARTICLES or not following.isalpha()):
            return FEMALE
    return UNKNOWN


def _timing(early: Line, late: Line) -> list[float]:
    """Whether two lines have times, the share of those that is common, the gap, and whether there is one."""
    if early is late or early.start is None or early.end is None or late.start is None or late.end is None:
        return [0] * TIMING_FEATURES
    common = min(early.end, late.end) - max(early.start, late.start)
    whole = max(early.end, late.end) - min(early.start, late.start)
    gap = min(max(-common, 0), SCENE_SECONDS)
    return [1, max(common, 0) / (whole or 1), np.log1p(gap) / np.log1p(SCENE_SECONDS), common <= 0]


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("’", "'"))


def places(lines: Sequence[Line]) -> Vectors:
    """(blanks, PLACE_FEATURES)"""
    rows = []
    for line in lines:
        pieces = [_words(piece) for piece in line.pieces]
        for k in range(len(line.spans)):
            before, after = pieces[k][-1:] or [""], pieces[k + 1][:1] or [""]
            own = set(pieces[k + 1])
            rest = {word for piece in pieces[k + 1 :] for word in piece}
            rows.append([
                k == 0, k == 1, k > 1, k == len(line.spans) - 1, k == 0 and not pieces[0],
                before[0] in PREPOSITIONS, before[0] in CONJUNCTIONS, before[0] in SUBORDINATORS, before[0] == ",",
                after[0] == "'s", after[0] in CONJUNCTIONS, after[0] in {".", ""}, after[0] == ",",
                bool(own & {"them", "their"}), "back" in own,
                bool(own & HIS), bool(own & HER), bool(rest & HIS), bool(rest & HER), bool(own & REFLEXIVES),
                np.log1p(len(pieces[k])) / 3, np.log1p(len(line.spans)) / 2, np.log1p(len(pieces[k + 1])) / 3,
            ])  # fmt: skip
    return np.array(rows, np.float32).reshape(-1, PLACE_FEATURES)


def pairs(lines: Sequence[Line]) -> Vectors:
    """(blanks, blanks, PAIR_FEATURES), for each blank and each earlier one."""
    blanks = [(number, k) for number, line in enumerate(lines) for k in range(len(line.spans))]
    pieces = [[_words(piece) for piece in line.pieces] for line in lines]
    content = [{word for piece in each for word in piece if word[2:]} - STOP_WORDS for each in pieces]
    following = [set(pieces[number][k + 1]) & content[number] for number, k in blanks]
    timing = [[_timing(early, late) for late in lines] for early in lines]
    features = np.zeros((len(blanks), len(blanks), PAIR_FEATURES), np.float32)
    for late, (number, k) in enumerate(blanks):
        for early, (other, j) in enumerate(blanks[:late]):
            between = [word for piece in pieces[number][j + 1 : k + 1] for word in piece] if number == other else []
            features[late, early] = [
                number == other, number - other == 1, number - other == 2, number - other > 2,
                late - early == 1, late - early == 2, np.log(late - early) / 2, j == k, j == 0 and k == 0,
                number == other and len(between) <= 2, number == other and set(between) <= CONJUNCTIONS | {","},
                bool(SUBORDINATORS.intersection(between)), bool({".", "!", "?", ";"}.intersection(between)),
                np.log1p(len(between)) / 3,
                min(3, len(content[number] & content[other])) / 3 if number != other else 0,
                min(2, len(following[late] & following[early])) / 2,
                bool(following[late]) and pieces[number][k + 1][:1] == pieces[other][j + 1][:1],
                bool(pieces[number][k]) and pieces[number][k][-1:] == pieces[other][j][-1:],
                len(lines[number].spans) == 1, len(lines[other].spans) == 1,
                not any(line.spans for line in lines[other + 1 : number]), *timing[other][number],
            ]  # fmt: skip
    return features


def must_differ(lines: Sequence[Line]) -> np.ndarray:
    """Pairs that grammar keeps apart: "A and B", and "A follows B", where one person would be "himself"."""
    blanks = [(line, k) for line in lines for k in range(len(line.spans))]
    apart = np.zeros((len(blanks), len(blanks)), bool)
    for late, (line, k) in enumerate(blanks):
        between = _words(line.pieces[k])
        is_pronoun = line.text[slice(*line.spans[k])].lower() in {"he", "she"}
        one_clause = len(between) <= 3 and not (SUBORDINATORS | set(".!?;:,—")).intersection(between)
        if k and one_clause and not is_pronoun and (len(between) == 1 or not CONJUNCTIONS.intersection(between)):
            apart[late, late - 1] = apart[late - 1, late] = True
    return apart
