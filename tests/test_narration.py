"""The describer's whole job, from draft to narrated film."""

import re

import av
import numpy as np
import pysubs2
import pytest
from av.stream import Disposition
from conftest import ffmpeg, jsonl, shared, vidid
from rapidfuzz.distance import LCSseq

from vidid.intervals import overlap
from vidid.media.audio import read_sound
from vidid.narration.takes import RATE, takes
from vidid.records import Description
from vidid.stages.sound import detect_speech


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
    vidid("describe", demo, "--force")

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
    dialogue = detect_speech(film, models)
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
