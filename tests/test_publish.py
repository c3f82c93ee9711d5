"""`vidid publish` on the stored index of the demo: its files, what it refuses, and its pages in a real browser."""

import base64
import json
import shutil
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from threading import Thread
from types import SimpleNamespace

import av
import numpy as np
import pytest
import webvtt
from conftest import DEMO, contents, ffmpeg, run, stored_by_release
from msgspec.structs import replace
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

import vidid as api
from vidid.media.audio import read_sound
from vidid.media.container import probe
from vidid.media.files import videos_under
from vidid.narration.narrate import Film, Narration
from vidid.narration.recut import Recut
from vidid.progress import Reporter
from vidid.publishing.voicing import write_voiced
from vidid.publishing.web_film import write_web_film
from vidid.records import Chapter, Description
from vidid.script.formats import read_descriptions
from vidid.store import layout

CONTRACT = {"index.html", "captions.vtt", "descriptions.vtt", "chapters.vtt", "transcript.html", "described.mp4"}
LONG_LINE = "A grey cat stares at the astronaut from the top of the stairs."
MARKUP = "</script><i>Zoë</i> & co"


def store(video, file, records):
    (api.open_index(video).path / file.name).write_bytes(file.encode(records))


def line(start, end, text, pause=0.0):
    return Description(1, start, end, text, text, [], 1.0, "user", pause)


@pytest.fixture
def draft(tmp_path):
    """One of its three lines is not approved."""
    return stored_by_release("format-1-0.2", tmp_path / "library")


@pytest.fixture
def finished(draft):
    """With an extended line just before the dialogue at 9.2 s, and chapters."""
    store(draft, layout.DESCRIPTIONS, [line(8.4, 9.1, LONG_LINE, 2.4), line(14, 17, MARKUP)])
    store(draft, layout.CHAPTERS, [Chapter(0, 9, "Launch"), Chapter(9, 24, "The <cat>")])
    return draft


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


