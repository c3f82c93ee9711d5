"""Writing on screen."""

from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage import data

from vidid.models.registry import DISTILBERT, MINILM, PP_OCR
from vidid.ocr.captions import is_person, name_and_role
from vidid.ocr.lines import TextTracker
from vidid.ocr.readings import as_sentence, drafts_of, readings
from vidid.ocr.said import heard_speech, is_said
from vidid.ocr.spacing import respaced
from vidid.picture.sampling import Sample
from vidid.records import Draft, Face, ScreenText, Shot, Speech, Track
from vidid.script.render import render
from vidid.settings import Settings
from vidid.stages import text as text_stage
from vidid.store import layout

pytestmark = pytest.mark.models
CREDITS = ["Directed by\nMara Lindqvist", "Producer\nTomas Okafor", "Music by\nIlse Brandvold\nRui Takemura"]


def understood(models, lines, seconds, speech=(), faces=()):
    """What the text stage makes of these sightings."""
    files = {layout.TEXT_LINES: lines, layout.DIALOGUE: speech, layout.FACE_TRACKS: faces, layout.VOICED: []}
    files[layout.SHOTS] = [Shot(1, 0, seconds, [])]
    text_stage.run(SimpleNamespace(read=files.get, write=files.__setitem__, model=models.open))
    return files[layout.TEXT]


def filmed(models, draw, seconds):
    """The sightings in a white picture on which `draw` writes at each time."""
    pictures = {}
    for time in np.arange(0.1, seconds, 1 / 3).round(3).tolist():
        picture = Image.new("RGB", (640, 360), "white")
        draw(time, lambda place, text, size, on=picture: ImageDraw.Draw(on).text(place, text, "black", font_size=size))
        pictures[time] = picture
    return tracked(models, pictures, seconds)


def tracked(models, pictures, seconds):
    tracker = TextTracker(models.open(PP_OCR))
    tracker.begin(Shot(1, 0, seconds, []))
    samples = (Sample(time, each, np.asarray(each.resize((48, 27)), np.int16)) for time, each in pictures.items())
    for sample in tracker.search(samples):
        tracker.add(sample)
    return tracker.finish(seconds)


def line(text, left, top, size=0.06, start=0, end=10, confidence=1.0):
    return ScreenText(start, end, text, (left, top, left + len(text) * size / 4.5, top + size), confidence)


def cue(start, end, text):
    return Speech(start, end, text, 0, "subtitles")


def script(writing, gaps, extended=True):
    drafts = drafts_of(readings(writing, 60), extended)
    return render(drafts, {}, gaps, 60, Settings(extended=extended)).lines


@pytest.fixture(scope="module")
def writing(models):
    """14 s over a drifting photograph: a logo throughout, a title, two subtitles and three cards of credits."""
    pictures, backdrop = {}, Image.fromarray(data.rocket()).resize((900, 600))
    shown = [(0, 14, (590, 25), 22, "NOVA TV"), (1.2, 3.5, (320, 160), 34, "TWO WEEKS\nIN PARIS")]
    shown += [(4, 5.5, (320, 325), 20, "Where did you leave it"), (5.5, 7, (320, 325), 20, "I do not remember")]
    shown += [(8 + 2 * k, 10 + 2 * k, (320, 170), 24, card) for k, card in enumerate(CREDITS)]
    for time in np.arange(0.1, 14, 1 / 3).round(3).tolist():
        picture = backdrop.crop((10 * time, 100, 10 * time + 640, 460))
        for start, end, place, size, text in shown:
            if start <= time < end:
                ImageDraw.Draw(picture).text(place, text, "white", anchor="mm", align="center", font_size=size)
        pictures[time] = picture
    return understood(models, tracked(models, pictures, 14), 14, [Speech(4, 7, None, None, "sound")])


def test_each_kind_of_writing_is_found_with_its_time(writing):
    assert [(block.kind, block.text) for block in writing[:4]] == [
        ("logo", "NOVA TV"),
        ("title", "TWO WEEKS\nIN PARIS"),
        ("subtitle", "Where did you leave it"),
        ("subtitle", "I do not remember"),
    ]
    assert "\n".join(block.text for block in writing if block.kind == "credits") == "\n".join(CREDITS)
    assert (writing[1].start, writing[1].end) == pytest.approx((1.2, 3.5), abs=0.2)


def test_only_the_title_is_read_and_it_beats_the_picture_to_the_gap(writing):
    drafts = [
        Draft(2, 1, 4, 1, ["A rocket stands on a launch pad."], [], 0.9),
        *drafts_of(readings(writing, 14), False),
    ]
    done = render(drafts, {}, [(1, 3.9), (7.1, 14)], 14, Settings())
    assert [line.text for line in done.lines] == [
        'Text reads: "Two weeks in Paris."',
        "Credits appear. Directed by Mara Lindqvist.",
    ]
    assert [line.text for line in done.omitted] == ["A rocket stands on a launch pad."]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("40 YEARS LATER", "40 years later."),
        ("FBI OFFICE,\nQUANTICO", "FBI office, Quantico."),
        ("Plan → build • ship ✓", "Plan, build, ship."),
        ("[PERSON1] {0} wins!", "(PERSON1) (0) wins!"),
    ],
)
def test_writing_is_worded_for_a_voice_and_never_as_a_blank(written, said):
    assert as_sentence(written) == said


