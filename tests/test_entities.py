"""Who and what is listed as seen and spoken of."""

import pysubs2
import pytest
from conftest import jsonl, vidid

import vidid as api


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
    folder = vidid("link", demo, "--kind", "animal,vehicle").stdout.strip()
    entities = {each["id"]: each for each in jsonl(api.open_index(folder).path / "entities.jsonl")}
    assert [mention["text"] for mention in entities["animal:cat"]["mentions"]] == ["the cat", "She"]
    assert list(entities) == ["animal:cat", "vehicle:rocket"]
