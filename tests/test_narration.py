"""The describer's whole job, from draft to narrated film."""

import re
from dataclasses import replace
from types import SimpleNamespace

import av
import numpy as np
import pysubs2
import pytest
from av.stream import Disposition
from conftest import ffmpeg, jsonl, run, shared, vidid
from rapidfuzz.distance import LCSseq

from vidid.intervals import overlap
from vidid.media.audio import read_sound
from vidid.media.container import probe
from vidid.media.embedded import read_embedded
from vidid.media.encoding import local_input, loudness
from vidid.media.video import read_frames
from vidid.models.registry import SEGMENTER, SILERO
from vidid.narration.narrate import Film, Narration
from vidid.narration.takes import RATE, takes
from vidid.progress import Collector
from vidid.records import Cue, Description
from vidid.speech.activity import speech_in


def tone(texts, speed):
    return [np.sin(np.arange(round(16_000 / speed)) / 5).astype(np.float32)]


TONE = SimpleNamespace(say=tone, rate=16_000, language="eng", unsayable=lambda text: [])
"""A voice that takes a second over any line."""


def told(start):
    return Description(1, start, start + 1.5, "Rain.", "Rain.", [], 1, "user", 0)


def sound(path, rate=16_000, track=None):
    return np.concatenate(list(read_sound(path, rate, track)))


def packets(path):
    with av.open(path) as container:
        return [bytes(packet) for packet in container.demux(video=0)]


def words(text):
    return re.findall(r"[a-z']+|\d+", text.lower())


def test_a_line_is_hurried_or_moved_or_left_out_but_never_cut():
    def say(text, speed):
        return np.ones(round(len(text) / speed * 1000), np.float32)

    script = [
        Description(1, a, b, text, text, [], 1, "user", 0)
        for a, b, text in [(0, 2, "abc"), (5.5, 7, "a"), (9, 10, "abcd")]
    ]
    hurried, moved, left_out = takes(script, [(2.5, 6), (8, 9), (10, 20)], 20, say, 1000)
    assert 2 <= len(hurried.sound) / RATE <= hurried.end <= 2.5
    assert (moved.start, moved.end) == pytest.approx((6.08, 7.08))
    assert left_out.sound is None


@pytest.mark.models
def test_every_edit_survives_the_whole_job(demo, tmp_path):
    folder = demo.with_name("demo.mp4.vidid")
    script = pysubs2.load(folder / "descriptions.srt")
    changed, deleted, retimed, *_ = script
    label = jsonl(folder / "people.jsonl")[0]["label"]
    changed.text, changed.start, changed.end = f"{label.capitalize()} smiles.", 1600, 4400
    retimed.shift(ms=200)
    script.remove(deleted)
    script.append(pysubs2.SSAEvent(22_800, 24_000, "Lights burn."))
    script.events = [each for each in script if each.end <= 22_800 or each.text == "Lights burn."]
    script.save(folder / "descriptions.srt")
    assert "edited-1" not in vidid("script", "import", demo, folder / "descriptions.srt").stderr
    vidid("people", "name", demo, "PERSON1", "Eileen")
    vidid("describe", demo, "--force", remembers=True)

    changed.text = "Eileen smiles."
    lines = jsonl(folder / "descriptions.jsonl")
    own = [(round(x["start"] * 1000), round(x["end"] * 1000), x["text"]) for x in lines if x["origin"] == "user"]
    assert own == [(each.start, each.end, each.text) for each in (changed, retimed, script[-1])]
    assert lines[0]["template"] == "[PERSON1] smiles."
    assert len(lines) == len(script)
    assert vidid("check", folder / "descriptions.srt", "--video", demo).stdout == ""
    sheet = vidid("script", "export", demo, "--format", "csv", "--start-timecode", "10:00:00:00").stdout
    assert sheet.splitlines()[1].startswith("1,10:00:01:14,10:00:04:10,2.80,Eileen smiles.")

    assert f"{len(lines)} lines spoken" in vidid("narrate", demo, "-o", tmp_path / "told.mkv").stderr
    assert np.abs(sound(tmp_path / "told.mkv")[round(1.7 * 16_000) : round(2.2 * 16_000)]).max() > 0.1


