"""`vidid audit` on a small library, and what `check`, `search` and the review page make of the same index."""

import csv
import json
from importlib import resources

import pytest
from conftest import DEMO, contents, jsonl, run, stored_by_release
from selenium.webdriver.common.keys import Keys
from test_review import Page, serving

import vidid as api
from vidid.auditing import exports
from vidid.auditing.rows import Row
from vidid.models.loader import Models
from vidid.records import Chapter, ScreenText
from vidid.store import layout

NAME = "Ana <i>Ruiz"


def store(video, file, records):
    (api.open_index(video).path / file.name).write_bytes(file.encode(records))


@pytest.fixture
def captioned(tmp_path):
    """The demo's stored index, given a name caption that is too long for the pauses near it."""
    video = stored_by_release("format-1-0.2", tmp_path / "library" / "talks")
    text = f"{NAME}\n" + "Deputy Director of Flight Operations and " * 6 + "Training."
    store(video, layout.TEXT, [ScreenText(9.5, 11, text, (0.1, 0.7, 0.5, 0.8), 1.0, "title", "name")])
    return video


@pytest.fixture
def library(captioned):
    folder = captioned.parents[1]
    (folder / "<b>new.mp4").write_bytes(DEMO.read_bytes() + bytes(8))  # a plain copy would get the other's index
    (folder / "broken.mp4").write_text("not a film")
    return folder


def audit(*arguments, status=0):
    return jsonl(run("audit", *arguments, "--json", status=status).stdout)


def test_every_video_has_one_row_and_nothing_is_indexed_or_changed(library, captioned, monkeypatch):
    monkeypatch.setattr(Models, "open", lambda *arguments: pytest.fail("a model was opened"))
    before = contents(library)
    new, broken, talk = audit(library, captioned, f"{captioned}.vidid", status=3)
    assert contents(library) == before
    assert (new["status"], new["duration"], new["needs"], new["captions"]) == ("not indexed", 24, None, None)
    assert (broken["status"], broken["needs"]) == ("unreadable", None)
    assert broken["notes"][0].startswith("Not a video")
    wanted = {"video": str(captioned), "duration": 24, "language": "en", "captions": "subtitles", "needs": "extended"}
    assert talk | wanted | {"lines": 3, "approved": 2, "errors": 1} == talk
    (reason,) = (reason for reason in talk["reasons"] if not reason["fits"])
    assert (reason["start"], reason["end"], reason["told"]) == (9.5, 11, False)
    table = run("audit", library, status=3)
    assert f'0:09 The name caption "{NAME}' in table.stdout
    assert "3 videos: 1 extended, 1 not indexed, 1 unreadable" in table.stderr


def test_a_video_that_is_gone_replaced_or_half_indexed_says_so(captioned):
    manifest = api.open_index(captioned).path / "manifest.json"
    captioned.unlink()
    (gone,) = audit(captioned.parent)
    assert (gone["needs"], "is not there" in gone["notes"][-1]) == ("extended", True)
    stored = json.loads(manifest.read_text())
    del stored["stages"]["picture"]
    manifest.write_text(json.dumps(stored))
    assert [(row["status"], row["needs"]) for row in audit(captioned)] == [("unfinished", None)]
    captioned.write_bytes(DEMO.read_bytes() + bytes(8))
    assert [(row["status"], row["needs"]) for row in audit(captioned)] == [("not indexed", None)]
    manifest.write_text("{")
    assert "is damaged" in audit(captioned, status=3)[0]["notes"][0]


def test_an_index_of_a_release_is_judged_with_a_note_to_upgrade(released):
    (row,) = audit(released)
    assert row["needs"] != "none"
    assert "--upgrade" in row["notes"][0]


def test_wrong_paths_and_outputs_are_refused(tmp_path):
    assert "no videos" in run("audit", tmp_path, status=3).stderr
    assert audit(tmp_path / "absent.mp4", status=3)[0]["notes"] == ["No such file"]
    assert ".csv or .html" in run("audit", DEMO, "-o", tmp_path / "a.pdf", status=2).stderr
    (tmp_path / "mine.csv").write_text("mine")
    run("audit", DEMO, "-o", tmp_path / "mine.csv", status=2)
    assert (tmp_path / "mine.csv").read_text() == "mine"


def test_the_spreadsheet_has_the_rows_and_no_formula(library, tmp_path):
    run("audit", library, "-o", tmp_path / "audit.csv", status=3)
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["status"], row["needs"], row["approved"]) for row in rows] == [
        ("not indexed", "", ""),
        ("unreadable", "", ""),
        ("indexed", "extended", "2"),
    ]
    assert NAME in rows[2]["reasons"]
    assert ",'=1+1" in exports.csv([Row(video="a", status="unreadable", notes=["=1+1"])])


def test_the_page_is_accessible_and_keeps_names_as_text(library, tmp_path, browser):
    run("audit", library, "-o", tmp_path / "audit.html", status=3)
    browser.get((tmp_path / "audit.html").as_uri())
    browser.find_element("css selector", "summary").click()
    text = browser.find_element("css selector", "main").text
    assert all(words in text for words in ("<b>new.mp4", NAME, "1 video needs audio", "2 videos could not be judged"))
    browser.execute_script((resources.files("axe_core_python") / "axe.min.js").read_text("utf-8"))
    results = browser.execute_async_script("axe.run({preload: false}).then(arguments[0])")
    assert len(results["passes"]) > 15
    assert [violation["id"] for violation in results["violations"]] == []


def test_check_fails_a_script_of_the_user_s_until_it_has_the_name(captioned, tmp_path):
    script = tmp_path / "mine.srt"
    for text, status in (("A cat stares.", 1), ("I am Ana Ruiz.", 0)):
        script.write_text(f"1\n00:00:12,000 --> 00:00:14,000\n{text}\n")
        assert ("untold" in run("check", script, "--video", captioned, status=status).stdout) == bool(status)


@pytest.mark.models
def test_a_chapter_is_a_hit(captioned):
    store(captioned, layout.CHAPTERS, [Chapter(0, 12, "Crew"), Chapter(12, 24, "Orbital mechanics")])
    (hit,) = jsonl(run("search", "mechanics", captioned, "--kind", "chapter", "--json").stdout)
    assert (hit["start"], hit["why"]) == (12, [{"source": "chapter", "text": "Orbital mechanics"}])


@pytest.mark.models
def test_the_review_page_lists_what_is_untold_until_a_line_tells_it(browser, captioned):
    with serving(captioned) as address:
        page = Page(browser, address)
        page.says(NAME, "untold")
        page.choose(NAME)
        page.wait("Math.abs(document.querySelector('video').currentTime - 9.5) < 0.1")
        page.press("a")
        page.wait("document.activeElement.id == 'text' && !document.activeElement.value")
        page.press(f"{NAME}.", Keys.ENTER)
        page.says("Added the line")
        page.wait(f"!document.getElementById('untold').textContent.includes({NAME!r})")


@pytest.mark.models
def test_a_new_script_is_followed_by_the_audit_s_advice(demo):
    store(demo, layout.TEXT, [ScreenText(9.5, 11, "A long title " * 15, (0.1, 0.1, 0.9, 0.3), 1.0, "title", "card")])
    (result,) = jsonl(run("index", demo, "--wpm", 170, "--json").stdout)
    assert "no room for 1 moment that needs description, at 10 s. --extended" in result["warnings"][-1]
    assert api.open_index(demo).chapters == []
