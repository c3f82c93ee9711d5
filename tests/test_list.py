"""`vidid list`, and sound files."""

import csv
import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import xmlschema
from conftest import DEMO, ffmpeg, jsonl, run, shared, stored_by_release

import vidid as api
from vidid.archive.exports import PBCORE
from vidid.archive.summary import telling_events
from vidid.media.container import probe
from vidid.media.facts import iso_date, read_facts
from vidid.models.loader import Models
from vidid.records import Chapter, Event
from vidid.store import layout

TONE = ("-f", "lavfi", "-i", "sine=duration=3")
TITLE = '=1+1 <b>"Café" & \x07'
TAGS = {"title": TITLE, "date": "1987-06", "copyright": "CC BY 4.0", "artist": "Ann Lee"}
CUES = "WEBVTT\n\n00:00.200 --> 00:02.500\nThe ferry sailed to Tromsø with Marie Curie on Monday.\n"


def tagged(tags):
    return [part for name, text in tags.items() for part in ("-metadata", f"{name}={text}")]


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "avi", "wav", "mp3", "flac", "ogg"])
def test_a_file_s_tags_are_read_whatever_its_format(suffix, tmp_path):
    facts = read_facts(ffmpeg(*TONE, *tagged(TAGS | {"title": "Harbour"}), tmp_path / f"a.{suffix}"))
    assert (facts.title, facts.date, facts.rights, facts.creator) == ("Harbour", "1987-06", "CC BY 4.0", "Ann Lee")
    assert (facts.size, facts.channels, facts.width) == ((tmp_path / f"a.{suffix}").stat().st_size, 1, None)


@pytest.mark.parametrize(
    ("tags", "date"),
    [
        ({"creation_time": "2020-02-03T04:05:06Z"}, "2020-02-03"),
        ({"creation_time": "2020-02-03T04:05:06Z", "date": "1987"}, "1987"),
        ({"creation_time": "1970-01-01T00:00:01Z", "date": "spring"}, None),
    ],
)
def test_the_date_is_the_recording_s_and_never_an_unset_clock_s(tags, date, tmp_path):
    assert read_facts(ffmpeg(*TONE, *tagged(tags), tmp_path / "a.mp4")).date == date


@pytest.mark.parametrize(
    ("text", "date"),
    [("19870621", "1987-06-21"), ("1987:06:21 10:00", "1987-06-21"), ("1987-13-01", None), ("21/06/1987", None)],
)
def test_a_date_is_read_only_if_it_is_one(text, date):
    assert iso_date(text) == date


def test_an_index_of_a_release_is_listed_with_no_model_online_and_offline(tmp_path, monkeypatch):
    video = stored_by_release("format-1-0.2", tmp_path)
    monkeypatch.setattr(Models, "open", lambda *arguments: pytest.fail("a model was opened"))
    result = run("list", tmp_path, "--json")
    (item,) = jsonl(result.stdout)
    assert (item["video"], item["online"], item["duration"], item["video_codec"]) == (str(video), True, 24, "h264")
    assert (item["people"], item["speakers"], item["language"]) == (["Eileen"], ["Narrator"], "en")
    assert (sorted(item["subjects"]), item["summary"]) == (["cat", "rocket"], None)
    assert "--upgrade" in result.stderr
    video.unlink()
    (item,) = jsonl(run("list", tmp_path, "--json").stdout)
    assert (item["online"], item["video_codec"], item["people"]) == (False, None, ["Eileen"])
    assert run("list", tmp_path).stdout.splitlines()[1].split() == ["0:24", "en", "offline", "demo.mp4"]


def test_a_damaged_index_is_named_and_the_others_are_listed(tmp_path):
    for name in "ab":
        stored_by_release("format-1", tmp_path / name)
    (tmp_path / "a" / "demo.mp4.vidid" / "manifest.json").write_text("{")
    result = run("list", tmp_path, "--json", status=3)
    assert ([Path(item["video"]).parent.name for item in jsonl(result.stdout)], "damaged" in result.stderr) == (
        ["b"],
        True,
    )


def test_a_summary_has_a_sure_main_event_from_each_part_of_the_story():
    def event(start, text, importance=3, confidence=0.9, kind="action"):
        return Event(start, start, start + 1, text, text, [], kind, importance, False, confidence)

    events = [
        event(10 * part + k, text) for part in range(6) for k, text in enumerate(["Rain.", "A dog.", "Dog runs."])
    ]
    events += [event(5, "A dog.", 2), event(15, "A dog.", confidence=0.5), event(25, "A dog.", kind="writing")]
    assert [chosen.start for chosen in telling_events(events)] == [1, 11, 21, 31, 41, 51]


