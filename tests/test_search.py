"""Searching, naming and reviewing an archive of two copies of the demo."""

import lzma
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import onnx
import pytest
from conftest import ROOT, jsonl, run, stored_by_release
from onnx import TensorProto, helper
from PIL import Image, ImageOps
from skimage import data

import vidid as api
from vidid.models.loader import Models
from vidid.models.sentences import SentenceEncoder
from vidid.records import Facts
from vidid.search.finding import Finder
from vidid.search.hits import Match, ranked
from vidid.search.matching import literal_match
from vidid.search.passages import TRUST
from vidid.search.scale import Guess
from vidid.search.wording import Wording
from vidid.store import layout
from vidid.store.catalogue import Passage, catalogue_path

real = pytest.mark.models


def found(*arguments):
    return [(hit["start"], hit["end"]) for hit in jsonl(run("search", *arguments, "--json").stdout)]


def hits_of(*arguments):
    return jsonl(run("search", *arguments, "--json").stdout)


@pytest.fixture
def stored(tmp_path):
    return stored_by_release("format-1-0.2", tmp_path / "archive" / "reels")


@pytest.fixture(autouse=True)
def _loaded_once(models, monkeypatch):
    monkeypatch.setattr("vidid.cli.search.Models", lambda device: models)


def test_adjacent_matches_are_one_hit_and_two_sources_beat_one():
    matches = [(1, 0, 4, 0.6, "seen"), (1, 4, 8, 0.6, "said"), (1, 20, 24, 0.7, "seen"), (2, 8, 9, 0.1, "seen")]
    hits = ranked([Match(*each, "x") for each in matches], {1: "a", 2: "b"})
    assert [hit[:4] for hit in hits] == [(1, 0, 8, 0.84), (1, 20, 24, 0.7), (2, 8, 9, 0.1)]


def test_no_number_of_guesses_outranks_the_very_words():
    guess = Guess("picture", {"log-odds": 99})
    guesses = [Match(1, 0, 4, guess.score, source, "x", guess) for source in ("seen", "said", "described")]
    line = Passage("said", 20, 22, "Haircut? Please!", ["haircut", "please"], TRUST["own words"])
    hits = ranked([*guesses, literal_match(1, [line], Wording("haircut"))], {1: "a"})
    assert [hit.start for hit in hits] == [20, 0]
    credit = Passage("written", 20, 22, "Foley artist", ["foley", "artist"], TRUST["small print"])
    assert literal_match(1, [credit], Wording("foley artist")).score > guess.score


@real
def test_a_doubtful_hit_is_marked_and_given_only_for_want_of_a_sure_one(stored, monkeypatch):
    scores = [0.3, 0.1, 0.4]

    def matches(finder, scope, *words, **options):
        return [Match(min(scope.windows.videos), 5 * k, 5 * k + 1, x, "seen", "x") for k, x in enumerate(scores)]

    monkeypatch.setattr(Finder, "by_words", matches)
    assert [(hit["score"], hit["doubtful"]) for hit in hits_of("x", stored)] == [(0.4, True), (0.3, True)]
    assert run("search", "x", stored).stdout.splitlines()[0].endswith("0.40\tdoubtful; seen: x")
    run("search", "x", stored, "--sure", status=1)
    scores.append(0.7)
    assert [(hit["score"], hit["doubtful"]) for hit in hits_of("x", stored)] == [(0.7, False)]


@real
def test_exclusion_a_speaker_s_words_and_talk_about_a_subject(stored):
    assert sorted(found("", stored, "--person", "Eileen", "--without", '"time to go"')) == [(0, 5), (14, 18.4)]
    run("search", '"fed the cat"', stored, "--without", "cat", status=1)
    assert found('"fed the cat"', stored, "--without", "rocket") == [(9.2, 10.4)]
    said = [hit["why"][0]["text"] for hit in hits_of("", stored, "--speaker", "SPEAKER1")]
    assert sorted(said) == ["Has anyone fed the cat?", "It is time to go.", "Ready for launch."]
    assert found("someone talks about feeding a kitten", stored) == [(9.2, 10.4)]


