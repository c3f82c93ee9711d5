"""How often the first hit is right, and how often what is absent finds nothing: the figures in docs/search.md.

python benchmarks/search_archive.py INDEXED_FOOTAGE [development|held-out]
"""

import sys
from pathlib import Path

from search_quality import is_right

from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.search.searching import Query, search
from vidid.store.location import indexes_under

LONGEST_SECONDS = 30
"""A longer hit is not the moment."""

if __name__ == "__main__":
    folders, models = indexes_under([Path(sys.argv[1])]), Models()
    scores: dict[bool, list[bool]] = {True: [], False: []}
    for number, line in enumerate(
        (Path(__file__).parent / "queries/archive.txt").read_text("utf-8").splitlines()[1:], 1
    ):
        if (number % 3 == 0) == (sys.argv[2:] != ["development"]):
            query, _, answers = line.partition(" | ")
            hits = [hit for hit, _ in search(Query(query, limit=1), folders, models, Reporter())]
            found = any(is_right(hit, answers) and hit.end - hit.start <= LONGEST_SECONDS for hit in hits if answers)
            scores[bool(answers)].append(found if answers else not hits)
            if not scores[bool(answers)][-1]:
                print(f"wrong: {query}:", [(Path(x.video).stem, x.start, x.end, x.score, x.why) for x in hits])
    print(f"{sum(scores[True])} of {len(scores[True])} have the right moment first")
    print(f"{sum(scores[False])} of {len(scores[False])} absent things find nothing")
