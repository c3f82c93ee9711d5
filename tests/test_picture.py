"""Videos as people really have them. Each is made from one clean clip, and must give its shots, people and times."""

import socket

import av
import numpy as np
import pytest
from conftest import DEMO, ffmpeg, jsonl, run

import vidid as api
from vidid.media.audio import read_sound
from vidid.media.video import read_frames
from vidid.picture.cuts import mark_cuts
from vidid.picture.sampling import shot_starts
from vidid.progress import Reporter
from vidid.running import Order
from vidid.running import run as run_stages
from vidid.store.location import locate

CUTS, PEOPLE = [0, 1.5, 3], ["PERSON1", "PERSON2", "PERSON1"]
X264 = ["-c:v", "libx264", "-preset", "ultrafast", "-crf", "18"]
HDR = "setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709:range=tv,zscale=p=bt2020:m=bt2020nc:npl=203:t={},format=yuv420p10le"  # noqa: E501
TONE = ["-f", "lavfi", "-i", "sine=duration=4.5:sample_rate=48000"]

PICTURES = {
    "variable rate.mp4": [*X264, "-vf", "select='gte(t,3)+not(mod(n,3))'", "-fps_mode", "vfr"],
    "late start.ts": ["-c", "copy", "-output_ts_offset", "600"],
    "anamorphic.mkv": [*X264, "-vf", "scale=320:480,setsar=2"],
    "interlaced.mxf": ["-vf", "fps=50,interlace", "-c:v", "mpeg2video", "-q:v", "3", "-flags", "+ildct+ilme"],
    "pq.mkv": [*X264, "-vf", HDR.format("smpte2084")],
    "hlg.mov": [*X264, "-vf", HDR.format("arib-std-b67")],
    "letterboxed.avi": ["-vf", "pad=640:720:0:120", "-c:v", "mpeg4", "-q:v", "3"],
    "4k.mp4": [*X264, "-vf", "fps=6,scale=3840:2880:flags=fast_bilinear"],
    "portrait.webm": ["-vf", "crop=300:480:150:0", "-c:v", "libvpx", "-deadline", "realtime", "-b:v", "1M"],
}
THOROUGH = {"hlg.mov", "4k.mp4", "portrait.webm"}
TIMES_ONLY = {
    "ten bit.mov": [*X264, "-pix_fmt", "yuv420p10le"],
    "ntsc.mp4": [*X264, "-r", "24000/1001"],
    "flash.mp4": [*X264, "-vf", "eq=brightness=0.8:enable='between(n,15,16)+eq(n,55)'"],
    "faded in and out.mp4": [*X264, "-vf", "fade=in:d=0.7,fade=out:st=3.8:d=0.6"],
    "surround.mkv": [*TONE, "-c:v", "copy", "-ac", "6", "-c:a", "ac3"],
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """The astronaut, the admiral and the astronaut again, for 1.5 s each."""
    keep = "select='between(n,84,155)+between(n,336,371)',setpts=N/24/TB"
    return ffmpeg("-i", DEMO, "-vf", keep, "-r", 24, *X264, "-g", 12, tmp_path_factory.mktemp("clean") / "clean.mp4")


def extracted(video, models):
    run_stages(Order("extract", {"preset": "fast"}), *locate(video), models, Reporter())
    return api.open_index(video)


def assert_like_clean(video, models):
    index = extracted(video, models)
    assert [shot.start for shot in index.shots] == pytest.approx(CUTS, abs=0.05)
    seen = [track for track in index.tracks if track.person]
    assert [track.person for track in seen] == PEOPLE
    assert [(track.start, track.end) for track in seen] == [pytest.approx((t, t + 1.5), abs=0.05) for t in CUTS]
    assert [warning for stage in index.manifest.stages.values() for warning in stage.warnings] == []


def cuts(video, warn=pytest.fail):
    return shot_starts(read_frames(video, warn))


def first_picture(video):
    return np.asarray(next(read_frames(video, pytest.fail)).picture(), int)


@pytest.mark.models
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.thorough] * (name in THOROUGH)) for name in PICTURES]
)
def test_the_shots_people_and_times_are_those_of_the_clean_clip(name, clean, models, tmp_path):
    assert_like_clean(ffmpeg("-i", clean, *PICTURES[name], tmp_path / name), models)


@pytest.mark.parametrize("name", TIMES_ONLY)
def test_the_cuts_are_those_of_the_clean_clip(name, clean, tmp_path):
    assert cuts(ffmpeg("-i", clean, *TIMES_ONLY[name], tmp_path / name)) == pytest.approx(CUTS, abs=0.05)


