"""How often search finds the right moment, and nothing for what is not there.

    python benchmarks/search_quality.py SHARED WORK_FOLDER [development|test]

Each line of queries/PART.txt is `query | video from-to, ...`, or a query alone for something that is absent.
"""

import sys
from pathlib import Path

from documentary import compose

import vidid
from vidid.intervals import overlap
from vidid.media.files import videos_under
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.search.searching import Query, search


def is_right(hit: vidid.records.Hit, answers: str) -> bool:
    spans = (each.split() for each in answers.split(","))
    own = (tuple(map(float, span.split("-"))) for name, span in spans if name == Path(hit.video).stem)
    return any(overlap((hit.start, hit.end), span) > 0 for span in own)


def main(shared: Path, work: Path, part: str) -> None:
    folders = [
        vidid.index(video, index_dir=work, describer="small").path for video in videos_under(shared / "footage", print)
    ]
    for name in ("development", "test"):
        folders.append(vidid.index(compose(name, shared, work).video, describe=False).path)
    models, scores = Models(), {True: [], False: []}
    for line in (Path(__file__).parent / "queries" / f"{part}.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            query, _, answers = line.partition(" | ")
            hits = [hit for hit, _ in search(Query(query, limit=3), folders, models, Reporter())]
            scores[bool(answers)].append(any(is_right(hit, answers) for hit in hits) if answers else not hits)
            if not scores[bool(answers)][-1]:
                print(f"wrong: {query}:", [(Path(hit.video).stem, hit.start, hit.score) for hit in hits])
    print(f"{sum(scores[True])} of {len(scores[True])} have a right moment in the top three")
    print(f"{sum(scores[False])} of {len(scores[False])} absent things find nothing")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] if sys.argv[3:] else "test")
