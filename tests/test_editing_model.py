"""The review page's editing API, driven at random by two pages and checked against a model of the script."""

import json
import random

import msgspec
import pytest
from conftest import run, stored_by_release, with_drafts

import vidid as api
from vidid.editing.lines import Wanted
from vidid.errors import Conflict, UsageError
from vidid.models.loader import Models
from vidid.review.actions import Action, Editor

TEXTS = ["Rain.", "Eileen nods.", "She waves.", "The admiral <b>sits</b>.", "PERSON2 goes.", "Far too many words " * 4]
VERBS = ["reword", "reword", "move", "add", "add", "delete", "approve", "undo", "undo", "undo", "redo", "redo"]


def by_id(rows):
    return {row["id"]: row for row in rows}


class Page:
    """What one tab shows, which may be out of date, and the steps that it should be able to undo and redo."""

    def __init__(self, editor):
        self.author = editor.join()
        self.shown = by_id(editor.state(self.author)["lines"])
        self.steps = {"undo": [], "redo": []}

    def action(self, verb, dice):
        start, text = round(dice.uniform(0, 24), 1), dice.choice(TEXTS)
        if verb in self.steps:
            return Action(self.author, verb)
        if verb == "add" or not self.shown:
            return Action(self.author, "line", wanted=Wanted(start, dice.choice([None, None, start + 0.5, 9999]), text))
        row = dice.choice(list(self.shown.values()))
        seen = Wanted(row["start"], row["end"], row["text"], row["pause"])
        if verb in ("delete", "approve"):
            return Action(self.author, verb, row["id"], seen, yes=not row["approved"])
        reworded = Wanted(seen.start, None if row["omitted"] else seen.end, text)
        return Action(
            self.author, "line", row["id"], seen, reworded if verb == "reword" else Wanted(start, None, seen.text)
        )


def expected_step(page, action, before, after, changed):
    """Check that the action did to its line what was asked, and note how to take it back."""
    if action.verb in page.steps:
        line_id, then, now = page.steps[action.verb].pop()
        assert (changed, before.get(line_id), after.get(line_id)) == ([line_id], now, then)
        page.steps["redo" if action.verb == "undo" else "undo"].append((line_id, now, then))
        return
    if not changed:
        return
    (line_id,) = changed
    assert line_id == action.line or (action.line is None and line_id not in before)
    if action.verb == "delete":
        assert line_id not in after
    elif action.verb == "approve":
        assert after[line_id] == before[line_id] | {"approved": action.yes}
    elif "PERSON" not in action.wanted.text:
        assert after[line_id]["text"] == action.wanted.text.strip()
    page.steps["undo"].append((line_id, before.get(line_id), after.get(line_id)))
    page.steps["redo"].clear()


@pytest.mark.parametrize("seed", range(2))
def test_no_line_but_the_one_addressed_ever_changes(seed, tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda file: None)
    index = api.open_index(with_drafts(stored_by_release("format-1-0.2", tmp_path)))
    dice = random.Random(seed)
    editor = Editor(index, Models())
    pages = [Page(editor), Page(editor)]
    script = pages[0].shown
    assert len(script) >= 8
    assert any(row["omitted"] for row in script.values())
    outcomes = set()
    for _ in range(120):
        page = dice.choice(pages)
        if dice.random() < 0.1:
            editor = Editor(api.open_index(index.path), Models())
        if dice.random() < 0.7:
            page.shown = script
        action = page.action(dice.choice(VERBS), dice)
        try:
            answer = editor.apply(action)
        except (Conflict, UsageError) as refusal:
            answer = {"changed": []}
            outcomes.add(type(refusal))
            if action.verb in page.steps:
                assert isinstance(refusal, Conflict) == bool(page.steps[action.verb])
                page.steps[action.verb][-1:] = []
            action = Action(page.author, "line")
        else:
            outcomes.add(action.verb)
            assert action.seen is None or action.seen.text == script[action.line]["text"]
        after = by_id(Editor(index, Models()).state(page.author)["lines"])
        untouched = {line_id: row for line_id, row in script.items() if line_id not in answer["changed"]}
        assert after == untouched | by_id(answer["rows"] if answer["changed"] else [])
        expected_step(page, action, script, after, answer["changed"])
        script = after
    assert outcomes == {"line", "delete", "approve", "undo", "redo", Conflict, UsageError}

    amended = index.lines
    (index.path / "descriptions.srt").unlink()
    run("describe", index.path)
    assert [line for line in index.lines if line.is_approved] == [line for line in amended if line.is_approved]


def test_an_amended_script_is_the_one_that_rendering_gives_and_is_not_stale(tmp_path):
    index = api.open_index(with_drafts(stored_by_release("format-1-0.2", tmp_path)))
    editor = Editor(index, Models())
    first, second, third = index.script[:3]
    editor.apply(Action("a", "delete", first.id))
    editor.apply(Action("a", "approve", third.id))
    editor.apply(Action("a", "delete", index.whole_script.without_room[0].id))
    editor.apply(Action("a", "line", second.id, wanted=Wanted(second.start, second.end, "Eileen.")))
    assert json.loads(run("index", index.path, "--json").stdout)["status"] == "unchanged"
    amended = msgspec.json.encode(index.whole_script)
    (index.path / "descriptions.srt").unlink()
    run("describe", index.path)
    assert msgspec.json.encode(index.whole_script) == amended


def test_a_page_undoes_only_its_own_steps_and_a_new_page_takes_over_after_a_restart(released):
    index = api.open_index(released)
    editor = Editor(index, Models())
    first, second = editor.join(), editor.join()
    editor.apply(Action(first, "name", who="PERSON1", text="Ana"))
    editor.apply(Action(second, "name", who="PERSON2", text="Bo"))
    assert editor.apply(Action(first, "undo"))["done"] == "Undid: PERSON1 is Ana"
    assert [person.name for person in index.people] == ["Eileen", "Bo"]
    editor.apply(Action(first, "name", who="PERSON2", text="Cy"))
    with pytest.raises(Conflict, match="builds on it"):
        editor.apply(Action(second, "undo"))
    with pytest.raises(UsageError, match="nothing to undo"):
        editor.apply(Action(editor.join(), "undo"))
    restarted = Editor(index, Models())
    assert restarted.apply(Action(restarted.join(), "undo"))["done"] == "Undid: PERSON2 is Cy"


def test_tracks_of_faces_and_bodies_are_listed_and_assigned_from_the_command_line(tmp_path):
    video = stored_by_release("format-1-0.2", tmp_path)

    def tracks(person):
        return [row.split("\t")[::4] for row in run("people", "tracks", video, person).stdout.splitlines()]

    everyone = [row for person in ("PERSON1", "PERSON2", "nobody") for row in tracks(person)]
    assert sorted(everyone) == [["1", "face"], ["2", "face"], ["3", "face"], ["4", "body"]]
    run("people", "assign", video, "nobody", 3)
    run("people", "assign", video, "PERSON2", 3, 4)
    assert tracks("PERSON2") == [["2", "face"], ["3", "face"], ["4", "body"]]
    assert "no such track" in run("people", "assign", video, "PERSON2", 9, status=2).stderr
