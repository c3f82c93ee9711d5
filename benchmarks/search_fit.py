"""Fit exported_models/search.json, the curves by which search's guesses become probabilities.

    python benchmarks/search_fit.py INDEXES...

The folders hold indexes of the videos that queries/fitting/ names, the three films both by a chat describer and by the
small one. `development` and `test` are the documentaries that benchmarks/documentary.py composes.
"""

import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
from search_quality import archives, is_right, queries
from sklearn.linear_model import LogisticRegression

from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.search import matching
from vidid.search.finding import Finder
from vidid.search.scale import Guess
from vidid.search.searching import Query, scope_of
from vidid.search.updating import update
from vidid.store.catalogue import open_catalogue

LEADING = {"picture": "log-odds", "said meaning": "cosine", "described meaning": "cosine"}
"""Only each query's best few guesses by this sign are fitted, since only such ones are ever shown. Of the
guesses that have all the words, a few are taken evenly."""
FEW = 3


def examples(file: Path, folders: Sequence[Path], models: Models) -> Iterator[tuple[Guess, bool]]:
    with open_catalogue() as catalogue, patch.object(matching, "FAINT", 0.0):
        places = catalogue.places(update(catalogue, folders, models, Reporter()))
        folder_of = {place.video: place.folder for place in places}
        for query, answers in queries(file):
            matches = Finder(places, models).by_words(scope_of(Query(query), catalogue, places), query)
            spoken = {match[:3] for match in matches if not match.guess}
            by_curve = defaultdict(list)
            for match in matches:
                if match.guess and match[:3] not in spoken:
                    is_found = is_right(folder_of[match.video], (match.start, match.end), answers)
                    by_curve[match.guess.curve].append((match.guess, is_found))
            for curve, own in by_curve.items():
                if curve in LEADING:
                    yield from sorted(own, key=lambda pair: -pair[0].signs[LEADING[curve]])[:FEW]
                else:
                    yield from own[:: math.ceil(len(own) / FEW)]


def fitted(labelled: Sequence[tuple[Guess, bool]]) -> dict[str, float]:
    names = list(labelled[0][0].signs)
    signs = np.array([[guess.signs[name] for name in names] for guess, _ in labelled], float)
    spread = signs.std(axis=0) + 1e-6
    model = LogisticRegression(max_iter=1000).fit(signs / spread, [is_found for _, is_found in labelled])
    weights = dict(zip(names, model.coef_[0] / spread, strict=True))
    return {name: round(float(weight), 3) for name, weight in {"bias": model.intercept_[0], **weights}.items()}


def main(roots: Sequence[str]) -> None:
    here, models = Path(__file__).parent, Models()
    by_curve = defaultdict(list)
    for file in sorted((here / "queries" / "fitting").glob("*.txt")):
        for folders in archives(file, roots):
            for guess, is_found in examples(file, folders, models):
                by_curve[guess.curve].append((guess, is_found))
    curves = {curve: fitted(labelled) for curve, labelled in sorted(by_curve.items())}
    for curve, weights in curves.items():
        print(curve, f"({sum(is_found for _, is_found in by_curve[curve])} of {len(by_curve[curve])} right)", weights)
    (here.parent / "exported_models" / "search.json").write_text(json.dumps(curves, indent=2) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
