"""The picture and the sound come out on the player's clock and the right way up."""

import numpy as np
import pytest
from conftest import DEMO, ffmpeg, shared

from vidid.extract.speech import voiced
from vidid.media.audio import read_sound
from vidid.media.container import decodes_on_gpu, probe
from vidid.media.video import read_frames
from vidid.models.hardware import gpus


def first_picture(path):
    return next(read_frames(path, pytest.fail)).picture()


@pytest.mark.parametrize(("transpose", "degrees"), [("transpose=1", 90), ("transpose=2", 270), ("hflip,vflip", 180)])
def test_a_rotated_video_is_turned_upright(transpose, degrees, tmp_path):
    stored = ffmpeg("-i", DEMO, "-t", "0.2", "-vf", transpose, tmp_path / "stored.mp4")
    tagged = ffmpeg("-display_rotation", degrees, "-i", stored, "-c", "copy", tmp_path / "tagged.mp4")
    assert np.abs(np.asarray(first_picture(tagged), int) - np.asarray(first_picture(DEMO), int)).mean() < 4


def test_anamorphic_pixels_are_stretched(tmp_path):
    squeezed = ffmpeg("-i", DEMO, "-t", "0.2", "-vf", "scale=320:480,setsar=2", tmp_path / "squeezed.mp4")
    assert first_picture(squeezed).size == (640, 480)


@pytest.mark.parametrize(("codec", "on_gpu"), [("libx264", bool(gpus())), ("ffv1", False)])
def test_the_gpu_decodes_only_what_it_can_and_gives_the_same_picture(codec, on_gpu, tmp_path):
    clip = ffmpeg("-i", DEMO, "-t", "0.2", "-c:v", codec, tmp_path / "clip.mkv")
    assert decodes_on_gpu(clip) == on_gpu
    if on_gpu:
        picture = next(read_frames(clip, pytest.fail, on_gpu=True)).picture()
        assert np.abs(np.asarray(picture, int) - np.asarray(first_picture(clip), int)).mean() < 2


def test_the_timecode_and_rate_are_read(tmp_path):
    source = probe(ffmpeg("-i", DEMO, "-c", "copy", "-timecode", "10:00:00:00", tmp_path / "master.mov"))
    assert (source.start_timecode, source.frame_rate, source.duration) == ("10:00:00:00", 24, 24)


def test_sound_that_starts_late_is_padded_with_silence(tmp_path):
    tone = ("-itsoffset", "2", "-f", "lavfi", "-i", "sine=duration=1")
    video = ffmpeg("-i", DEMO, *tone, "-c:v", "copy", "-c:a", "flac", tmp_path / "late.mkv")
    loud = np.flatnonzero(np.abs(np.concatenate(list(read_sound(video, 16_000)))) > 0.05) / 16_000
    assert (loud[0], loud[-1]) == pytest.approx((2, 3), abs=0.02)


@pytest.mark.models
def test_speech_is_heard_in_dialogue_and_not_in_a_rocket_launch(models):
    heard = voiced(models.voice(read_sound(shared("footage/tos_opening.mp4"), 16_000)), 0.032)
    assert sum(min(end, 25) - max(start, 13) for start, end in heard if end > 13 and start < 25) > 8
    assert heard[0][0] > 10
