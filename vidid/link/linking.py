"""Animals that the subtitles name: where they are mentioned, and where they are seen."""

from collections.abc import Callable, Sequence

from vidid.extract.keyframes import Stretch
from vidid.link.entities import entity_id
from vidid.link.names import animal_names
from vidid.records import Cue, Label, Mention
from vidid.vectors import Vectors

PLAINLY_AN_ANIMAL = 0.6
"""A word with a smaller share of animal uses ("seal", "bear") counts only if the animal is seen."""


def link_animals(
    cues: Sequence[Cue], stretches: Sequence[Stretch], sight: Callable[[list[str]], Vectors]
) -> tuple[list[Mention], list[Label]]:
    """`sight` gives the probability of each name in each keyframe."""
    found = [(number, cue, name) for number, cue in enumerate(cues) for name in animal_names(cue.text)]
    names = sorted({name.name for _, _, name in found})
    if not names:
        return [], []
    chances = sight(names)
    labels = [
        Label(stretch.keyframe.time, stretch.shot, entity_id("animal", name), round(float(chance), 3))
        for stretch in stretches
        for name, chance in zip(names, chances[stretch.row], strict=True)
        if chance > 0.5
    ]
    best = dict(zip(names, chances.max(axis=0).tolist(), strict=True))
    mentions = [
        Mention(number, cue.start, cue.end, cue.text[slice(*name.span)], name.span,
                entity_id("animal", name.name), round(max(name.share, best[name.name]), 3))
        for number, cue, name in found
        if name.share >= PLAINLY_AN_ANIMAL or best[name.name] > 0.5
    ]  # fmt: skip
    return mentions, labels
