"""Says whose each figure is, and lists the people whose face is never seen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from vidid.records import Body, Person, Track, portrait_name
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging

if TYPE_CHECKING:
    from vidid.people.characters import Labeller


def bodies(job: Job, out: Staging) -> None:
    import numpy as np

    from vidid.people.bodies import assign
    from vidid.people.labels import is_human_figure
    from vidid.people.likeness import look_vectors
    from vidid.people.presence import is_extra, screen_time

    folder, siglip = job.folder, job.models.siglip(job.settings.image_model)
    tracks, people = folder.read(layout.FOUND_TRACKS, Track), folder.read(layout.FOUND_PEOPLE, Person)
    found, unseen = folder.read(layout.FIGURE_TRACKS, Body), []
    if found:
        vectors, portraits = folder.vectors(layout.FIGURE_VECTORS), folder.vectors(layout.TRACK_VECTORS)[:, 1]
        looks, track_looks = (look_vectors(np.stack([each] * 2, axis=1), siglip) for each in (vectors, portraits))
        is_human = is_human_figure(vectors, [max(each.score for each in body.boxes) for body in found], siglip)
        found = assign(found, looks * is_human[:, None], tracks, track_looks)
    lead = max((each.screen_time for each in people), default=0)
    for who in dict.fromkeys(each.person for each in sorted(found, key=lambda each: each.start)):
        if who and who.startswith("UNSEEN"):
            own = [each.as_track() for each in found if each.person == who]
            portrait = portrait_name(max(own, key=lambda each: each.seconds).id, True)
            unseen.append(Person(who, None, None, [], "", screen_time(own), portrait, None, is_extra(own, lead)))
    if unseen:
        labeller(job, tracks, found).label_the_rest(people + unseen)
    out.records(layout.FOUND_BODIES, found)
    out.records(layout.FOUND_UNSEEN, unseen)


def labeller(job: Job, tracks: Sequence[Track], found: Sequence[Body]) -> Labeller:
    """It goes by a person's faces, and by their bodies only if they have no face."""
    import numpy as np

    from vidid.people.characters import Labeller

    vectors, faced = job.folder.vectors(layout.TRACK_VECTORS), {track.person for track in tracks}
    if faceless := [each.as_track() for each in found if each.person not in faced]:
        crops = job.folder.vectors(layout.FIGURE_VECTORS)[[each.id - len(tracks) - 1 for each in faceless]]
        vectors = np.concatenate([vectors, np.stack([crops] * 2, axis=1)])
    return Labeller([*tracks, *faceless], vectors, job.models.siglip(job.settings.image_model), job.folder.picture)


STAGE = Stage(
    bodies,
    "extract",
    inputs=("picture", "people", "figures"),
    files=(layout.FOUND_BODIES, layout.FOUND_UNSEEN),
    models=("image_model",),
)