@pytest.mark.models
def test_a_rotated_film_behind_cover_art_is_like_the_clean_clip(clean, models, tmp_path):
    stored = ffmpeg("-i", clean, "-vf", "transpose=1", *X264, tmp_path / "stored.mp4")
    cover = ffmpeg("-ss", 11, "-i", DEMO, "-frames:v", 1, tmp_path / "cover.jpg")
    streams = ["-map", 0, "-map", 1, "-c", "copy", "-disposition:v:0", "attached_pic"]
    assert_like_clean(
        ffmpeg("-i", cover, "-display_rotation", 90, "-i", stored, *streams, tmp_path / "both.mp4"), models
    )


@pytest.mark.models
def test_recordings_of_two_sizes_joined_end_to_end_are_like_the_clean_clip(clean, models, tmp_path):
    first = ffmpeg("-i", clean, "-t", 2.25, *X264, tmp_path / "first.ts")
    second = ffmpeg("-ss", 2.25, "-i", clean, "-vf", "scale=480:480,setsar=4/3", *X264, tmp_path / "second.ts")
    (tmp_path / "joined.ts").write_bytes(first.read_bytes() + second.read_bytes())
    warnings = []
    sizes = [frame.picture().size for frame in read_frames(tmp_path / "joined.ts", warnings.append)]
    assert set(sizes) == {(640, 480)}
    index = extracted(tmp_path / "joined.ts", models)
    assert [shot.start for shot in index.shots] == pytest.approx(CUTS, abs=0.05)
    assert [track.person for track in index.tracks if track.person] == PEOPLE


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_high_dynamic_range_is_shown_in_its_ordinary_colours(transfer, clean, tmp_path):
    bright = ffmpeg("-i", clean, "-t", 0.1, *X264, "-vf", HDR.format(transfer), tmp_path / "hdr.mkv")
    assert np.abs(first_picture(bright) - first_picture(clean)).mean() < 9


def test_an_interlaced_picture_is_of_one_moment(tmp_path):
    flicker = (
        "color=black:s=64x64:r=50:d=0.2,geq=lum='255*mod(N,2)':cb=128:cr=128,tinterlace=interleave_top,setfield=tff"
    )
    video = ffmpeg("-f", "lavfi", "-i", flicker, "-c:v", "mpeg2video", "-flags", "+ildct+ilme", tmp_path / "combed.ts")
    assert first_picture(video).std() < 10


def test_two_hours_at_23_976_do_not_drift(tmp_path):
    """172,000 frames last 7173.833 s. Taken for 24 a second, they would last 7166.667."""
    dark = ffmpeg(
        "-f", "lavfi", "-i", "color=0x203040:s=16x16:r=24000/1001", "-frames:v", 1000, *X264, tmp_path / "a.mp4"
    )
    light = ffmpeg(
        "-f", "lavfi", "-i", "color=0xe0d0c0:s=16x16:r=24000/1001", "-frames:v", 24, *X264, tmp_path / "b.mp4"
    )
    (tmp_path / "list").write_text(f"file {dark.name}\nduration {1000 * 1001 / 24000}\n" * 172 + f"file {light.name}\n")
    film = ffmpeg("-f", "concat", "-i", tmp_path / "list", "-c", "copy", tmp_path / "film.mp4")
    times = [frame.time for frame, is_cut in mark_cuts(read_frames(film, pytest.fail, seek=7170)) if is_cut]
    assert times[1:] == [pytest.approx(7173.833, abs=0.002)]


@pytest.mark.parametrize(("transition", "seconds"), [("fade", 0.5), ("fade", 2), ("fadeblack", 1.5)])
def test_a_dissolve_or_a_fade_through_black_is_one_cut(transition, seconds, tmp_path):
    inputs = ["-t", 4, "-i", DEMO, "-ss", 5, "-t", 4, "-i", DEMO]
    blend = f"xfade={transition}:duration={seconds}:offset=1.5"
    _, cut = cuts(ffmpeg("-filter_complex", blend, *inputs, *X264, tmp_path / "blend.mp4"))
    assert cut == pytest.approx(1.5 + seconds / 2, abs=0.25 if transition == "fade" else 0.5)


