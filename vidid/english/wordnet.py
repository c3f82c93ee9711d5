"""WordNet's common nouns and their hypernyms, from the table in `exported_models/`."""

import lzma
from functools import cache

import msgspec

from vidid.shipped import shipped

PLURAL_ENDINGS = [("s", ""), ("ses", "s"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("oes", "o"),
                  ("men", "man"), ("ies", "y")]  # fmt: skip


class _Table(msgspec.Struct, gc=False):
    words: list[tuple[str, ...]]
    parents: list[tuple[int, ...]]
    senses: dict[str, tuple[tuple[int, int], ...]]
    otherwise: dict[str, int]
    plurals: dict[str, str]


@cache
def _table() -> _Table:
    return msgspec.msgpack.decode(lzma.decompress(shipped("wordnet.msgpack.xz").read_bytes()), type=_Table)


def senses(noun: str) -> list[int]:
    """Its synsets, the commonest first."""
    return [synset for synset, _ in _table().senses.get(noun, ())]


def is_common(word: str) -> bool:
    """Whether the word is an everyday one, and not just a rare noun that is spelt like a name ("john")."""
    nouns = (_table().senses[noun] for noun in singulars(word))
    return word in _table().otherwise or any(count for each in nouns for _, count in each)


def synonyms(synset: int) -> tuple[str, ...]:
    return _table().words[synset]


def singulars(word: str) -> list[str]:
    """The nouns that this is, or is the plural of."""
    head, _, last = word.rpartition(" ")
    irregular = _table().plurals.get(last)
    forms = [f"{head} {irregular}".strip()] if irregular else []
    if not word.endswith("ss"):
        forms += [word.removesuffix(old) + new for old, new in PLURAL_ENDINGS if word.endswith(old)]
    return [form for form in dict.fromkeys([*forms, word]) if form in _table().senses]


@cache
def ancestors(synset: int) -> frozenset[int]:
    """The synset and every class that it belongs to."""
    return frozenset({synset}).union(*map(ancestors, _table().parents[synset]))


def is_a(synset: int, kind: str) -> bool:
    """Whether it is of this class, in the class's commonest sense."""
    return senses(kind)[0] in ancestors(synset)


@cache
def share_of_uses(noun: str, kind: str, as_noun: bool = False) -> float:
    """How much of the word's use, as any part of speech unless `as_noun`, means something of this class. Smoothed."""
    uses = [(synset, count + 0.5) for synset, count in _table().senses.get(noun, ())]
    total = sum(count for _, count in uses) + (0 if as_noun else _table().otherwise.get(noun, 0))
    return sum(count for synset, count in uses if is_a(synset, kind)) / total if uses else 0.0