def test_capitals_that_were_run_together_are_parted_and_names_are_not(models):
    texts = ["THENETHERLANDSFILMFUND", "INSTITUTEPRODUCTION", "TON ROOSENDAAL", "JAN MORGENSTERN", "THEODORE"]
    assert [respaced(each, models.open(DISTILBERT).knows) for each in texts] == [
        "THE NETHERLANDS FILM FUND",
        "INSTITUTE PRODUCTION",
        *texts[2:],
    ]


def test_a_slide_that_builds_has_each_line_whole_from_when_it_appears(models):
    def draw(time, write):
        write((30, 15), "Step 1 of the repair" if time < 6 else "Step 2 of the repair", 30)
        write((50, 100), "Covering your cough"[: max(0, round((time - 1) * 12))], 22)  # typed
        if time > 3.5:
            write((min(50, -150 + (time - 3.5) * 200), 150), "Managing technology", 22)  # slid in

    found = understood(models, filmed(models, draw, 8), 8)
    assert [(block.role, block.text) for block in found] == [
        ("heading", "Step 1 of the repair"),
        ("body", "Covering your cough"),
        ("body", "Managing technology"),
        ("heading", "Step 2 of the repair"),
    ]
    assert [block.start for block in found] == pytest.approx([0, 1.5, 4, 6], abs=0.7)


def test_another_alphabet_is_flagged_and_not_read(models):
    lookalike = understood(models, filmed(models, lambda _, write: write((200, 150), "MOCKBA", 50), 3), 3)
    passed_over = understood(models, [ScreenText(0, 5, "", (0.2, 0.4, 0.8, 0.48), 0)], 10)
    in_russian = understood(models, [line("TEATP HA TBEPCKO", 0.2, 0.4, 0.1)], 10, [cue(0, 2, "Добрый вечер")])
    for found in (lookalike, passed_over, in_russian):
        assert [(block.role, block.text, block.needs_eyes) for block in found] == [("unread", "", True)]
        assert script(found, [(0, 60)]) == []
    assert understood(models, [line("OMAHA", 0.3, 0.4, 0.12)], 10)[0].role == "card"


def test_a_slide_is_read_by_columns_in_one_line_and_at_once(models):
    lines = [line("Two kinds of pump, side by side", 0.1, 0.05, 0.09), line("4", 0.93, 0.93, 0.04)]
    lines += [line("• Piston", 0.1, 0.3), line("• Rotary", 0.6, 0.3), line("• Quiet", 0.6, 0.45)]
    lines += [line("• Slow but able to lift", 0.1, 0.45), line("water very high", 0.12, 0.51)]
    (told,) = script(understood(models, lines, 10), [(7, 60)])
    assert told.text == (
        'A heading reads: "Two kinds of pump, side by side. Piston. Slow but able to lift water very high. '
        'Rotary. Quiet."'
    )
    assert (told.start, told.pause > 5) == (0, True)


@pytest.mark.parametrize(
    ("texts", "role"),
    [
        (["for (i = 0; i < n; i++) {", "total_cost += price(i);"], "code"),
        (["F = m × a"], "formula"),
        (["2010", "2020", "35%", "70%"], "chart"),
        ([f"Some small words that run on, part {letter}" for letter in "ABCDEFGHIJKLM"], "page"),
    ],
)
def test_what_letters_alone_do_not_tell_is_not_read_out(models, texts, role):
    found = understood(models, [line(text, 0.1, 0.3 + 0.05 * row, 0.035) for row, text in enumerate(texts)], 10)
    assert {block.role for block in found} == {role}
    assert script(found, [(0, 60)]) == []


def test_a_slides_last_short_bullet_is_no_logo(models):
    lines = [line(text, 0.1, top, end=30) for text, top in [("• Warm blood", 0.4), ("• Milk", 0.6), ("• Hair", 0.8)]]
    found = understood(models, [line("Mammals", 0.1, 0.1, 0.08, end=30), *lines, line("Zoo TV", 0.85, 0.9, end=30)], 30)
    assert [block.kind for block in found] == ["title"] * 4 + ["logo"]


def test_a_small_sign_in_the_background_is_not_read(models):
    found = understood(models, [line("Coffee served here", 0.6, 0.4, 0.03)], 30)
    assert [block.kind for block in found] == ["incidental"]


def test_a_ticker_is_not_read(models):
    lines = [line("Storms close the coast road", 0.9 - step / 10, 0.92, 0.05, step, step + 0.3) for step in range(7)]
    assert [(block.kind, block.role) for block in understood(models, lines, 10)] == [("incidental", "ticker")]