@pytest.mark.models
def test_narration_is_understood_and_keeps_off_the_dialogue(models, tmp_path):
    from transformers import pipeline

    film = ffmpeg("-i", shared("footage/tos_opening.mp4"), "-ss", 30, "-s", "160x64", tmp_path / "film.mp4")
    told = ["Green lights glow in the dark.", "A woman sits at a table.", "A man studies a human brain."]
    times = ["00:00:05.000 - 00:00:07.500", "00:00:11.000 - 00:00:14.000", "00:00:15.500 - 00:00:18.000"]
    (tmp_path / "script.txt").write_text("".join(f"{a}  {b}\n" for a, b in zip(times, told, strict=True)))
    for target in (["told.mp4"], ["voice.wav", "--voice-only"]):
        vidid("narrate", film, "--script", "script.txt", "-o", *target, cwd=tmp_path)

    voice, original, mix = sound(tmp_path / "voice.wav"), sound(film), sound(tmp_path / "told.mp4", track=2)
    spoken = np.flatnonzero(np.abs(voice) > 0.001) / 16_000
    dialogue = speech_in(film, models.open(SILERO), models.open(SEGMENTER))
    assert len(dialogue) >= 3
    assert not any(overlap((t, t), each) >= 0 for t in spoken[::80] for each in dialogue)
    a, b = (round(edge * 16_000) for edge in max(dialogue, key=lambda each: each[1] - each[0]))
    assert np.corrcoef(original[a:b], mix[a:b])[0, 1] > 0.98
    a, b = 16 * 16_000, 17 * 16_000
    share, _ = np.linalg.lstsq(np.stack([original[a:b], voice[a:b]], axis=1), mix[a:b])[0]
    assert share == pytest.approx(0.25, abs=0.05)

    heard = pipeline("automatic-speech-recognition", "openai/whisper-tiny")(mix, generate_kwargs={"language": "en"})
    assert LCSseq.similarity(words(" ".join(told)), words(heard["text"])) >= 0.9 * len(words(" ".join(told)))
    assert packets(tmp_path / "told.mp4") == packets(film)
    with av.open(tmp_path / "told.mp4") as result, av.open(tmp_path / "voice.wav") as alone:
        assert [bool(each.disposition & Disposition.visual_impaired) for each in result.streams.audio] == [False, True]
        assert (alone.streams.audio[0].rate, alone.duration / 1e6) == pytest.approx(
            (48_000, result.duration / 1e6), abs=0.1
        )


@pytest.fixture
def quiet_film(tmp_path):
    """Six seconds of a tone at -30 LUFS, with one subtitle and a script of one long line."""
    (tmp_path / "a.srt").write_text("1\n00:00:04,000 --> 00:00:05,000\nHello.\n")
    (tmp_path / "s.txt").write_text("00:00:01.000 - 00:00:03.000  Siobhan opens the door.\n")
    made = ("-f", "lavfi", "-i", "testsrc=d=6:s=64x48:r=10", "-f", "lavfi", "-i", "sine=1000:d=6", "-af", "volume=-9dB")
    return ffmpeg(*made, "-pix_fmt", "yuv420p", tmp_path / "a.mp4")


def narrated(film, name, *flags):
    run("narrate", film, "--script", film.with_name("s.txt"), "-o", film.with_name(name), *flags)
    return film.with_name(name)


@pytest.mark.models
@pytest.mark.parametrize(("flags", "lufs"), [((), -30), (("--loudness", "r128"), -23)])
def test_the_mix_keeps_the_film_s_loudness_or_meets_r128(quiet_film, flags, lufs):
    assert loudness(local_input(narrated(quiet_film, "b.wav", *flags)).audio) == pytest.approx(lufs, abs=0.5)


@pytest.mark.models
@pytest.mark.parametrize("name", ["b.mov", "b.m4v"])
def test_the_track_has_its_flag_and_its_language_and_an_excerpt_its_length(quiet_film, name):
    with av.open(narrated(quiet_film, name, "--from", 0.5, "--to", 4)) as film:
        track = film.streams.audio[-1]
        assert (bool(track.disposition & Disposition.visual_impaired), track.language) == (True, "eng")
        assert film.duration / 1e6 == pytest.approx(3.5, abs=0.15)


@pytest.mark.models
def test_an_extended_film_waits_for_its_line_and_its_subtitles_wait_too(quiet_film):
    quiet_film.with_name("s.txt").write_text(f"00:00:05.000 - 00:00:06.000  {'She opens the door. ' * 3}\n")
    quiet_film.with_suffix(".srt").write_text("1\n00:00:05,500 --> 00:00:06,000\nHello.\n")
    film = narrated(quiet_film, "b.mkv", "--extended")
    held, (cue,) = probe(film).duration - 6, read_embedded(film, "en", print)
    assert held > 1.5
    assert cue.start == pytest.approx(5.5 + held, abs=0.15)
    assert np.abs(sound(film, track=1)[round(5.2 * 16_000) : round((4.8 + held) * 16_000)]).max() < 0.001
    assert len({frame.sketch.tobytes() for frame in read_frames(film, print) if 5.1 < frame.time < 4.8 + held}) <= 3


def test_a_name_is_said_as_the_user_spells_it():
    narration = Narration(SimpleNamespace(say=lambda text, speed: text), {"siobhan": "shiv-awn"})
    assert narration.say("Siobhan's hat, not Siobhana's.") == "shiv-awn's hat, not Siobhana's."


