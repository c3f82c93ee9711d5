"""Reading the ids of blanks from LSMDC's label files or our JSONL, and grouping them into sets."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from vidid.errors import InputError
from vidid.media.text import parse_records, read_text
from vidid.records import SET_LINES


class _Blank(Struct):
    person: str


class _Line(Struct):
    blanks: list[_Blank] | None = None
    people: list[str] = []


def read_ids(path: Path, encoding: str | None = None) -> list[tuple[str | None, list[str]]]:
    """For each line, its clip id if the format has one, and its blanks' ids."""
    text = read_text(path, encoding)
    if text.lstrip().startswith("{"):
        lines = parse_records(text, path, _Line)
        return [(None, line.people if line.blanks is None else [b.person for b in line.blanks]) for line in lines]
    rows: list[tuple[str | None, list[str]]] = []
    for number, row in enumerate(text.splitlines(), 1):
        if row.strip():
            clip, tab, ids = row.strip().partition("\t")
            if not tab:
                raise InputError(f"{path}, line {number}: expected a clip id, a tab, then [ID],[ID] or _")
            rows.append((clip, [] if ids.strip() == "_" else [each.strip() for each in ids.split(",")]))
    return rows


def paired_sets(
    gold: Path, predicted: Path, sets: Path | None, encoding: str | None = None
) -> Iterator[tuple[list[str], list[str]]]:
    """Without a sets file, each five lines are a set."""
    truth, guess = read_ids(gold, encoding), read_ids(predicted, encoding)
    if len(truth) != len(guess) or not truth:
        raise InputError(f"{predicted}: has {len(guess)} lines, and {gold} has {len(truth)}")
    for number, ((clip, ids), (other_clip, other_ids)) in enumerate(zip(truth, guess, strict=True), 1):
        if clip and other_clip and clip != other_clip:
            raise InputError(f"{predicted}, line {number}: is clip {other_clip}, and in {gold} it is {clip}")
        if not ids:  # the official scorer ignores what is predicted for a line without blanks
            other_ids.clear()
        if len(ids) != len(other_ids):
            raise InputError(f"{predicted}, line {number}: has {len(other_ids)} ids, and {gold} has {len(ids)}")
    sizes = [len(row.split()) for row in read_text(sets, encoding).splitlines() if row.strip()] if sets else None
    if sizes is not None and sum(sizes) != len(truth):
        raise InputError(f"{sets}: lists {sum(sizes)} clips, and {gold} has {len(truth)}")
    start = 0
    for size in sizes or [SET_LINES] * -(-len(truth) // SET_LINES):
        first, second = ([each for _, ids in rows[start : start + size] for each in ids] for rows in (truth, guess))
        yield first, second
        start += size