@pytest.mark.parametrize("suffix", ["wav", "mp4", "aiff", "caf", "aac", "ogg", "opus", "wma", "mka", "w64"])
def test_sound_alone_is_known_by_its_content(suffix, tmp_path):
    source = probe(ffmpeg(*TONE, tmp_path / f"a.{suffix}"))
    assert (source.has_picture, source.duration) == (False, pytest.approx(3, abs=0.3))


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """An MP3 with cover art and a sound-only MP4, indexed as a folder."""
    folder = tmp_path_factory.mktemp("recordings")
    picture = ffmpeg("-i", DEMO, "-frames", 1, folder / "cover.jpg")
    cover = ("-i", picture, "-map", 0, "-map", 1, "-c:v", "copy", "-disposition:v", "attached_pic")
    ffmpeg(*TONE, *cover, *tagged(TAGS), folder / "talk.mp3")
    ffmpeg(*TONE, folder / "tone.mp4")
    (folder / "talk.vtt").write_text(CUES, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        assert [result["status"] for result in jsonl(run("index", folder, "--json").stdout)] == ["indexed"] * 2
    return folder


@pytest.fixture
def talk(recordings, tmp_path):
    return shutil.copytree(recordings, tmp_path / "copy") / "talk.mp3"


@pytest.mark.models
def test_a_sound_file_is_searched_captioned_and_audited(talk):
    (hit,) = jsonl(run("search", '"ferry sailed"', talk.parent, "--json").stdout)
    assert (hit["video"], hit["start"], hit["thumbnail"]) == (str(talk), 0.2, None)
    run("speakers", "name", talk, "SPEAKER1", "Ann")
    assert "Ann: The ferry" in run("script", "transcript", talk).stdout
    assert "The ferry" in run("captions", talk).stdout
    assert [(row["needs"], row["captions"]) for row in jsonl(run("audit", talk.parent, "--json").stdout)] == [
        ("none", "subtitles"),
        ("none", "none"),
    ]
    assert run("people", "list", talk).stdout == run("people", "list", talk.parent).stdout == ""
    assert "The ferry" in Path(run("report", talk).stdout.strip()).read_text("utf-8")
    assert jsonl(run("index", talk, "--json").stdout)[0]["status"] == "unchanged"


@pytest.mark.models
def test_what_needs_a_picture_says_so_of_a_sound_file_and_passes_it_over_in_a_folder(talk, tmp_path):
    script = tmp_path / "script.srt"
    script.write_text("1\n00:00:01,000 --> 00:00:02,000\nSOMEONE waves.\n")
    for command in (
        ["describe", talk],
        ["fillin", talk, "--script", script],
        ["script", "export", talk],
        ["script", "import", talk, script],
        ["check", script, "--video", talk],
        ["narrate", talk, "--script", script, "-o", tmp_path / "out.wav"],
        ["publish", talk, "-o", tmp_path / "site", "--no-voice"],
    ):
        assert "is sound alone" in run(*command, status=3).stderr, command
    assert run("describe", talk.parent).stdout == ""
    assert (
        "an indexed sound file"
        in run("captions", talk.with_name("tone.mp4"), "--format", "srt", "-o", talk, "--overwrite", status=2).stderr
    )


@pytest.fixture
def catalogued(talk):
    """A folder with a film, an offline recording with every kind of field, and one with none."""
    stored_by_release("format-1-0.2", talk.parent)
    (api.open_index(talk).path / layout.CHAPTERS.name).write_bytes(layout.CHAPTERS.encode([Chapter(0, 3, "Ferries")]))
    run("index", talk)  # which notes where the copy is
    talk.unlink()
    return talk.parent


@pytest.mark.models
def test_an_offline_item_keeps_its_record_and_its_text_stays_text(catalogued, tmp_path):
    for name in ("list.csv", "list.xml"):
        run("list", catalogued, "-o", tmp_path / name)
    with (tmp_path / "list.csv").open(encoding="utf-8-sig", newline="") as file:
        _, row, _ = csv.DictReader(file)
    assert (row["title"], row["online"], row["date"], row["rights"]) == (f"'{TITLE}", "False", "1987-06", "CC BY 4.0")
    assert (row["names"], row["chapters"], row["audio_codec"]) == ("Tromsø; Marie Curie", "0:00 Ferries", "mp3")
    _, record, _ = ElementTree.parse(tmp_path / "list.xml").getroot()
    tags = ("pbcoreTitle", "rightsSummary", "instantiationMediaType", "instantiationLanguage")
    texts = [record.findtext(f".//{{{PBCORE}}}{tag}") for tag in tags]
    assert texts == [TITLE.replace("\x07", " "), "CC BY 4.0", "Sound", "eng"]
    assert "\x07" not in run("list", catalogued).stdout


@pytest.mark.models
def test_pbcore_fits_its_schema(catalogued, tmp_path):
    schema = xmlschema.XMLSchema(os.environ.get("VIDID_TEST_PBCORE") or shared("pbcore-2.1.xsd"))
    facts = catalogued / "talk.mp3.vidid" / layout.FACTS.name
    facts.write_text(json.dumps(jsonl(facts)[0] | {"place": "Tromsø", "description": "A talk."}))
    run("list", catalogued, "-o", tmp_path / "list.xml")
    schema.validate(tmp_path / "list.xml")
    assert not schema.is_valid((tmp_path / "list.xml").read_text("utf-8").replace("pbcoreTitle", "pbcoreName"))
