"""Who speaks when, and whose voice it is."""

import numpy as np
import pytest
from conftest import shared

from vidid.intervals import spans, union
from vidid.media.audio import read_sound
from vidid.metrics.speech import read_turns, score_speakers
from vidid.models.registry import SEGMENTER, SILERO, VOICES
from vidid.records import Cue, Face, Speech, Track, Turn
from vidid.speech.diarisation import diarise, with_overlaps
from vidid.speech.recording import recorded
from vidid.speech.speakers import speaker_during, tie_voices
from vidid.speech.subtitled import subtitled


def test_a_voice_is_tied_to_the_mouth_that_moves_with_it_and_a_narrator_to_nobody():
    def track(person, speaks):
        faces = [Face(t, (0, 0, 1, 1), 1, 1.6 if speaks[0] <= t < speaks[1] else 0.9) for t in np.arange(0.1, 15, 0.33)]
        return Track(1, 1, person, 0, 15, faces)

    turns = [Turn(0, 5, "A"), Turn(5, 10, "B"), Turn(10, 15, "narrator")]
    assert tie_voices(turns, [track("PERSON1", (5, 10)), track("PERSON2", (0, 5))]) == {"A": "PERSON2", "B": "PERSON1"}


def test_a_subtitle_s_own_speakers_overrule_the_voices():
    cues = [
        Cue(0, 2, "ANA: Hi."),
        Cue(2, 4, "Come in."),
        Cue(4, 8, "- Thanks. [coughs]\n- Sit."),
        Cue(8, 9, "Bye.", "Bo"),
    ]
    turns = [Turn(0, 4, "x"), Turn(4, 6.8, "y"), Turn(6.8, 8, "x"), Turn(8, 9, "y")]
    said = subtitled([Speech(c.start, c.end, c.text, k, "subtitles") for k, c in enumerate(cues)], cues, turns)
    assert [(x.speaker[-1], x.text) for x in said] == [
        ("1", "Hi."),
        ("1", "Come in."),
        ("2", "Thanks."),
        ("1", "Sit."),
        ("2", "Bye."),
    ]


def test_a_sentence_that_is_talked_over_stays_with_its_speaker():
    turns = with_overlaps([Turn(0, 1, "A"), Turn(1, 3, "B"), Turn(9, 10, "C")], [(1, 2.5)])
    assert turns == [Turn(0, 1, "A"), Turn(1, 2.5, "B"), Turn(1, 2.5, "A"), Turn(2.5, 3, "B"), Turn(9, 10, "C")]
    assert (speaker_during((0.5, 2.5), turns), speaker_during((1.2, 3), turns)) == ("A", "B")


@pytest.mark.models
def test_the_voices_of_a_real_meeting_are_told_apart(models):
    truth = read_turns(shared("meetings/speakers.rttm"))["dev01"]
    with recorded(read_sound(shared("meetings/dev01.flac"), 16_000)) as sound:
        turns = diarise(sound, union(spans(truth)), *map(models.open, (SILERO, SEGMENTER, VOICES)))
    one_voice = [Turn(each.start, each.end, "all") for each in turns]
    assert score_speakers([(truth, turns)]).confusion < score_speakers([(truth, one_voice)]).confusion / 2
