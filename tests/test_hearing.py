"""No speech is lost without a word, whatever its language or track."""

from itertools import groupby
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import ffmpeg, jsonl, run, shared
from hypothesis import given, settings
from hypothesis import strategies as st

from vidid.export.whisper import aligning_heads
from vidid.intervals import complement, total, union
from vidid.models.whisper import Decoded
from vidid.records import HeardWord, ScreenText, Word
from vidid.settings import Settings
from vidid.speech.language import Guess, languages_of, likeliest, main_language, utterances_of
from vidid.speech.recording import recorded
from vidid.speech.spelling import spelling_hint
from vidid.speech.transcription import Transcriber, Window, wordless
from vidid.speech.windows import pieces, windows, with_margins
from vidid.store.journal import Journal

BASE = ("--transcriber", "openai/whisper-base")
RATE, STEP = 16_000, 320
SPANISH = 1000
"""In made-up sound, a word is half a second at the level of its number. Those from this one on are Spanish."""


class LazyWhisper:
    """It hears made-up sound. Like the real one, it stops early and passes over any other language."""

    lanes = 2

    def __init__(self, most_words):
        self.most_words = most_words

    def encode(self, sound):
        return sound[::STEP].astype(int)

    def language_chances(self, steps, part):
        spoken = [number for number in steps[round(part[0] * 50) : round(part[1] * 50)] if number]
        spanish = float(np.mean(np.array(spoken) >= SPANISH))
        return {"es": spanish, "en": 1 - spanish}

    def music_chance(self, steps, language, part):
        return 0.0

    def decode(self, steps, language, hint, earlier):
        runs = [(number, len(list(run))) for number, run in groupby(steps)]
        heard = [
            number for number, length in runs if number and length > 12 and (number >= SPANISH) == (language == "es")
        ]
        heard = heard[: self.most_words]
        ended = np.arange(len(steps)) > (np.flatnonzero(steps == heard[-1])[-1] if heard else 0)
        attention = np.array([*(steps == number for number in heard), ended], np.float32)[:, None]
        return Decoded(heard, [f" w{number}" for number in heard], [0.9] * len(heard), attention)