@pytest.mark.parametrize(("start", "held_at", "warnings"), [(0, 0, 0), (2, 2, 0), (2.3, 2, 0), (4.2, 6, 1)])
def test_the_film_is_held_on_a_picture_at_the_nearest_break_between_captions(tmp_path, start, held_at, warnings):
    video = ffmpeg("-f", "lavfi", "-i", "testsrc=d=6:s=64x48:r=10", "-pix_fmt", "yuv420p", tmp_path / "a.mp4")
    film = Film(video, probe(video), [(0, 6)], [Cue(0, 2.01, "One."), Cue(2, 6, "Two.")])
    narration, reporter = Narration(TONE, extended=True), Collector()
    ((when, _),) = narration.timed([told(start)], film)[0].holds
    assert when == pytest.approx(held_at, abs=0.02)
    assert narration.write([told(start)], film, tmp_path / "b.mp4", reporter) == (1, 0)
    assert len(reporter.warnings) == warnings
    with av.open(tmp_path / "b.mp4") as result:
        times = [frame.time for frame in result.decode(video=0)]
    assert (times[0], max(np.diff(times)), times[-1]) == pytest.approx((0, 0.1, 7.2), abs=0.11)


@pytest.mark.parametrize("extended", [False, True])
def test_a_line_after_the_end_is_counted_as_left_out_and_one_outside_an_excerpt_is_not(quiet_film, extended):
    film, script, reporter = Film(quiet_film, probe(quiet_film), []), [told(1), told(9)], Collector()
    narration, target = Narration(TONE, extended=extended, voice_only=True), quiet_film.with_name("voice.wav")
    assert narration.write(script, film, target, reporter) == (1, 1)
    assert reporter.warnings == ["00:00:09.000 is after the film's end at 00:00:06.000, and is left out: Rain."]
    assert replace(narration, span=(0, 4)).write(script, film, target, reporter) == (1, 0)


def with_track(video, name):
    """The new file's streams, and what was said of them before any line was spoken."""
    reporter, said_before = Collector(), []

    def say(texts, speed):
        said_before[:] = reporter.warnings
        return TONE.say(texts, speed)

    narration = Narration(SimpleNamespace(**vars(TONE) | {"say": say}))
    narration.write([told(0.2)], Film(video, probe(video), []), video.with_name(name), reporter)
    with av.open(video.with_name(name)) as film:
        kinds = [x.codec_context.name + "*" * bool(x.disposition & Disposition.attached_pic) for x in film.streams]
        return kinds, film.streams.video[0].codec_context.codec_tag, said_before


SHORT = ("-f", "lavfi", "-i", "testsrc=d=2:s=64x48:r=5", "-f", "lavfi", "-i", "sine=d=2")


@pytest.mark.parametrize(
    ("codec", "name", "streams", "warnings"),
    [
        ("libx264", "b.webm", ["vp9", "opus", "opus"], 2),
        ("prores", "b.mp4", ["h264", "aac", "aac"], 1),
        ("prores", "b.mov", ["prores", "aac", "aac"], 0),
    ],
)
def test_a_track_that_the_new_file_cannot_hold_is_encoded_again(tmp_path, codec, name, streams, warnings):
    found, _, said = with_track(ffmpeg(*SHORT, "-c:v", codec, tmp_path / "a.mov"), name)
    assert (found, len(said)) == (streams, warnings)


def test_an_iphone_s_spatial_sound_is_left_out_and_its_hevc_is_tagged_for_apple(tmp_path):
    tracks = ("-map", 0, "-map", 1, "-map", 1, "-c:a:1", "alac", "-c:v", "libx265", "-x265-params", "log-level=none")
    video = ffmpeg(*SHORT, *tracks, "-pix_fmt", "yuv420p", tmp_path / "a.mov")
    video.write_bytes(video.read_bytes().replace(b"alac", b"apac"))
    assert b"hev1" in video.read_bytes()
    found, tag, (warning,) = with_track(video, "b.mov")
    assert (found, tag, warning.endswith("sound track, which is left out.")) == (["hevc", "aac", "aac"], "hvc1", True)


@pytest.mark.parametrize(("name", "subtitles"), [("b.mkv", "srt"), ("b.mp4", "mov_text")])
def test_cover_art_stays_cover_art_and_subtitles_are_kept(tmp_path, name, subtitles):
    cover = ffmpeg(*SHORT[:4], "-frames:v", 1, tmp_path / "cover.jpg")
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello.\n")
    extras = ("-i", tmp_path / "a.srt", "-c:s", "srt", "-attach", cover, "-metadata:s:t", "mimetype=image/jpeg")
    found, _, said = with_track(ffmpeg(*SHORT, *extras, "-c:a", "aac", tmp_path / "a.mkv"), name)
    assert (sorted(found), said) == (sorted(["h264", "aac", "aac", subtitles, "mjpeg*"]), [])
