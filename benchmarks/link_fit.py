"""Fit exported_models/link.json on the validation documentary.

python benchmarks/link_fit.py SHARED_FOLDER WORK_FOLDER
"""

import sys
from pathlib import Path

import msgspec
import numpy as np
from link_setup import Part, animals, prepare
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from vidid.link import joint, words

RIDGE = 0.3
TEXT_TRUST = 0.5
"""Weights fitted on 80 mentions are too sure of other narration. Chosen on the development documentary."""
USUAL_LAG = 2.0
"""Seconds. The fade is drawn to this, since real narration is not cut to its pictures as exactly as ours."""
SHRINK = 0.02
"""Probabilities are kept this far from 0, so that one hopeless case cannot set the weights."""


def fit(part: Part) -> joint.Weights:
    """The text and picture weights each by themselves, then the edges, all by penalised likelihood."""
    gold = part.documentary.mentions
    _, evidence = part.linker.gather(animals(), gold)
    tokens = part.linker.dialogue.tokens
    entity = {(each.cue, each.span[1]): each.entity for each in gold}
    heads = [tokens[doubt.phrase.last] for doubt in evidence.doubts]
    right = [
        np.array([name.id == entity[part.linker.dialogue.cue(head), head.end] for name in doubt.names])
        for doubt, head in zip(evidence.doubts, heads, strict=True)
    ]
    shown = np.array(
        [name.id in part.shown_at(evidence.stretches[row].keyframe.time) for row, name in evidence.pictures]
    )

    def mention_loss(chances: list[np.ndarray]) -> float:
        return -sum(np.log(SHRINK + each[truth].sum()) for each, truth in zip(chances, right, strict=True))

    def text_loss(weights: np.ndarray) -> float:
        return (
            mention_loss([words.text_potentials(d, weights.tolist()) for d in evidence.doubts])
            + RIDGE * weights @ weights
        )

    text = TEXT_TRUST * minimize(text_loss, np.zeros(len(words.FEATURES))).x
    picture = LogisticRegression(fit_intercept=False).fit(list(evidence.pictures.values()), shown).coef_[0]

    def weights(edge: np.ndarray) -> joint.Weights:
        rounded = [np.round(each, 3).tolist() for each in (text, picture.astype(float), *edge[:4], np.exp(edge[4]))]
        return joint.Weights(*rounded)

    def joint_loss(edge: np.ndarray) -> float:
        beliefs = joint.infer(evidence, weights(edge), "lbp")
        frames = np.array(list(beliefs.keyframes.values()))
        frame_loss = -np.log(SHRINK + np.where(shown, frames, 1 - frames)).sum()
        return (
            mention_loss(beliefs.mentions)
            + frame_loss
            + RIDGE * edge[:4] @ edge[:4]
            + 2 * (edge[4] - np.log(USUAL_LAG)) ** 2
        )

    return weights(minimize(joint_loss, [2.0, 1.5, 0.7, 1.0, 0.3], method="Nelder-Mead", options={"maxfev": 200}).x)


if __name__ == "__main__":
    fitted = msgspec.json.format(msgspec.json.encode(fit(prepare("validation", *map(Path, sys.argv[1:3])))), indent=0)
    (Path(__file__).parents[1] / "exported_models" / "link.json").write_bytes(fitted + b"\n")
    print(fitted.decode())
