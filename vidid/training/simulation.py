"""Faces for lines that have no video.

No public corpus has both video and labelled blanks, so the network learns to weigh faces from these. The two
figures marked as measured come from real tracks. The others are assumptions, varied from set to set so that
the network relies on none of them.
"""

from collections.abc import Sequence

import numpy as np

from vidid.fillin.evidence import CLUES, Faces

GENDER_LOG_ODDS, GENDER_SPREAD = 3.8, 1.9
"""Measured: SigLIP's log-odds for the right one of man and woman, over 20 tracks."""
SPLIT = 0.12
"""Measured: 1 of 8 people is split in two when the clustering threshold is a little too low."""
SUBJECT_IN_VIEW, BYSTANDER_IN_VIEW = (0.65, 0.98), (0.1, 0.6)
OBJECT_IN_VIEW = 0.85
"""As a share of the subject's chance."""
NO_FACES, NEVER_SEEN, STRANGERS = 0.08, 0.06, 0.7
WORDS_SIGNAL, CONTEXT_SIGNAL = (0.2, 1.4), (0.0, 0.8)
"""How far the right face's match stands above a wrong one's, in standard deviations."""


def simulate(
    ids: np.ndarray, lines: np.ndarray, genders: Sequence[int], random: np.random.Generator
) -> tuple[Faces, np.ndarray]:
    """Faces for blanks with these ids in these lines, and (blanks, faces): which faces are each blank's person."""
    named = int(ids.max()) + 1
    gender = np.concatenate([genders, np.zeros(random.poisson(STRANGERS))])
    gender = np.where(gender == 0, random.choice([1, 1, -1], len(gender)), gender)
    owner = np.concatenate([np.arange(len(gender)), np.flatnonzero(random.random(named) < SPLIT)])
    _, line = np.unique(lines, return_inverse=True)
    shape = (int(line.max()) + 1, len(owner))

    role = np.zeros((shape[0], len(gender)))  # 1 for a line's first blank, less for the others, 0 if unnamed
    role[line, ids] = OBJECT_IN_VIEW
    first = np.flatnonzero(np.diff(line, prepend=-1))
    role[line[first], ids[first]] = 1
    chance = np.where(role > 0, role * random.uniform(*SUBJECT_IN_VIEW), random.uniform(*BYSTANDER_IN_VIEW))
    present = (random.random(role.shape) < chance) & (random.random((shape[0], 1)) > NO_FACES)
    present &= random.random(len(gender)) > NEVER_SEEN
    halves = owner[:, None] == owner
    lot = random.random(shape)
    in_view = present[:, owner] & (lot == (lot[:, None, :] * halves).max(axis=2))  # one half of a split at a time

    weight = role[:, owner] ** 4 * random.uniform(0.2, 1)
    size = np.exp(random.normal(0.4 * weight, 0.35)) * in_view
    count = np.maximum(in_view.sum(axis=1, keepdims=True), 1)
    right = ids[:, None] == owner

    def against_the_rest(match: np.ndarray) -> np.ndarray:
        return match - (match * in_view[line]).sum(axis=1, keepdims=True) / count[line]

    clues = {
        "in_view": np.ones(right.shape),
        "time": np.clip(random.normal(0.7 + 0.35 * weight, 0.35), 0.05, 1)[line],
        "size": (size / np.maximum(size.max(axis=1, keepdims=True), 1e-6))[line],
        "centre": np.clip(random.normal(0.62 + 0.12 * weight, 0.22), 0, 1)[line],
        "alone": np.broadcast_to(1 / count, shape)[line],
        "words": against_the_rest(random.normal(random.uniform(*WORDS_SIGNAL) * right)),
        "context": against_the_rest(random.normal(random.uniform(*CONTEXT_SIGNAL) * (role[:, owner] > 0))[line]),
    }
    alike = np.where(halves, random.uniform(0.05, 0.5), random.beta(0.4, 8, halves.shape))
    alike = np.triu(alike * (in_view.T.astype(int) @ in_view == 0), 1)
    kept = in_view.any(axis=0)
    faces = Faces(
        (np.stack([clues[name] for name in CLUES], axis=2) * in_view[line, :, None])[:, kept].astype(np.float32),
        np.tanh(random.normal(gender * GENDER_LOG_ODDS, GENDER_SPREAD) / 4)[owner][kept].astype(np.float32),
        (alike + alike.T + np.eye(len(owner)))[kept][:, kept].astype(np.float32),
    )
    return faces, right[:, kept]
