"""Captions as they are delivered, checked and corrected."""

from pathlib import Path

import numpy as np
import pytest
from conftest import DEMO, ffmpeg, jsonl, run, shared, stored_by_release
from msgspec.structs import replace

import vidid as api
from vidid.editing.session import EditSession
from vidid.media.audio import read_sound
from vidid.models.registry import MUSIC
from vidid.progress import Reporter
from vidid.records import Cue, Person, Sound, Speaker, SpeechEdit, Turn
from vidid.speech.captions import spread, transcribed
from vidid.speech.cues import speech
from vidid.speech.edits import apply_edits
from vidid.speech.finishing import Voice, from_subtitles, from_transcript, named_voices
from vidid.speech.labels import read_labels
from vidid.speech.music import find_music, heard_clips
from vidid.speech.subtitled import subtitled

TURNS = [Turn(0, 4, "SPEAKER1"), Turn(4, 6, "SPEAKER2"), Turn(6, 8, "SPEAKER1")]
SAID = ["Are you there?", "Say something.", "I am here.", "Good."]
MUSIC_AFTER = [Sound(0, 30, "music", 0.9)]


def cues_of(texts):
    return [Cue(2 * k, 2 * k + 1.5, text) for k, text in enumerate(texts)]


def transcript(turns=TURNS):
    return transcribed([word for cue in cues_of(SAID) for word in spread(cue.text, cue.start, cue.end)], turns)


def finished(cues, edits=(), voices=None, is_corrected=False):
    heard = subtitled(speech(cues, []), cues, TURNS)
    edited, _ = apply_edits(heard, edits)
    return texts(from_subtitles(cues, heard, edited, voices or {}, MUSIC_AFTER, is_corrected))


def texts(cues):
    return [cue.text for cue in cues]


def test_each_change_of_speaker_has_a_label_and_a_lone_voice_has_none():
    assert texts(from_transcript(transcript(), {"SPEAKER2": Voice("Ana")}, [])) == [
        "(Speaker 1)\nAre you there?",
        "Say something.",
        "(Ana)\nI am here.",
        "(Speaker 1)\nGood.",
    ]
    assert texts(from_transcript(transcript([]), {}, [])) == SAID


@pytest.mark.parametrize(("given", "first"), [(set(), "(Speaker 1)"), ({"Ana"}, "(Ana)")])
def test_nobody_is_named_before_the_film_names_them_unless_the_user_named_the_voice(given, first):
    ana = Person("PERSON1", "Ana", "dialogue", [], "the woman", 8, "", named_from=5)
    voices = named_voices([Speaker("SPEAKER1", "Ana", "PERSON1", 5)], [ana], given)
    captions = texts(from_transcript(transcript(), voices, []))
    assert (captions[0], captions[-1]) == (f"{first}\nAre you there?", "(Ana)\nGood.")


def test_music_is_announced_once_where_the_words_leave_room():
    sounds = [Sound(0, 20, "music", 0.9), Sound(25, 30, "music", 0.9), Sound(60, 64, "music", 0.9)]
    cues = from_transcript(transcript(), {}, sounds)
    assert [(cue.start, cue.end) for cue in cues if cue.text == "[music]"] == [(7.5, 12.5), (60, 64)]


def test_a_correction_that_is_too_long_for_one_caption_becomes_several():
    long = "Are you there, or have you gone down to the harbour again to look for the boat that we lost last winter?"
    edited, _ = apply_edits(transcript([]), [SpeechEdit("reword", [1], text=long, was=SAID[0])])
    captions = texts(from_transcript(edited, {}, []))
    assert " ".join(captions).split() == " ".join([long, *SAID[1:]]).split()
    assert all(len(text.splitlines()) <= 2 and max(map(len, text.splitlines())) <= 42 for text in captions)


