"""Tracks, clusters and labels, on made-up boxes and vectors."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from vidid.metrics.people import HiddenPerson, LabelledFace, hidden_with_own_id, score_people
from vidid.models.faces import Detection
from vidid.people import clustering, linkage
from vidid.people.characters import find_people
from vidid.people.edits import apply_edits
from vidid.people.fitted import fitted, typical_portrait
from vidid.people.labels import Features, Words, unused_label
from vidid.people.likeness import Metric
from vidid.people.presence import is_character
from vidid.people.tracks import Tracker
from vidid.picture.keyframes import KeyframePicker
from vidid.picture.sampling import Sample
from vidid.records import Double, Face, Naming, Person, Splitting, Track, Who
from vidid.script.wording import introduction
from vidid.vectors import unit

PICTURE = Image.new("RGB", (200, 200))


def detection(x, score=0.99):
    landmarks = np.array([[0.03, 0.43], [0.07, 0.43], [0.05, 0.45], [0.03, 0.48], [0.07, 0.48]]) + np.array([x, 0])
    return Detection(np.array([x, 0.4, x + 0.1, 0.5]), landmarks, score)


def track(shot, start, end, x=0.1, height=0.3, person=None):
    return Track(0, shot, person, start, end, [Face(t, (x, 0.1, x + 0.2, 0.1 + height), 1) for t in (start, end)])


def in_turn(count):
    return [track(k, 10 * k, 10 * k + 5) for k in range(count)]


def cluster(tracks, vectors, distance=0.175):
    return clustering.cluster(tracks, linkage.Likeness(vectors, vectors), distance).groups


def by_film(looks, faces=None):
    tracks = in_turn(len(looks))
    plain = Metric(np.zeros(looks.shape[1], np.float32), np.eye(looks.shape[1], dtype=np.float32))
    likeness = clustering.film_likeness(tracks, looks.astype(np.float32), plain, faces)
    return clustering.cluster(tracks, likeness, 0.175).groups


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


def test_a_track_ends_where_a_wipe_puts_someone_else_in_its_place():
    tracker, colours = Tracker(), ["pink"] * 5 + ["navy"] * 4
    ended = [tracker.add(k / 3, Image.new("RGB", (200, 200), c), [detection(0.4)]) for k, c in enumerate(colours)]
    assert [len(trail.faces) for trails in (*ended, tracker.finish()) for trail in trails] == [5, 4]


def test_two_seen_at_once_stay_two_people_even_through_a_third_track():
    tracks = [track(1, 0, 2), track(1, 1, 3, x=0.6), track(2, 4, 6)]
    assert cluster(tracks, at(0, 0.8, 0.3)) == [[0, 2], [1]]


def test_people_are_ordered_by_first_appearance():
    tracks = [track(2, 5, 6), track(1, 0, 1), track(3, 7, 8)]
    assert cluster(tracks, at(0, 1.5, 0.1)) == [[1], [0, 2]]


def test_one_mirror_shot_splits_nobody():
    tracks = [track(1, 0, 3), track(1, 0, 2, x=0.6), *(track(k, 4 * k, 4 * k + 2) for k in (2, 3))]
    assert cluster(tracks, at(0, 0.3, -0.1, 0.35)) == [[0, 2, 3], [1]]


def test_a_doubtful_pair_stays_apart_with_its_chance_until_the_distance_is_raised():
    model = fitted().calibration
    even = at(0, np.arccos(-(model.cohesion + model.bias) / model.nearness))
    assert clustering.cluster(in_turn(2), linkage.Likeness(even, even), 0.175).doubles == [(0, 1, 0.5)]
    assert cluster(in_turn(2), even, 0.25) == [[0, 1]]


def test_what_all_of_a_film_s_people_share_does_not_make_them_one():
    looks = np.hstack([np.eye(6), np.full((6, 1), 1.15)])
    assert len(cluster(in_turn(6), unit(looks).astype(np.float32))) == 1
    assert len(by_film(looks)) == 6


def test_what_varies_within_a_person_counts_for_less():
    light, build = np.eye(2, dtype=np.float32)
    looks = np.array([sign * light for sign in (1, -1) * 100])
    metric = Metric(np.zeros(2, np.float32), np.eye(2, dtype=np.float32)).learnt(
        in_turn(200), looks, [list(range(200))]
    )
    own, relit, other = metric(np.array([build + light, build - light, light - build]))
    assert own @ relit > 0.3 > -0.3 > own @ other


def test_a_recogniser_knows_a_face_in_other_clothes_and_parts_two_in_one_uniform():
    assert by_film(at(0, 0.9, 0)) == [[0, 2], [1]]
    assert by_film(at(0, 0.9, 0), faces=at(0, 0.3, 2.4)) == [[0, 1], [2]]


def test_a_recogniser_that_never_knows_a_returning_face_is_not_heeded():
    assert len(by_film(at(*[0] * 40), faces=np.eye(40, dtype=np.float32))) == 1


def test_a_long_film_is_linked_a_stretch_at_a_time_to_the_same_people(monkeypatch):
    monkeypatch.setattr(linkage, "BLOCK", 7)
    vectors = np.eye(3, dtype=np.float32)[np.arange(200) % 3]
    assert cluster(in_turn(200), vectors) == [list(range(first, 200, 3)) for first in range(3)]


@pytest.mark.models
def test_a_poster_and_a_statue_are_nobody_and_a_monster_that_recurs_is_a_character(siglip):
    def shown(shot, mouth, x=0.1):
        faces = [Face(10 * shot + k / 3, (x, 0.1, x + 0.2, 0.4), 1, mouth) for k in range(12)]
        return Track(0, shot, None, 10 * shot, 10 * shot + 4, faces)

    man, woman, statue, monster = siglip.texts(["the face of a man", "the face of a woman", "a statue", "a monster"])
    common = np.array(fitted().portrait, np.float32)

    def listed(*seen):
        crops = unit(np.array([0.3 * common + 0.25 * look for _, look in seen]))
        tracks, _ = find_people([each for each, _ in seen], crops, crops[:0], 0.175, siglip, lambda name: PICTURE)
        return [bool(each.person) for each in tracks]

    assert listed((shown(1, 1.4), man), (shown(1, 1.0, x=0.6), woman)) == [True, False]
    assert listed((shown(1, 1.0), woman)) == [True]
    assert listed((shown(1, 1.4), monster)) == [False]
    assert listed(*((shown(shot, 1.4), monster) for shot in range(3))) == [True] * 3
    assert listed(*((shown(shot, 1.4), statue) for shot in range(3))) == [False] * 3


def test_with_another_image_model_the_film_s_own_mean_is_the_typical_portrait():
    class Other:
        def log_odds(self, cosines):
            return cosines - 3

    assert typical_portrait(np.ones((5, 2, 4), np.float32), Other()) == pytest.approx(np.full((2, 4), 0.8))


def test_no_pair_is_offered_that_the_user_has_named_or_split_apart():
    tracks = [track(k, 10 * k, 10 * k + 5, person=f"PERSON{k}") for k in (1, 2)]
    people = [Person(f"PERSON{k}", None, None, [], "x", 5, "", may_be=[Double(f"PERSON{3 - k}", 0.7)]) for k in (1, 2)]
    first, second = (Who(f"PERSON{k}", [(10 * k, 0.2, 0.2)]) for k in (1, 2))

    def offers(*edits):
        return sum(len(person.may_be) for person in apply_edits(tracks, people, edits).people)

    assert offers(Naming(first, "Ann", 0)) == offers(Naming(first, "Ann", 0), Naming(second, "Ann", 0)) == 2
    assert offers(Naming(first, "Ann", 0), Naming(second, "Bo", 0)) == 0
    assert offers(Splitting(Who("PERSON3", second.spots))) == 0


@pytest.mark.parametrize(
    ("seconds", "height", "counts"), [(0.5, 0.5, False), (2, 0.5, True), (2, 0.05, False), (5, 0.05, True)]
)
def test_a_passer_by_is_no_character(seconds, height, counts):
    assert is_character([track(1, 0, seconds, height=height)]) == counts


def labels(people, leads=0):
    taken = []
    for rank, own in enumerate(people):
        taken.append(unused_label(own, [other for other in people if other is not own], taken, rank < leads))
    return taken


def test_a_label_uses_what_sets_a_person_apart():
    dark = {Words("dark-haired"): 0.99}
    seen = [dark | {Words(after="in a bow tie"): 0.9}, dark | {Words(after="in blue"): 0.9}, dark]
    people = [Features(noun, own, own) for noun, own in zip(("man", "man", "woman"), seen, strict=True)]
    assert labels(people) == ["the man in a bow tie", "the man in blue", "the dark-haired woman"]


def test_of_people_who_look_alike_only_the_lesser_are_numbered():
    found = labels([Features("man", {Words("bald"): 0.2}, {}) for _ in range(30)], leads=2)
    assert found[:3] == ["the man", "the other man", "the second man"]
    assert introduction(found[1]) == "another man"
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


def test_one_id_for_everyone_is_right_for_only_one_of_the_hidden_people():
    hidden = [HiddenPerson(time, who) for time, who in [(1, "A"), (2, "A"), (11, "B")]]
    scores = [
        hidden_with_own_id(hidden, [], [track(1, 0, 3, person="UNSEEN1"), track(2, 10, 13, person=second)])
        for second in ("UNSEEN1", "UNSEEN2")
    ]
    assert scores == [2, 3]


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(2, 30), st.floats(0.3, 0.95))
def test_our_linkage_is_scikit_learn_s_average_linkage_of_the_odds(seed, count, least):
    random = np.random.default_rng(seed)
    vectors = unit(random.standard_normal((count, 4)) + 1)
    apart = [tuple(random.choice(count, 2, replace=False)) for _ in range(count // 4)]
    most = np.exp(linkage.SHARPNESS)
    distances = np.maximum(0, most - np.exp(linkage.SHARPNESS * vectors @ vectors.T))
    for a, b in apart:
        distances[a, b] = distances[b, a] = 1e12
    limit = most - np.exp(linkage.SHARPNESS * least)
    theirs = AgglomerativeClustering(None, metric="precomputed", linkage="average", distance_threshold=limit)
    alone = [[row] for row in range(count)]
    groups = linkage.link(
        alone, linkage.Likeness(vectors, vectors), np.ones(count), apart, clustering.BY_NEARNESS, least
    ).groups
    ours = [next(k for k, group in enumerate(groups) if row in group) for row in range(count)]
    assert adjusted_rand_score(theirs.fit(distances).labels_, ours) == 1
