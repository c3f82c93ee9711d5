"""MUC, B³ and CEAFe as the CoNLL reference scorer defines them (Pradhan et al., 2014)."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from pathlib import Path

import numpy as np
from msgspec import Struct
from scipy.optimize import linear_sum_assignment

from vidid.errors import InputError
from vidid.media.text import parse_records, read_text
from vidid.metrics.b_cubed import Chains, b_cubed, shared_counts
from vidid.records import Mention


class Score(Struct):
    """In percent."""

    recall: float
    precision: float
    f1: float

    @classmethod
    def of(cls, recalled: float, wanted: float, right: float, given: float) -> "Score":
        recall, precision = recalled / wanted if wanted else 0.0, right / given if given else 0.0
        f1 = 2 * recall * precision / (recall + precision) if recall + precision else 0.0
        return cls(*(round(100 * float(each), 3) for each in (recall, precision, f1)))


class CorefScore(Struct):
    muc: Score
    b3: Score
    ceafe: Score
    conll: float


def score_coref(key: Chains, response: Chains) -> CorefScore:
    shared = shared_counts(key, response)
    true, found = Counter(key.values()), Counter(response.values())
    links = sum(count - 1 for count in shared.values())
    muc = Score.of(links, len(key) - len(true), links, len(response) - len(found))
    recall, precision = b_cubed(key, response)
    b3 = Score.of(recall, 1, precision, 1)
    aligned = _best_alignment({(a, b): 2 * count / (true[a] + found[b]) for (a, b), count in shared.items()})
    ceafe = Score.of(aligned, len(true), aligned, len(found))
    return CorefScore(muc, b3, ceafe, round((muc.f1 + b3.f1 + ceafe.f1) / 3, 3))


def _best_alignment(likeness: Mapping[tuple[Hashable, Hashable], float]) -> float:
    rows, columns = ({name: k for k, name in enumerate({pair[side] for pair in likeness})} for side in (0, 1))
    table = np.zeros((len(rows), len(columns)))
    for (row, column), value in likeness.items():
        table[rows[row], columns[column]] = value
    return float(table[linear_sum_assignment(table, maximize=True)].sum())


def read_chains(path: Path, encoding: str | None = None) -> Chains:
    """A CoNLL file or a mentions.jsonl. A mention given twice counts the first time."""
    text = read_text(path, encoding)
    if text.lstrip().startswith("{"):
        mentions = parse_records(text, path, Mention)
        return {(each.cue, each.span): each.entity for each in reversed(mentions) if each.entity}
    spans: dict[tuple[str, str], list[Hashable]] = {}
    opened = defaultdict(list)
    document, token = "", 0
    for number, line in enumerate(text.splitlines(), 1):
        if line.startswith("#begin document"):
            document, token = " ".join(line.split()), 0
        if line.startswith("#") or not line.strip():
            continue
        token += 1
        for opens, entity, closes in re.findall(r"(\(?)(\d+)(\)?)", line.split()[-1]):
            if opens:
                opened[entity].append(token)
                spans.setdefault((document, entity), [])
            if closes and not opened[entity]:
                raise InputError(f"{path}, line {number}: closes a mention of entity {entity} that was not opened")
            if closes:
                spans[document, entity].append((document, opened[entity].pop(), token))
    if not document:
        raise InputError(f"{path}: is neither a CoNLL file, which starts with #begin document, nor mentions.jsonl")
    if any(opened.values()):
        raise InputError(f"{path}: a mention is opened and never closed")
    return {mention: entity for entity, mentions in reversed(spans.items()) for mention in mentions}
