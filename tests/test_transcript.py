"""Who says what, the user's changes to it, and the descriptive transcript."""

import pytest
from conftest import jsonl, run

import vidid as api

pytestmark = pytest.mark.models


def test_speakers_are_assigned_named_merged_and_undone(demo):
    index = api.open_index(demo)
    before, last = index.transcript, index.transcript[-1]
    run("speakers", "assign", demo, "new", last.start + 0.1)
    new = index.transcript[-1].speaker
    assert new not in {each.speaker for each in before}
    run("speakers", "name", demo, new, "<Ana>")
    assert "<b>&lt;Ana&gt;:</b>" in run("script", "transcript", demo, "--format", "html").stdout
    word = max(last.text.strip(".").split(), key=len)
    assert [
        round(x["start"]) >= int(last.start)
        for x in jsonl(run("search", word, demo, "--speaker", "<ana>", "--json").stdout)
    ] == [True]
    run("speakers", "merge", demo, "SPEAKER1", new)
    assert (index.transcript[-1].speaker, index.speakers[0].name) == ("SPEAKER1", "<Ana>")
    for _ in range(3):
        run("speakers", "undo", demo)
    assert index.transcript == before


def test_the_descriptive_transcript_has_dialogue_and_description_in_order(demo):
    index, lines = api.open_index(demo), run("script", "transcript", demo).stdout.splitlines()
    assert [line[:8] for line in lines] == sorted(line[:8] for line in lines)
    assert index.transcript and index.descriptions
    assert all(any(each.text in line for line in lines) for each in (*index.transcript, *index.descriptions))
