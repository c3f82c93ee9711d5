"""Tracks, clusters and labels, on made-up boxes and vectors."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from vidid.metrics.people import LabelledFace, score_people
from vidid.models.faces import Detection
from vidid.people import clustering
from vidid.people.labels import Feature, Features, labels
from vidid.people.likeness import Likeness
from vidid.people.linkage import average_linkage
from vidid.people.presence import is_character
from vidid.people.tracks import Tracker
from vidid.picture.keyframes import KeyframePicker
from vidid.picture.sampling import Sample
from vidid.records import Face, Track
from vidid.vectors import unit

PICTURE = Image.new("RGB", (200, 200))


def detection(x, score=0.99):
    landmarks = np.array([[0.03, 0.43], [0.07, 0.43], [0.05, 0.45], [0.03, 0.48], [0.07, 0.48]]) + np.array([x, 0])
    return Detection(np.array([x, 0.4, x + 0.1, 0.5]), landmarks, score)


def track(shot, start, end, x=0.1, height=0.3, person=None):
    return Track(0, shot, person, start, end, [Face(t, (x, 0.1, x + 0.2, 0.1 + height), 1) for t in (start, end)])


def cluster(tracks, vectors, distance, faces=None):
    return clustering.cluster(tracks, Likeness.of(tracks, vectors, faces), distance).groups


def at(*angles):
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


def follow(samples):
    tracker = Tracker()
    trails = [trail for time, faces in samples for trail in tracker.add(time, PICTURE, faces)] + tracker.finish()
    return [[round(face.box[0], 2) for face in trail.faces] for trail in trails]


def test_two_moving_faces_keep_their_tracks_whatever_order_they_are_found_in():
    samples = [(0, [detection(0.1), detection(0.6)]), (0.3, [detection(0.55), detection(0.15)])]
    assert follow(samples) == [[0.1, 0.15], [0.6, 0.55]]


def test_a_track_survives_a_blink_but_not_a_long_absence():
    samples = [(t / 3, [detection(0.1)] if t in (0, 2, 9) else []) for t in range(10)]
    assert follow(samples) == [[0.1, 0.1], [0.1]]


def test_weak_detections_alone_make_no_track():
    assert follow([(0, [detection(0.1, 0.7)]), (0.3, [detection(0.1, 0.8)])]) == []


def test_twins_seen_at_once_stay_two_people_even_through_a_third_track():
    tracks = [track(1, 0, 2), track(1, 1, 3, x=0.6), track(2, 4, 6)]
    groups = cluster(tracks, np.ones((3, 1), np.float32), 0.2)
    assert not any({0, 1} <= set(group) for group in groups)


def test_people_are_ordered_by_first_appearance():
    tracks = [track(2, 5, 6), track(1, 0, 1), track(3, 7, 8)]
    assert cluster(tracks, unit(np.array([[1, 0], [0, 1], [1, 0.1]], np.float32)), 0.2) == [[1], [0, 2]]


def test_where_strangers_look_alike_less_is_merged():
    tracks = [track(1, 0, 2), track(1, 0, 2, x=0.6), track(2, 3, 4)]
    assert cluster(tracks, at(0, 0.55, -0.66), 0.2) == [[0], [1], [2]]
    assert cluster(tracks, at(0, 1.5, -0.66), 0.2) == [[0, 2], [1]]


def test_one_mirror_shot_splits_nobody():
    tracks = [track(1, 0, 3), track(1, 0, 2, x=0.6), *(track(k, 4 * k, 4 * k + 2) for k in (2, 3, 4))]
    assert cluster(tracks, at(0, 0.01, 0.5, 2, 2.5), 0.2) == [[0, 2], [1], [3, 4]]


def test_two_looks_are_one_person_where_they_meet_unless_the_film_cuts_between_them():
    angles = [0, 0.05, 0.1, 0.3, 0.3, 0.3, 0.8, 0.8, 0.8, 1.0, 1.05, 1.1]
    in_turn, facing = range(12), [*range(0, 12, 2), *range(1, 12, 2)]
    counts = [
        len(cluster([track(k, 4 * k, 4 * k + 2) for k in shots], at(*angles), 0.2)) for shots in (in_turn, facing)
    ]
    assert counts == [1, 2]


def test_a_recogniser_knows_a_face_in_other_clothes_and_parts_two_in_one_uniform():
    tracks = [track(k, 200 * k, 200 * k + 2) for k in range(3)]
    assert cluster(tracks, at(0, 0.9, 0), 0.175) == [[0, 2], [1]]
    assert cluster(tracks, at(0, 0.9, 0), 0.175, faces=at(0, 0.6, 2.2)) == [[0, 1], [2]]


def test_a_recogniser_that_never_knows_a_returning_face_is_not_heeded():
    tracks = [track(k, 100 * k, 100 * k + 2) for k in range(40)]
    assert len(cluster(tracks, at(*[0] * 40), 0.175, faces=np.eye(40, dtype=np.float32))) == 1


@pytest.mark.parametrize(
    ("seconds", "height", "counts"), [(0.5, 0.5, False), (2, 0.5, True), (2, 0.05, False), (5, 0.05, True)]
)
def test_a_passer_by_is_no_character(seconds, height, counts):
    assert is_character([track(1, 0, seconds, height=height)]) == counts


def test_a_label_uses_what_sets_a_person_apart():
    dark = {Feature("dark-haired"): 0.99}
    people = [
        Features("man", dark | {Feature(after="in red"): 0.9}),
        Features("man", dark | {Feature(after="in blue"): 0.9}),
        Features("woman", dark),
    ]
    assert labels(people) == ["the man in red", "the man in blue", "the dark-haired woman"]


def test_people_who_look_alike_are_numbered():
    found = labels([Features("man", {Feature("bald"): 0.2}) for _ in range(30)])
    assert found[:3] == ["the first man", "the second man", "the third man"]
    assert len(set(found)) == 30


def test_a_long_shot_gets_a_keyframe_every_few_seconds_and_prefers_faces():
    picker = KeyframePicker()
    picked = [picker.add(Sample(t, PICTURE, None), interest=t in (1, 7, 9)) for t in range(12)] + [picker.finish()]
    assert [sample.time for sample in picked if sample] == [1, 7, 9]


def test_b_cubed_counts_a_face_not_found_as_a_miss():
    tracks = [track(1, 0, 3, person="PERSON1")]
    gold = [LabelledFace(t, 0.2, 0.2, who) for t, who in [(0, "A"), (1, "A"), (2, "B"), (9, "B")]]
    score = score_people(gold, tracks)
    assert score.precision == pytest.approx((2 / 3 + 2 / 3 + 1 / 3) / 3, abs=1e-4)
    assert score.recall == pytest.approx((1 + 1 + 1 / 2 + 0) / 4)
    assert score.missed == 1


@given(st.integers(0, 999), st.integers(2, 60), st.floats(0.05, 0.9))
def test_our_linkage_is_scikit_learn_s(seed, count, distance):
    random = np.random.default_rng(seed)
    vectors = unit(random.standard_normal((count, 4)).astype(np.float32) + 1)
    apart = [tuple(random.choice(count, 2, replace=False)) for _ in range(count // 4)]
    distances = np.maximum(0, 1 - vectors @ vectors.T).astype(float)
    for a, b in apart:
        distances[a, b] = distances[b, a] = 1e12
    model = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=distance)
    theirs = model.fit(distances)
    heights = np.sort([*theirs.distances_[theirs.distances_ < 3], distance])
    assume(np.diff(heights, prepend=-1).min() > 2e-4)  # nearer than that, rounding may choose either
    assert (
        adjusted_rand_score(
            theirs.labels_, average_linkage(lambda a, b: 1 - vectors[a] @ vectors[b].T, count, distance, apart)
        )
        == 1
    )
