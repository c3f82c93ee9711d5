"""The picture and the sound come out on the player's clock and the right way up."""

import numpy as np
import pytest
from conftest import DEMO, ffmpeg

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
