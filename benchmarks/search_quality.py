"""How often the first hit is right, and how often what is absent gives no sure hit: the figures in docs/search.md.

    python benchmarks/search_quality.py QUERY_FILE INDEXES...

A file of queries names its videos after `videos:`. Each other line is `query | video from-to, ...`, or a query alone
for something that is absent.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from vidid.intervals import Interval, overlap
from vidid.models.loader import Models
from vidid.search.searching import Query, Searcher
from vidid.store.location import indexes_under

LONGEST_SECONDS = 30
"""A longer hit is not the moment."""
ROUNDING_SECONDS = 0.1
"""A hit that shares only so much with an answer is the shot beside it."""
Answers = list[tuple[str, Interval]]


def name_of(folder: Path | str) -> str:
    return Path(Path(folder).stem).stem


def queries(file: Path) -> Iterator[tuple[str, Answers]]:
    for line in file.read_text("utf-8").splitlines():
        if not line.startswith(("#", "videos:")):
            query, _, answers = line.partition(" | ")
            spans = (answer.replace("-", " ").split() for answer in answers.split(",") if answer)
            yield query, [(video, (float(start), float(end))) for video, start, end in spans]


def archives(file: Path, roots: Sequence[str]) -> list[list[Path]]:
    """The file's videos' indexes. Where some were indexed in several ways, there is an archive for each way."""
    (line,) = (line for line in file.read_text("utf-8").splitlines() if line.startswith("videos:"))
    folders = indexes_under([Path(root) for root in roots])
    ways = {name: [folder for folder in folders if name_of(folder) == name] for name in line.split()[1:]}
    if missing := [name for name, own in ways.items() if not own]:
        sys.exit(f"no index of {', '.join(missing)}")
    return [[own[way % len(own)] for own in ways.values()] for way in range(max(map(len, ways.values())))]


def is_right(folder: str, span: Interval, answers: Answers) -> bool:
    is_there = any(video == name_of(folder) and overlap(span, right) > ROUNDING_SECONDS for video, right in answers)
    return is_there and span[1] - span[0] <= LONGEST_SECONDS


def main(file: Path, roots: Sequence[str]) -> None:
    searcher = Searcher(Models())
    for folders in archives(file, roots):
        outcomes: Counter[str] = Counter()
        for query, answers in queries(file):
            hits = [hit for hit, _ in searcher.search(Query(query, limit=1), folders)]
            outcome = "nothing"
            for hit in hits:
                verdict = "right" if is_right(hit.index, (hit.start, hit.end), answers) else "wrong"
                outcome = f"{verdict} and {'doubtful' if hit.doubtful else 'sure'}"
            outcomes[f"{'present' if answers else 'absent'}: {outcome}"] += 1
            if outcome == "wrong and sure" or (answers and not outcome.startswith("right")):
                print(f"{query}:", [(name_of(hit.index), hit.start, hit.end, hit.score, hit.why) for hit in hits])
        print(*(f"{count:4} {outcome}" for outcome, count in sorted(outcomes.items())), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
