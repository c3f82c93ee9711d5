"""`vidid review`, in a real browser, on the released index of the demo."""

import io
import subprocess
import sys
from contextlib import contextmanager
from importlib import resources
from urllib.parse import urlsplit

import av
import mock_server
import pytest
import requests
from conftest import DEMO, ffmpeg, jsonl, new_browser, run, stored_by_release, with_drafts
from msgspec.structs import replace
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import vidid as api
from vidid.records import Event, Utterance
from vidid.review.media import Work, browsers_play, make_proxy
from vidid.speech.captions import spread
from vidid.store import layout

pytestmark = pytest.mark.models
MARKUP = "<b>Ana</b>"
SLOW_SAVES = """
const real = fetch;
window.fetch = async (path, options) => {
  if (path == "edit" && window.isSlow) await new Promise((go) => setTimeout(go, 1000));
  return real(path, options);
};"""


@pytest.fixture(scope="module")
def browser():
    yield from new_browser()


@pytest.fixture
def video(tmp_path):
    return with_drafts(stored_by_release("format-1-0.2", tmp_path))


@contextmanager
def serving(video, *flags):
    command = [sys.executable, "-m", "vidid", "review", video, "--no-open", "--quiet", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        browser.set_window_size(1280, 900)
        browser.get(address)
        self.wait("document.querySelector('video')?.duration == 24")
        browser.execute_script(SLOW_SAVES)

    def __call__(self, selector):
        return self.browser.find_element("css selector", selector)

    def wait(self, expression):
        WebDriverWait(self.browser, 90, 0.05).until(lambda _: self.browser.execute_script(f"return {expression}"))

    def says(self, words, where="status"):
        self.wait(f"document.getElementById('{where}')?.textContent.includes({words!r})")

    def settle(self):
        self.wait("document.getElementById('saving').textContent != 'Saving…'")

    @contextmanager
    def slowly(self):
        """Each save that is made meanwhile takes a second longer."""
        self.browser.execute_script("window.isSlow = true")
        yield
        self.settle()
        self.browser.execute_script("window.isSlow = false")

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def type(self, selector, *keys):
        self(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, *keys)

    def choose(self, words):
        self.browser.find_element("xpath", f"//ol/li[contains(., '{words}')]").click()

    def seek(self, time):
        self.browser.execute_script(f"document.querySelector('video').currentTime = {time}")

    def violations(self):
        if not self.browser.execute_script("return Boolean(window.axe)"):
            self.browser.execute_script((resources.files("axe_core_python") / "axe.min.js").read_text("utf-8"))
        results = self.browser.execute_async_script("axe.run({preload: false}).then(arguments[0])")
        return [(each["id"], each["nodes"][0]["html"]) for each in results["violations"]]


def changes(index, before):
    """The texts that have gone from the script since, or been retimed, and those that have come."""
    now = index.script
    return [line.text for line in before if line not in now], [line.text for line in now if line not in before]


def test_quick_hands_and_slow_saves_change_only_the_lines_that_were_meant(browser, video):
    index = api.open_index(video)
    with serving(video) as address:
        page = Page(browser, address)
        before = index.script
        page.choose("Eileen waves")
        with page.slowly():
            page.press("x", Keys.DOWN, "x")
        page.choose("Night falls")
        with page.slowly():
            ActionChains(browser).double_click(page("#delete")).perform()
        assert changes(index, before) == (["Eileen waves.", "She smiles.", "Night falls."], [])

        before = index.script
        page.choose("A cat stares")
        page.type("#text", f"{MARKUP} purrs.")
        with page.slowly():
            page("#undo").click()
            page.choose("salutes")
        assert changes(index, before) == (["A cat stares."], [f"{MARKUP} purrs.", "Night falls."])
        page("#text").send_keys(Keys.CONTROL, "z")
        page.says("Undid: Reworded the line at 0:11.0")

        before = index.script
        page.seek(2)
        page("#add").click()
        page.says("0 words, and room for 11", "fit")
        with page.slowly():
            page.press("Dawn.")
            ActionChains(browser).double_click(page("#save")).perform()
            page("#text").send_keys(Keys.BACKSPACE, " breaks.", Keys.ENTER)
        assert changes(index, before) == ([], ["Dawn breaks."])

        before = index.script
        for box, typed, refusal in [("start", "", "as a time"), ("end", "9999", "0:24.0"), ("start", "0:06", "0:06.0")]:
            page.type(f"#{box}", typed)
            page.says(refusal, "findings")
            page.press(Keys.ENTER)
            page.says(refusal, "trouble")
            page.press(Keys.ESCAPE)
        page("[data-part=people]").click()
        page.press("x")
        page.says("works in the script pane")
        page("[data-part=script]").click()
        page.choose("Far 9")
        page.press("x")
        page.says("Deleted the line at 0:09.0")
        assert (index.script, [line.time for line in index.omitted]) == (before, [18])

        dawn = before[0]
        bar = page(f"#bar-{dawn.id}")
        second = page("#timeline").size["width"] / 24
        ActionChains(browser).drag_and_drop_by_offset(bar, round(second), 0).perform()
        page.says("Retimed the line at 0:03.0")
        ActionChains(browser).drag_and_drop_by_offset(page(f"#bar-{dawn.id} i:last-child"), round(second), 0).perform()
        page.settle()
        assert (index.script[0].start, index.script[0].end) == pytest.approx((3, dawn.end + 2), abs=0.05)
        assert index.script[1:] == before[1:]


def test_typed_words_the_place_and_undo_outlast_a_restart_and_each_tab_has_its_own(browser, video, tmp_path):
    index = api.open_index(video)
    (tmp_path / "mine.txt").write_text("".join(f"00:00:02.000 - 00:00:03.000  {x}.\n" for x in ("One", "Two")))
    run("script", "import", video, tmp_path / "mine.txt")
    with serving(video) as address:
        page = Page(browser, address)
        page.choose("Two.")
        page.type("#text", "Second.", Keys.ENTER)
        page.says("Reworded")
        first_tab = browser.current_window_handle
        browser.switch_to.new_window()
        other = Page(browser, address)
        other.press("z")
        other.says("nothing to undo", "trouble")
        other.type("#text", "First.", Keys.ENTER)
        other.says("Reworded")
        browser.close()
        browser.switch_to.window(first_tab)
        page.says("First.", "lines")
        page.type("#text", "Unsaved.")
    page.says("has stopped", "trouble")

    with serving(video) as again:
        page = Page(browser, address)
        assert (again, page("#text").get_property("value")) == (address, "Unsaved.")
        page.wait("Math.round(document.querySelector('video').currentTime) == 2")
        page("#undo").click()
        page.says("Undid")
        assert [line.text for line in index.script] == ["First.", "Two."]
        page("[data-part=deliver]").click()
        page("#narrate button").click()
        page.says("is ready")
        assert [line.text for line in index.script] == ["First.", "Unsaved."]
        with av.open(io.BytesIO(requests.get(f"{address}export/described").content)) as film:
            assert "Audio description" in film.streams.audio[-1].metadata.values()
        assert page("#narrated").is_displayed()
        page("#undo").click()
        page.says("Narrate it again", "stale")
        page.settle()
        assert requests.get(f"{address}export/described").status_code == 400
        assert "Two." in requests.get(f"{address}export/script.srt").text


def test_the_cast_is_put_right_while_saves_are_slow_and_axe_finds_nothing(browser, video):
    index = api.open_index(video)
    with serving(video) as address:
        page = Page(browser, address)
        page.press("c")
        page.says("Approved the line at 0:01.5")
        page("[data-part=people]").click()
        page("#track-3").click()
        with page.slowly():
            page.type("#name-PERSON1", MARKUP, Keys.TAB)
            page.type("#name-PERSON2", "Bo", Keys.ENTER)
        assert [person.name for person in index.people] == [MARKUP, "Bo"]
        page("#to-PERSON2").send_keys(Keys.ENTER)
        page.says("Gave 1 track to PERSON2")
        assert {"Eileen waves.", "Bo returns."} <= {line.text for line in index.script}
        page("#ignore-PERSON2").click()
        page.wait("document.getElementById('all-ignored')")
        page("[aria-label='Tracks of Ignored']").send_keys(" ")
        page("#to-PERSON1").click()
        page.says("Gave 1 track to PERSON1")
        assert [track.person for track in index.tracks] == ["PERSON1", "PERSON1", None]

        for part in ("people", "transcript", "search", "deliver", "keys", "script"):
            page(f"[data-part={part}]").click()
            assert page.violations() == []
        page("#follow").click()
        page.says(f"{MARKUP} waves.", "lines")
        browser.set_window_size(640, 500)
        browser.execute_script("document.getElementById('lines').scrollIntoView()")
        for selector in ("video", "#status", "#timeline"):
            box = f"document.querySelector('{selector}').getBoundingClientRect()"
            page.wait(f"{box}.top >= 0 && {box}.bottom <= innerHeight")


def test_an_event_is_taken_as_a_line_and_a_chat_describer_writes_and_shortens_one(browser, video):
    index = api.open_index(video)
    event = Event(1, 9, 10, "A rocket lifts off.", "A rocket lifts off.", [], "action", 3, False, 0.9)
    for file in (layout.OBSERVED, layout.EVENTS):
        (index.path / file.name).write_bytes(file.encode([event]))
    (index.path / layout.OMITTED.name).write_text("")
    (index.path / layout.RESERVE.name).write_text("")

    def answer(body):
        return {"line": "[PERSON1] grins widely." if mock_server.pictures_of(body) else "Eileen grins."}

    with mock_server.MockServer(answer) as chat, serving(video, "--describer", chat.url) as address:
        page = Page(browser, address)
        page.says("rocket", "untold")
        page.press("t")
        page.says("rocket")
        page.press("f")
        page.says("The best room is at")
        page.press(Keys.ENTER)
        page.says("Added the line")
        page.seek(16.5)
        page.press(Keys.ESCAPE, "v")
        page.says("suggests: Eileen grins widely.")
        page("#shorten").click()
        page.says("suggests: Eileen grins.")
        page.press(Keys.ENTER)
        page.says("Added the line at 0:16.5")
        page.press(Keys.ESCAPE, "h")
        page.says("Speaking")
        page.says("Narration will speak it", "fit")
    assert [line.template for line in index.script if line.origin == "user"] == [event.text, "[PERSON1] grins."]
    assert not [found for found in index.findings() if found.rule in ("overlap", "over-dialogue", "untold")]


def test_what_the_page_says_will_be_spoken_is_what_narration_speaks(released, tmp_path):
    texts = ["Rain falls.", "1,234,567 incomprehensibilities, 7,654,321 internationalisations.", "A b c d e f.", "Go."]
    rows = (f"00:00:0{2 * k + 2}.000 - 00:00:0{2 * k + 3}.500  {text}\n" for k, text in enumerate(texts))
    (tmp_path / "mine.txt").write_text("".join(rows))
    run("script", "import", released, tmp_path / "mine.txt")
    with serving(released) as address:
        trials = [{"line": row["id"], "wanted": row} for row in requests.get(f"{address}state").json()["lines"]]
        requests.post(f"{address}say", json=trials[0])  # which fetches the voice, if need be
        foretold = [requests.post(f"{address}fit", json=trial).json() for trial in trials]
    left_out = run("narrate", released, "--voice-only", "-o", tmp_path / "voice.wav").stderr
    assert foretold == [text not in " ".join(left_out.split()) for text in texts]
    assert foretold[:2] == [True, False]


def test_doubtful_words_are_stepped_through_until_the_captions_are_checked(browser, tmp_path):
    video = stored_by_release("format-1-0.2", tmp_path)
    index = api.open_index(video)
    heard = [(8, "🙂 The kat sat.", "kat"), (12, "It is sure.", ""), (16, "It purrs.", "purrs.")]
    transcript = []
    for start, text, doubtful in heard:
        words = [replace(x, confidence=0.3 if x.text == doubtful else 0.9) for x in spread(text, start, start + 2)]
        transcript.append(Utterance(start, start + 2, text, "SPEAKER1", None, "model", 0.7, words))
    for file, records in ((layout.HEARD, transcript), (layout.TRANSCRIPT, transcript), (layout.CUES, [])):
        (index.path / file.name).write_bytes(file.encode(records))
    with serving(video) as address:
        page = Page(browser, address)
        page.press("w")
        page.says("Doubtful: kat")
        assert [mark.text for mark in browser.find_elements("css selector", "#utterances mark")] == ["kat", "purrs."]
        page.press("cat", Keys.ENTER)
        page.says("Corrected")
        assert (page("#next-word").text, index.caption_state) == ("Next of 1 doubtful words", "model")
        page("#next-word").click()
        page.says("Doubtful: purrs.")
        page("#confirm").click()
        page.says("Confirmed")
        Select(page("#speaker")).select_by_value("new")
        page.says("Given to a new speaker")
        page("[data-part=search]").click()
        page.type("#query", "cat", Keys.ENTER)
        page.says("found")
        assert "cat" in page("#hits").text
        assert "🙂 The cat sat." in requests.get(f"{address}export/captions.vtt").content.decode()
    assert jsonl(run("audit", video, "--json").stdout)[0]["captions"] == "checked"


def test_the_server_answers_only_its_own_page_and_serves_only_its_film(released):
    with serving(released) as address:
        assert urlsplit(address).hostname == "127.0.0.1"
        part = requests.get(f"{address}film", headers={"Range": "bytes=4-7"})
        assert (part.status_code, part.content) == (206, b"ftyp")
        refused = [
            requests.get(f"{address[:-2]}/state"),
            requests.get(f"{address}state", headers={"Host": "example.org"}),
            requests.post(f"{address}edit", headers={"Origin": "http://example.org"}),
            requests.get(f"{address}edits.json"),
            requests.get(f"{address}portraits/%2e%2e/%2e%2e/demo.srt"),
            requests.post(f"{address}edit", data="{"),
        ]
        assert [each.status_code for each in refused] == [403, 403, 403, 404, 404, 400]


def test_a_film_that_browsers_cannot_play_gets_a_proxy_with_progress(tmp_path):
    film, work = ffmpeg("-f", "lavfi", "-i", "testsrc=d=2:s=66x50", "-c:v", "prores", tmp_path / "a.mov"), Work()
    assert (browsers_play(film), browsers_play(make_proxy(film, None, 2, tmp_path / "b.mp4", work))) == (False, True)
    assert work.share > 0.8


def test_the_sound_track_that_was_chosen_is_the_one_that_plays(tmp_path):
    sounds = ("-f", "lavfi", "-i", "sine", "-f", "lavfi", "-i", "sine,volume=4", "-map", 0, "-map", 1, "-map", 2)
    film = ffmpeg("-i", DEMO, *sounds, "-t", 2, "-c:v", "copy", tmp_path / "two.mp4")
    assert (browsers_play(film), browsers_play(film, 2)) == (True, False)
    with av.open(make_proxy(film, 2, 2, tmp_path / "proxy.mp4", Work())) as proxy:
        assert max(abs(frame.to_ndarray()).max() for frame in proxy.decode(audio=0)) > 0.2