def test_credits_and_notices_are_summed_up_and_never_stop_the_film(models):
    lines = [line("The Long Road", 0.25, 0.3, 0.13), line("Directed by Ana Kovac", 0.35, 0.7, 0.05)]
    notice = "© 2021 Roadworks Limited. All rights reserved. No part of it may be copied or shown in public."
    writing = understood(models, [*lines, line(notice, 0.05, 0.4, 0.04, 30, 40)], 60)
    assert [told.text for told in script(writing, [])] == ['Text reads: "The Long Road."']
    assert [(told.text, told.pause) for told in script(writing, [(0, 60)])][1:] == [
        ("Credits appear. Directed by Ana Kovac.", 0),
        ("A copyright notice appears.", 0),
    ]


def test_large_names_under_small_crafts_are_credits(models):
    cards = [("Directed by", "Mara Lindqvist"), ("Producer", "Tomas Okafor"), ("Music by", "Ilse Brandvold")]
    cards += [("Editor", "Rui Takemura")]
    lines = []
    for place, (craft, name) in enumerate(cards):
        times = (2 + 3 * place, 5 + 3 * place)
        lines += [line(craft, 0.4, 0.3, 0.05, *times), line(name, 0.25, 0.45, 0.16, *times)]
        lines += [line(f"with {name} Junior".title(), 0.35, 0.7, 0.05, *times)]
    assert {block.kind for block in understood(models, lines, 60)} == {"credits"}


@pytest.mark.parametrize(
    ("role", "written", "spoken", "said"),
    [
        ("label", "Nugget", "And this one is called Nugget.", True),
        ("body", "• Boil for 25 minutes", "You boil it for twenty-five minutes or so.", True),
        ("body", "• Boil for 25 minutes", "You boil it for a few minutes or so.", False),
        ("body", "Physicians should wash their hands", "Doctors have to clean their hands first.", True),
        ("body", "Never use water", "Turn off the heat and step back.", False),
        ("name", "Dr. Asha Menon\nCardiologist", "I have been a cardiologist for years.", False),
        ("name", "Dr. Asha Menon\nCardiologist", "We asked the cardiologist Asha Mennon.", True),
        ("address", "https://www.fire.gov/plan", "Go to fire dot gov slash plan.", True),
        ("address", "https://www.fire.gov/plan", "Make a fire plan, says the government.", False),
    ],
)
def test_writing_is_said_if_the_speech_has_its_words_or_its_meaning(models, role, written, spoken, said):
    block = ScreenText(20, 30, written, (0, 0, 1, 1), 1, "title", role)
    assert is_said(block, [cue(15, 19, spoken)], models.open(MINILM)) == said
    assert not is_said(block, [cue(50, 55, spoken)], models.open(MINILM))


def test_a_subtitle_that_no_voice_speaks_says_nothing():
    cues = [cue(0, 4, "An interview with Ann Lee"), cue(5, 9, "Hello.")]
    assert (heard_speech(cues, [(5.5, 8)]), heard_speech(cues, [])) == (cues[1:], cues)


def test_a_caption_is_a_name_by_a_face_and_not_a_place_or_a_credit(models):
    face = [Track(1, 1, None, 0, 60, [Face(0, (0.4, 0.2, 0.6, 0.5), 1)])]

    def roles(*texts, faces=face):
        lines = [line(text, 0.1, 0.75 + 0.065 * row) for row, text in enumerate(texts)]
        return [(block.role, block.text) for block in understood(models, lines, 60, faces=faces)]

    assert roles("Søren Vestergaard", "Borgmester") == [("name", "Søren Vestergaard\nBorgmester")]
    for found in (roles("St Aid"), roles("Cape Town", "South Africa"), roles("Ann Lee", "Nurse", faces=[])):
        assert "name" not in dict(found)
    stars = "Ann Lee, Tom Varga, Ines Duarte, Max Feld".split(", ")
    opening = [line(star, 0.3, 0.75, start=4 * turn, end=4 * turn + 3) for turn, star in enumerate(stars)]
    assert "name" not in [block.role for block in understood(models, opening, 60, faces=face)]


def test_names_of_many_countries_are_told_from_places_and_headlines(models):
    people = "Fatima Benali, Hans-Peter Vogt, Lucía Fernández, Kenji Sato, Thandiwe Nkosi, Piotr Nowak, Anil Mehta"
    others = "Costa Rica, Weather Warning, São Paulo, Oxford University, Nord Stream, Les Halles, Public Health"
    assert [name for name in f"{people}, {others}".split(", ") if is_person(name, models.open(DISTILBERT))] == (
        people.split(", ")
    )


@pytest.mark.parametrize(
    ("caption", "parts"),
    [
        ("JAN VAN DER BERG\nDijkgraaf", ("Jan van der Berg", "Dijkgraaf")),
        ("Professor YANG Chen-ning", ("Professor Yang Chen-ning", None)),
        ("Ann Lee | Nurse\nLeeds", ("Ann Lee", "Nurse, Leeds")),
    ],
)
def test_a_caption_parts_into_a_name_and_a_role(caption, parts):
    assert name_and_role(caption) == parts
