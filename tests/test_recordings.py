"""What meeting software, cameras, screen recorders and file servers leave in a library."""

import unicodedata
from pathlib import Path

import pytest
from conftest import DEMO, assert_fits_schema, ffmpeg, jsonl, run, stored_by_release
from PIL import Image, ImageDraw

import vidid as api
from vidid.errors import InputError
from vidid.media.embedded import read_embedded
from vidid.media.files import videos_under
from vidid.media.sidecars import passed_over, sidecars, videos_subtitled_by
from vidid.media.subtitles import parse_subtitles, read_subtitles
from vidid.media.video import read_frames
from vidid.picture.sampling import shot_starts
from vidid.records import Cue, Turn
from vidid.speech.cues import speech, without_overruns
from vidid.speech.labels import read_labels
from vidid.speech.subtitled import subtitled, tagged
from vidid.store.location import indexes_under


def vtt(*blocks):
    return parse_subtitles("\n\n".join(["WEBVTT", *blocks]), Path("a.vtt"))


def cues_of(*texts):
    return [Cue(2 * k, 2 * k + 2, text) for k, text in enumerate(texts)]


def test_teams_leaves_out_the_zeros_before_milliseconds_and_a_typist_those_after():
    cues = vtt("0:0:5.90 --> 0:0:5.640\n<v Mina Okafor>Yes.</v>", "0:1:6.0 --> 0:1:7.7\nNo.")
    assert cues == [Cue(5.09, 5.64, "Yes.", "Mina Okafor"), Cue(66, 67.007, "No.")]
    assert vtt("0:0:5.5 --> 0:0:6.25\nYes.") == vtt("00:05.5 --> 00:06.250\nYes.") == [Cue(5.5, 6.25, "Yes.")]


def test_webvtt_loses_no_cue_to_a_mistyped_time():
    assert vtt("00:01.000 --> 00:02.000\nOne.", "00:00:03,000 --> 00:00:04,000\nTwo.")[1] == Cue(3, 4, "Two.")
    assert vtt("00:01.000 --> 00:02.000\n10:00 -> 11:00 Lunch") == [Cue(1, 2, "10:00 -> 11:00 Lunch")]
    with pytest.raises(InputError, match="line 6 has times"):
        vtt("00:01.000 --> 00:02.000\nOne.", "00:03.000 --> 00:O4.000\nTwo.")


def test_two_voices_in_one_cue_keep_their_own_words():
    cues = vtt("00:00.000 --> 00:02.000\n<v Ana>Why?</v>\n<v.loud Bo &amp; Co>Now!</v>")
    assert cues == [Cue(0, 1, "Why?", "Ana"), Cue(1, 2, "Now!", "Bo & Co")]


def test_zoom_s_names_leave_the_text_and_each_keeps_its_own_words():
    accounts = ["Mina Okafor (she/her)", "Pieter van der Berg", "jsmith", "Okafor, Mina", "王芳", "Ann Lee"]
    cues = read_labels(cues_of(*(f"{account}: Agenda: two items." for account in accounts)), is_ours=False)
    assert [tagged(cue.text, cue) for cue in cues] == ["Mina Okafor", *accounts[1:]]
    said = subtitled(speech(cues, []), cues, [Turn(0, 12, "one voice")])
    assert [(line.speaker, line.text) for line in said] == [(f"SPEAKER{k}", "Agenda: two items.") for k in range(1, 7)]


@pytest.mark.parametrize(
    "texts",
    [
        ["There is one rule: run.", "Look at that zebra: it runs."],
        ["first step: boil water.", "Then wait.", "second step: pour.", "Drink.", "Rest."],
        ["ANA: Hi.", "BO: Hello."],
    ],
)
def test_other_words_before_a_colon_stay_in_the_text(texts):
    assert read_labels(cues_of(*texts), is_ours=False) == cues_of(*texts)


def test_a_cue_that_never_ends_is_shown_for_as_long_as_it_takes_to_read():
    kept = [Cue(0, 200, "[music]"), Cue(200, 225, "Ah."), Cue(230, 290, "A long turn in a meeting. " * 8)]
    assert without_overruns([*kept, Cue(300, 35_999, "National Science Foundation")]) == [
        *kept,
        Cue(300, 302.25, "National Science Foundation"),
    ]


def timed(path, step, texts):
    times = [f"00:00:{k * step:06.3f}".replace(".", ",") for k in range(len(texts) + 1)]
    path.write_text("".join(f"{k + 1}\n{times[k]} --> {times[k + 1]}\n{text}\n\n" for k, text in enumerate(texts)))
    return path


@pytest.mark.parametrize(
    ("step", "reading"),
    [
        (0.04, '<font size="28">FrameCnt: {k}, DiffTime: 40ms\n2024-05-01 10:00:00.{k}\n[iso: 100] [ev: -{k}]</font>'),
        (1, "HOME(149.02,-20.25) 2017.08.05 14:11:{k}\nGPS(149.02,-20.25,16) BAROMETER:1.{k}"),
    ],
)
def test_a_drone_s_readings_are_passed_over_beside_it_and_inside_it(step, reading, tmp_path):
    log = timed(tmp_path / "DJI.SRT", step, [reading.format(k=k) for k in range(50)])
    words = timed(tmp_path / "DJI.vtt", 2, [f"{k} x 2 = {2 * k}" for k in range(9)])
    film = ffmpeg("-f", "lavfi", "-i", "color=d=1:s=16x16", "-i", log, "-c:s", "mov_text", tmp_path / "DJI.mp4")
    assert sidecars(film, "en") == [words]
    assert read_embedded(film, "en", pytest.fail) is None
    with pytest.raises(InputError, match="not speech"):
        read_subtitles(log)