def test_plain_subtitles_gain_speakers_and_music_and_corrected_ones_gain_nothing():
    cues = cues_of(SAID)
    assert finished(cues)[2:] == ["(Speaker 2)\nI am here.", "(Speaker 1)\nGood.", "[music]"]
    assert finished(cues, is_corrected=True) == SAID
    assert (
        finished(cues, voices={"SPEAKER2": Voice("Ana", given_to="voice")}, is_corrected=True)[2] == "(Ana)\nI am here."
    )


def test_subtitles_keep_their_own_marks_and_sounds_around_the_user_s_words():
    own = ["TOM: Are you\nthere?", "[door slams]", "- [sighs] I am hear.\n- Wear?", "Thanks for watching."]
    assert finished(cues_of(own)) == own
    edits = [
        SpeechEdit("reword", [4.2], text="I am here.", was="I am hear."),
        SpeechEdit("reword", [7], text="", was=own[3]),
    ]
    assert finished(cues_of(own), edits) == [*own[:2], "- [sighs] I am here.\n- Wear?"]


def test_labels_are_read_back_and_outrank_the_voices_that_nobody_sees():
    written = from_transcript(transcript(), {}, MUSIC_AFTER)
    corrected = [replace(cue, text=cue.text.replace("Speaker 2", "Ana")) for cue in written]
    read = read_labels(corrected, is_ours=False)
    assert [cue.speaker for cue in read] == ["SPEAKER1", "SPEAKER1", "Ana", "SPEAKER1", None]
    assert finished(read) == texts(corrected)
    assert finished(read, voices={"SPEAKER2": Voice("Bea", given_to="person")}) == texts(corrected)


@pytest.mark.parametrize(
    "own", [["(sighs)\nNo."], ["(SIGHS)\nNo."], ["(Sighs)\nNo.", "(Applause)"], ["A", "(Sighs)\nB"]]
)
def test_a_sound_in_parentheses_is_no_speaker(own):
    assert read_labels(cues_of(own), is_ours=False) == cues_of(own)


def srt(path, *cues):
    path.write_text("".join(f"1\n00:00:{a:06.3f} --> 00:00:{b:06.3f}\n{text}\n\n" for a, b, text in cues))
    return path


def test_check_finds_each_fault_of_captions(tmp_path):
    spoken = srt(tmp_path / "spoken.srt", (0, 9, "Words."), (20, 24, "Lost."), (30, 32, "Also lost."))
    captions = srt(
        tmp_path / "captions.srt",
        (0, 4, "(Ana)\nTwo lines under a label\nare as they should be."),
        (4, 4.5, "Far too much to read."),
        (4.2, 9, "This one line is a good deal longer than fits."),
        (10, 14, "One\ntwo\nthree"),
        (20, 24, "[music]"),
    )
    found = jsonl(run("check", captions, "--captions", "--subs", spoken, "--json", status=1).stdout)
    assert [(each["rule"], each["severity"], each["start"]) for each in found] == [
        ("reading-speed", "warning", 4),
        ("line-length", "warning", 4.2),
        ("overlap", "error", 4.2),
        ("line-length", "warning", 10),
        ("uncaptioned", "error", 20),
        ("uncaptioned", "warning", 30),
    ]
    assert "skipped uncaptioned" in run("check", captions, "--captions", "--ignore", "overlap").stderr


def test_an_accent_is_no_character_of_its_own(tmp_path):
    captions = srt(tmp_path / "captions.srt", (0, 4, "e\u0301" * 42))
    assert run("check", captions, "--captions", "--json").stdout == ""


@pytest.fixture
def video(tmp_path):
    return stored_by_release("format-1-0.2", tmp_path)


def test_an_index_gives_its_captions_with_the_user_s_words_and_names(video):
    result = run("captions", video, "--format", "vtt")
    assert "<v Narrator>(Narrator)\nReady for launch.\n" in result.stdout
    assert "--upgrade" in result.stderr
    run("captions", video, "-o", mine := video.with_name("mine.srt"))
    assert "checked as captions" in run("check", mine, "--video", video).stderr
    assert "3 cues: 0 errors" in run("check", video, "--captions").stderr