@real
def test_the_record_and_the_file_s_name_are_searched_and_a_date_filters(stored):
    index = api.open_index(stored).path
    (index / layout.FACTS.name).write_bytes(layout.FACTS.encode([Facts(title="Shuttle diary", date="1999-07-23")]))
    video = stored.rename(stored.with_name("reel_0042.mp4"))
    index.rename(f"{video}.vidid")
    (hit,) = hits_of('"diary"', video, "--date", "1990..1999-07")
    assert (hit["start"], hit["why"]) == (0, [{"source": "record", "text": "title: Shuttle diary"}])
    assert found("reel_0042", video, "--kind", "record") == [(0, 10)]
    assert found("", video, "--date", "1999") == [(0, 24)]
    run("search", '"diary"', video, "--date", "2000..", status=1)
    run("search", '"diary"', video, "--date", "July 1999", status=2)


@real
def test_a_video_that_is_moved_copied_or_gone_gives_its_hits_once_and_is_not_embedded_again(stored, monkeypatch):
    root = stored.parents[2]

    def where():
        return [(hit["video"], hit["online"], hit["copies"]) for hit in hits_of('"fed the cat"', root)]

    assert where() == [(str(stored), True, [])]
    with monkeypatch.context() as patch:
        patch.setattr(Models, "open", lambda *arguments: pytest.fail("a model was opened"))
        moved = stored.parents[1].rename(root / "a") / "reels" / "demo.mp4"
        assert where() == [(str(moved), True, [])]
        copy = shutil.copytree(moved.parent, root / "b") / "demo.mp4"
        assert where() == [(str(moved), True, [str(copy)])]
    run("people", "name", copy, "PERSON2", "Grace")
    assert where() == [(str(moved), True, [str(copy)])]
    assert [hit["video"] for hit in hits_of("", root, "--person", "Grace")] == [str(copy)]
    moved.unlink()
    assert where() == [(str(copy), True, [])]
    copy.unlink()
    assert [online for _, online, _ in where()] == [False]


@real
def test_an_edit_opens_no_model_and_the_next_search_embeds_only_what_it_changed(stored, monkeypatch):
    assert found('"admiral appears"', stored)
    with monkeypatch.context() as patch:
        patch.setattr(Models, "open", lambda *arguments: pytest.fail("a model was opened"))
        run("people", "name", stored, "PERSON2", "Grace")
    embedded, embed = [], SentenceEncoder.__call__
    monkeypatch.setattr(SentenceEncoder, "__call__", lambda own, texts: embedded.extend(texts) or embed(own, texts))
    assert found('"Grace appears"', stored)
    run("search", '"admiral appears"', stored, status=1)
    assert "Grace appears." in embedded
    assert "Has anyone fed the cat?" not in embedded


def test_an_edit_downloads_nothing(stored, tmp_path, monkeypatch):
    monkeypatch.setenv("VIDID_CACHE", str(tmp_path / "empty"))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *names, **options: pytest.fail("a download"))
    run("people", "split", stored, "3")
    run("people", "name", stored, "PERSON2", "Grace")
    people = api.open_index(stored).people
    assert [(person.name, person.label) for person in people[1:]] == [
        ("Grace", "the admiral"),
        (None, "the other person"),
    ]


@real
def test_the_catalogue_of_0_3_still_suggests_its_names_and_is_searched(stored, tmp_path):
    """It was written by that release, as PERSON2 was named Grace in /tmp/films/demo.mp4, which had these vectors."""
    other = stored_by_release("format-1-0.2", tmp_path / "other")
    for video in (stored, other):
        np.save(f"{video}.vidid/work/recogniser_vectors.npy", np.eye(2)[[0, 1, 0]])
    earlier = catalogue_path(1)
    earlier.parent.mkdir()
    earlier.write_bytes(lzma.decompress((ROOT / "tests" / "catalogue-1.sqlite.xz").read_bytes()))
    with closing(sqlite3.connect(earlier)) as db, db:
        db.execute("UPDATE videos SET folder = ?", (f"{other}.vidid",))
    people = jsonl(run("people", "list", stored, "--json").stdout)
    assert [suggestion["name"] for suggestion in people[1]["suggestions"]] == ["Grace"]
    assert not earlier.exists()
    assert found('"fed the cat"', other) == [(9.2, 10.4)]


