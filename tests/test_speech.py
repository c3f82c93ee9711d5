"""Which subtitles are dialogue, and whether they fit the sound."""

import numpy as np
import pytest

from vidid.records import Cue
from vidid.speech.cues import is_dialogue, speech
from vidid.speech.sync import check_sync


@pytest.mark.parametrize(
    "text", ["[door slams]", "♪", "♪ la la la ♪", "(SIGHS)", "- [gasps]\n- [laughs]", "TOM: (sighs)"]
)
def test_a_caption_for_a_sound_is_not_dialogue(text):
    assert not is_dialogue(text)
    assert is_dialogue(f"{text}\nWho is there?")


def test_speech_keeps_cue_numbers_and_adds_what_was_only_heard():
    found = speech([Cue(0, 1, "[bang]"), Cue(2, 4, "Hello.")], [(3, 5), (8, 9)])
    assert [(s.start, s.end, s.cue, s.source) for s in found] == [
        (2, 4, 1, "subtitles"),
        (4, 5, None, "sound"),
        (8, 9, None, "sound"),
    ]


def test_subtitles_that_never_pause_leave_room_where_nobody_speaks_and_any_others_are_believed():
    cues = [Cue(k, k + 10, "Words.") for k in range(0, 50, 10)]
    assert [line.cue for line in speech(cues, [(11, 39)], duration=50)] == [1, 2, 3]
    assert len(speech(cues, [(11, 39)], duration=70)) == len(speech(cues, [(11, 19)], duration=50)) == 5


def test_subtitles_that_are_late_or_another_film_s_are_noticed():
    def talk(seed):
        edges = np.random.default_rng(seed).uniform(0.5, 4, 200).cumsum()
        return list(zip(edges[::2], edges[1::2], strict=True))

    heard = talk(0)
    assert check_sync([(a - 0.2, b + 0.4) for a, b in heard], heard, 460) is None
    assert check_sync([(a + 7, b + 7) for a, b in heard], heard, 460).shift == pytest.approx(-7, abs=0.11)
    assert check_sync([(a + 3600, b + 3600) for a, b in heard], heard, 460).shift == pytest.approx(-3600, abs=0.11)
    assert check_sync(talk(1), heard, 460).shift is None
    assert check_sync(heard, [], 460) is None


def test_cues_from_end_to_end_are_not_moved_off_the_silent_credits():
    assert check_sync([(k, k + 5) for k in range(0, 120, 5)], [(13, 50), (51, 100)], 127) is None
