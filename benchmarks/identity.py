"""How well the people of indexed films are told apart: the figures in docs/people.md.

    vidid extract FILM... [--face-model RECOGNISER.onnx]
    python benchmarks/identity.py INDEX_FOLDER...

The truth is in benchmarks/faces, hidden and casts, under the film's name. Each lead's label is printed beside their
true looks, to be judged by eye.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import msgspec
from msgspec import Struct

import vidid
from vidid.media.text import read_records
from vidid.metrics.people import HiddenPerson, LabelledFace, hidden_with_own_id, ids_of, score_people
from vidid.records import all_tracks

HERE = Path(__file__).parent
MERGED_SHARE = 0.2
"""Two leads are merged if one id has this share of the faces of each."""


class Member(Struct):
    person: str
    lead: bool
    looks: str


class Thing(Struct):
    time: float
    x: float
    y: float
    what: str


class Cast(Struct):
    people: list[Member]
    extras: int
    not_people: list[Thing]


def truth(kind: str, name: str) -> Path | None:
    return next((HERE / kind).rglob(name), None)


def report(folder: Path) -> None:
    index, name = vidid.open_index(folder), folder.stem
    video = Path(index.manifest.source.path)
    faces = truth("faces", f"{name}.jsonl") or video.with_suffix(".faces.jsonl")
    gold = read_records(faces, LabelledFace) if faces.exists() else []
    listed, tracks = [*index.people, *index.unseen], all_tracks(index.tracks, index.bodies)
    print(f"{name}: {len(listed)} listed, {len(index.unseen)} of them unseen")
    if gold:
        score = score_people(gold, index.tracks)
        print(f"  B³ {score.f1:.2f} (precision {score.precision:.2f}, recall {score.recall:.2f}) on {len(gold)} faces")
    if path := truth("hidden", f"{name}.jsonl"):
        hidden = read_records(path, HiddenPerson)
        print(f"  hidden: {hidden_with_own_id(hidden, gold, tracks)} of {len(hidden)} with their own id")
    ids: dict[str, Counter[str | None]] = defaultdict(Counter)
    for face, who in zip(gold, ids_of(gold, index.tracks), strict=True):
        ids[face.person][who] += 1
    owner = {person.id: max(ids, key=lambda label: ids[label][person.id], default="") for person in listed}
    owner = {who: label for who, label in owner.items() if ids[label][who]}
    offered = {frozenset((person.id, other.person)) for person in listed for other in person.may_be}
    verdicts = [len({owner[who] for who in pair}) == 1 for pair in offered if pair <= owner.keys()]
    print(f"  pairs offered: {len(offered)}; {sum(verdicts)} right and {verdicts.count(False)} wrong by the labels")
    if path := truth("casts", f"{name}.json"):
        cast = msgspec.json.decode(path.read_bytes(), type=Cast)
        things = ids_of([LabelledFace(thing.time, thing.x, thing.y, "") for thing in cast.not_people], index.tracks)
        print(f"  there: {len(cast.people)}, and {cast.extras} extras; things given an id: {sum(map(bool, things))}")
        report_leads(cast, ids, {person.id: person.label for person in listed})


def report_leads(cast: Cast, ids: dict[str, Counter[str | None]], labels: dict[str, str]) -> None:
    leads = [member for member in cast.people if member.lead]
    for lead in leads:
        own = ids[lead.person]
        who = max(filter(None, +own), key=lambda who: own[who], default=None)
        if who is None:
            print(f"  lead {lead.person}: MISSING")
            continue
        shares = {other.person: ids[other.person][who] / max(1, ids[other.person].total()) for other in leads}
        merged = [other for other, share in shares.items() if other != lead.person and share >= MERGED_SHARE]
        warning = f", MERGED with {' and '.join(merged)}" if merged else ""
        print(
            f'  lead {lead.person}: {own[who]} of {own.total()} faces are {who}{warning}, "{labels[who]}". {lead.looks}'
        )


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        report(Path(argument))