@real
def test_a_hit_says_where_and_why(demo):
    (hit,) = jsonl(run("search", "cats", demo.parent, "--json").stdout)
    assert (hit["video"], hit["index"], hit["start"], hit["end"]) == (str(demo), f"{demo}.vidid", 9.2, 14)
    assert {"source": "said", "text": "Has anyone fed the cat?"} in hit["why"]
    assert found("rocket on a launch pad", demo)[0] == (20, 24)


@real
@pytest.mark.parametrize(
    "query", ["giraffe", 'dog" OR "cat', "ca*", "zebra OR cat", "words:cat", "'; DROP TABLE videos"]
)
def test_what_is_not_there_finds_nothing_and_operators_are_text(indexed_demo, query):
    flags = ["--kind", "said,described", "--sure"] if "ca" in query else []
    assert run("search", query, indexed_demo[0], *flags, status=1).stdout == ""


@real
def test_a_name_is_searched_at_once_and_filters_narrow(demo):
    run("search", "Eileen", demo, "--kind", "described", status=1)
    run("people", "name", demo, "PERSON1", "Eileen Collins")
    assert found("Eileen", demo, "--kind", "described")
    assert found("", demo, "--person", "eileen") == [(14, 20), (0, 5)]
    assert found("", demo, "--person", "Eileen", "--from", "0:15", "--to", "17") == [(15, 17)]
    assert found("time to go", demo, "--person", "PERSON1")[0] == (18.4, 19.8)
    run("search", "", demo, "--person", "PERSON1", "--person", "PERSON2", status=1)
    run("search", "time to go", demo, "--kind", "animal", status=1)


@real
def test_a_photograph_finds_the_face_or_the_picture(demo, tmp_path):
    ImageOps.mirror(Image.fromarray(data.astronaut())).save(tmp_path / "face.jpg")
    Image.fromarray(data.chelsea()).rotate(8).save(tmp_path / "cat.png")
    hits = jsonl(run("search", "--image", tmp_path / "face.jpg", demo, "--json").stdout)
    assert sorted((hit["start"], "face" in [each["source"] for each in hit["why"]]) for hit in hits) == [
        (0, True),
        (14, True),
    ]
    assert found("--image", tmp_path / "cat.png", demo) == [(10, 14)]
    (hit,) = hits_of('"time to go"', demo, "--image", tmp_path / "face.jpg")
    assert (hit["start"], {"said", "face"} <= {reason["source"] for reason in hit["why"]}) == (18.4, True)
    run("search", '"time to go"', demo, "--image", tmp_path / "cat.png", status=1)


@real
def test_search_works_unmounted_and_after_the_catalogue_is_ruined(demo, tmp_path, monkeypatch):
    home = tmp_path.joinpath("indexes", *demo.parent.parts[1:])
    shutil.copytree(f"{demo}.vidid", home / "demo.mp4.vidid")
    shutil.rmtree(demo.parent)
    monkeypatch.setenv("VIDID_INDEX_DIR", str(tmp_path / "indexes"))
    assert found("cat") == [(9.2, 14)]
    catalogue_path().write_bytes(b"ruined" * 1000)
    assert found("cat", demo.parent) == [(9.2, 14)]


@real
def test_hits_export_as_a_playlist_and_a_timeline(demo, tmp_path):
    assert "start-time=9.2\n#EXTVLCOPT:stop-time=14.0\nfile://" in run("search", "cat", demo, "--format", "m3u").stdout
    otio = pytest.importorskip("opentimelineio", reason="it has no wheel for this Python")
    for name in ("hits.otio", "hits.edl"):
        run("search", "", demo, "--person", "PERSON1", "-o", tmp_path / name)
        clips = otio.adapters.read_from_file(str(tmp_path / name)).video_tracks()[0].find_clips()
        assert [(c.source_range.start_time.value, c.source_range.duration.value) for c in clips] == [
            (336, 144),
            (0, 120),
        ]


