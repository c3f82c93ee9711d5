"""BLEU-4, METEOR and CIDEr-D under the best permutation of ids (Park, Darrell and Rohrbach 2020, section 5.3).

The scores themselves are pycocoevalcap's, which is the `eval` extra. Its METEOR needs Java.
"""

import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import permutations

from msgspec import Struct

from vidid.errors import UsageError

ID = re.compile(r"(?:person|unseen)\d+")
MAX_EXHAUSTIVE = 6
"""With more ids than this in a set, swaps are tried until none helps, in place of every permutation."""


class CaptionScore(Struct):
    """In percent, as the paper gives them. `meteor` is None without Java."""

    bleu4: float
    meteor: float | None
    cider: float


def tokens(lines: Sequence[str]) -> list[str]:
    """Lower-case words, with ids renumbered from 1 within the set."""
    local: dict[str, str] = {}
    words = re.findall(r"'s\b|[^\W_]+", " ".join(lines).lower().replace("’", "'"))
    return [local.setdefault(word, f"person{len(local) + 1}") if ID.fullmatch(word) else word for word in words]


def score_captions(references: Sequence[Sequence[str]], predictions: Sequence[Sequence[str]]) -> CaptionScore:
    """Each item is one set's lines."""
    try:
        from pycocoevalcap.bleu.bleu import Bleu  # noqa: PLC0415
        from pycocoevalcap.cider.cider import Cider  # noqa: PLC0415
        from pycocoevalcap.meteor.meteor import Meteor  # noqa: PLC0415
    except ImportError as error:
        raise UsageError("scoring captions needs vidid's `eval` extra: pip install '.[eval]'") from error

    guesses = {key: [" ".join(tokens(lines))] for key, lines in enumerate(predictions)}
    truths = {key: [best_permutation(tokens(lines), guesses[key][0])] for key, lines in enumerate(references)}
    bleu = Bleu(4).compute_score(truths, guesses, verbose=0)[0][3]
    meteor = round(100 * Meteor().compute_score(truths, guesses)[0], 2) if shutil.which("java") else None
    return CaptionScore(round(100 * bleu, 2), meteor, round(100 * float(Cider().compute_score(truths, guesses)[0]), 2))


def best_permutation(reference: list[str], prediction: str) -> str:
    """The reference with its ids renamed so that the prediction's BLEU-4 is highest."""
    from pycocoevalcap.bleu.bleu_scorer import BleuScorer  # noqa: PLC0415

    ids = tuple(dict.fromkeys(word for word in reference if ID.fullmatch(word)))

    def renamed(order: tuple[str, ...]) -> str:
        names = dict(zip(ids, order, strict=True))
        return " ".join(names.get(word, word) for word in reference)

    def bleu(order: tuple[str, ...]) -> float:
        return BleuScorer(prediction, [renamed(order)]).compute_score(option="closest")[0][3]

    if len(ids) <= MAX_EXHAUSTIVE:
        return renamed(max(permutations(ids), key=bleu))
    best = ids
    while bleu(better := max(_swaps(best), key=bleu)) > bleu(best):
        best = better
    return renamed(best)


def _swaps(order: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for a, b in permutations(order, 2):
        yield tuple({a: b, b: a}.get(each, each) for each in order)
