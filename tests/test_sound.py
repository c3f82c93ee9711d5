"""The sound on the player's clock, and the speech that is heard in it."""

import numpy as np
import pytest
from conftest import DEMO, ffmpeg, shared

from vidid.intervals import intersection, spans, total, union
from vidid.media.audio import read_sound
from vidid.metrics.speech import read_turns
from vidid.models.registry import SEGMENTER, SILERO
from vidid.speech.activity import speech_in, voiced


def test_a_click_is_not_speech_and_a_dip_does_not_end_it():
    assert voiced([0.9, 0, 0, 0, 0, 0, 0.9, 0.4, 0.9, 0.1, 0.4], 0.1) == [(0.6, 0.9)]


def test_sound_that_starts_late_is_padded_with_silence(tmp_path):
    tone = ("-itsoffset", "2", "-f", "lavfi", "-i", "sine=duration=1")
    video = ffmpeg("-i", DEMO, *tone, "-c:v", "copy", "-c:a", "flac", tmp_path / "late.mkv")
    loud = np.flatnonzero(np.abs(np.concatenate(list(read_sound(video, 16_000)))) > 0.05) / 16_000
    assert (loud[0], loud[-1]) == pytest.approx((2, 3), abs=0.02)


def heard_in(name, models):
    return speech_in(shared(name), models.open(SILERO), models.open(SEGMENTER))


@pytest.mark.models
def test_the_quiet_speech_of_a_meeting_is_heard(models):
    truth = union(spans(read_turns(shared("meetings/speakers.rttm"))["dev00"]))
    assert total(intersection(truth, heard_in("meetings/dev00.flac", models))) > 0.85 * total(truth)


@pytest.mark.models
def test_speech_is_heard_in_dialogue_and_not_in_a_rocket_launch(models):
    heard = heard_in("footage/tos_opening.mp4", models)
    assert sum(min(end, 25) - max(start, 13) for start, end in heard if end > 13 and start < 25) > 8
    assert heard[0][0] > 10
