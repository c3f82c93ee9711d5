"""`vidid review FOLDER`, in a real browser."""

import io
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from conftest import run, stored_by_release
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from starlette.testclient import TestClient

import vidid as api
from vidid.errors import InputError
from vidid.media.container import probe
from vidid.models.loader import Models
from vidid.records import Hit, Source
from vidid.review.archive.bin import Bin, Pick
from vidid.review.archive.server import Archive
from vidid.review.suggestions import NamedChat

PATIENCE_SECONDS = 300
MOST_TABS = 60
MARKUP = "<b>reel"


@contextmanager
def serving(folder):
    command = [sys.executable, "-m", "vidid", "review", folder, "--no-open", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def asking(folder):
    """The same app, in this process."""
    with TemporaryDirectory() as scratch:
        yield TestClient(Archive(folder, None, Path(scratch), Models(), NamedChat()).app)


class Keyboard:
    """It presses keys, and reads the page. It never clicks, nor sets the focus."""

    def __init__(self, browser):
        self.browser = browser

    def read(self, expression):
        return self.browser.execute_script(f"return {expression}")

    def wait(self, expression):
        WebDriverWait(self.browser, PATIENCE_SECONDS, 0.05).until(lambda _: self.read(expression), expression)

    def hear(self, where, words):
        self.wait(f"document.getElementById('{where}')?.textContent.includes({words!r})")

    def type(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def tab_to(self, words):
        """The next control whose name begins so."""
        for _ in range(MOST_TABS):
            self.type(Keys.TAB)
            name = "(document.activeElement.labels?.[0] ?? document.activeElement).textContent.trim()"
            if self.read(f"document.activeElement != document.body && {name}.startsWith({words!r})"):
                return
        pytest.fail(f"the Tab key does not reach {words}")

    def press(self, words):
        self.tab_to(words)
        self.type(Keys.ENTER)

    def assert_accessible(self):
        if not self.read("'axe' in window"):
            self.browser.execute_script((resources.files("axe_core_python") / "axe.min.js").read_text("utf-8"))
        self.browser.set_script_timeout(PATIENCE_SECONDS)
        results = self.browser.execute_async_script("axe.run({preload: false}).then(arguments[0])")
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in results["violations"]] == []


@pytest.mark.models
def test_the_keyboard_alone_goes_from_a_query_to_a_bin_to_an_edl(browser, tmp_path):
    if browser.name == "firefox":
        pytest.skip("only Chromium can be told where to download")
    archive = tmp_path / "archive"
    video = stored_by_release("format-1-0.2", archive / MARKUP)
    copy = stored_by_release("format-1-0.2", archive / "spare")
    (archive / "broken.mp4").write_text("not a film")
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    keys = Keyboard(browser)
    with serving(archive) as address:
        browser.get(address)
        keys.hear("outcome", "3 items")
        shown = keys.read("document.querySelector('.cards').textContent")
        assert all(words in shown for words in (f"{MARKUP}/demo.mp4", "2 of 3 lines approved", "Unreadable"))
        keys.assert_accessible()

        keys.press("Search")
        keys.wait("document.activeElement.id == 'query'")
        keys.type('"fed the cat"', Keys.ENTER)
        keys.hear("outcome", "1 hit")
        keys.press("Play demo.mp4 at 0:09")
        keys.wait("(film => film?.paused && film.currentTime >= 10.4)(document.querySelector('video'))")
        assert keys.read("document.querySelector('video').played.start(0)") == pytest.approx(8.7, abs=0.1)
        keys.press("Add to the bin")
        keys.hear("message", "The bin has 1 hit")
        keys.tab_to("What is seen")
        keys.type('"time to go"', Keys.ENTER)
        keys.hear("hits", "0:18")
        keys.press("Add to the bin")
        keys.hear("message", "The bin has 2 hits")
        keys.assert_accessible()

        keys.press("Close the player")
        keys.wait("!document.querySelector('video')")
        keys.press("Down demo.mp4 at 0:09")
        keys.hear("message", "to place 2")
        keys.press("Empty the bin")
        keys.hear("message", "The bin has 0 hits")
        keys.press("Put back")
        keys.hear("message", "The bin has 2 hits")
        keys.press("Go to the bin")
        keys.tab_to("Export as")
        keys.press("Export")
        edl = tmp_path / "bin.edl"
        WebDriverWait(browser, PATIENCE_SECONDS, 0.05).until(lambda _: edl.exists() and edl.read_text())
        assert [line.split()[4:] for line in edl.read_text().splitlines() if line[:1].isdigit()] == [
            ["00:00:18:10", "00:00:19:20", "00:00:00:00", "00:00:01:10"],
            ["00:00:09:05", "00:00:10:10", "00:00:01:10", "00:00:02:15"],
        ]

        keys.press("People who recur")
        keys.hear("outcome", "2 groups")
        keys.assert_accessible()
        keys.tab_to("Name those ticked")
        keys.type(Keys.TAB, Keys.TAB, Keys.SPACE, Keys.TAB, "Grace", Keys.ENTER)
        keys.hear("message", "Grace is named in 1 item")
        assert [api.open_index(film).people[1].name for film in (video, copy)] == ["Grace", None]

        keys.press("Items")
        keys.hear("outcome", "3 items")
        keys.press("Open in the editor")
        keys.wait("document.querySelector('video')?.duration == 24 && document.body.textContent.includes('Grace')")
        keys.press("All videos")
        keys.hear("bin", "2 hits")


def test_the_bin_outlasts_the_server_and_follows_a_moved_file(tmp_path):
    video = stored_by_release("format-1", tmp_path / "archive" / "old")
    with asking(tmp_path / "archive") as server:
        (item,) = server.post("/items", json={}).json()["rows"]
        hit = {"start": 10, "end": 11, "score": 1, "why": [], "thumbnail": None, "doubtful": False}
        server.post("/bin/add", json=hit | {"key": item["key"]}).raise_for_status()
        assert "not a date" in server.post("/search", json={"since": "June"}).text
        assert server.get(f"/item/{item['key']}/edits.json").status_code == 404
        preview = tmp_path / "preview.mp4"
        preview.write_bytes(server.get(f"/item/{item['key']}/preview?start=22&length=5").content)
        assert probe(preview).duration == pytest.approx(2, abs=0.1)
    video.parent.rename(video.parent.with_name("new"))
    archive = shutil.move(tmp_path / "archive", tmp_path / "renamed")
    refusal = run(
        "captions",
        archive / "new" / "demo.mp4",
        "--format",
        "srt",
        "-o",
        archive / "bin.vidid.json",
        "--overwrite",
        status=2,
    )
    assert "your bin" in refusal.stderr
    with asking(archive) as server:
        assert (archive / "new" / "demo.mp4").as_uri() in server.get("/bin.m3u").text
        clips = zipfile.ZipFile(io.BytesIO(server.get("/bin.zip").content))
        assert sorted(clips.namelist()) == ["bin/001-demo-00.00.10.000.mp4", "bin/hits.csv", "bin/hits.html"]
        shutil.rmtree(archive / "new")
        assert [pick["online"] for pick in server.get("/bin").json()["picks"]] == [False]
        assert "00:00:10:00 00:00:11:00" in server.get("/bin.edl").text


def test_a_damaged_bin_is_never_replaced(tmp_path):
    picked = Bin(tmp_path)
    picked.path.write_text('{"picks": [')
    with pytest.raises(InputError, match="It holds your bin"):
        picked.add(Pick(Hit("/a.mp4", "", 0, 1, 1, []), Source("/a.mp4", 9, 25, None, "")))
    assert picked.path.read_text() == '{"picks": ['
