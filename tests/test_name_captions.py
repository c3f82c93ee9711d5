"""Who gets the name on a name caption."""

import numpy as np
import pytest

from vidid.link.name_captions import captioned, with_caption_names
from vidid.people.clustering import CaptionName, cluster
from vidid.people.linkage import Likeness
from vidid.records import Face, Person, ScreenText, Track, Turn
from vidid.speech.speakers import tie_voices

TALKING, SILENT = 1.6, 0.6


def face(number, x, mouth=TALKING, start=0, end=6, person=None, height=0.3):
    box = (x - height / 4, 0.2, x + height / 4, 0.2 + height)
    faces = [Face(time, box, 1, mouth) for time in np.arange(start, end, 0.5).tolist()]
    return Track(number, number, person or f"PERSON{number}", start, end, faces)


def caption(text, x=0.2, start=1):
    return ScreenText(start, start + 4, text, (x - 0.12, 0.75, x + 0.12, 0.88), 1, "title", "name")


def named(captions, tracks, turns=(), ties=None):
    people = [Person(who, None, None, [], "", 1, "") for who in dict.fromkeys(track.person for track in tracks)]
    return with_caption_names(people, captioned(captions, tracks), turns, ties or {})


def test_the_only_face_gets_the_whole_name_and_the_role():
    mayor, passer_by = named([caption("MARÍA DE LA CRUZ\nAlcaldesa")], [face(1, 0.6), face(2, 0.2, height=0.1)])
    assert (mayor.name, mayor.role, mayor.name_source, mayor.named_from) == (
        "María de la Cruz",
        "Alcaldesa",
        "caption",
        1,
    )
    assert (passer_by.name, passer_by.suggestions) == (None, [])


@pytest.mark.parametrize(
    ("captions", "mouths", "names"),
    [
        ([caption("Ann Lee", 0.75), caption("Bo Chen", 0.25)], (None, None), ["Bo Chen", "Ann Lee"]),
        ([caption("Ann Lee", 0.13)], (SILENT, TALKING), [None, "Ann Lee"]),
        ([caption("Ann Lee", 0.3)], (None, None), ["Ann Lee", None]),
        ([caption("Ann Lee", 0.3)], (SILENT, TALKING), [None, None]),
        ([caption("Ann Lee", 0.5)], (TALKING, TALKING), [None, None]),
    ],
)
def test_of_two_faces_a_caption_names_the_one_that_it_is_under_or_that_talks(captions, mouths, names):
    assert [person.name for person in named(captions, [face(1, 0.3, mouths[0]), face(2, 0.7, mouths[1])])] == names


def test_a_presenter_who_listens_does_not_get_the_name_of_the_guest():
    (presenter,) = named(
        [caption("Ann Lee")], [face(1, 0.5, SILENT)], [Turn(0, 6, "SPEAKER2")], {"SPEAKER1": "PERSON1"}
    )
    assert (presenter.name, [offer.name for offer in presenter.suggestions]) == (None, ["Ann Lee"])


def test_two_names_for_one_person_are_only_suggested_unless_they_are_the_same():
    tracks = [face(1, 0.5), face(2, 0.5, start=10, end=16, person="PERSON1")]
    assert named([caption("Ann Lee"), caption("Bo Chen", start=11)], tracks)[0].name is None
    assert named([caption("ANN LEE"), caption("Dr. Ann Lee", start=11)], tracks)[0].name == "Dr. Ann Lee"


def test_a_voice_goes_with_a_captioned_face_only_if_that_talks():
    def ties(*tracks):
        return tie_voices([Turn(0, 16, "SPEAKER1")], tracks, [((track.start, track.end), track) for track in tracks])

    assert ties(face(1, 0.5)) == {"SPEAKER1": "PERSON1"}
    assert ties(face(1, 0.5, SILENT)) == {}
    assert ties(face(1, 0.5), face(2, 0.5, start=10, end=16)) == {}


def test_captions_part_faces_that_look_alike_and_join_those_that_do_not():
    tracks = [face(number, 0.5, start=10 * number, end=10 * number + 6) for number in (1, 2, 3)]
    looks = np.array([[1, 0], [1, 0], [0, 1]], np.float32)
    likeness = Likeness(looks, looks)
    assert cluster(tracks, likeness, 0.175).groups == [[0, 1], [2]]
    ann, bo, maybe_ann = CaptionName("annlee", True), CaptionName("bochen", True), CaptionName("annlee", False)
    assert cluster(tracks, likeness, 0.175, names={1: ann, 2: bo, 3: ann}).groups == [[0, 2], [1]]
    assert cluster(tracks, likeness, 0.175, names={1: maybe_ann, 2: bo, 3: ann}).groups == [[0], [1], [2]]
