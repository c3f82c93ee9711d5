"""Whose face each name caption goes with, and the names that people get from that."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from vidid.intervals import Interval
from vidid.ocr.captions import faces_by, name_and_role, own_words
from vidid.ocr.layout import across, centre, seconds_together
from vidid.ocr.letters import letters, words
from vidid.people.names import joined
from vidid.people.presence import mouth_movement
from vidid.records import Person, ScreenText, Suggestion, Track, Turn
from vidid.speech.speakers import MOVING, main_speaker

SETTLED_SECONDS = 1.0
"""A caption names whoever is shown this long after it appears. It may come in over the end of another shot."""
BYSTANDER_SIZE = 0.55
"""A face that is smaller than this share of the largest is in the background."""
UNDER, RIGHT_UNDER = 0.2, 0.06
"""How far to the side of its face a caption's centre may be: among other captions, and alone among several faces."""
MOUTH_LEAD = 0.3
"""How much more the speaker's mouth moves than any listener's."""
DOUBTED = 0.5


@dataclass(frozen=True)
class Captioned:
    name: str
    role: str | None
    span: Interval
    track: Track
    is_sure: bool

    @property
    def key(self) -> str:
        """The same for "Dr. Ann Lee" and "ANN LEE"."""
        return letters(" ".join(own_words(self.name)))


def captioned(writing: Sequence[ScreenText], tracks: Sequence[Track]) -> list[Captioned]:
    """Where it is unclear which face is meant, each is listed and none is sure."""
    captions = [block for block in writing if block.role == "name"]
    found: list[Captioned] = []
    for caption in captions:
        span = (caption.start, caption.end)
        rivals = [other for other in captions if other is not caption and seconds_together(caption, other) > 1]
        faces = _main_faces(caption, tracks)
        meant = _one_of_several(caption, rivals, faces) if rivals else _only_one(caption, faces)
        chosen = [meant] if meant else faces
        found += (Captioned(*name_and_role(caption.text), span, track, meant is not None) for track in chosen)
    return found


def with_caption_names(
    people: Sequence[Person], captions: Sequence[Captioned], turns: Sequence[Turn], ties: Mapping[str, str]
) -> list[Person]:
    """`ties` gives each voice's person. A caption overrules the dialogue, unless another caption disputes it."""
    own = defaultdict(list)
    for caption in captions:
        own[caption.track.person].append(caption)
    named = []
    for person in people:
        sure = [caption for caption in own[person.id] if caption.is_sure and not _is_listening(caption, turns, ties)]
        if len({caption.key for caption in sure}) == 1:
            fullest = max(sure, key=lambda caption: len(caption.name))
            given = sure[0].span[0]
            if person.name and person.named_from is not None and _is_part(person.name, fullest.name):
                given = min(given, person.named_from)
            role = next((caption.role for caption in sure if caption.role), None)
            person = replace(person, name=fullest.name, name_source="caption", named_from=given, role=role)
        offers = [Suggestion(caption.name, DOUBTED) for caption in own[person.id]]
        named.append(replace(person, suggestions=joined([*person.suggestions, *offers], person.name)))
    taken = [person.name or "" for person in named if person.name_source == "caption"]
    for person in named:
        if person.name_source == "dialogue" and any(_is_part(person.name or "", name) for name in taken):
            person.name = person.name_source = person.named_from = None
    return named


def overruled_captions(
    writing: Sequence[ScreenText], tracks: Sequence[Track], people: Sequence[Person]
) -> list[ScreenText]:
    """Those whose person the user has given quite another name, as they would if it had been misread."""
    given = {person.id: person.name for person in people if person.name_source == "user"}
    overruled = set()
    for caption in captioned(writing, tracks):
        name = given.get(caption.track.person or "")
        if caption.is_sure and name and not (_is_part(name, caption.name) or _is_part(caption.name, name)):
            overruled.add(caption.name)
    return [block for block in writing if block.role == "name" and name_and_role(block.text)[0] in overruled]


def _is_part(short: str, full: str) -> bool:
    return set(words(" ".join(own_words(short)))) <= set(words(full))


def _is_listening(caption: Captioned, turns: Sequence[Turn], ties: Mapping[str, str]) -> bool:
    """As a presenter is, while the caption names a guest on the telephone."""
    speaker, person = main_speaker(caption.span, turns), caption.track.person
    is_known_voice = person in ties.values() and speaker is not None and ties.get(speaker) != person
    return is_known_voice and (mouth_movement(caption.track, caption.span) or 0) < MOVING


def _main_faces(caption: ScreenText, tracks: Sequence[Track]) -> list[Track]:
    faces = faces_by(caption, tracks)
    moment = min(caption.start + SETTLED_SECONDS, centre((caption.start, caption.end)))
    faces = [track for track in faces if track.box_at(moment)] or faces
    largest = max(map(_height, faces), default=0.0)
    return [track for track in faces if _height(track) >= BYSTANDER_SIZE * largest]


def _height(track: Track) -> float:
    return max(face.box[3] - face.box[1] for face in track.faces)


def _offset(caption: ScreenText, track: Track) -> tuple[float, float]:
    """From the face to the caption: across, and down."""
    left, top, right, bottom = track.box_at(centre((caption.start, caption.end))) or track.faces[0].box
    return abs(centre(across(caption)) - centre((left, right))), abs(caption.box[1] - centre((top, bottom)))


def _one_of_several(caption: ScreenText, rivals: Sequence[ScreenText], faces: Sequence[Track]) -> Track | None:
    """The face that is nearest to it, if no other caption is nearer under that face."""
    above = [track for track in faces if _offset(caption, track)[0] < UNDER]
    nearest = min(above, key=lambda track: sum(_offset(caption, track)), default=None)
    if nearest is None:
        return None
    claims = (rival for rival in rivals if faces_by(rival, [nearest]))
    return None if any(sum(_offset(rival, nearest)) < sum(_offset(caption, nearest)) for rival in claims) else nearest


def _only_one(caption: ScreenText, faces: Sequence[Track]) -> Track | None:
    """Of several faces, the one that speaks, or else the one that it is centred under."""
    if len(faces) <= 1:
        return next(iter(faces), None)
    moves = {track.id: mouth_movement(track, (caption.start, caption.end)) or 0.0 for track in faces}
    *_, second, first = sorted(faces, key=lambda track: moves[track.id])
    speaking = first if moves[first.id] >= max(MOVING, moves[second.id]) + MOUTH_LEAD else None
    above = [track for track in faces if _offset(caption, track)[0] < RIGHT_UNDER]
    if len(above) == 1:
        return above[0] if speaking in (None, above[0]) else None
    return speaking
