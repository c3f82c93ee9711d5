"""Fill-in on described films with their people blanked, and on a real script.

    python benchmarks/fillin_footage.py INDEX... [--scripts DIR] [--keep DIR] [--model FILE] [--hold-out]
    python benchmarks/fillin_footage.py --elephants-dream elephants_dream.descriptions.vtt

A film's lines are those that a chat describer wrote in its index. `--keep` saves them, and with `--scripts` they can be
scored on any index of the film: blanks/described/ has some. They are model-labelled.
The picture's evidence is what the index found before any describer was asked.
With `--hold-out`, each film is scored with the clues weighed on the other films alone.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from vidid.cli.fillin import DOUBTFUL
from vidid.fillin.filling import Answer, Filler
from vidid.fillin.onscreen import OnScreen
from vidid.media.subtitles import read_subtitles
from vidid.metrics.fillin import score_fillin
from vidid.models.loader import Models
from vidid.models.registry import DISTILBERT, FILLIN
from vidid.progress import Reporter
from vidid.records import SET_LINES, all_tracks
from vidid.store import layout
from vidid.training import corpora, described
from vidid.training.corpora import Document
from vidid.training.described import Film
from vidid.training.encoding import encoded
from vidid.training.weighing import cases, weigh
from vidid.view import Index

Sets = list[tuple[list[str], list[object]]]


def paired(truth: Sequence[Sequence[str]], guesses: Sequence[Sequence[object]]) -> Sets:
    parts = (slice(start, start + SET_LINES) for start in range(0, len(truth), SET_LINES))
    return [([p for x in truth[part] for p in x], [p for x in guesses[part] for p in x]) for part in parts]


def people(answers: Sequence[Sequence[Answer]]) -> list[list[str]]:
    return [[answer.person for answer in line] for line in answers]


def without_video(document: Document, filler: Filler) -> dict[str, Sets]:
    return {
        "nth blank": paired(document.people, [range(len(line)) for line in document.people]),
        "text alone": paired(document.people, people(filler.fill(document.lines))),
    }


def report(name: str, sets: Sets) -> None:
    """The interval is the middle 95% of 500 resamplings of the sets."""
    picks = np.random.default_rng(0).integers(len(sets), size=(500, len(sets)))
    low, high = np.percentile([score_fillin(sets[k] for k in pick).class_ for pick in picks], [2.5, 97.5])
    print(f"{name}: {sum(len(gold) for gold, _ in sets)} blanks, {score_fillin(sets)}, Class {low:.0f} to {high:.0f}")


def as_found(index: Index) -> OnScreen:
    """Before any describer or user corrected it: their corrections are part of the answer."""
    read = index.folder.read
    tracks = all_tracks(read(layout.FOUND_TRACKS), read(layout.FOUND_BODIES))
    return OnScreen(read(layout.FOUND_PEOPLE) + read(layout.FOUND_UNSEEN), tracks)


def documents_of(index: Index, scripts: Path | None) -> dict[str, Document]:
    if scripts is None:
        return described.read_film(index).documents
    paths = {kind: scripts / f"{index.path.stem}.{kind}.jsonl" for kind in ("script", "events")}
    return {kind: described.read_scripts([path])[0] for kind, path in paths.items()}


def namings(document: Document, answers: Sequence[Sequence[Answer]], screen: OnScreen) -> Iterator[str]:
    """Of each blank: whether it is named rightly, and whether it is listed for review.

    A script's person is taken to be the one of the index who is most on screen in their lines, one to one.
    """
    together: dict[str, np.ndarray] = {}
    for line, truth in zip(document.lines, document.people, strict=True):
        for who in truth:
            together[who] = together.get(who, 0) + screen.seconds(line.times)[1:]
    rows, columns = linear_sum_assignment(list(together.values()), maximize=True)
    counterparts = {list(together)[row]: screen.people[column].id for row, column in zip(rows, columns, strict=True)}
    known = {person.id for person in screen.people}
    for who, answer in zip(chain(*document.people), chain(*answers), strict=True):
        naming = "right" if answer.person == counterparts.get(who) else "wrong"
        listing = "listed" if answer.confidence < DOUBTFUL else "not listed"
        yield f"{naming if answer.person in known else 'stranger'}, {listing}"


def score(indexes: Sequence[Index], scripts: Path | None, fillers: Iterable[Filler]) -> None:
    pooled: dict[str, Sets] = defaultdict(list)
    named: dict[str, Counter[str]] = defaultdict(Counter)
    for index, filler in zip(indexes, fillers, strict=True):
        screen = as_found(index)
        for kind, document in documents_of(index, scripts).items():
            answers = replace(filler, screen=screen).fill(document.lines)
            results = without_video(document, filler) | {"with video": paired(document.people, people(answers))}
            scores = ", ".join(f"{method} {score_fillin(sets).class_}" for method, sets in results.items())
            print(f"{index.path.stem}, {kind}, {sum(map(len, document.people))} blanks: {scores}", flush=True)
            named[kind].update(namings(document, answers, screen))
            for method, sets in results.items():
                pooled[f"all, {kind}, {method}"] += sets
    for name, sets in pooled.items():
        report(name, sets)
    for kind, counts in named.items():
        print(f"all, {kind}, names: {dict(sorted(counts.items()))}")


def held_out(films: Sequence[Film], filler: Filler, models: Models) -> Iterator[Filler]:
    sets = [list(cases(film, encoded(list(film.documents.values()), models, Reporter()), filler)) for film in films]
    for own in sets:
        yield replace(filler, clue_weights=weigh([case for other in sets if other is not own for case in other]))


def keep(film: Film, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for kind, document in film.documents.items():
        rows = ({"start": line.start, "end": line.end, "text": line.text} for line in document.lines)
        text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (folder / f"{film.name}.{kind}.jsonl").write_text(text, "utf-8")


def elephants_dream(descriptions: Path, filler: Filler) -> None:
    cast = {"Proog", "Emo"}
    lines = []
    for cue in read_subtitles(descriptions):
        masked = corpora.mask_names(cue.text, lambda run: next(iter(cast.intersection(run)), None))
        lines.append(corpora.timed(masked, cue.start, cue.end))
    for method, sets in without_video(corpora.document(corpora.DESCRIPTION, "test", lines), filler).items():
        report(f"Elephants Dream, {method}", sets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("indexes", nargs="*", type=Path)
    for flag in ("--scripts", "--keep", "--elephants-dream"):
        parser.add_argument(flag, type=Path)
    parser.add_argument("--model")
    parser.add_argument("--hold-out", action="store_true")
    given, models = parser.parse_args(), Models()
    indexes = [Index.of(path) for path in given.indexes]
    films = list(map(described.read_film, indexes)) if given.keep or given.hold_out else []
    if given.keep:
        for film in films:
            keep(film, given.keep)
    filler = Filler.of(models.open(FILLIN, given.model), models.open(DISTILBERT))
    fillers = held_out(films, filler, models) if given.hold_out else [filler] * len(indexes)
    score(indexes, given.scripts, fillers)
    if given.elephants_dream:
        elephants_dream(given.elephants_dream, filler)


if __name__ == "__main__":
    main()