def publish(path, site, *flags, status=0):
    return run("publish", path, "-o", site, "--no-voice", *flags, status=status)


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        browser.get(address)

    def __call__(self, expression):
        return self.browser.execute_script(f"const film = document.querySelector('video'); return {expression}")

    def wait(self, expression):
        WebDriverWait(self.browser, 60, 0.03).until(lambda _: self(expression), expression)

    def keys(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def tab_to(self, name, *keys):
        """Go on with the Tab key to the control of this name, and type there."""
        for _ in range(80):
            if self.browser.switch_to.active_element.accessible_name == name:
                return self.keys(*keys)
            self.keys(Keys.TAB)
        pytest.fail(f"the keyboard does not reach {name}")

    def text(self, selector):
        return self.browser.find_element("css selector", selector).text

    def violations(self):
        self.browser.execute_script((resources.files("axe_core_python") / "axe.min.js").read_text("utf-8"))
        results = self.browser.execute_async_script("axe.run({preload: false}).then(arguments[0])")
        assert len(results["passes"]) > 8
        return [(violation["id"], violation["nodes"][0]["html"]) for violation in results["violations"]]

    def record(self):
        """Note in `events` each stop and start of the film, and the start and end of each recording."""
        self.browser.execute_script("""
            const film = document.querySelector("video");
            window.events = [];
            const note = (name) => () => events.push([name, film.currentTime]);
            for (const name of ["play", "pause"]) film.addEventListener(name, note(name));
            describer.voice.addEventListener("playing", note("voice"));
            describer.voice.addEventListener("ended", note("voice ended"));
        """)


@contextmanager
def serving(folder):
    """Python's own server, which cannot send part of a file."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.models
def test_an_extended_line_holds_the_described_film_and_pauses_and_resumes_the_page(finished, site, browser):
    assert run("publish", finished, "-o", site).stdout == f"{site / 'demo'}\n"
    folder = site / "demo"
    assert {path.name for path in folder.iterdir()} >= CONTRACT

    with av.open(folder / "described.mp4") as film:
        assert [stream.type for stream in film.streams] == ["video", "audio"]
    held = probe(folder / "described.mp4").duration - 24
    assert held > 1.5
    sound = np.concatenate(list(read_sound(folder / "described.mp4", 1000)))
    assert np.abs(sound[8600 : round(1000 * (8.4 + held))]).max() > 0.02
    plain, moved = (
        [cue.start_time.in_milliseconds() / 1000 for cue in webvtt.read(folder / name)]
        for name in ("captions.vtt", "described.vtt")
    )
    assert moved == pytest.approx([start + held * (start > 8.4) for start in plain], abs=0.15)

    page = Page(browser, f"{(folder / 'index.html').as_uri()}#t=8")
    page.wait("film.currentTime == 8")
    page.record()
    page.tab_to("Audio description", Keys.SPACE)
    page.tab_to("Play", Keys.ENTER)
    page.wait("film.paused && events.some(([name]) => name == 'voice')")
    assert page.text("#line") == LONG_LINE
    page.wait("!film.paused && film.currentTime > 9.6")
    events = page("events")
    assert [name for name, _ in events if name in ("play", "pause")][-2:] == ["pause", "play"]
    times = dict(events)
    assert (times["pause"], times["play"]) == pytest.approx((8.4, 8.4), abs=0.4)
    assert times["pause"] <= times["voice ended"] < 9.5
    assert page("film.textTracks[0].activeCues[0].text").endswith("Has anyone fed the cat?")
    assert page.text("#transcript [aria-current]") == "Has anyone fed the cat?"
    assert page.text("#chapters [aria-current]") == "0:09 The <cat>"
    assert (page.text("#announced"), page("film.volume")) == ("", 1)
    assert page.violations() == []

    made = (folder / "described.mp4").stat().st_ino
    run("publish", finished, "-o", site)
    assert (folder / "described.mp4").stat().st_ino == made
    publish(finished, site)
    assert not any((folder / name).exists() for name in ("described.mp4", "described.vtt", "voice.js"))


def test_a_library_is_searched_and_played_by_keyboard_from_a_plain_server(finished, site, browser):
    other = stored_by_release("format-1", finished.parent / "old")
    publish(finished.parent, site, "--draft")
    assert api.open_index(other).language == "en"
    with serving(site) as address:
        page = Page(browser, address)
        page.tab_to("Search the titles, the speech and the description", "STAIRS grey")
        page.wait("document.querySelector('#found').textContent == '1 video found'")
        assert page.violations() == []
        page.tab_to(f"0:08 {LONG_LINE}", Keys.ENTER)
        page.wait("film?.currentTime == 8.4")

        page.tab_to("Audio description", Keys.SPACE)
        page.tab_to("Play", Keys.ENTER, Keys.ENTER)
        page.tab_to("Search the transcript", "zoe")
        page.wait("document.querySelector('#found').textContent == '1 passage found'")
        assert page.text("#transcript") == f"0:14 Description: {MARKUP}"
        assert page.text("#transcript mark") == "Zoë"
        assert page.violations() == []

        page.record()
        page("document.querySelector('#chapters a').click()")
        page.wait("!film.paused && film.currentTime < 8")
        page("film.currentTime = 8.2")
        page.wait("film.paused && describer.isHeld")
        assert page("document.querySelector('#announced').textContent") == LONG_LINE
        page.wait("!film.paused && film.currentTime > 9")

        page("describer.turn(false), film.currentTime = 8.2, events = []")
        page.wait("!film.seeking && film.currentTime > 8.8")
        assert page("events") == []
        assert all(
            name.startswith(address) for name in page("performance.getEntriesByType('resource').map(x => x.name)")
        )
        assert Page(browser, f"{address}/demo/transcript.html").violations() == []


def test_the_descriptions_are_clean_and_are_read_back_with_their_pauses(finished, site):
    publish(finished, site)
    assert webvtt.read(site / "demo" / "descriptions.vtt")[0].text == LONG_LINE
    read = read_descriptions(site / "demo" / "descriptions.vtt")
    assert [(each.text, each.pause) for each in read] == [(LONG_LINE, 2.4), (MARKUP, 0)]
    assert [cue.start for cue in webvtt.read(site / "demo" / "chapters.vtt")] == ["00:00:00.000", "00:00:09.000"]


def test_unapproved_lines_are_published_only_as_a_draft(draft, site):
    assert "1 unapproved model line" in publish(draft, site, status=3).stderr
    assert not any(site.rglob("*.html"))
    publish(draft, site, "--draft")
    for name in ("index.html", "transcript.html"):
        assert all(words in (site / "demo" / name).read_text() for words in ("Draft.", "noindex", "admiral"))
    assert "stays as it was" in publish(draft, site, status=3).stderr


def test_a_voice_that_cannot_be_had_leaves_the_earlier_page_whole(finished, site):
    publish(finished, site)
    before = contents(site)
    store(finished, layout.DESCRIPTIONS, [line(2, 4, "Rain falls.")])
    assert "--no-voice" in run("publish", finished, "-o", site, "--voice", site / "none.onnx", status=3).stderr
    assert contents(site) == before


def test_pages_mark_the_language_of_the_film_and_of_each_part(finished, site):
    first, *rest = api.open_index(finished).transcript
    store(finished, layout.TRANSCRIPT, [replace(first, language="fr"), *(replace(x, language="de") for x in rest)])
    publish(finished, site)
    for name in ("index.html", "transcript.html"):
        page = (site / "demo" / name).read_text()
        assert '<html lang="de">' in page
        for language, words in (("fr", first.text), ("de", rest[0].text), ("en", LONG_LINE)):
            assert page.rpartition(f">{words}")[0].rpartition('lang="')[2].startswith(f'{language}"')


def test_publishing_again_changes_nothing_and_never_loses_a_file_of_the_user_s(finished, site):
    publish(finished, site)
    (site / "demo" / "notes.txt").write_text("mine")
    before = contents(site)
    shutil.copytree(site / "demo", site / ".vidid-unfinished-killed")
    publish(finished, site)
    assert contents(site) == before
    assert not any(str(finished.parent).encode() in content for content in before.values())

    store(finished, layout.DESCRIPTIONS, [line(2, 4, "Rain falls.")])
    for name in ("demo/captions.vtt", "index.html"):
        (site / name).write_text("corrected")
        changed = contents(site)
        assert "would be lost" in publish(finished, site, status=2).stderr
        assert contents(site) == changed
    publish(finished, site, "--overwrite")
    assert not any(b"stairs" in content for content in contents(site).values())
    assert (site / "demo" / "notes.txt").read_text() == "mine"

    (site / "demo" / "video.mp4").unlink()
    (site / "demo" / "video.mp4").symlink_to(finished)
    publish(finished, site, "--overwrite", status=2)
    assert finished.read_bytes() == DEMO.read_bytes()


def test_a_site_is_renewed_on_another_machine_from_a_library_that_has_moved(finished, site, tmp_path, monkeypatch):
    publish(finished, site)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another"))
    moved = shutil.move(finished.parent, tmp_path / "moved") / "demo.mp4"
    store(moved, layout.DESCRIPTIONS, [line(2, 4, "Rain falls.")])
    assert publish(moved, site).stdout == f"{site / 'demo'}\n"
    assert "Rain falls." in (site / "demo" / "index.html").read_text()


def test_equal_names_keep_their_own_folders_and_one_bad_video_stops_no_other(finished):
    library = finished.parent
    twin = stored_by_release("format-1-0.2", library / "more")
    (library / "broken.mp4").write_text("not a film")
    done = publish(library, library / "site", "--draft", status=3)
    assert done.stdout.split() == [str(library / "site" / name) for name in ("demo", "demo-2")]
    assert "broken.mp4" in done.stderr
    assert publish(twin, library / "site", "--draft").stdout.endswith("demo-2\n")
    assert (library / "site" / "index.html").read_text().count("<li data-folder") == 2
    assert [video.name for video in videos_under(library, print)] == ["broken.mp4", "demo.mp4", "demo.mp4"]


@pytest.mark.parametrize("name", ["library/demo.srt", "library/demo.mp4.vidid/site"])
def test_a_file_or_an_index_is_no_place_for_a_site(finished, tmp_path, name):
    before = contents(finished.parent)
    publish(finished, tmp_path / name, status=2)
    assert contents(finished.parent) == before


def test_a_film_that_browsers_cannot_play_is_converted_with_its_chosen_track_and_no_tags(tmp_path):
    sources = ("testsrc=d=1:s=65x49:r=10", "sine=200:d=1", "sine=1000:d=1")
    inputs = [part for source in sources for part in ("-f", "lavfi", "-i", source)]
    flags = ("-map", 0, "-map", 1, "-map", 2, "-c:v", "ffv1", "-c:a", "flac", "-metadata", "location=+48.8+002.3/")
    write_web_film(ffmpeg(*inputs, *flags, tmp_path / "a.mkv"), 2, 1, tmp_path / "b.mp4", Reporter())
    with av.open(tmp_path / "b.mp4") as film:
        assert [stream.codec_context.name for stream in film.streams] == ["h264", "aac"]
        assert "48.8" not in json.dumps(film.metadata)
    sound = np.concatenate(list(read_sound(tmp_path / "b.mp4", 8000)))[:8000]
    assert np.abs(np.fft.rfft(sound, 8000)).argmax() == 1000


@pytest.mark.parametrize(("speech", "is_held"), [([], False), ([(0, 1), (1.5, 4)], True)])
def test_a_standard_script_holds_the_film_only_for_a_line_that_has_no_room(tmp_path, speech, is_held):
    def say(texts, speed):
        return [np.sin(np.arange(round(16_000 / speed)) * 2 * np.pi * 500 / 16_000).astype(np.float32)]

    video = ffmpeg("-f", "lavfi", "-i", "testsrc=d=4:s=64x48:r=10", "-pix_fmt", "yuv420p", tmp_path / "silent.mp4")
    narration = Narration(SimpleNamespace(say=say, rate=16_000, unsayable=lambda text: []), sole_sound=True)
    playback = write_voiced([line(1, 2.2, "Rain.")], Film(video, probe(video), speech), narration, tmp_path, Reporter())
    (played,) = playback.lines
    assert (played.start, played.seconds) == pytest.approx((1, 1), abs=0.05)
    assert (played.hold > 0.5) == (probe(tmp_path / "described.mp4").duration > 4.5) == is_held
    (tmp_path / "clip.mp3").write_bytes(
        base64.b64decode((tmp_path / "voice.js").read_text().split(",")[1].split('"')[0])
    )
    sound = np.concatenate(list(read_sound(tmp_path / "clip.mp3", 8000)))
    assert np.abs(np.fft.rfft(sound, 8000)).argmax() == 500


def test_a_time_of_the_held_film_leads_back_to_its_moment():
    recut = Recut((0, 20), [(5, 2), (5, 1), (10, 3)])
    assert [recut.source_time(time) for time in (4, 6, 7.5, 9, 14, 17)] == [4, 5, 5, 6, 10, 11]
