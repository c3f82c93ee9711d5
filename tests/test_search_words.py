"""Finding words and phrases in any script, and the filters. No network runs: the catalogue is filled directly."""

import sqlite3
import unicodedata
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vidid.errors import UsageError
from vidid.records import Source, Utterance, Word
from vidid.search.entries import lookup_stems, spoken_passage
from vidid.search.filters import Filters
from vidid.search.matching import in_meaning, in_words
from vidid.search.searching import Query, scope_of
from vidid.search.wording import Wording
from vidid.store.catalogue import SCHEMA, Catalogue, Entry, Likeness, Listed
from vidid.vectors import unit

NONE = np.zeros((0, 0), np.float32)
SCRIPTS = {
    "Latin": "She rode the yellow bicycle home, didn't she? It cost 1,200 złoty at Müller's café.",
    "Cyrillic": "Мой дядя са́мых честных правил, когда не в шутку занемог, он ещё заставил",
    "Greek": "Άνδρα μοι έννεπε, Μούσα, πολύτροπον, ος μάλα πολλά πλάγχθη",
    "Arabic": "ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ وقرأ ٣ كتب في الصباح مع أخيه",
    "Hebrew": "בְּרֵאשִׁית בָּרָא אֱלֹהִים אֵת הַשָּׁמַיִם וְאֵת הָאָרֶץ",
    "Devanagari": "मैंने कल दिल्ली में एक अच्छी किताब पढ़ी और क़ुतुब मीनार देखी।",
    "Korean": "나는 어제 서울에서 친구를 만나고 함께 저녁을 먹었다.",
    "Japanese": "私は 昨日 東京 で 友達 と コーヒー を 飲み ました。",
    "Chinese": "我们 昨天 在 北京 大学 看 了 一部 3D 电影。",
    "Thai": "เมื่อวาน ฉัน ไป ตลาด น้ำ กับ เพื่อน ที่ กรุงเทพ",
}
"""The last three are written without these spaces."""


class Archive:
    def __init__(self):
        connection = sqlite3.connect(":memory:")
        connection.executescript(SCHEMA)
        self.catalogue, self.folders = Catalogue(connection), []

    def add(self, captions=(), entities=(), meanings=NONE):
        """Caption k lasts from second k to the next, unless it is an utterance."""
        said = [
            Utterance(k, k + 1, text, "SPEAKER1", None, "subtitles", 1, []) if isinstance(text, str) else text
            for k, text in enumerate(captions)
        ]
        passages = [spoken_passage(utterance) for utterance in said]
        stems = [lookup_stems(passages, row) for row in range(len(passages))]
        name = f"film {len(self.folders)}"
        entry = Entry(name, "", None, [], NONE, NONE, passages, stems, meanings, entities)
        self.catalogue.put(name, "", Source(name, 9999, 25, None, name), [], name, entry)
        self.folders.append(name)
        return self

    def scope(self, **filters):
        places = self.catalogue.places(self.folders)
        self.catalogue.confine({place.video for place in places})
        return scope_of(Query(filters=Filters(**filters)), self.catalogue, places)

    def found(self, query, **filters):
        return sorted((match.start, match.end) for match in in_words(self.scope(**filters), Wording(query)))


@pytest.mark.parametrize("script", SCRIPTS)
@settings(max_examples=6)
@given(data=st.data())
def test_every_word_and_phrase_is_found_however_the_captions_are_cut(script, data):
    words = data.draw(st.permutations(SCRIPTS[script].split()))
    edges = [0, *sorted(data.draw(st.sets(st.integers(1, len(words) - 1)))), len(words)]
    form = data.draw(st.sampled_from(["NFC", "NFD"]))
    space = "" if script in ("Japanese", "Chinese", "Thai") else " "
    archive = Archive().add([unicodedata.normalize(form, space.join(words[a:b])) for a, b in pairwise(edges)])
    caption_of = [caption for caption, (a, b) in enumerate(pairwise(edges)) for _ in range(a, b)]
    for first, end in combinations(range(len(words) + 1), 2):
        phrase, span = space.join(words[first:end]), (caption_of[first], caption_of[end - 1] + 1)
        assert span in archive.found(f'"{phrase}"'), phrase
        assert end > first + 1 or span in archive.found(phrase), phrase


@given(st.text(max_size=40))
def test_any_text_with_a_word_in_it_finds_itself(text):
    assert Archive().add([text]).found(text) == [(0, 1)] * bool(Wording(text).terms)


