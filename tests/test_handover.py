"""Hits as clips, tables and timelines, for someone on another machine."""

import csv
import io
import json
import shutil
from contextlib import nullcontext

import av
import numpy as np
import pytest
from conftest import ffmpeg, run
from selenium.webdriver.support.wait import WebDriverWait

from vidid.media.container import probe
from vidid.progress import Collector
from vidid.records import Hit, Source
from vidid.search.clips import cut_clips
from vidid.search.exports import exported
from vidid.store.naming import index_path

GREY_STEP = 2


def counting_film(path, *options, rate=25, seconds=4):
    """Each frame's grey says which it is, and a tone starts at 2 s."""
    picture = f"color=size=64x48:rate={rate}:duration={seconds},format=yuv420p,geq=lum='16+{GREY_STEP}*N':cb=128:cr=128"
    sound = f"aevalsrc='gte(t,2)*sin(2000*t)/2':duration={seconds}"
    return ffmpeg("-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", sound, *options, path)


def frame_numbers(path):
    with av.open(path) as film:
        return [round((frame.to_ndarray()[:48].mean() - 16) / GREY_STEP) for frame in film.decode(video=0)]


def tone_start(path):
    with av.open(path) as film:
        frames = list(film.decode(audio=0))
    samples = np.abs(np.concatenate([frame.to_ndarray()[0] for frame in frames]).astype(float))
    return frames[0].time + np.argmax(samples > samples.max() / 2) / frames[0].sample_rate


def hit_in(video, start, end):
    return Hit(str(video), str(index_path(video, None)), start, end, 1, []), probe(video)


def cut(hits, folder, handles, reporter=None):
    return cut_clips(hits, folder, handles, nullcontext, reporter or Collector())


@pytest.mark.parametrize("name", ["a.mov", "a.mxf"])
def test_a_clip_has_handles_and_the_timecode_of_its_own_first_frame(name, tmp_path):
    video = counting_film(tmp_path / name, "-timecode", "10:00:06:00", "-ar", 48000, "-q:v", 1, "-g", 50)
    (clip,) = cut([hit_in(video, 2.88, 3.2)], tmp_path, handles=1)
    assert probe(clip.path).start_timecode == "10:00:07:22"
    assert frame_numbers(clip.path) == list(range(47, 100))  # the film ends before the second handle does
    assert tone_start(clip.path) == pytest.approx(2 - 1.88, abs=0.01)


def test_a_clip_has_the_film_s_main_sound_track(tmp_path):
    film, silence = counting_film(tmp_path / "a.mp4"), ("-f", "lavfi", "-i", "anullsrc=duration=4")
    video = ffmpeg("-i", film, *silence, "-map", "0:v", "-map", 1, "-map", "0:a", "-c:v", "copy", tmp_path / "b.mp4")
    (clip,) = cut([hit_in(video, 1, 3)], tmp_path, handles=0)
    assert tone_start(clip.path) == pytest.approx(1, abs=0.01)


def test_a_clip_of_drop_frame_video_counts_as_it_does(tmp_path):
    video = counting_film(tmp_path / "a.mov", "-timecode", "00:00:59;00", rate="30000/1001", seconds=3)
    (clip,) = cut([hit_in(video, 1.001, 2.002)], tmp_path, handles=0)
    assert (probe(clip.path).start_timecode, frame_numbers(clip.path)) == ("00:01:00;02", list(range(30, 60)))


def test_a_held_frame_is_in_the_clip_and_its_edl_is_written(tmp_path):
    frames = ("-vf", "select='eq(n,10)+eq(n,75)+eq(n,0)'", "-fps_mode", "vfr", "-bf", 0)
    video = counting_film(tmp_path / "screen.mp4", *frames, seconds=12)
    hits = [hit_in(video, 1, 2), hit_in(video, 10, 11)]
    early, late = (frame_numbers(clip.path) for clip in cut(hits, tmp_path, handles=0))
    assert (set(early), set(late)) == ({10}, {75})
    assert [probe(path).duration for path in sorted(tmp_path.glob("00*"))] == pytest.approx([1, 1], abs=0.05)
    assert "00:00:10:00 00:00:11:00" in exported("edl", hits, "t")


