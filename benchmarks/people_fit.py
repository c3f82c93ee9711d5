"""Fit exported_models/people.json on labelled films.

    python benchmarks/people_fit.py INDEX_FOLDER...

Each index is of a film that has labelled faces in benchmarks/faces. The calibration is fitted on the pairs of groups
that the clustering weighs, in each film and each quarter of it, when it is told the right answer at every step.
"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression

from vidid.media.text import read_records
from vidid.metrics.people import LabelledFace, track_at
from vidid.models.loader import Models
from vidid.models.registry import SIGLIP
from vidid.people.anchors import TrackFinder
from vidid.people.clustering import film_likeness
from vidid.people.fitted import Fitted
from vidid.people.likeness import CROP_WEIGHTS, WHOLE_SECONDS, Metric, track_weights
from vidid.people.linkage import Calibration, Linkage
from vidid.people.presence import screen_time, seen_together
from vidid.records import Track
from vidid.settings import Settings
from vidid.shipped import shipped
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.vectors import Vectors

FACES = Path(__file__).parent / "faces"
FIRST_GUESS = Calibration(nearness=10, cohesion=0, bias=-4.5)
LEAST_LOG_ODDS = -3.5


@dataclass
class Film:
    tracks: list[Track]
    """Each with its labelled person, if it has a labelled face."""
    crops: Vectors

    @classmethod
    def of(cls, index: Path) -> "Film":
        folder = IndexFolder(index)
        tracks = folder.read(layout.FACE_TRACKS)
        finder = TrackFinder(tracks)
        for face in read_records(next(FACES.rglob(f"{index.stem}.jsonl")), LabelledFace):
            if track := track_at(face, finder):
                track.person = face.person
        return cls(tracks, folder.read(layout.TRACK_VECTORS))

    def portraits(self) -> Iterator[Vectors]:
        for person in sorted({track.person for track in self.tracks if track.person}):
            rows = [row for row, track in enumerate(self.tracks) if track.person == person]
            yield np.average(self.crops[rows], axis=0, weights=track_weights(self.tracks)[rows])

    def with_quarters(self) -> list["Film"]:
        quarters = (rows for rows in np.array_split(np.arange(len(self.tracks)), 4) if len(rows) > 2)
        return [self, *(Film([self.tracks[row] for row in rows], self.crops[rows]) for rows in quarters)]


def examples(film: Film, typical: Vectors, metric: Metric) -> Iterator[tuple[float, float, bool, float]]:
    """Nearness, cohesion, whether the two are one person, and how much that matters."""
    tracks = film.tracks
    likeness = film_likeness(tracks, CROP_WEIGHTS @ (film.crops - typical), metric)
    alone = [[row] for row in range(len(tracks))]
    linkage = Linkage(alone, likeness, track_weights(tracks), seen_together(tracks), FIRST_GUESS)
    for first, second, log_odds in linkage.likeliest(LEAST_LOG_ODDS):
        groups = [[tracks[row] for row in linkage.groups[key]] for key in (first, second)]
        one, other = map(_person, groups)
        if one and other:
            nearness, cohesion = linkage.measures(first)
            yield nearness[second], cohesion[second], one == other, min(*map(screen_time, groups), WHOLE_SECONDS) ** 0.5
        if one == other if one and other else log_odds > 1:
            linkage.join(first, second)
        else:
            linkage.part(first, second)


def _person(tracks: Sequence[Track]) -> str | None:
    votes = Counter(track.person for track in tracks if track.person)
    return votes.most_common(1)[0][0] if votes else None


def main(indexes: Sequence[Path]) -> None:
    films, siglip = [Film.of(index) for index in indexes], Models().open(SIGLIP, Settings().image_model)
    metric, rows = Metric.plain(siglip), []
    for film in films:  # in use, the typical portrait has nothing of the film's own people in it
        typical = np.mean([portrait for other in films if other is not film for portrait in other.portraits()], axis=0)
        rows += [row for part in film.with_quarters() for row in examples(part, typical, metric)]
    table = np.array(rows)
    model = LogisticRegression(C=10).fit(table[:, :2], table[:, 2], table[:, 3])
    calibration = Calibration(*np.round([*model.coef_[0], *model.intercept_], 2).tolist())
    portraits = np.array([portrait for film in films for portrait in film.portraits()], float)
    fitted = Fitted(calibration, siglip.log_odds(np.zeros(1)).item(), portraits.mean(axis=0).round(4).tolist())
    shipped("people.json").write_bytes(msgspec.json.encode(fitted) + b"\n")
    print(f"{calibration}, from {len(rows)} pairs and {len(portraits)} people")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
