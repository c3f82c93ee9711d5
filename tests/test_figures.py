"""Following figures through a shot's stored frames, with a made-up detector."""

from PIL import Image

from vidid.people.figures import FigureFinder
from vidid.records import Face, Keyframe, Shot, Track

BOX = (0.4, 0.2, 0.6, 0.9)


def find(shown, detected, faces=(), wall=lambda time: 200):
    def load(name):
        picture = Image.new("L", (100, 100), wall(float(name)))
        picture.paste(0, (40, 20, 60, 90)) if float(name) in shown else None
        picture.info["time"] = float(name)
        return picture

    frames = [Keyframe(time, str(time)) for time in range(10)]
    finder = FigureFinder(lambda pictures: [[(BOX, 0.99)] * (x.info["time"] in detected) for x in pictures], load)
    return finder.find(Shot(1, 0, 10, [frames[4]]), frames, faces)


def test_someone_who_comes_and_goes_in_a_still_shot_is_seen_to():
    (body,) = find({3, 4, 5}, {3, 4, 5})
    assert (body.start, body.end, body.enters, body.leaves) == (2.5, 5.5, True, True)


def test_a_miss_of_the_detector_is_no_arrival():
    (body,) = find(set(range(10)), {3, 4, 5})
    assert not (body.enters or body.leaves)


def test_a_figure_is_tied_to_the_face_at_its_top_and_not_to_one_beside_it():
    faces = [Track(k, 1, None, 0, 10, [Face(4, (x, 0.2, x + 0.1, 0.3), 1)]) for k, x in ((7, 0.1), (8, 0.45))]
    assert [body.track for body in find({4}, {4}, faces)] == [8]


def test_a_picture_that_has_not_changed_is_searched_once():
    keyframes, searched = [Keyframe(time, str(time)) for time in (2, 6, 10, 14, 18)], []

    def detect(pictures):
        searched.append(pictures[0].info["name"])
        return [[]]

    def load(name):
        (picture := Image.new("RGB", (64, 64))).info["name"] = name
        return picture

    FigureFinder(detect, load).find(Shot(1, 0, 20, keyframes), [Keyframe(0.1, "first"), Keyframe(13, "slide")], [])
    assert searched == ["2", "14"]
