"""Everything that the fill-in network is told about one set of lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vidid.fillin import text_features
from vidid.fillin.blanks import Line
from vidid.vectors import Vectors

CLUES = ("in_view", "time", "size", "centre", "alone", "words", "context")
"""What is known of a face during a blank's line:

in_view  1, or 0 with all the rest if the face is not seen then
time     the share of the line for which it is seen
size     its height over that of the largest face then
centre   1 in the middle of the picture, 0 at its side
alone    1 over the number of faces then
words    how well the blank's words suit the person's portrait, against the other faces', in standard units
context  how well the line suits the keyframes that show the person, likewise
"""


@dataclass(frozen=True)
class Faces:
    """The people seen during a set. No vector of any embedder is in it, so it can be simulated."""

    clues: Vectors
    """(blanks, people, clues)"""
    gender: Vectors
    """(people,), from -1 (female) to 1 (male). A hidden cue for linking, never written out."""
    alike: Vectors
    """(people, people): the probability that two are one person who was split."""
    filmed: bool = True
    """False when there is no video, so that seeing no face means nothing."""

    @classmethod
    def none(cls, blanks: int, filmed: bool = False) -> "Faces":
        shapes = ((blanks, 0, len(CLUES)), (0,), (0, 0))
        clues, gender, alike = (np.zeros(shape, np.float32) for shape in shapes)
        return cls(clues, gender, alike, filmed)


def text_inputs(lines: Sequence[Line]) -> dict[str, Vectors]:
    return {
        "places": text_features.places(lines),
        "pairs": text_features.pairs(lines),
        "stated": np.array([gender for line in lines for gender in line.genders], np.float32),
    }


def face_inputs(faces: Faces) -> dict[str, Vectors]:
    """One more person, never in view, goes first and stands for "none of these"."""
    blanks, people, width = faces.clues.shape
    clues, alike = np.zeros((blanks, people + 1, width), np.float32), np.zeros((people + 1,) * 2, np.float32)
    clues[:, 1:], alike[1:, 1:] = faces.clues, faces.alike
    return {
        "clues": clues,
        "face_gender": np.concatenate([[0], faces.gender]).astype(np.float32),
        "alike": alike,
        "filmed": np.full(blanks, faces.filmed, np.float32),
    }
