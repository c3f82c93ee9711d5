"""How well changes of topic are found, in texts whose changes are known because they were joined.

    python benchmarks/chapters.py ../shared/corpora/gum.tar.xz [--development]

Each talk is the first 400 words of four of GUM's documents, spoken at 150 words a minute. Every second document is for
development, where the cost of a cut was chosen. The figures in docs/search.md are for the others.
"""

import random
import sys
import tarfile

from vidid.chapters import topics
from vidid.models.loader import Models
from vidid.models.registry import MINILM
from vidid.records import Speech

WORDS, PARTS, WPM, NEAR_SECONDS = 400, 4, 150, 15


def documents(corpus: str) -> list[list[str]]:
    with tarfile.open(corpus) as archive:
        texts = {file.name: archive.extractfile(file).read().decode() for file in archive if ".conllu" in file.name}
    return [
        [line.removeprefix("# text = ") for line in text.splitlines() if line.startswith("# text = ")]
        for _, text in sorted(texts.items())
    ]


def talk(parts: list[list[str]]) -> tuple[list[Speech], list[float]]:
    """Its speech, and when each part but the first begins."""
    speech, starts, now = [], [], 0.0
    for sentences in parts:
        starts.append(now)
        for sentence in sentences:
            if now - starts[-1] < 60 * WORDS / WPM:
                speech.append(Speech(now, now := now + 60 * len(sentence.split()) / WPM, sentence, 0, "subtitles"))
    return speech, starts[1:]


def main() -> None:
    is_development = "--development" in sys.argv
    texts = documents(sys.argv[1])[0 if is_development else 1 :: 2]
    random.Random(0).shuffle(texts)
    encode = Models().open(MINILM)
    talks = [talk(texts[first : first + PARTS]) for first in range(0, len(texts) - PARTS + 1, PARTS)]
    costs = (0.8, 1.0, 1.2, 1.4, 1.6, 2.0) if is_development else (topics.CUT_GAIN,)
    scores = {cost: [0, 0, 0] for cost in costs}
    for speech, changes in talks:
        known = {}

        def remembering(texts: list[str], known: dict = known) -> object:
            if tuple(texts) not in known:
                known[tuple(texts)] = encode(texts)
            return known[tuple(texts)]

        for cost in costs:
            topics.CUT_GAIN = cost
            chapters = topics.topic_chapters(speech, (0, speech[-1].end), remembering)
            cuts = [chapter.start for chapter in chapters[1:]]
            found = sum(any(abs(cut - change) <= NEAR_SECONDS for cut in cuts) for change in changes)
            scores[cost] = [a + b for a, b in zip(scores[cost], (found, len(changes), len(cuts)), strict=True)]
        print(" | ".join(chapter.title for chapter in chapters))
    for cost, (found, changes, cuts) in scores.items():
        print(
            f"cost {cost}: {found} of {changes} changes found within {NEAR_SECONDS} s, with {cuts - found} other cuts"
        )


if __name__ == "__main__":
    main()