@pytest.mark.parametrize(("letter", "kept"), [("a", 60), ("影", 60), ("🎬", 50)])
def test_a_video_with_a_long_name_has_a_clip(letter, kept, tmp_path):
    video = counting_film(tmp_path / f"{letter * 62}.mp4", seconds=1)
    (clip,) = cut([hit_in(video, 0, 1)], tmp_path, handles=0)
    assert (clip.path.name, len(frame_numbers(clip.path))) == (f"001-{letter * kept}-00.00.00.000.mp4", 25)


def test_an_offline_hit_does_not_stop_the_others_and_sound_gives_a_sound_clip(tmp_path):
    recording = counting_film(tmp_path / "talk.wav")
    hits = [(Hit("/gone.mp4", "", 0, 1, 1, []), Source("/gone.mp4", 9, 25, None, "")), hit_in(recording, 2, 3)]
    gone, clip = cut(hits, tmp_path / "clips", 0.48, reporter := Collector())
    assert (gone, clip.path.name, probe(clip.path).duration) == (None, "002-talk-00.00.02.000.wav", 1.96)
    assert tone_start(clip.path) == pytest.approx(0.48, abs=0.01)
    assert "/gone.mp4: is offline" in reporter.warnings[0]
    assert [line.split()[2] for line in exported("edl", hits, "t").splitlines() if line[:1].isdigit()] == ["AA/V", "AA"]
    tracks = json.loads(exported("otio", hits, "t"))["tracks"]["children"]
    assert [[part["OTIO_SCHEMA"] for part in track["children"]] for track in tracks] == [
        ["Clip.2", "Gap.1"],
        ["Clip.2", "Clip.2"],
    ]


@pytest.mark.parametrize(
    ("rate", "start", "counting", "times"),
    [
        (29.97, "10:00:00:00", "NON-DROP", "10:09:59:12 10:10:01:12"),
        (29.97, "10:00:00;00", "DROP", "10:10:00;00 10:10:02;00"),
        (23.976, "01:00:00:00", "NON-DROP", "01:09:59:10 01:10:01:10"),
        (25, None, "NON-DROP", "00:10:00:00 00:10:02:00"),
        (10, "02:00:00:0", "NON-DROP", "02:10:00:00 02:10:02:00"),
        (120, "02:00:00:100", "NON-DROP", "02:10:00:50 02:10:02:50"),
        (15, "02:00:00:00", "NON-DROP", "02:10:00:00 02:10:02:00"),
    ],
)
def test_an_edl_and_a_table_count_frames_as_their_source_does(rate, start, counting, times):
    hits = [(Hit("/a.mp4", "/a.mp4.vidid", 600, 602, 1, []), Source("/a.mp4", 900, rate, start, ""))]
    edl = exported("edl", hits, "q")
    assert f"\nFCM: {counting} FRAME\n" in edl
    assert times in edl
    (row,) = csv.DictReader(io.StringIO(exported("csv", hits, "q")))
    assert f"{row['source_in']} {row['source_out']}" == times


@pytest.mark.models
def test_a_contact_sheet_with_clips_plays_where_the_archive_is_not(demo, tmp_path, browser):
    folder = tmp_path / "for #1"
    run("search", "cat", demo, "--kind", "seen", "--limit", 1, "--clips", folder / "clips", "-o", folder / "hits.html")
    elsewhere = shutil.move(folder, tmp_path / "elsewhere")
    shutil.rmtree(demo.parent)
    browser.get((elsewhere / "hits.html").as_uri())
    browser.execute_script("window.film = document.querySelector('video'); film.preload = 'auto'; film.load()")
    WebDriverWait(browser, 120).until(lambda _: browser.execute_script("return film.readyState >= 2 || film.error"))
    shown = browser.execute_script("return [film.currentTime, film.duration]")
    assert shown == pytest.approx([2, 2 + 4 + 2], abs=0.05)  # the cat is seen for 4 s