@pytest.mark.parametrize(
    ("said", "query", "is_found"),
    [
        ("서울에서 왔어요", "서울", True),
        ("집에서 울었다", "서울", False),
        ("ذَهَبَ إِلَى المَدْرَسَةِ", '"المدرسة"', True),
        ("ذهب إلى المدرسة", "مدرسة", True),
        ("שָׁלוֹם", "שלום", True),
        ("यह किताब है", "कुतुब", False),
        ("ข้าว", "ขาว", False),
        ("がっこう", "かっこう", False),
        ("мой дом", '"мои"', False),
        ("ёлка в Москве", "елка Москва", True),
        ("about 1,200 people", "1200", True),
        ("about 1200 people", "1,200", True),
        ("about 1,200 people", "200", False),
        ("عام ١٩٨٧", "1987", True),
        ("İSTANBUL, Straße", "istanbul strasse", True),
        ("two cats", "cat", True),
        ("two cats", '"cat"', False),
        ("the organization", "organ", False),
    ],
)
def test_what_is_one_word_and_what_is_another(said, query, is_found):
    assert bool(Archive().add([said]).found(query)) == is_found


def test_a_hit_has_only_the_captions_that_it_needs_and_no_long_silence():
    late = Utterance(60, 61, "again", "SPEAKER1", None, "subtitles", 1, [])
    archive = Archive().add(["She rode", "the yellow", "bicycle home", late])
    assert archive.found('"the yellow bicycle"') == archive.found("bicycle yellow") == [(1, 3)]
    assert archive.found("bicycle") == [(2, 3)]
    assert archive.found('"bicycle yellow"') == archive.found('"home again"') == []


def test_a_transcribed_hit_starts_at_its_word():
    words = [Word(5 + k, 6 + k, text) for k, text in enumerate(["Well,", "it's", "raining."])]
    archive = Archive().add([Utterance(5, 8, "Well, it's raining.", "SPEAKER1", None, "model", 1, words)])
    assert archive.found("rain") == [(7, 8)]


def test_filters_apply_before_the_nearest_meanings_are_taken():
    """Two thousand captions are nearer to the query than the only one that passes. Two speak at once in it."""
    random = np.random.default_rng(0)
    query = unit(random.standard_normal(384, np.float32))
    noise = unit(random.standard_normal((2002, 384), np.float32))
    noise[:2001] /= 5
    wanted = Utterance(2000, 2001, "wanted", "SPEAKER2", None, "subtitles", 1, [])
    voice = Listed("SPEAKER2", "speaker", "Ana", [(2000, 2001)], [])
    archive = Archive().add([*["other"] * 2001, wanted], [voice], unit(query + noise))

    def texts(**filters):
        return sorted({match.text for match in in_meaning(archive.scope(**filters), Wording("anything"), query)})

    assert (texts(), texts(span=(2000, 2001)), texts(speaker="ana")) == (["other"], ["other", "wanted"], ["wanted"])


def test_a_person_is_one_person():
    archive = Archive()
    for names in (["Thom", "Old Thom", "Ann Lee"], ["Celia Roe", "Thom", "Bo Lee"]):
        archive.add(entities=[Listed(f"PERSON{k}", "person", x, [(k, k + 1)], []) for k, x in enumerate(names, 1)])

    def times(person):
        windows = archive.scope(people=[person]).windows
        return {video: windows.within(video, 0, 99) for video in windows.videos}

    assert times("thom") == {1: [(1, 2)], 2: [(2, 3)]}
    assert times("Celia") == {2: [(1, 2)]}
    with pytest.raises(UsageError, match="Ann Lee or Bo Lee"):
        times("Lee")
    with pytest.raises(UsageError, match="someone else in each of 2 videos"):
        times("PERSON1")
    archive.folders.pop()
    assert times("person2") == {1: [(2, 3)]}


@pytest.mark.parametrize(
    ("since", "until", "passing"),
    [
        ("1987", "1987", ["1987", "1987-06-21", "1987-12"]),
        ("1987-07", None, ["1987", "1987-12", "1990"]),
        (None, "1987-06-21", ["1986-12-31", "1987", "1987-06-21"]),
    ],
)
def test_a_date_passes_if_it_may_be_in_the_range(since, until, passing):
    dates = [None, "1986-12-31", "1987", "1987-06-21", "1987-12", "1990"]
    assert list(filter(Filters(since=since, until=until).admits, dates)) == passing


def test_faces_of_different_embedders_are_kept_apart():
    archive = Archive().add().add()
    for folder, embedder, size in zip(archive.folders, ("one", "another"), (4, 6), strict=True):
        archive.catalogue.put_faces(folder, embedder, [Likeness("PERSON1", "Ana", np.ones(size))])
    assert [(video, len(face.vector)) for video, face in archive.scope().catalogue.faces("another")] == [(2, 6)]
    assert [folder for folder, _ in archive.catalogue.named_faces("one")] == ["film 0"]
