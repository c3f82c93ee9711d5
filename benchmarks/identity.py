"""B³ with and without a recogniser, and the people found with their face hidden: the figures in docs/people.md.

    python benchmarks/identity.py FOOTAGE WORK_FOLDER RECOGNISER.onnx

The hard reel is the parts of *Tears of Steel* that have faces, three times: as they are, dark and blue, and mirrored,
warm and small.
"""

import sys
from collections import Counter
from pathlib import Path

import ffmpeg
from msgspec import Struct

import vidid
from vidid.media.encoding import local_input, write_media
from vidid.media.text import read_records
from vidid.metrics.people import LabelledFace, score_people
from vidid.models.loader import Models
from vidid.models.registry import SIGLIP
from vidid.people.anchors import TrackFinder
from vidid.people.characters import find_people
from vidid.progress import Reporter
from vidid.running import Order
from vidid.running import run as run_stages
from vidid.settings import Settings
from vidid.store import layout
from vidid.store.location import locate
from vidid.vectors import unit

HERE = Path(__file__).parent
PARTS = [
    ("tos_opening.mp4", 13, 19),
    ("tos_opening.mp4", 39, 51),
    ("tos_battle.webm", 21, 38),
    ("tos_battle.webm", 50, 58),
]
SAME = {"tos_battle.webm B": "tos_opening.mp4 C"}
"""The man with glasses is in both."""


class Hidden(Struct):
    time: float
    person: str


def graded(picture: ffmpeg.Stream, look: int) -> ffmpeg.Stream:
    picture = picture.filter("scale", 960, 400).filter("setsar", 1).filter("fps", 12)
    if look == 1:
        return picture.filter("colorchannelmixer", rr=0.45, gg=0.55, bb=0.8)
    warm = picture.hflip().filter("colorchannelmixer", rr=1.1, bb=0.65)
    return warm.filter("scale", 576, 240).filter("pad", 960, 400, 192, 80) if look else picture


def hard_reel(footage: Path, target: Path) -> list[LabelledFace]:
    pieces, faces, clock = [], [], 0
    for look in range(3):
        for name, start, end in PARTS:
            pieces.append(
                graded(local_input(footage / name, ss=start, to=end + look / 1000).video, look).trim(
                    duration=end - start
                )
            )
            for face in read_records((footage / name).with_suffix(".faces.jsonl"), LabelledFace):
                x, y = (0.8 - 0.6 * face.x, 0.2 + 0.6 * face.y) if look == 2 else (face.x, face.y)
                who = f"{name} {face.person}"
                faces += [LabelledFace(face.time - start + clock, x, y, SAME.get(who, who))] * (
                    start <= face.time < end
                )
            clock += end - start
    if not target.exists():
        write_media(target, lambda name: ffmpeg.concat(*pieces).output(name, preset="veryfast", pix_fmt="yuv420p"))
    return faces


def faces(footage: Path, work: Path, recogniser: str) -> None:
    films = {footage / each.stem: read_records(each, LabelledFace) for each in sorted((HERE / "faces").glob("*.jsonl"))}
    for name in ("tos_opening.mp4", "tos_battle.webm"):
        films[footage / name] = read_records((footage / name).with_suffix(".faces.jsonl"), LabelledFace)
    films[work / "hard.mp4"], models = hard_reel(footage, work / "hard.mp4"), Models()
    folders, siglip, means = {}, models.open(SIGLIP, Settings().image_model), []
    for film in films:
        video, folder = locate(film, work)
        run_stages(Order("extract", {"face_model": recogniser, "transcribe": False}), video, folder, models, Reporter())
        folders[film], known = folder, folder.read(layout.RECOGNISER_VECTORS)
        finder = TrackFinder(folder.read(layout.FACE_TRACKS))
        faces = [(each.person, track.id - 1) for each in films[film] if (track := finder.at(each.time, each.x, each.y))]
        means += (known[[row for who, row in faces if who == each]].mean(axis=0) for each in dict(faces))
    # dlib's vectors all lie to one side of the origin, where those of the usual recognisers are spread around it.
    centre = sum(means) / len(means)
    for (film, gold), folder in zip(films.items(), folders.values(), strict=True):
        tracks, known = folder.read(layout.FACE_TRACKS), folder.read(layout.RECOGNISER_VECTORS)
        for title, recognised in (("appearance", known[:0]), ("recogniser", unit(known - centre))):
            arguments = (folder.read(layout.TRACK_VECTORS), recognised, Settings().person_distance)
            found, _ = find_people(tracks, *arguments, siglip, folder.picture)
            lead = Counter(each.person for each in gold).most_common(1)[0][0]
            ids = Counter((x := TrackFinder(found).at(f.time, f.x, f.y)) and x.person for f in gold if f.person == lead)
            print(film.name, title, score_people(gold, found), f"lead: {ids.most_common(1)[0][1]} of {ids.total()}")


def bodies(footage: Path, work: Path) -> None:
    """A labelled person's id is the one that is on screen at most of their moments."""
    for path in sorted((HERE / "hidden").glob("*.jsonl")):
        video, folder = locate(footage / path.stem, work / "appearance")
        run_stages(Order("extract", {"face_model": "none", "transcribe": False}), video, folder, Models(), Reporter())
        index, hidden = vidid.open_index(folder.path), read_records(path, Hidden)
        everyone = [*index.tracks, *index.bodies]
        seen = [(each.person, {x.person for x in everyone if x.start <= each.time < x.end}) for each in hidden]
        votes = Counter((label, who) for label, ids in seen for who in ids if who)
        own = {label: who for (label, who), _ in reversed(votes.most_common())}
        found, right = sum(bool(ids) for _, ids in seen), sum(own.get(label, "") in ids for label, ids in seen)
        print(path.stem, f"{found} of {len(hidden)} found, {right} with that person's id")


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(exist_ok=True)
    faces(Path(sys.argv[1]), Path(sys.argv[2]), str(Path(sys.argv[3]).absolute()))
    bodies(Path(sys.argv[1]), Path(sys.argv[2]))