@real
def test_every_verb_reaches_the_script_and_entities_without_the_describer(demo):
    index = api.open_index(demo)
    drafted = index.manifest.stages["draft"]
    run("people", "label", demo, "PERSON1", "An astronaut")
    assert "n astronaut" in index.descriptions[0].text
    last = max(jsonl(run("people", "tracks", demo, "PERSON1", "--json").stdout), key=lambda track: track["start"])
    run("people", "split", demo, last["id"])
    assert [(each.id, each.screen_time) for each in index.people] == [("PERSON1", 5), ("PERSON2", 5), ("PERSON3", 6)]
    assert len({each.label for each in index.people}) == 3
    run("people", "merge", demo, "PERSON3", "PERSON1")
    run("people", "ignore", demo, "PERSON2")
    assert {who for line in index.descriptions for who in line.people} == {"PERSON3"}
    assert [each.id for each in index.entities if each.kind == "person"] == ["PERSON3"]
    run("people", "undo", demo)
    assert [each["id"] for each in jsonl(run("people", "list", demo, "--json").stdout)] == ["PERSON2", "PERSON3"]
    assert "no such person" in run("people", "name", demo, "PERSON1", "Al", status=2).stderr
    assert index.manifest.stages["draft"] == drafted


@real
def test_a_name_survives_force_and_a_recogniser_that_takes_everyone_for_one(demo, tmp_path):
    """The stand-in recogniser gives every face the same vector, so it outvotes SigLIP only if it is really used."""
    shapes = [helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in [("x", [1, 3, 112, 112]), ("y", [4])]]
    nodes = [helper.make_node("Shape", ["x"], ["s"]), helper.make_node("Cast", ["s"], ["y"], to=TensorProto.FLOAT)]
    graph = helper.make_graph(nodes, "same", shapes[:1], shapes[1:])
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10), tmp_path / "one.onnx"
    )
    for person, name in (("PERSON1", "Eileen"), ("PERSON2", "Grace")):
        run("people", "name", demo, person, name)
    run("extract", demo, "--force", "--face-rate", "1", "--face-model", tmp_path / "one.onnx")
    index = api.open_index(demo)
    assert len(jsonl(index.path / "work" / "clusters.jsonl")) == 1
    name_of = {each.id: each.name for each in index.people}
    assert [name_of[track.person] for track in index.tracks if track.person] == ["Eileen", "Grace", "Eileen"]


def test_a_hit_in_a_long_run_of_matches_is_the_best_moment():
    scores = [0.3, 0.3, 0.3, 0.3, 0.9, 0.88, 0.4, 0.3]
    first, *_ = ranked([Match(1, 4 * k, 4 * k + 4, x, "seen", "x") for k, x in enumerate(scores)], {1: "a"})
    assert (first.start, first.end) == (16, 24)


@real
def test_kinds_meanings_quotes_and_people_together(released):
    assert found("feline", released)[0][1] == 14
    assert found("did somebody feed the kitten", released, "--kind", "said") == [(9.2, 10.4)]
    assert found('"fed the cat"', released) == [(9.2, 10.4)]
    run("search", '"cat fed"', released, status=1)
    run("search", "PERSON1 and PERSON2", released, status=1)
    assert found("PERSON2 with glasses", released)[0][0] == 5


@real
def test_hits_people_and_scripts_of_an_archive_go_to_files(released, tmp_path):
    for name in ("hits.csv", "hits.html"):
        run("search", "rocket", tmp_path, "-o", tmp_path / name)
    assert (tmp_path / "hits.csv").read_text().splitlines()[1].startswith(f"{released},20.0,24.0,")
    assert f'src="{released.as_uri()}#t=20.0,24.0"' in (tmp_path / "hits.html").read_text()
    name = api.open_index(released).people[0].name
    assert run("people", "list", tmp_path).stdout.startswith(f"{name}\t{released}\tPERSON1")
    run("script", "export", tmp_path, "--format", "vtt", "-o", tmp_path / "out")
    assert (tmp_path / "out" / "demo.mp4.descriptions.vtt").read_text().startswith("WEBVTT")
    shutil.copy(tmp_path / "hits.csv", released)
    assert "is not the video that was indexed" in run("search", "rocket", tmp_path, status=1).stderr