def test_a_long_slow_pan_is_one_shot(tmp_path):
    pan = "loop=-1:1,setpts=N/5/TB,crop=320:240:'160+160*sin(t/6)':100"
    assert cuts(ffmpeg("-i", DEMO, "-vf", pan, "-r", 5, "-t", 130, *X264, tmp_path / "pan.mp4")) == [0]


def test_dialogue_in_the_centre_of_5_1_is_heard_and_a_track_can_be_chosen(clean, tmp_path):
    tracks = "[1]asplit[a][b];[a]pan=5.1|FC=c0[centre];[b]volume=0[mute]"
    options = [
        "-filter_complex",
        tracks,
        "-map",
        0,
        "-map",
        "[centre]",
        "-map",
        "[mute]",
        "-c:v",
        "copy",
        "-c:a",
        "flac",
    ]
    video = ffmpeg("-i", clean, *TONE, *options, tmp_path / "tracks.mkv")
    loudest = [np.abs(np.concatenate(list(read_sound(video, 16_000, track)))).max() for track in (None, 1, 2)]
    assert (loudest[0] == loudest[1] > 0.03, loudest[2]) == (True, 0)
    assert "has no sound track 3, only 2" in run("extract", video, "--audio-track", 3, status=3).stderr


@pytest.mark.parametrize("suffix", [".mp4", ".ts"])
def test_a_corrupt_stretch_is_skipped_with_its_time(suffix, clean, tmp_path):
    video = ffmpeg("-i", clean, "-c", "copy", tmp_path / f"damaged{suffix}")
    with av.open(video) as container:
        place = [packet.pos for packet in container.demux()][48]  # 2 s in
    with video.open("r+b") as file:
        file.seek(place + 200)
        file.write(np.random.default_rng(0).bytes(60_000))
    warnings = []
    assert cuts(video, warnings.append) == pytest.approx(CUTS, abs=0.05)
    (warning,) = warnings
    assert float(warning.partition("at about ")[2].split()[0]) == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("name", ["short.mkv", "short.mp4", "short.avi"])
def test_a_truncated_file_is_read_as_far_as_it_goes(name, clean, tmp_path):
    video = ffmpeg("-i", clean, "-c:v", "mpeg4", "-q:v", 3, "-movflags", "+faststart", tmp_path / name)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 6 // 10])
    warnings = []
    assert cuts(video, warnings.append) == CUTS[:2]
    assert "of 4.5 s, and is indexed that far" in warnings[-1]


@pytest.mark.models
def test_a_truncated_file_is_marked_partial(clean, tmp_path):
    video = ffmpeg("-i", clean, "-c", "copy", tmp_path / "short.mkv")
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 5])
    (result,) = jsonl(run("index", video, "--no-describe", "--preset", "fast", "--json").stdout)
    assert (result["status"], result["warnings"]) == (
        "partial",
        api.open_index(video).manifest.stages["picture"].warnings,
    )


def test_what_is_no_video_gets_one_line_that_says_why(clean, tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a film\n")
    (tmp_path / "headless.mp4").write_bytes(clean.read_bytes()[:50_000])
    (tmp_path / "loop.mp4").symlink_to("loop.mp4")
    (tmp_path / "huge.mp4").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 Ip A1:1 C420\nFRAME\n")
    (tmp_path / "caf\udce9.mp4").write_bytes(clean.read_bytes())
    causes = {"empty": "is empty", "text": "not a video", "headless": "cut short"}
    causes |= {"loop": "leads nowhere", "huge": "over the limit", "caf\udce9": "not UTF-8", "x" * 300: "too long"}
    for name, cause in causes.items():
        result = run("index", tmp_path / f"{name}.mp4", "--json", status=3)
        (line,) = result.stderr.splitlines()
        assert (cause in line, jsonl(result.stdout)[0]["status"]) == (True, "failed"), line
    assert list(tmp_path.glob("*.vidid")) == []


def test_a_playlist_opens_no_other_file_and_no_address(clean, tmp_path):
    (tmp_path / "real.mp4").write_bytes(clean.read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{address}\n#EXT-X-ENDLIST\n"
        for name, text in {"a.mp4": "ffconcat version 1.0\nfile real.mp4\n", "b.mp4": hls, "c.m3u8": hls}.items():
            (tmp_path / name).write_text(text)
            assert "not a video" in run("index", tmp_path / name, status=3).stderr
        assert "no such file" in run("index", address, status=3).stderr
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_debug_shows_the_traceback(tmp_path):
    with pytest.raises(api.InputError):
        run("index", tmp_path / "missing.mp4", "--debug")
