import re
from pathlib import Path

import pytest
from conftest import DEMO, ffmpeg, jsonl, run, shared

from vidid.errors import InputError
from vidid.media.embedded import read_embedded
from vidid.media.sidecars import sidecars
from vidid.media.subtitles import parse_subtitles, read_subtitles
from vidid.records import Cue

CUES = [Cue(1.0, 2.5, "Café & tea,\nplease."), Cue(3.0, 4.0, "Two.")]
SRT = "1\n00:00:01,000 --> 00:00:02,500\n<i>Café</i> & tea,\nplease.\n\n2\n00:00:03,000 --> 00:00:04,000\nTwo.\n"
VTT = "WEBVTT\n\nNOTE no one says this\n\n00:01.000 --> 00:02.500 line:80%\n<b>Café</b> &amp; tea,\nplease.\n\n" + (
    "00:03.000 --> 00:04.000\nTwo.\n"
)
ASS = (
    "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n"
    "Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,Two.\n"
    "Comment: 0,0:00:02.00,0:00:04.00,Default,,0,0,0,,Unsaid\n"
    "Dialogue: 0,0:00:01.00,0:00:02.50,Default,,0,0,0,,{\\i1}Café & tea,\\Nplease.\n"
)
TTML = (
    '<tt xmlns="http://www.w3.org/ns/ttml" xml:lang="en"><body><div>'
    '<p begin="1s" end="2.5s">Café &amp; tea,<br/>please.</p><p begin="3s" end="4s">Two.</p></div></body></tt>'
)
SBV = "0:00:01.000,0:00:02.500\nCafé & tea,\nplease.\n\n0:00:03.000,0:00:04.000\nTwo.\n"


