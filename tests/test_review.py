"""`vidid review`, in a real browser, on the released index of the demo."""

import io
import subprocess
import sys
from contextlib import contextmanager
from importlib import resources
from urllib.parse import urlsplit

import av
import openpyxl
import pytest
import requests
from conftest import ffmpeg, jsonl, run, stored_by_release
from msgspec.structs import replace
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import vidid as api
from vidid.records import Utterance
from vidid.review.media import Work, browsers_play, make_proxy
from vidid.speech.captions import spread
from vidid.store import layout

pytestmark = pytest.mark.models
MARKUP = "<b>Ana</b>"


@contextmanager
def serving(video):
    command = [sys.executable, "-m", "vidid", "review", video, "--no-open", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


class Page:
    def __init__(self, browser, address):
        self.browser = browser
        browser.get(address)
        self.wait("document.querySelector('#lines li') && document.querySelector('video').duration == 24")

    def __call__(self, selector):
        return self.browser.find_element("css selector", selector)

    def wait(self, expression):
        WebDriverWait(self.browser, 60, 0.05).until(lambda _: self.browser.execute_script(f"return {expression}"))

    def do(self, act, said, where="status"):
        self.browser.execute_script(f"document.getElementById('{where}').textContent = ''")
        act()
        self.wait(f"document.getElementById('{where}').textContent.includes({said!r})")

    def type(self, selector, text, said, where="status"):
        self(selector).send_keys(Keys.CONTROL, "a")
        self.do(lambda: self(selector).send_keys(text, Keys.ENTER), said, where)

    def press(self, key, said):
        self.do(lambda: self("#undo").send_keys(key), said)

    def seek(self, time):
        self.browser.execute_script(f"document.querySelector('video').currentTime = {time}")


def test_a_script_is_finished_from_the_keyboard_and_is_there_after_a_restart(browser, demo):
    index = api.open_index(demo)
    with serving(demo) as address:
        page = Page(browser, address)
        page.type("#text", "We see a flag.", "Line saved")
        assert "filming" in page("#findings").text
        page.type("#text", f"{MARKUP} waves.", "Line saved")
        page.seek(23)
        page("#undo").send_keys("a")
        page.wait("document.activeElement.id == 'text' && !document.activeElement.value")
        page.type("#text", "Dark.", "Line saved")
        page.seek(23.2)
        page.press("m", "Line saved")
        page.press("h", "Speaking")
        page.press("x", "Line deleted")
        page.press("z", "Undone")
        page.press("z", "Undone")
        page.press("y", "Redone")
        page.press("u", ":")
        page.press("c", "Approved")
        counted = page("#next-unchecked").text

        page("[data-part=transcript]").click()
        page.type("#said", "Ready now.", "Corrected")
        page.do(lambda: Select(page("#speaker")).select_by_value("new"), "Given to")
        page("[data-part=search]").click()
        page.type("#query", "cat", "1 found")
        page("[data-part=script]").click()
        page("#text").send_keys(" Unsaved")
    page.wait("document.getElementById('trouble').textContent.includes('has stopped')")
    assert page("#text").get_property("value").endswith(" Unsaved")

    with serving(demo) as address:
        browser.switch_to.new_window()
        page = Page(browser, address)
        assert (f"{MARKUP} waves." in page("#lines").text, page("#next-unchecked").text) == (True, counted)
        sheet = openpyxl.load_workbook(io.BytesIO(requests.get(f"{address}export/script.xlsx").content)).active
        assert (sheet["E2"].value, sheet.cell(sheet.max_row, 9).value) == (f"{MARKUP} waves.", 23.2)
        assert "Ready now." in requests.get(f"{address}export/transcript.txt").text
    assert index.transcript[0].text == "Ready now."


def test_people_are_corrected_another_s_change_is_never_overwritten_and_axe_finds_nothing(browser, released):
    with serving(released) as address:
        page = Page(browser, address)
        browser.execute_script((resources.files("axe_core_python") / "axe.min.js").read_text("utf-8"))
        for part in ("script", "transcript", "search", "deliver", "keys", "people"):
            page(f"[data-part={part}]").click()
            results = browser.execute_async_script("axe.run({preload: false}).then(arguments[0])")
            assert [(each["id"], each["nodes"][0]["html"]) for each in results["violations"]] == []
        page.type("#name-PERSON1", MARKUP, f"PERSON1 is {MARKUP}")
        assert MARKUP in page("#lines").get_property("textContent")
        page.type("#label-PERSON2", "the officer", "is the officer")
        page("#tracks-PERSON1").click()
        page.wait("document.querySelector('details input')")
        page("details input").click()
        page.do(page("#split-PERSON1").click, "now PERSON4")
        page.do(page("#merge-PERSON4").click, "merged into PERSON1")
        page.do(page("#ignore-PERSON2").click, "is ignored")

        version = requests.get(f"{address}status").json()["version"]
        page.do(lambda: run("people", "name", released, "PERSON1", "Bea"), "changed elsewhere")
        stale = requests.post(
            f"{address}edit", json={"version": version, "verb": "name", "who": "PERSON1", "text": "Cy"}
        )
        assert (stale.status_code, page("#name-PERSON1").get_property("value")) == (409, "Bea")

        browser.set_window_size(640, 400)
        browser.execute_script("scrollTo(0, document.body.scrollHeight)")
        page.wait(
            "(box => box.top >= 0 && box.bottom < innerHeight)(document.querySelector('video').getBoundingClientRect())"
        )
        page("[data-part=deliver]").send_keys(Keys.ENTER)
        page.do(lambda: page("#narrate button").send_keys(Keys.ENTER), "is ready")
        with av.open(io.BytesIO(requests.get(f"{address}export/described").content)) as film:
            assert "Audio description" in film.streams.audio[-1].metadata.values()
    assert [each.name for each in api.open_index(released).people] == ["Bea"]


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
        page.press("w", "Doubtful: kat")
        assert [mark.text for mark in browser.find_elements("css selector", "#utterances mark")] == ["kat", "purrs."]
        page.do(lambda: browser.switch_to.active_element.send_keys("cat", Keys.ENTER), "Corrected")
        assert (page("#next-word").text, index.caption_state) == ("Next of 1 doubtful words", "model")
        page.do(page("#next-word").click, "Doubtful: purrs.")
        page.do(page("#confirm").click, "Confirmed")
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
