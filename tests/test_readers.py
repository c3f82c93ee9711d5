"""Text as users really save it, and whatever vidid writes, is read rightly."""

from pathlib import Path

import pytest
from conftest import ffmpeg
from hypothesis import assume, given
from hypothesis import strategies as st

from vidid.link.dialogue import Dialogue
from vidid.media.embedded import read_embedded
from vidid.media.sidecars import sidecars
from vidid.media.subtitles import plain_lines, read_subtitles
from vidid.people.names import first_said
from vidid.records import Description, Speech
from vidid.script.formats import FORMATS, parse_descriptions, write
from vidid.speech.cues import SPEAKER_TAG, is_dialogue

ASS = "[Script Info]\n\n[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "a.srt").write_text(text, "utf-8")
        return read_subtitles(tmp_path / "a.srt")

    return read


def srt(*texts):
    return "".join(f"{k + 1}\n00:00:0{k},000 --> 00:00:0{k + 1},000\n{text}\n\n" for k, text in enumerate(texts))


@pytest.mark.parametrize(
    "text",
    ["\u200eHello.", "The log runs from 09:15:00,000 to 09:45:00,000 today.", "x < y and z > 3", "A set {a, b}."],
)
def test_a_cue_s_words_are_kept(read, text):
    assert [cue.text for cue in read(srt(text))] == [text]


def test_a_time_before_the_start_is_the_start(read):
    assert [(x.start, x.end) for x in read("1\n-00:00:01,200 --> 00:00:00,800\nHi.\n")] == [(0, 0.8)]


def test_roll_up_captions_say_each_line_once_and_a_repeated_cry_stays(read):
    assert [cue.text for cue in read(srt("a", "a\nb", "a\nb\nc", "b\nc\nd", "No!", "No!"))] == [*"abcd", "No!", "No!"]


def test_a_drawing_is_no_dialogue_in_a_file_or_a_track_and_a_short_header_is_no_cue_sheet(read, tmp_path):
    text = ASS + "".join(
        f"Dialogue: 0,0:00:00.00,0:00:01.00,,,0,0,0,,{x}\n" for x in ("{\\p1}m 0 0 l 90 0{\\p0}", "Hi.")
    )
    assert (
        [cue.text for cue in read(text)] == [line.text for line in parse_descriptions(text, Path("a.ass"))] == ["Hi."]
    )
    film = ffmpeg(
        "-f", "lavfi", "-i", "color=d=1", "-f", "ass", "-i", tmp_path / "a.srt", "-c:s", "copy", tmp_path / "a.mkv"
    )
    assert [cue.text for cue in read_embedded(film, "en", print)] == ["Hi."]


def test_dfxp_in_its_old_namespace_is_read(read):
    body = '<body><div><p begin="1s" end="2s">Hi.</p></div></body>'
    page = f'<tt xmlns="http://www.w3.org/2006/10/ttaf1" xml:lang="en">{body}</tt>'
    assert [(cue.start, cue.text) for cue in read(page)] == [(1, "Hi.")]


@pytest.mark.parametrize(
    "text", ["There is one rule:", "Look at that zebra: it runs.", "Here's the plan: run.", "HERE'S THE PLAN: RUN."]
)
def test_words_before_a_colon_are_not_a_speaker(text):
    assert is_dialogue(text)
    assert Dialogue([Speech(0, 1, text, 0, "subtitles")]).tokens[0].start == 0


@pytest.mark.parametrize("name", ["ANA", "Mr. Darcy", "MAN 2", "Dr. Ann Lee", "MAN ON TV"])
def test_a_name_before_a_colon_is(name):
    assert SPEAKER_TAG.match(f"- {name}: Hi.")[1] == name


@pytest.mark.parametrize(
    "name", ["movie.English - SDH.srt", "movie.English (CC).srt", "movie.en-sdh.srt", "movie.en-GB.srt"]
)
def test_subtitles_are_found_however_their_tags_are_parted(tmp_path, name):
    (tmp_path / name).touch()
    assert sidecars(tmp_path / "movie.mp4", "en") == [tmp_path / name]


@pytest.mark.parametrize("case", [str, str.upper])
def test_a_name_is_given_by_the_name_and_not_by_its_title(case):
    speech = [Speech(k, k + 1, case(text), k, "subtitles") for k, text in enumerate(["Mr. Bennet!", "Ah, Mr. Darcy."])]
    assert first_said("Mr. Darcy", speech) == 2


pieces = st.sampled_from(
    ["<b>", "-->", "{\\an8}", "\\N", "&amp;", "00:00:01,000", "=", "'", '"', ";", ",", "\n", " ", "7", "{y:i}"]
)
texts = st.lists(pieces | st.text(max_size=4), min_size=1, max_size=8).map(lambda parts: plain_lines("".join(parts)))


@pytest.mark.parametrize("name", FORMATS)
@given(st.lists(texts, min_size=1, max_size=3))
def test_any_text_that_is_written_reads_back_the_same(name, written):
    assume(all(written) and "\u2060" not in "".join(written))
    script = [Description(k + 1, k, k + 0.5, text, text, [], 1.0, "user", 0.0) for k, text in enumerate(written)]
    back = parse_descriptions(write(name, script), Path(f"a.{name}"))
    assert [(x.start, x.end, x.text.split()) for x in back] == [(x.start, x.end, x.text.split()) for x in script]