@pytest.mark.parametrize("text", [SRT, VTT, ASS, TTML, SBV], ids=["srt", "vtt", "ass", "ttml", "sbv"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_every_format_gives_the_same_plain_cues(text, encoding, newline, tmp_path):
    (tmp_path / "subs").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_subtitles(tmp_path / "subs") == CUES


def test_ttml_paragraphs_keep_their_own_times():
    rows = [(1, 4, "Long."), (2, 3, "- Yes."), (2, 3, "- No."), (5, 6, "Go!"), (6, 7, "Go!")]
    body = "".join(f'<p begin="{start}s" end="{end}s">{text}</p>' for start, end, text in rows)
    cues = parse_subtitles(f'<tt xmlns="http://www.w3.org/ns/ttml"><body><div>{body}</div></body></tt>', Path("a"))
    assert cues == [Cue(1, 4, "Long."), Cue(2, 3, "- Yes.\n- No."), Cue(5, 6, "Go!"), Cue(6, 7, "Go!")]


@pytest.mark.parametrize("content", [b"", b"just words\n", b"WEBVTT\n", b"<html></html>", bytes(range(256)) * 9])
def test_a_file_without_cues_is_an_error(content, tmp_path):
    (tmp_path / "subs.srt").write_bytes(content)
    with pytest.raises(InputError, match=r"subs\.srt"):
        read_subtitles(tmp_path / "subs.srt")


def test_real_captions_in_many_languages_keep_every_cue():
    files = sorted(shared("subtitles/ableplayer").glob("*.vtt"))
    assert len(files) > 20
    for path in files:
        assert len(read_subtitles(path)) == len(re.findall(r"-->.*\n *\S", path.read_text("utf-8"))), path


def test_the_file_beside_a_video_is_in_its_language_and_not_forced(tmp_path):
    names = ["film.srt", "film.eng.vtt", "film.fr.srt", "film.en.forced.srt", "film.descriptions.srt", "film2.srt"]
    for name in names:
        (tmp_path / name).touch()
    assert [path.name for path in sidecars(tmp_path / "film.mp4", "en")] == ["film.eng.vtt", "film.srt"]
    assert sidecars(tmp_path / "film.mp4", "fre")[0].name == "film.fr.srt"


@pytest.mark.parametrize(("name", "codec"), [("film.mkv", "srt"), ("film.mkv", "ass"), ("film.mp4", "mov_text")])
def test_the_embedded_track_is_in_its_language_and_not_forced(name, codec, tmp_path):
    (tmp_path / "full.srt").write_text(SRT, "utf-8")
    other = DEMO.with_suffix(".srt")
    video = ffmpeg(
        "-i", DEMO, "-i", other, "-i", other, "-i", tmp_path / "full.srt",
        *(part for k in range(4) for part in ("-map", k)), "-c:v", "copy", "-c:s", codec,
        "-metadata:s:s:0", "language=ger", "-metadata:s:s:1", "language=eng", "-disposition:s:1", "forced",
        "-metadata:s:s:2", "language=eng", tmp_path / name,
    )  # fmt: skip
    assert read_embedded(video, "en", pytest.fail) == CUES
    assert read_embedded(video, "de", pytest.fail)[0].text == "Ready when you are."
    assert read_embedded(video, "fr", pytest.fail) is None


@pytest.mark.parametrize(
    "text",
    [
        re.sub(r"(?m)^\d\n", "", SRT),
        SRT.replace(",000", ".000").replace(",500", ".500"),
        "\n".join(reversed(SRT.replace("Two.\n", "Two.\n\n").split("\n\n"))).replace("Two.\n", "Two.\n\n"),
        SRT.replace("\n\n", "\n"),
        SRT.replace("<i>", '{\\an8}<font color="red">').replace("</i>", "</font>"),
        SRT.replace("00:00:0", "0:0:").replace(" --> ", "-->"),
        SRT.replace("02,500", "02,5").replace(",000", ""),
        SRT.replace("00:00:0", "00:0"),
        SRT.replace("00:00:02,500", "00:00:02,500  X1:40 X2:600 Y1:20 Y2:50") + "\n\n\x1a",
    ],
    ids=["unnumbered", "dots", "reversed", "packed", "markup", "terse", "no milliseconds", "no hours", "positions"],
)
def test_an_srt_as_people_type_it_gives_the_same_cues(text, tmp_path):
    (tmp_path / "subs.srt").write_text(text, "utf-8")
    assert read_subtitles(tmp_path / "subs.srt") == CUES


def test_one_mistyped_time_is_named_and_not_swallowed(tmp_path):
    (tmp_path / "subs.srt").write_text(SRT.replace("00:00:04,000", "00:OO:04,000"), "utf-8")
    with pytest.raises(InputError, match="line 7 has times"):
        read_subtitles(tmp_path / "subs.srt")


def test_a_guessed_code_page_is_named_and_can_be_overridden(tmp_path):
    line = "Съешь же ещё этих мягких французских булок, да выпей чаю."
    (tmp_path / "subs.srt").write_bytes(f"1\n00:00:01,000 --> 00:00:02,000\n{line}\n".encode("cp1251"))
    notices = []
    assert read_subtitles(tmp_path / "subs.srt", notice=notices.append)[0].text == line
    assert "read as cp1251" in notices[0]
    assert read_subtitles(tmp_path / "subs.srt", "koi8-r", pytest.fail)[0].text == line.encode("cp1251").decode(
        "koi8-r"
    )
    with pytest.raises(InputError, match="is not in utf-8"):
        read_subtitles(tmp_path / "subs.srt", encoding="utf-8")


def test_pictures_and_a_file_over_the_limit_are_refused_by_name(tmp_path):
    (tmp_path / "film.sup").write_bytes(b"PG\0\0")
    with (tmp_path / "huge.srt").open("wb") as file:
        file.truncate(2**33)
    for name, cause in (("film.sup", "are pictures"), ("huge.srt", "over the limit of 32 MB")):
        with pytest.raises(InputError, match=cause):
            read_subtitles(tmp_path / name)


WITHOUT_CUES = """Structure002.ttml body_only.ttml referential_styling.ttml signature-bom.vtt
signature-no-newline.vtt signature-space-no-newline.vtt signature-space.vtt signature-tab-no-newline.vtt
signature-tab.vtt signature-timings.vtt"""
WITH_BAD_TIMES = "arrows.vtt nulls.vtt timings-eof.vtt timings-garbage.vtt timings-too-long.vtt timings-too-short.vtt"


def test_every_public_test_file_is_read_but_those_that_are_empty_or_malformed_on_purpose():
    files = [path for path in shared("subtitles").rglob("*") if path.suffix in {".srt", ".vtt", ".ass", ".ttml"}]
    refused = {}
    for path in files:
        try:
            read_subtitles(path)
        except InputError as error:
            refused[path.name] = re.search("no cue|make no sense|$", str(error))[0]
    assert len(files) == 140
    assert refused == dict.fromkeys(WITHOUT_CUES.split(), "no cue") | dict.fromkeys(
        WITH_BAD_TIMES.split(), "make no sense"
    )


@pytest.mark.models
def test_an_offset_and_a_chosen_track_reach_the_index(demo, tmp_path):
    run("extract", demo, "--subs-offset", "-1.5")
    speech = jsonl(tmp_path / "copy" / "demo.mp4.vidid" / "speech.jsonl")
    assert [(each["start"], each["cue"]) for each in speech] == [(7.7, 1), (16.9, 2)]
    (tmp_path / "full.srt").write_text(SRT, "utf-8")
    inputs = ["-t", "0.1", "-i", DEMO, "-i", DEMO.with_suffix(".srt"), "-i", tmp_path / "full.srt"]
    video = ffmpeg(*inputs, "-map", 0, "-map", 1, "-map", 2, tmp_path / "two.mkv")
    assert read_embedded(video, "en", pytest.fail, 2)[1].text == "Two."
    assert "has no subtitle track 3, only 2" in run("extract", video, "--subs-track", 3, status=3).stderr
