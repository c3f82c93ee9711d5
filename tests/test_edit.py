"""The user's edits, without any model."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from vidid.editing.people import PeopleEditor
from vidid.editing.script import compare
from vidid.errors import UsageError
from vidid.people.edits import apply_edits
from vidid.records import Blank, Description, Draft, Edits, Face, Person, Speech, Track
from vidid.script.edits import own_lines
from vidid.script.render import render
from vidid.script.wording import callings
from vidid.settings import Settings

LABELS = ["the old man", "the woman in blue", "the bald man"]


def found(*people, step=1.0):
    """One ten-second track for each entry, a person's number or None."""
    tracks = []
    for k, who in enumerate(people):
        faces = [Face(10 * k + step * n, (0.4, 0.3, 0.6, 0.7), 0.99) for n in range(round(10 / step))]
        tracks.append(Track(k + 1, k + 1, who and f"PERSON{who}", 10 * k, 10 * k + 10, faces))
    numbers = sorted(set(filter(None, people)))
    return tracks, [Person(f"PERSON{n}", None, None, [], LABELS[(n - 1) % 3], 0, "") for n in numbers]


class Video:
    def __init__(self, *people, speech=()):
        self.found, self.speech, self.edits = found(*people), speech, Edits(1, "")

    @property
    def now(self):
        stored = msgspec.json.decode(msgspec.json.encode(self.edits), type=Edits)
        return apply_edits(*self.found, stored.people)

    @property
    def editor(self):
        return PeopleEditor(self.edits, self.now.people, self.now.tracks, self.speech, len(self.found[1]))

    def names(self):
        name_of = {each.id: each.name for each in self.now.people}
        return [name_of.get(track.person) for track in self.now.tracks]

    def script(self, drafts, **settings):
        settings, now = Settings(**settings), self.now
        edit = self.edits.script[-1] if self.edits.script else None
        own, removed = (own_lines(edit, now.people, now.tracks, settings.ids), edit.removed) if edit else ([], [])
        return render(drafts, callings(now.people), [(0, 60)], 60, settings, own, removed)

    def take_in(self, drafts, lines, ids="names"):
        script, now = self.script(drafts, ids=ids), self.now
        edited = [Description(0, a, b, text, text, [], 1, "user", 0) for a, b, text in lines]
        removed = self.edits.script[-1].removed if self.edits.script else []
        changes = compare(
            edited, list(zip(script.lines, script.provenances, strict=True)), now.people, now.tracks, ids, removed
        )
        self.edits.script.append(changes.edit)
        return changes


def draft(start, wording, who=None):
    return Draft(
        start + 2, start, start + 4, start // 10, [wording], [Blank(1, "", f"PERSON{who}")] if who else [], 0.9
    )


def rows(script):
    return [(line.start, line.end, line.text) for line in script.lines]


DRAFTS = [
    draft(0, "{0} waves.", 1),
    draft(4, "{0} opens a door.", 1),
    draft(12, "{0} sits.", 2),
    draft(20, "Rain falls."),
]


@pytest.mark.parametrize(
    ("again", "names"),
    [
        ((2, 1, 2, 3), ["Al", "Bo", "Al", None]),  # renumbered
        ((1, 1, 1, 2), ["Al", "Bo", "Al", None]),  # two whom the user told apart are now one cluster
        ((1, None, 1, 2), ["Al", "Bo", "Al", None]),  # one is now a passer-by
        ((1, 2, 1, 1), ["Al", "Bo", "Al", "Al"]),  # a track that the user never spoke of goes with its cluster
    ],
)
def test_names_follow_faces_when_people_are_found_anew(again, names):
    video = Video(1, 2, 1, 3)
    video.editor.name("PERSON1", "Al", None)
    video.editor.name("person2", "Bo", None)
    video.found = found(*again, step=0.4)
    assert video.names() == names


def test_an_edit_to_a_face_that_is_gone_is_reported_and_names_nobody_else():
    video = Video(1, 2)
    video.editor.name("2", "Bo", None)
    video.found = found(1)
    assert (video.names(), len(video.now.lost)) == ([None], 1)


def test_merge_keeps_the_first_id_and_no_id_is_used_twice():
    video = Video(1, 2, 3, 1)
    video.editor.name("PERSON1", "Al", None)
    video.editor.merge(["PERSON3", "PERSON1"])
    video.editor.split([4])
    video.editor.undo()
    video.editor.split([1])
    assert [track.person for track in video.now.tracks] == ["PERSON5", "PERSON2", "PERSON3", "PERSON3"]
    assert video.names() == [None, None, "Al", "Al"]


def test_a_name_waits_for_the_dialogue_to_give_it():
    video = Video(1, 2, speech=[Speech(8, 9, "Come, Al.", 0, "subtitles")])
    video.editor.name("PERSON1", "Al Smith", None)
    assert [text for *_, text in rows(video.script([draft(0, "{0} waves.", 1), draft(12, "{0} sits.", 1)]))] == [
        "An old man waves.",
        "Al Smith sits.",
    ]


