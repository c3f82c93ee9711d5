"""Writing on screen."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data
from vidid.describe.titles import as_sentence, readings

from vidid.models.registry import DISTILBERT, PP_OCR
from vidid.ocr.blocks import blocks
from vidid.ocr.kinds import classify_text
from vidid.ocr.lines import TextTracker
from vidid.ocr.spacing import respaced
from vidid.picture.sampling import Sample
from vidid.records import Draft, Shot, Speech
from vidid.script.render import render
from vidid.settings import Settings

CREDITS = ["Directed by\nMara Lindqvist", "Producer\nTomas Okafor", "Music by\nIlse Brandvold\nRui Takemura"]


@pytest.fixture(scope="module")
def writing(models):
    """14 s over a drifting photograph: a logo throughout, a title, two subtitles and three cards of credits."""
    tracker, backdrop = TextTracker(models.open(PP_OCR)), Image.fromarray(data.rocket()).resize((900, 600))
    tracker.begin(Shot(1, 0, 14, []))
    shown = [(0, 14, (590, 25), 22, "NOVA TV"), (1.2, 3.5, (320, 160), 34, "TWO WEEKS\nIN PARIS")]
    shown += [(4, 5.5, (320, 325), 20, "Where did you leave it"), (5.5, 7, (320, 325), 20, "I do not remember")]
    shown += [(8 + 2 * k, 10 + 2 * k, (320, 170), 24, card) for k, card in enumerate(CREDITS)]
    for time in np.arange(0.1, 14, 1 / 3).round(3).tolist():
        picture = backdrop.crop((10 * time, 100, 10 * time + 640, 460))
        for start, end, place, size, text in shown:
            if start <= time < end:
                ImageDraw.Draw(picture).text(place, text, "white", anchor="mm", align="center", font_size=size)
        tracker.add(Sample(time, picture, np.asarray(picture.resize((48, 27)), np.int16)))
    return classify_text(blocks(tracker.finish(14)), [Speech(4, 7, None, None, "sound")], [Shot(1, 0, 14, [])])


@pytest.mark.models
def test_each_kind_of_writing_is_found_with_its_time(writing):
    assert [(each.kind, each.text) for each in writing] == [
        ("logo", "NOVA TV"),
        ("title", "TWO WEEKS\nIN PARIS"),
        ("subtitle", "Where did you leave it"),
        ("subtitle", "I do not remember"),
        *(("credits", card) for card in CREDITS),
    ]
    assert (writing[1].start, writing[1].end) == pytest.approx((1.2, 3.5), abs=0.2)


@pytest.mark.models
def test_only_the_title_is_read_and_it_beats_the_picture_to_the_gap(writing):
    drafts = [Draft(2, 1, 4, 1, ["A rocket stands on a launch pad."], [], 0.9), *readings(writing, 14)]
    script = render(drafts, {}, [(1, 3.9), (7.1, 14)], 14, Settings())
    assert [line.text for line in script.lines] == [
        'Text reads: "Two weeks in Paris."',
        "Credits appear. Directed by Mara Lindqvist.",
    ]
    assert [line.text for line in script.omitted] == ["A rocket stands on a launch pad."]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("40 YEARS LATER", "40 years later."),
        ("FBI OFFICE,\nQUANTICO", "FBI office, Quantico."),
        ("[PERSON1] {0} wins!", "(PERSON1) (0) wins!"),
    ],
)
def test_writing_is_worded_for_a_voice_and_never_as_a_blank(written, said):
    assert as_sentence(written) == said


@pytest.mark.models
def test_capitals_that_were_run_together_are_parted_and_names_are_not(models):
    texts = ["THENETHERLANDSFILMFUND", "TON ROOSENDAAL", "JAN MORGENSTERN", "THEODORE"]
    assert [respaced(each, models.open(DISTILBERT).knows) for each in texts] == [
        "THE NETHERLANDS FILM FUND",
        *texts[1:],
    ]
