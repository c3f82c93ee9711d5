"""The report, in headless Chromium."""

from importlib import resources

import pytest
from conftest import run
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

pytestmark = pytest.mark.models
MARKUP = "<img src=x onerror=document.title=1></script>"


def test_the_page_is_accessible_seeks_searches_and_keeps_markup_as_text(browser, demo):
    video = demo.with_name("<b>#1 & %41?.mp4")
    demo.rename(video)
    demo.with_name("demo.mp4.vidid").rename(f"{video}.vidid")
    cues = video.with_name(f"{video.name}.vidid") / "work" / "cues.jsonl"
    cues.write_text(cues.read_text().replace("Ready when you are.", MARKUP))
    run("people", "name", video, "PERSON1", MARKUP)
    page = run("report", video, "-o", video.with_name("page.html")).stdout.strip()
    browser.get(video.with_name("page.html").as_uri())
    assert page.endswith("page.html")

    def one(selector):
        return browser.find_element("css selector", selector)

    def wait_for(expression):
        WebDriverWait(browser, 20, 0.05).until(lambda _: browser.execute_script(f"return {expression}"))

    assert (one("h1").text, one(".who b").text, one("#subtitles + ol span").text) == (video.name, MARKUP, MARKUP)
    assert browser.title.startswith(video.name)
    assert one("mark").text == "the cat"
    wait_for("document.querySelector('video').duration == 24")

    one("#script + ol button").click()
    wait_for("document.getElementById('spoken').textContent.includes('<img src=x')")
    one(".bar button").send_keys(Keys.ARROW_RIGHT)
    browser.switch_to.active_element.send_keys(Keys.ENTER)
    wait_for("Math.round(document.querySelector('video').currentTime) == 14")

    browser.execute_script((resources.files("axe_core_python") / "axe.min.js").read_text("utf-8"))
    for scheme in ("light", "dark"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        results = browser.execute_async_script("axe.run({preload: false}).then(arguments[0])")
        assert len(results["passes"]) > 15
        assert [each["id"] for each in results["violations"]] == []

    one("#search").send_keys("FED cat")
    shown = [row.text for row in browser.find_elements("css selector", "[data-searched]") if row.is_displayed()]
    assert (shown, one("#found").text) == (["00:09.2\nHas anyone fed the cat?"], "1 found")