@given(st.lists(st.tuples(st.sampled_from(["merge", "split", "ignore", "name", "undo"]), *[st.integers(0, 5)] * 2)))
def test_any_edits_leave_people_and_tracks_in_agreement_and_can_all_be_undone(steps):
    video = Video(1, 2, 3, 1, 2, None)
    before, retired = video.now, set()
    for verb, a, b in steps:
        ids = [each.id for each in video.now.people] or ["nobody"]
        first, second = ids[a % len(ids)], ids[b % len(ids)]
        arguments = {"merge": [[first, second]], "split": [[a + 1]], "ignore": [first], "name": [first, f"N{b}", 0]}
        try:
            getattr(video.editor, verb)(*arguments.get(verb, []))
        except UsageError:
            continue
        now = video.now
        assert {each.id for each in now.people} == {track.person for track in now.tracks} - {None}
        if verb == "name":
            assert [(each.id, each.name) for each in now.people if each.id == first] == [(first, f"N{b}")]
            assert [each.id for each in now.people] == ids
        if verb == "split":
            assert now.tracks[a].person not in retired | set(ids)
        retired |= set(ids)
    while video.edits.people:
        video.editor.undo()
    assert video.now == before


def test_an_import_gives_back_the_file_and_a_new_name_reaches_it():
    video = Video(1, 2, 3)
    waves, opens, _, rain = rows(video.script(DRAFTS))
    assert opens[2] == "He opens a door."
    wanted = [
        waves,
        (*opens[:2], "He shuts the old man's door."),
        (15, 18, "The woman in blue leaves."),
        (22, 25, rain[2]),
    ]
    changes = video.take_in(DRAFTS, wanted)
    assert (changes.changed, changes.added, changes.deleted) == (2, 1, 1)
    script = video.script(DRAFTS)
    assert rows(script) == wanted
    assert [(line.origin, line.people) for line in script.lines] == [
        ("model", ["PERSON1"]), ("user", ["PERSON1", "PERSON1"]), ("user", ["PERSON2"]), ("user", []),
    ]  # fmt: skip
    video.editor.name("PERSON1", "Al", None)
    assert rows(video.script(DRAFTS))[1][2] == "He shuts Al's door."
    assert rows(video.script(DRAFTS, ids="film"))[1][2] == "PERSON1 shuts PERSON1's door."


def test_a_typed_name_becomes_an_id_and_someone_else_stays_text():
    video = Video(1, 2)
    video.editor.name("PERSON2", "Bo", None)
    video.take_in(DRAFTS, [(30, 34, "Bo's {cat} sees Bob and the man in a hat.")])
    video.editor.name("PERSON2", "Jo", 50)
    assert rows(video.script(DRAFTS)) == [(30, 34, "Jo's {cat} sees Bob and the man in a hat.")]


def test_a_typed_id_is_worded_even_once_its_person_is_ignored():
    video = Video(1, 2)
    video.take_in(DRAFTS, [(30, 34, "PERSON1 greets [PERSON2].")])
    assert rows(video.script(DRAFTS))[0][2] == "An old man greets a woman in blue."
    video.editor.ignore("PERSON2")
    assert rows(video.script(DRAFTS[:2]))[0][2] == "An old man greets the woman in blue."


def test_a_later_run_writes_around_the_user_and_brings_back_nothing_deleted():
    video = Video(1, 2)
    video.take_in(DRAFTS, [*rows(video.script(DRAFTS))[:3], (30, 32, "Snow falls.")])
    again = [*DRAFTS[:3], draft(20, "Hail falls."), draft(30, "Wind blows.")]
    assert [(start, text) for start, _, text in rows(video.script(again))[3:]] == [
        (30, "Snow falls."),
        (32.2, "Wind blows."),
    ]


@given(st.sampled_from(["names", "film", "local", "none"]), st.lists(st.sampled_from("kcdm"), min_size=4, max_size=4))
def test_in_every_mode_changed_lines_keep_their_people(mode, actions):
    video = Video(1, 2)
    before = video.script(DRAFTS, ids=mode).lines
    changes = {"k": {}, "c": {"text": "{} Then it ends."}, "m": {"start": 0.25}}
    wanted = [
        replace(
            line, text=changes[do].get("text", "{}").format(line.text), start=line.start + changes[do].get("start", 0)
        )
        for line, do in zip(before, actions, strict=True)
        if do != "d"
    ]
    video.take_in(DRAFTS, [(line.start, line.end, line.text) for line in wanted], mode)
    after = video.script(DRAFTS, ids=mode).lines
    assert [(x.start, x.end, x.people) for x in after] == [(x.start, x.end, x.people) for x in wanted]
    assert [x.text.endswith("ends.") for x in after] == [do == "c" for do in actions if do != "d"]