def test_a_corrected_subtitle_is_split_again_and_is_in_the_report_with_its_speaker(video):
    index = api.open_index(video)
    long = "Has anyone fed the cat, or have you all gone down to the harbour again to look for the boat that we lost?"
    EditSession(index, Reporter()).edit_speech(lambda editor: editor.reword(9.8, long))
    parts = [cue for cue in index.captions if 9 < cue.start < 11]
    assert " ".join(cue.text for cue in parts).split() == long.split()
    assert max(len(line) for cue in parts for line in cue.text.splitlines()) <= 42
    assert (parts[0].start, parts[-1].end) == (index.transcript[1].start, index.transcript[1].end)
    report = Path(run("report", video).stdout.strip()).read_text("utf-8")
    assert ("harbour" in report, "(Narrator)\nReady for launch." in report) == (True, True)


def test_an_index_without_a_transcript_gives_its_subtitles(released):
    assert run("captions", released, "--format", "txt").stdout.splitlines() == [
        line for line in DEMO.with_suffix(".srt").read_text().splitlines() if line[:1].isalpha()
    ]


def would_read_again(video):
    return "subtitle_file has changed" in run("index", video, "--dry-run").stderr


@pytest.mark.parametrize(
    ("command", "name", "takes_over"),
    [
        (["captions"], "demo.vtt", True),
        (["captions"], "demo.en.srt", True),
        (["captions"], "demo.fr.srt", False),
        (["script", "export"], "demo.en.srt", False),
    ],
)
def test_only_captions_that_the_user_has_changed_take_over(video, command, name, takes_over):
    run(*command, video, "-o", file := video.with_name(name))
    assert not would_read_again(video)
    file.write_text(file.read_text().replace(".\n", "!\n"))
    assert would_read_again(video) == takes_over
    assert ("has corrections" in run("captions", video).stderr) == takes_over


@pytest.mark.models
def test_corrected_captions_come_back_as_they_were_left_and_are_not_moved_twice(demo):
    run("extract", demo, "--subs-offset", 0.2)
    run("captions", demo, "-o", file := demo.with_suffix(".vtt"))
    assert jsonl(run("audit", demo, "--json").stdout)[0]["captions"] == "subtitles"
    first, *others = api.open_index(demo).captions
    file.write_text(file.read_text().replace(first.text, "(Ana)\nAll is set."))
    run("extract", demo)
    index = api.open_index(demo)
    assert index.captions[0] == Cue(first.start, first.end, "(Ana)\nAll is set.", "Ana")
    assert [(cue.start, cue.text) for cue in index.captions[1:]] == [(cue.start, cue.text) for cue in others]
    assert (index.transcript[0].text, index.caption_state) == ("All is set.", "checked")
    assert "would be lost" in run("captions", demo, "-o", file, "--overwrite", status=2).stderr


@pytest.mark.models
def test_a_film_s_score_is_captioned(tmp_path):
    score = ffmpeg("-ss", 10, "-t", 8, "-i", shared("footage/sintel.mp4"), "-vn", tmp_path / "a.wav")
    assert run("transcribe", score, "--transcriber", "openai/whisper-base").stdout.count("[music]") == 1


@pytest.mark.models
def test_talk_hum_tone_noise_and_silence_are_no_music(models):
    time = np.arange(96_000) / 16_000
    hiss = np.random.default_rng(0).normal(size=len(time))
    hum = sum(np.sin(2 * np.pi * 50 * k * time) / k for k in range(1, 12)) / 20 + hiss / 1000
    made = [hum, np.sin(2 * np.pi * 1000 * time) / 10, hiss / 10, 0 * time]
    for blocks in (read_sound(DEMO, 16_000), *([sound.astype(np.float32)] for sound in made)):
        assert find_music(list(heard_clips(blocks, models.open(MUSIC)))) == []
