"""Broadcasters' subtitles: SCC, CEA-608 inside a video, EBU STL and SAMI."""

import struct

import pytest
from conftest import ffmpeg

from vidid.errors import InputError
from vidid.media.embedded import read_embedded
from vidid.media.subtitles import read_subtitles
from vidid.records import Cue

HELLO, BYE = "c8e5 ecec efae", "c2f9 e5ae"
POP_ON = {1: f"9420 9470 {HELLO} 942f", 3: "942c", 5: f"9420 9470 {BYE} 942f"}
"""By the second: load a caption and show it; clear the screen; another, which is never cleared."""
FRAME = 1001 / 30_000
SHOWN = [(35 * FRAME, 90 * FRAME, "Hello."), (154 * FRAME, 154 * FRAME + 10, "Bye.")]
"""Each code takes a frame, and a caption is shown by its last."""


def scc(lines, clock="00:00:0{}:00"):
    return "Scenarist_SCC V1.0\n\n" + "".join(f"{clock.format(at)}\t{codes}\n\n" for at, codes in lines.items())


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "subs").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_subtitles(tmp_path / "subs", **options)

    return read


def assert_shown(cues, late=0.0):
    assert [cue.text for cue in cues] == [text for _, _, text in SHOWN]
    times = [time + late for start, end, _ in SHOWN for time in (start, end)]
    assert [time for cue in cues for time in (cue.start, cue.end)] == pytest.approx(times, abs=0.01)


@pytest.mark.parametrize("clock", ["00:00:0{}:00", "00:00:0{};00", "01:00:0{}:00", "01:00:0{};00", "10:00:0{}.00"])
def test_scc_gives_words_and_counts_from_the_hour(read, clock):
    assert_shown(read(scc(POP_ON, clock)))


def test_scc_counts_from_the_video_s_timecode_if_that_suits_it(read):
    assert_shown(read(scc(POP_ON, "01:00:0{}:00"), start_timecode="00:59:50:00"), late=300 * FRAME)
    assert_shown(read(scc(POP_ON), start_timecode="14:21:07:00"))


@pytest.mark.parametrize("style", ["9425 9425 94ad 94ad 9470 9470", "942c 9429 9429 9470 9470"], ids=["roll", "paint"])
def test_rolled_and_painted_captions_say_each_line_once(read, style):
    cues = read(scc({1: f"{style} {HELLO}", 3: f"{style} {BYE}", 5: "942c"}))
    assert [(round(cue.start), round(cue.end), cue.text) for cue in cues] == [(1, 3, "Hello."), (3, 5, "Bye.")]


def test_a_retyped_scc_line_is_read_and_a_broken_one_is_named(read):
    assert_shown(read(scc(POP_ON).replace("\t", "  ")))
    with pytest.raises(InputError, match="line 5 is not a timecode"):
        read(scc(POP_ON).replace("942c", "94"))


def test_a_caption_track_shows_each_cue_when_it_starts_and_keeps_the_last(tmp_path):
    (tmp_path / "c.scc").write_text(scc(POP_ON | {7: "942c"}))
    film = ffmpeg(
        "-f", "lavfi", "-i", "color=d=8:s=16x16", "-i", tmp_path / "c.scc", "-c:s", "copy", tmp_path / "c.mov"
    )
    cues = read_embedded(film, "en", pytest.fail)
    assert [(round(cue.start), cue.text) for cue in cues] == [(1, "Hello."), (5, "Bye.")]
    assert cues[0].end == pytest.approx(3, abs=0.04)


def test_captions_that_travel_with_the_picture_are_read(tmp_path):
    """ATSC A/53 puts a code in each frame's user data, which goes before its first slice."""
    codes = {30 * at + k: code for at, line in POP_ON.items() for k, code in enumerate(line.split())}
    plain = ffmpeg("-f", "lavfi", "-i", "color=d=6:s=16x16:r=30000/1001", tmp_path / "plain.m2v")
    head, *slices = plain.read_bytes().split(b"\0\0\1\1")
    data = (b"\0\0\1\xb2GA94\3\x41\xff\xfc" + bytes.fromhex(codes.get(k, "8080")) + b"\xff" for k in range(len(slices)))
    plain.write_bytes(head + b"".join(own + b"\0\0\1\1" + rest for own, rest in zip(data, slices, strict=True)))
    assert_shown(read_embedded(ffmpeg("-i", plain, tmp_path / "h264.mp4"), "en", pytest.fail))


def stl(programme_start, *blocks):
    """After EBU Tech 3264. A block is its hour, its seconds in and out, its bytes, and whether it is a comment."""
    header = bytearray(b" " * 1024)
    header[:16] = b"850STL25.0110009"
    header[238:243] = b"%05d" % len(blocks)
    header[256:264] = programme_start
    return bytes(header) + b"".join(
        struct.pack("<BH13B", 0, k, 0xFF, 0, hour, 0, start, 0, hour, 0, end, 10, 20, 2, is_comment)
        + words.ljust(112, b"\x8f")
        for k, (hour, start, end, words, is_comment) in enumerate(blocks)
    )


@pytest.mark.parametrize(("stated", "hour"), [(b"10000000", 10), (b"00000000", 10), (b"10000000", 0), (b" " * 8, 1)])
def test_ebu_stl_counts_from_the_programme_s_start_and_shows_no_comment(read, stated, hour):
    title = [(0, 0, 0, b"Programme 7", 0)] if hour else []
    blocks = [(hour, 1, 2, b"Caf\xc2e,\x8aplease.", 0), (hour, 3, 3, b"Check this", 1), (hour, 4, 5, b"Two.", 0)]
    assert read(stl(stated, *title, *blocks)) == [Cue(1, 2.4, "Café,\nplease."), Cue(4, 5.4, "Two.")]
    with pytest.raises(InputError, match="cut short"):
        read(stl(stated, *blocks)[:-5])


SAMI = """<sami><head><title>Not said</title><STYLE TYPE="text/css"><!--
.FRFRCC { Name: French; lang: fr-FR; } .ENUSCC { Name: English; lang: en-US; } --></STYLE></head><BODY>
<SYNC Start=1000><P Class=FRFRCC>Un caf&eacute;.<P Class=ENUSCC ID=Source>Ana<P Class=ENUSCC><i>Coffee</i> &amp;
  tea,<br>please.
<SYNC Start=2000><P Class=FRFRCC>&nbsp;
<SYNC Start="8500"><P Class=ENUSCC>&nbsp;</P></SYNC>
</BODY></sami>"""


def test_sami_gives_one_language_with_its_speaker_until_it_is_cleared(read):
    assert read(SAMI) == [Cue(1, 8.5, "Coffee & tea,\nplease.", "Ana")]
    assert read(SAMI, language="fr") == [Cue(1, 2, "Un café.")]
    assert read("<SAMI><SYNC Start=0>Hi.<SYNC Start=900><P>Bye.<SYNC Start=2000>") == [
        Cue(0, 0.9, "Hi."),
        Cue(0.9, 2, "Bye."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "File Format=MacCaption_MCC V1.0\n\n00:00:01:00\tT52S524F67ZZ72F4QRFC9420\n",
        "$FontName = Arial\n00:00:01:00 , 00:00:02:00 , Hello.\n",
        "00:00:01:00\t9420 9470 c8e5 ecec efae 942f\n",
        "10:30:00 Coffee\n11:00:00 Second session\n",
    ],
    ids=["MCC", "Spruce STL", "SCC without its header", "an agenda"],
)
def test_a_format_that_no_reader_knows_is_refused(read, text):
    with pytest.raises(InputError, match="its format is not known"):
        read(text)