def transcribed(numbers, whisper, journal):
    """0 is half a second of silence."""
    voiced = union((k / 2, (k + 1) / 2) for k, number in enumerate(numbers) if number)
    with recorded([np.repeat(np.array([*numbers, 0, 0], np.float32), RATE // 2)]) as sound:
        words = Transcriber(sound, voiced, whisper).transcribe(Journal(journal, Window), lambda time: None)
    return words, wordless(voiced, words)


def test_what_whisper_leaves_out_is_heard_again(tmp_path):
    words, holes = transcribed([0, *range(1, 31)], LazyWhisper(most_words=10), tmp_path / "journal")
    assert ([word.text for word in words], holes) == ([f"w{k}" for k in range(1, 31)], [])
    assert [word.start for word in words] == pytest.approx([k / 2 for k in range(1, 31)], abs=0.2)


def test_speech_that_never_yields_words_is_known_by_its_times(tmp_path):
    assert transcribed([0, 0, *range(1, 21)], LazyWhisper(most_words=0), tmp_path / "journal") == ([], [(1.0, 11.0)])


def test_each_language_in_a_window_is_heard_in_its_own_words(tmp_path):
    numbers = [*range(SPANISH, SPANISH + 16), 0, *range(1, 15)]
    words, _ = transcribed(numbers, LazyWhisper(most_words=99), tmp_path / "journal")
    assert [(word.text, word.language) for word in words] == [
        (f"w{number}", "es" if number >= SPANISH else "en") for number in numbers if number
    ]


def test_an_accent_that_is_taken_for_another_language_is_heard_in_the_film_s_own(tmp_path):
    whisper = LazyWhisper(most_words=99)
    whisper.language_chances = lambda steps, part: {"es": 1.0} if part[0] > 10 else {"en": 1.0}
    words, _ = transcribed([*range(1, 23), 0, 0, 0, *range(23, 33)], whisper, tmp_path / "journal")
    assert [(word.text, word.language) for word in words] == [(f"w{k}", "en") for k in range(1, 33)]


def test_cries_that_are_nowhere_much_like_one_language_give_no_words(tmp_path):
    whisper = LazyWhisper(most_words=99)
    whisper.language_chances = lambda steps, part: {"vi": 0.4, "th": 0.3, "ms": 0.3}
    assert transcribed([0, 0, 1, 2, 3, 4], whisper, tmp_path / "journal") == ([], [(1.0, 3.0)])


def test_a_killed_run_does_not_hear_its_windows_again(tmp_path):
    words, _ = transcribed([*range(1, 9)], LazyWhisper(most_words=99), tmp_path / "journal")
    assert transcribed([*range(1, 9)], SimpleNamespace(lanes=1), tmp_path / "journal")[0] == words != []


def test_a_pause_or_a_breath_is_no_hole():
    assert wordless([(0, 3), (10, 10.6), (20, 24)], [Word(0, 1, "a"), Word(2, 3, "b"), Word(20, 21, "c")]) == [
        (21.2, 24)
    ]


@pytest.mark.parametrize(
    ("middle", "language"),
    [(Guess({"ko": 0.9}, 1), "en"), (Guess({"de": 0.6, "en": 0.3}, 6), "en"), (Guess({"de": 0.97}, 6), "de")],
    ids=["a cry", "doubtful", "a sure sentence"],
)
def test_the_language_changes_only_on_good_evidence(middle, language):
    english = Guess({"en": 0.9}, 6)
    assert languages_of([english, middle, english]) == ["en", language, "en"]


def test_english_that_sounds_welsh_is_english_and_sure_welsh_is_welsh():
    guesses = [Guess(likeliest({"cy": welsh, "en": 1 - welsh}), 20) for welsh in (0.85, 0.995)]
    assert [languages_of([guess]) for guess in guesses] == [["en"], ["cy"]]


def test_a_caption_has_one_language_and_the_film_has_the_one_heard_for_longest():
    words = [
        HeardWord(0, 1, "Welcome", 1, "en"),
        HeardWord(1, 2, "muchas", 1, "es"),
        HeardWord(2, 3, "gracias", 1, "es"),
    ]
    said = utterances_of(words, [])
    assert [(line.text, line.language) for line in said] == [("Welcome", "en"), ("muchas gracias", "es")]
    assert main_language(said, Settings(), is_subtitled=False) == "es"


def test_the_hint_has_the_names_and_the_words_that_are_well_read_nearby():
    writing = [
        ScreenText(0, 9, "for the ICT team, 2024", (0, 0.5, 1, 0.55), 0.99),
        ScreenText(0, 9, "DO NOT USE ICE", (0, 0, 1, 0.2), 0.99),
        ScreenText(0, 9, "smudgde", (0, 0.7, 1, 0.8), 0.6),
        ScreenText(90, 99, "Later", (0, 0, 1, 0.2), 0.99),
    ]
    assert spelling_hint(["Ana Ruiz"], writing, [(5, 30)]) == "Ana Ruiz, use, ice, ICT, team."


@settings(max_examples=20)
@given(st.lists(st.integers(0, 1000), unique=True, max_size=12).map(sorted))
def test_all_speech_is_heard_once_in_windows_that_whisper_can_take(edges):
    voiced = [(a / 10, b / 10) for a, b in zip(edges[::2], edges[1::2], strict=False)]
    with recorded([]) as silence:
        packed = windows(list(pieces(with_margins(voiced), silence)))
    spans = [span for window in packed for span in window]
    assert all(total(window) <= 30 for window in packed)
    assert total(union(spans)) == pytest.approx(total(spans))
    assert not any(complement(spans, span) for span in voiced)


def test_long_speech_is_cut_in_a_pause():
    noise = np.random.default_rng(0).normal(0, 0.1, 10 * RATE)
    noise[4 * RATE : round(4.3 * RATE)] = 0
    with recorded([noise]) as sound:
        (_, cut), _ = pieces([(0, 10)], sound)
    assert 4 < cut < 4.3


def test_a_recording_gives_any_stretch_and_then_silence():
    with recorded(np.split(np.repeat(np.float32([1, 2, 3]), RATE), 6)) as sound:
        assert [sound[span][[0, -1]].tolist() for span in [(2.5, 4), (0.25, 1.25), (9, 10)]] == [[3, 0], [1, 2], [0, 0]]


def test_a_distilled_checkpoint_does_not_align_by_its_teacher_s_heads():
    assert aligning_heads([[7, 0], [10, 1]], layers=2, heads=2) == [[1, 0], [1, 1]]
    assert aligning_heads([[0, 1]], layers=2, heads=2) == [[0, 1]]


@pytest.fixture
def question(tmp_path):
    """ "Why don't you just admit that you're freaked out by my robot hand?" """
    return ffmpeg("-ss", 18.9, "-t", 3.8, "-i", shared("footage/tos_opening.mp4"), "-vn", tmp_path / "question.wav")


@pytest.mark.models
def test_a_phrase_that_is_said_three_times_is_written_three_times(question, tmp_path):
    thrice = ffmpeg("-stream_loop", 2, "-i", question, tmp_path / "thrice.wav")
    assert run("transcribe", thrice, *BASE, "--format", "txt").stdout.count("admit") == 3


@pytest.mark.models
@pytest.mark.parametrize(
    ("kind", "is_used"), [("0", True), ("visual_impaired", False)], ids=["microphone", "described"]
)
def test_speech_on_the_second_track_is_used_unless_it_is_a_description(question, kind, is_used, tmp_path):
    tracks = ("-f", "lavfi", "-i", "sine=440:d=4", "-i", question, "-map", 0, "-map", 1, "-disposition:a:1", kind)
    result = run("transcribe", ffmpeg(*tracks, "-c:a", "flac", tmp_path / "a.mkv"), *BASE, "--format", "jsonl")
    assert ("track 2 is used" in result.stderr, "admit" in result.stdout) == (is_used, is_used)
    assert {line["language"] for line in jsonl(result.stdout)} == ({"en"} if is_used else set())


@pytest.mark.models
def test_a_song_gives_no_words_and_no_language_but_a_warning_with_its_times(tmp_path):
    song = ffmpeg("-ss", 773, "-t", 7.2, "-i", shared("footage/sintel.mp4"), "-vn", tmp_path / "a.wav")
    result = run("transcribe", song, *BASE)
    assert (result.stdout.split("\n")[2:], "Language" in result.stderr) == (["[music]", "", ""], False)
    assert "no words were made out, at 00:00:01" in " ".join(result.stderr.split())
