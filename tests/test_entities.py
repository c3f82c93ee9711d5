"""Who and what is listed as seen and spoken of."""

import pysubs2
import pytest
from conftest import jsonl, run, stored_by_release

import vidid as api
from vidid.models.loader import Models


@pytest.mark.models
def test_the_cat_is_both_spoken_of_and_seen(indexed_demo):
    index = api.open_index(indexed_demo[0])
    (cat,) = (entity for entity in index.entities if entity.id == "animal:cat")
    assert [(each.start, each.end) for each in cat.appearances] == [(10, 14)]
    assert [(m.cue, m.span) for m in index.mentions if m.entity == cat.id] == [(1, (15, 22))]
    cues = pysubs2.load(str(index.path / "entities.srt"))
    assert [cue.text for cue in cues if cue.start == 10_000] == ["cat"]


@pytest.mark.models
def test_pronouns_and_other_kinds_reach_the_entities(demo):
    cues = "1\n00:00:10,200 --> 00:00:12,000\nHere is the cat.\n\n2\n00:00:12,100 --> 00:00:13,900\nShe is hungry.\n"
    demo.with_suffix(".srt").write_text(cues)
    folder = run("link", demo, "--kind", "animal,vehicle").stdout.strip()
    entities = {each["id"]: each for each in jsonl(api.open_index(folder).path / "entities.jsonl")}
    assert [mention["text"] for mention in entities["animal:cat"]["mentions"]] == ["the cat", "She"]
    assert list(entities) == ["animal:cat", "vehicle:rocket"]


def listed(video):
    """Each entity, with how many times it is seen and spoken of."""
    entities = jsonl(run("entities", "list", video, "--json").stdout)
    return {entity["id"]: (len(entity["appearances"]), len(entity["mentions"])) for entity in entities}


def test_an_entity_is_corrected_merged_removed_and_brought_back_with_no_model(tmp_path, monkeypatch):
    video = stored_by_release("format-1-0.2", tmp_path)
    monkeypatch.setattr(Models, "open", lambda *arguments: pytest.fail("a model was opened"))
    states = [listed(video)]
    assert (states[0]["animal:cat"], states[0]["thing:rocket"][0]) == ((1, 1), 1)

    run("entities", "name", video, "Cat", "Snow Leopard", "--seen")
    states.append(listed(video))
    assert (states[-1]["animal:cat"], states[-1]["animal:snow_leopard"]) == ((0, 1), (1, 0))
    assert "snow leopard" in (api.open_index(video).path / "entities.srt").read_text()
    run("entities", "name", video, "animal:cat", "snow leopard")
    states.append(listed(video))
    assert ("animal:cat" in states[-1], states[-1]["animal:snow_leopard"]) == (False, (1, 1))
    run("entities", "remove", video, "rocket")
    assert "thing:rocket" not in {*listed(video), *(label.entity for label in api.open_index(video).labels)}

    for state in reversed(states):
        run("entities", "undo", video)
        assert listed(video) == state
    assert "no edit to undo" in run("entities", "undo", video, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["remove", "dog"], "no such entity"),
        (["remove", "Eileen"], "is a person"),
        (["remove", "cat", "--from", "20"], "not seen or spoken of in that time"),
        (["name", "cat", " "], "give a name"),
        (["name", "cat", "person:Ann"], "cannot become a person"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(tmp_path, arguments, cause):
    video = stored_by_release("format-1-0.2", tmp_path)
    assert cause in run("entities", arguments[0], video, *arguments[1:], status=2).stderr


@pytest.mark.models
def test_a_correction_reaches_search_and_outlasts_a_new_run(demo):
    run("entities", "name", demo, "cat", "ocelot", "--from", "9", "--to", "15")
    hit, *_ = jsonl(run("search", "ocelot", demo, "--json").stdout)
    assert {"source": "seen", "text": "ocelot"} in hit["why"]
    corrected = listed(demo)
    run("link", demo, "--force")
    assert listed(demo) == corrected
