"""The shipped fill-in model on real footage, on a real script, and on a long script.

    python benchmarks/fillin_footage.py FOOTAGE_FOLDER ELEPHANTS_DREAM_DESCRIPTIONS INDEX_DIR [PRESET]

benchmarks/blanks/ has lines for each clip. They are model-labelled.
"""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import vidid
from vidid.fillin.blanks import Line
from vidid.fillin.filling import Filler
from vidid.fillin.onscreen import OnScreen
from vidid.fillin.scripts import read_script
from vidid.media.subtitles import read_subtitles
from vidid.metrics.fillin import score_fillin
from vidid.models.loader import Models
from vidid.models.registry import DISTILBERT, FILLIN, SIGLIP
from vidid.records import SET_LINES
from vidid.store.layout import KEYFRAME_VECTORS, TRACK_VECTORS
from vidid.training.corpora import mask_names

Sets = list[tuple[list[str], list[object]]]


def paired(truth: Sequence[Sequence[str]], guesses: Sequence[Sequence[object]]) -> Sets:
    parts = (slice(start, start + SET_LINES) for start in range(0, len(truth), SET_LINES))
    return [([p for x in truth[part] for p in x], [p for x in guesses[part] for p in x]) for part in parts]


def predicted(filler: Filler, lines: Sequence[Line]) -> list[list[str]]:
    return [[answer.person for answer in line] for line in filler.fill(lines)]


def report(name: str, sets: Sets) -> None:
    """The interval is the middle 95% of 2,000 resamplings of the sets."""
    picks = np.random.default_rng(0).integers(len(sets), size=(2000, len(sets)))
    low, high = np.percentile([score_fillin(sets[k] for k in pick).class_ for pick in picks], [2.5, 97.5])
    print(f"{name}: {sum(len(gold) for gold, _ in sets)} blanks, {score_fillin(sets)}, Class {low:.0f} to {high:.0f}")


def on_footage(blanks: Path, footage: Path, index_dir: Path, preset: str, models: Models) -> None:
    results: dict[str, Sets] = {"with video": [], "text alone": [], "nth blank": []}
    for path in sorted(blanks.iterdir()):
        index = vidid.index(footage / path.stem, index_dir=index_dir, describe=False, preset=preset)
        lines = read_script(path).lines
        truth = [json.loads(row)["people"] for row in path.read_text("utf-8").splitlines()]
        vectors = index.folder.read(KEYFRAME_VECTORS), index.folder.read(TRACK_VECTORS)
        screen = OnScreen(index.shots, index.tracks, *vectors, models.open(SIGLIP, index.settings.image_model))
        filler = Filler.of(models.open(FILLIN), models.open(DISTILBERT), screen)
        results["with video"] += paired(truth, predicted(filler, lines))
        results["text alone"] += paired(
            truth, predicted(Filler.of(models.open(FILLIN), models.open(DISTILBERT)), lines)
        )
        results["nth blank"] += paired(truth, [range(len(each)) for each in truth])
    for name, sets in results.items():
        report(f"{blanks.name} blanks, {name}", sets)


def main(footage: Path, descriptions: Path, index_dir: Path, preset: str = "balanced") -> None:
    models = Models()
    text_alone = Filler.of(models.open(FILLIN), models.open(DISTILBERT))
    for part in ("development", "test"):
        on_footage(Path(__file__).parent / "blanks" / part, footage, index_dir, preset, models)

    cast = {"Proog", "Emo"}
    masked = [
        mask_names(c.text, lambda run: next(iter(cast.intersection(run)), None)) for c in read_subtitles(descriptions)
    ]
    lines, truth = [line for line, _ in masked], [people for _, people in masked]
    report("Elephants Dream, text alone", paired(truth, predicted(text_alone, lines)))
    report("Elephants Dream, nth blank", paired(truth, [range(len(each)) for each in truth]))

    for count in (200, 2000):
        began = time.perf_counter()
        text_alone.fill([lines[k % len(lines)] for k in range(count)])
        print(f"{count} lines: {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:4]), *sys.argv[4:])
