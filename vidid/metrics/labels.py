"""How well keyframes are labelled."""

from collections.abc import Hashable, Iterable

from msgspec import Struct

from vidid.metrics.coref import Score


class ShotLabel(Struct):
    """What the scorer needs of a record of labels.jsonl."""

    entity: str
    time: float | None = None
    shot: int | None = None


def score_sets(gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> Score:
    truth, guess = set(gold), set(predicted)
    return Score.of(len(truth & guess), len(truth), len(truth & guess), len(guess))


def score_labels(gold: list[ShotLabel], predicted: list[ShotLabel]) -> Score:
    """By keyframe if the gold labels all have a time, and otherwise by shot. Only kinds that they use count."""
    timed = all(label.time is not None for label in gold)
    kinds = {_kind(label) for label in gold}

    def keys(labels: list[ShotLabel]) -> list[Hashable]:
        return [(round(x.time or 0, 2) if timed else x.shot, x.entity) for x in labels if _kind(x) in kinds]

    return score_sets(keys(gold), keys(predicted))


def _kind(label: ShotLabel) -> str:
    return label.entity.rpartition(":")[0]
