"""A chat describer's three rounds on the demo film, with the model played by a function."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import DEMO, assert_fits_schema, ffmpeg, jsonl, run
from mock_server import MockServer, answer_batch, error, pictures_of, system_of, text_of

import vidid as api
from vidid.people.corrections import corrected_bodies
from vidid.records import Body, Correction

pytestmark = pytest.mark.models
HURLS = "[PERSON2] hurls [PERSON1's] helmet {hard}; someone drapes a cloth from behind."
LETTER = "[PERSON1] hands over a letter."


def round_of(body):
    return {"You are prepar": "cast", "You are the ey": "observe", "You write audi": "write"}[system_of(body)[:14]]


def event(start, text, importance=3, said=False):
    facts = {"kind": "action", "importance": importance, "said": said, "sure": True}
    return {"start": start, "end": start + 2, "text": text} | facts


def character(portraits, label, name=None):
    return {"portraits": portraits, "label": f"the {label}", "introduction": f"one {label}", "name": name}


def describer(body, cast=None, corrections=()):
    """Tracks 1 and 3 are the woman's, and 2 the man's. The film is three passages, and the first has the events."""
    if round_of(body) == "cast":
        return {"people": cast or [character([1, 3], "pilot"), character([2], "officer")], "not_people": []}
    if round_of(body) == "write":
        line = {"events": [2], "start": 9.5, "wordings": ["[PERSON2] hurls it.", HURLS]}
        return {"lines": [line]}
    if "runs from 0.0 " not in text_of(body):
        return {"events": [], "corrections": list(corrections)}
    events = [event(0, LETTER), event(7, HURLS), event(7.5, "A flag hangs.", 1), event(8, "A cat purrs.", said=True)]
    return {"events": events, "corrections": []}


@pytest.fixture
def film(demo):
    """With all the room that the lines need."""
    demo.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:04,000\nHere, take this.\n")
    return demo


@pytest.fixture
def server():
    with MockServer(describer) as running:
        yield running


def script(film):
    return [line.text for line in api.open_index(film).descriptions]


def test_the_model_s_words_reach_the_script_whole_and_its_events_are_kept(film, server):
    done = run("describe", film, "--describer", server.url)
    index = api.open_index(film)
    assert [round_of(body) for body in server.requests] == ["cast", *["observe"] * 3, "write"]
    assert "6 requests, 600 tokens in and 60 out" in done.stderr
    assert script(film) == ["One officer hurls one pilot's helmet {hard}; someone drapes a cloth from behind."]
    assert index.descriptions[0].people == ["PERSON2", "PERSON1"]
    assert [(x.start, x.importance, x.said) for x in index.events] == [
        (0, 3, False),
        (7, 3, False),
        (7.5, 1, False),
        (8, 3, True),
    ]
    assert_fits_schema(index.path / "events.jsonl")
    assert "Here, take this." in text_of(server.requests[-1])
    run("check", index.path / "descriptions.srt", "--video", film)

    run("people", "name", film, "PERSON1", "Celia")
    assert script(film)[0].startswith("One officer hurls Celia's helmet")
    (hit, *_) = jsonl(run("search", "Celia hands over a letter", film, "--json").stdout)
    assert (hit["start"], {"source": "described", "text": "Celia hands over a letter."} in hit["why"]) == (0, True)
    transcript = run("script", "transcript", film).stdout
    assert ("hands over a letter" in transcript, "flag" in transcript, "purrs" in transcript) == (True, False, False)

    run("describe", film, "--extended", "--wpm", 150, "--ids", "film")
    assert (script(film)[0], index.descriptions[0].pause > 0) == ("PERSON1 hands over a letter.", True)
    run("describe", film, "--no-extended", "--wpm", 400)
    assert len(server.requests) == 5


def test_nothing_is_paid_for_twice_and_a_dry_run_counts_what_would_be(film, server):
    run("extract", film)
    planned = run("describe", film, "--describer", server.url, "--dry-run").stderr
    assert "casting: the setting describer has changed (1 request with 1 pictures)" in planned
    assert not server.contacts
    run("describe", film, "--describer", server.url)
    assert "0 requests" in run("describe", film, "--force", "--dry-run").stderr
    run("describe", film, "--describer", server.url, "--force")
    assert len(server.requests) == 5


def test_what_the_model_says_of_people_corrects_the_index_below_the_user_s_edits(film):
    run("people", "label", film, "PERSON1", "the captain")
    cast = [character([1], "pilot"), character([2, 3], "officer")]
    with MockServer(lambda body: describer(body, cast)) as server:
        run("describe", film, "--describer", server.url)
    index = api.open_index(film)
    assert [track.person for track in index.tracks] == ["PERSON1", "PERSON2", "PERSON2"]
    assert "the captain" in [person.label for person in index.people]
    with MockServer(lambda body: describer(body, cast, [{"figure": 3, "person": "[PERSON1]"}])) as server:
        run("describe", film, "--describer", server.url)
    assert [track.person for track in index.tracks] == ["PERSON1", "PERSON2", "PERSON1"]
    assert [person.label for person in index.people] == ["the captain", "the officer"]
    assert "hurls a captain's helmet" in script(film)[0]
    run("people", "merge", film, "PERSON1", "PERSON2")
    assert script(film) == []


def test_a_body_follows_a_correction_of_its_face_or_else_of_itself():
    bodies = [
        Body(7, 1, "PERSON1", 0, 1, [], track=3),
        Body(8, 1, "PERSON1", 0, 1, []),
        Body(9, 1, "PERSON1", 0, 1, []),
    ]
    found = corrected_bodies(bodies, [Correction(3, "PERSON2"), Correction(8, None)])
    assert [body.person for body in found] == ["PERSON2", None, "PERSON1"]


def test_the_brief_the_language_and_the_user_s_lines_are_passed_on(film, tmp_path):
    (tmp_path / "brief.txt").write_text("Señora Collins, la piloto, lleva un traje naranja. Él no.", "cp1252")
    (tmp_path / "mine.txt").write_text("00:00:20.000 - 00:00:23.000  Un cohete espera.\n")
    flags = ["--brief", tmp_path / "brief.txt", "--encoding", "cp1252", "--script-language", "Spanish"]
    assert "needs a chat model" in run("describe", film, *flags, status=2).stderr
    cast = [character([1, 3], "pilot", "Collins"), character([2], "officer")]
    with MockServer(lambda body: describer(body, cast)) as server:
        run("describe", film, "--describer", server.url)
        assert "no brief gives the name" in text_of(server.requests[1])
        run("script", "import", film, tmp_path / "mine.txt")
        del server.requests[:]
        run("describe", film, "--describer", server.url, *flags)
    assert all("in Spanish" in system_of(body) and "Señora Collins" in system_of(body) for body in server.requests)
    assert "Un cohete espera." in text_of(server.requests[-1])
    assert [(x.name, x.name_source) for x in api.open_index(film).people] == [("Collins", "cast"), (None, None)]
    assert 'xml:lang="es"' in run("script", "export", film, "--format", "dapt").stdout


def test_pictures_go_only_to_a_server_that_the_user_names(film, server, monkeypatch):
    run("describe", film, "--describer", server.url)
    before, contacts = script(film), len(server.contacts)
    assert "up to date" in run("index", film).stderr
    film.with_suffix(".srt").write_text("1\n00:00:00,000 --> 00:00:04,000\nOther words.\n")
    assert f"--describer {server.url}" in run("index", film, status=3).stderr
    assert (script(film), len(server.contacts)) == (before, contacts)
    monkeypatch.setenv("VIDID_DESCRIBER", server.url)
    run("index", film)
    assert "Other words." in text_of(server.requests[-1])
    monkeypatch.delenv("VIDID_DESCRIBER")
    ffmpeg("-t", 1, "-i", DEMO, "-s", "160x120", film)
    run("extract", film, "--preset", "fast")
    assert "describer" in api.open_index(film).manifest.settings
    assert server.url not in str(api.open_index(film).manifest.settings)


def test_a_lost_request_costs_only_its_stretch(film):
    def refusing(body):
        is_refused = round_of(body) != "observe" or "runs from 0.0 " not in text_of(body)
        return error(400, "Blocked by the content filter.") if is_refused else describer(body)

    with MockServer(refusing) as server:
        (result,) = jsonl(run("index", film, "--describer", server.url, "--json").stdout)
    assert (result["status"], sum("content filter" in warning for warning in result["warnings"])) == ("partial", 4)
    assert "hurls" in script(film)[-1]


def test_a_useless_model_fails_each_video_and_leaves_its_script(film):
    run("describe", film)
    before = script(film)
    other = shutil.copytree(film.parent, film.parent.with_name("other")) / film.name
    with MockServer(lambda body: "The video shows a man.") as server:
        done = run("index", film, other, "--describer", server.url, "--json", status=3)
    assert ["gave no usable answer" in result["error"] for result in jsonl(done.stdout)] == [True, True]
    assert script(film) == before


def test_batches_go_round_by_round_and_a_released_index_keeps_the_user_s_work(released, tmp_path):
    index, rounds = api.open_index(released), []
    before = index.descriptions
    done = run("index", released, "--describer", f"batch:{tmp_path / 'asked'}", "--json", "--quiet")
    while jsonl(done.stdout)[0]["status"] == "pending":
        assert index.descriptions == before
        requests = Path(re.search(r"Answer (\S+),", done.stderr)[1])
        rounds.append(requests.name.split(".")[1])
        answer_batch(requests, describer)
        done = run("index", released, "--json")
    assert rounds == ["cast", "observe", "write"]
    assert [x.text for x in index.descriptions if x.origin == "user"] == ["Eileen smiles beside a flag."]
    assert any("hurls" in line.text for line in [*index.descriptions, *index.omitted])
    assert [(x.name, x.label) for x in index.people] == [("Eileen", "the astronaut"), (None, "the admiral")]


def test_a_judge_sees_the_frames_the_events_and_the_lines(demo, tmp_path):
    (tmp_path / "events.jsonl").write_text(
        '{"start": 0, "end": 4, "text": "She smiles."}\n{"start": 5, "end": 9, "text": "He salutes."}\n'
    )
    (tmp_path / "script.txt").write_text(
        "00:00:01.000 - 00:00:02.000  A woman smiles.\n00:00:06.000 - 00:00:07.000  She salutes.\n"
    )
    verdict = {"reason": "", "true": True, "filler": False}
    verdicts = [verdict | {"line": k, "wrong_person": k == 2, "tells": [k]} for k in (1, 2)]
    command = ["eval", "script", tmp_path / "events.jsonl", tmp_path / "script.txt", "--json"]
    with MockServer(lambda body: {"verdicts": verdicts}) as server:
        done = run(*command, "--video", demo, "--judge", server.url, "-o", tmp_path / "judged.jsonl")
    (score,), (body,) = jsonl(done.stdout), server.requests
    assert (score["told"], score["true"], score["wrong_person"]) == (50, 50, 50)
    assert pictures_of(body) and "He salutes." in text_of(body) and "She salutes." in text_of(body)
    assert jsonl(run(*command, "--judgements", tmp_path / "judged.jsonl").stdout) == [score]
