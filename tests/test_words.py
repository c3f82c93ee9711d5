"""Transcription and captions."""

import json
from itertools import pairwise

import numpy as np
import pytest
from conftest import DEMO, ffmpeg, jsonl, run, shared
from hypothesis import given
from hypothesis import strategies as st

from vidid.models.whisper import looped
from vidid.records import Turn, Word
from vidid.speech.alignment import token_starts
from vidid.speech.captions import as_cues, spread, transcribed

BASE = ("--transcriber", "openai/whisper-base")
texts = st.lists(
    st.sampled_from(["a", "the", "door", "opens.", "slowly,", "and", "extraordinarily"]), min_size=1, max_size=50
)


@given(texts)
def test_captions_keep_every_word_in_two_short_lines(words):
    cues = as_cues(transcribed(spread(" ".join(words), 0, 0.4 * len(words)), []), {})
    assert " ".join(cue.text for cue in cues).split() == words
    assert all(cue.text.count("\n") < 2 and max(map(len, cue.text.splitlines())) <= 42 for cue in cues)
    assert all(a.start < a.end <= b.start for a, b in pairwise(cues))


def test_a_caption_breaks_at_a_phrase_and_ends_with_its_speaker():
    words = spread("I have nightmares that I am being chased by these giant claws. No.", 0, 5)
    cues = as_cues(transcribed(words, [Turn(0, 4.7, "SPEAKER1"), Turn(4.7, 5, "SPEAKER2")]), {"SPEAKER2": "Ana"})
    assert [(cue.speaker, cue.text) for cue in cues] == [
        ("SPEAKER1", "I have nightmares that I am being chased\nby these giant claws."),
        ("Ana", "No."),
    ]


def test_words_of_a_language_without_spaces_are_not_given_any():
    assert transcribed([Word(0, 1, "你"), Word(1, 2, "好。")], [])[0].text == "你好。"


@pytest.mark.parametrize(("tokens", "extra"), [([1, 2, 2, 2], 0), ([9, *[1, 2, 3, 4] * 3], 8), ([5] * 12, 11)])
def test_a_loop_is_kept_once(tokens, extra):
    assert looped(tokens) == extra


def test_a_token_begins_where_the_model_turns_to_it():
    attention = np.zeros((3, 1, 60), np.float32)
    attention[0, 0, :20] = attention[1, 0, 20:45] = attention[2, 0, 45:] = 1
    assert token_starts(attention).tolist() == pytest.approx([0, 20, 45], abs=1)


@pytest.mark.models
@pytest.mark.parametrize("sound", [("-ar", 8000, "-ac", 1), ("-ac", 6)], ids=["telephone", "5.1"])
def test_a_sound_file_is_transcribed_at_the_right_times(sound, tmp_path):
    clip = ffmpeg(
        "-ss",
        18.9,
        "-t",
        3.8,
        "-i",
        shared("footage/tos_opening.mp4"),
        *sound,
        "-af",
        "adelay=5000:all=1",
        tmp_path / "a.wav",
    )
    run("transcribe", clip, *BASE, "-o", tmp_path / "a.jsonl")
    (tmp_path / "truth.txt").write_text("Why don't you just admit that you're freaked out by my robot hand?")
    assert json.loads(run("eval", "words", tmp_path / "truth.txt", tmp_path / "a.jsonl", "--json").stdout)["wer"] <= 35
    assert 4.8 <= jsonl(tmp_path / "a.jsonl")[0]["start"] <= 6.3


@pytest.mark.models
@pytest.mark.parametrize(
    "made", [("-f", "lavfi", "-i", "sine=440:d=3"), ("-i", DEMO, "-an", "-t", 1)], ids=["tone", "mute"]
)
def test_no_speech_gives_no_words(made, tmp_path):
    result = run("transcribe", ffmpeg(*made, tmp_path / "a.mkv"), *BASE)
    assert (result.stdout, "no speech" in result.stderr) == ("", True)