@pytest.mark.parametrize(
    ("video", "subtitles"),
    [
        (unicodedata.normalize("NFD", "Café.mp4"), "Café.en.srt"),
        ("Café.mp4", unicodedata.normalize("NFD", "Café.mp4.srt")),
        ("GMT20240501-090000_Recording_1920x1080.mp4", "GMT20240501-090000_Recording.transcript.vtt"),
        *(("talk.mp4", f"talk.{suffix}") for suffix in ("sbv", "scc", "stl", "smi")),
    ],
)
def test_subtitles_are_found_and_so_are_never_written_over(video, subtitles, tmp_path):
    for name in (video, subtitles):
        (tmp_path / name).touch()
    assert sidecars(tmp_path / video, "en") == [tmp_path / subtitles]
    assert videos_subtitled_by(tmp_path / subtitles) == [tmp_path / video]


def test_subtitles_that_are_not_taken_are_named(tmp_path):
    for name in ("Talk.srt", "talk.mcc", "talk2.srt", "talk.txt"):
        (tmp_path / name).touch()
    assert (sidecars(tmp_path / "talk.mp4", "en"), passed_over(tmp_path / "talk.mp4")) == ([], ["Talk.srt", "talk.mcc"])


def screen_recording(path, picture, seconds=12):
    """Two frames, at 0 and 3 s, and sound that goes on."""
    frames = ["-vf", "trim=end_frame=2,setpts=N*3/TB", "-fps_mode", "vfr"]
    return ffmpeg(*picture, "-f", "lavfi", "-i", f"anullsrc=d={seconds}", *frames, path)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm"])
def test_a_still_is_shown_until_the_next_frame_or_the_end_of_the_sound(suffix, tmp_path):
    film = screen_recording(tmp_path / f"a.{suffix}", ["-f", "lavfi", "-i", "color=s=32x32,geq=255*N:128:128"])
    frames = list(read_frames(film, pytest.fail))
    assert frames[-1].end == pytest.approx(12, abs=0.05)
    assert {(int(frame.time), bool(frame.sketch.mean() > 128)) for frame in frames} == {(k, k >= 3) for k in range(12)}
    assert shot_starts(frames) == pytest.approx([0, 3], abs=0.05)


@pytest.mark.models
def test_what_a_screen_recording_holds_is_indexed_for_as_long_as_it_is_shown(tmp_path):
    title = Image.new("RGB", (640, 480), "white")
    ImageDraw.Draw(title).text((60, 200), "Quarterly Results", "black", font_size=64)
    title.save(tmp_path / "1.png")
    next(read_frames(DEMO, pytest.fail)).picture().save(tmp_path / "2.png")
    film = screen_recording(tmp_path / "a.mp4", ["-i", tmp_path / "%d.png"], seconds=7)
    index = api.open_index(run("extract", film).stdout.strip())
    assert [(round(shot.start), round(shot.end)) for shot in index.shots] == [(0, 3), (3, 7)]
    assert [(round(text.start), round(text.end), text.text) for text in index.text[:1]] == [(0, 3, "Quarterly Results")]
    assert [round(person.screen_time) for person in index.people] == [4]
    assert_fits_schema(index.path / "text.jsonl")


JUNK = ["@eaDir/a.mp4/SYNOPHOTO_FILM_M.mp4", "#recycle/a.mp4", "x/#snapshot/b.mp4", "$Recycle.Bin/S-1/$R1.mp4"]
KEPT = ["a.mp4", "b.mov", "drafts/c.mp4", "x/drafts/d.mp4", "x/e.mp4"]


@pytest.mark.parametrize(
    ("globs", "left"),
    [
        ([], "abcde"),
        (["drafts"], "abe"),
        (["x/drafts/", "*.mov"], "ace"),
        (["**/drafts/**"], "abe"),
        (["./x", ""], "abc"),
        (["{library}/drafts"], "abde"),
        (["library"], "abcde"),
    ],
)
def test_a_server_s_own_folders_and_what_is_excluded_are_passed_over(globs, left, tmp_path):
    library, home = tmp_path / "library", tmp_path / "indexes"
    for video in (library / name for name in JUNK + KEPT):
        Path(f"{video}.vidid").mkdir(parents=True)
        Path(home, *video.parts[1:-1], f"{video.name}.vidid").mkdir(parents=True)
        video.touch()
    globs = [glob.format(library=library) for glob in globs]
    for found in (videos_under(library, print, globs), *(indexes_under([library], at, globs) for at in (None, home))):
        assert "".join(sorted(path.name[0] for path in found)) == left


def test_every_command_that_walks_a_folder_takes_exclude(tmp_path):
    library = tmp_path / "library"
    video = stored_by_release("format-1-0.2", library)
    stored_by_release("format-1-0.2", library / "drafts")
    for command in ("index", "extract", "link", "describe", "audit", "list"):
        printed = run(command, library, "--exclude", "drafts", "--json").stdout
        assert [row["video"] for row in jsonl(printed)] == [str(video)], command
    people = jsonl(run("people", "list", library, "--exclude", "drafts", "--json").stdout)
    assert {row["video"] for row in people} == {str(video)}
    assert "no videos" in run("review", library, "--no-open", "--exclude", "*", status=3).stderr
    assert run("script", "export", library, "--exclude", "drafts").stdout == f"{video}.descriptions.srt\n"
    assert (
        "no videos" in run("publish", library, "-o", tmp_path / "site", "--no-voice", "--exclude", "*", status=3).stderr
    )
    assert "--exclude leaves none" in run("search", "cat", library, "--exclude", "*", status=3).stderr
