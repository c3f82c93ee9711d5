"""The user's edits, without any model."""

from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from vidid.editing.lines import LineEditor, Wanted
from vidid.editing.people import PeopleEditor
from vidid.editing.script import take_in
from vidid.errors import UsageError
from vidid.people.edits import Heirs, apply_edits
from vidid.records import Blank, Description, Draft, Edits, Face, Person, Speech, Track
from vidid.script.edits import Cast, users_lines
from vidid.script.lines import Script
from vidid.script.render import SoFar, render
from vidid.script.wording import callings
from vidid.settings import Settings

LABELS = ["the old man", "the woman in blue", "the bald man"]
VERBS = ["merge", "split", "assign", "ignore", "name", "undo"]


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
        self.found, self.speech, self.edits = found(*people), speech, Edits(2, "")
        self.last = Script()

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
        settings, now, edits = Settings(**settings), self.now, self.edits
        own = users_lines(edits.script, edits.called, Cast(now.people, now.tracks), settings.ids)
        so_far = SoFar(self.last, edits.script, own, edits.last_line)
        self.last = render(drafts, callings(now.people), [(0, 60)], 60, settings, so_far)
        return self.last

    def lines(self, drafts, ids="names"):
        cast = Cast(self.now.people, self.now.tracks)
        film = SimpleNamespace(cast=cast, gaps=[(0, 60)], duration=60, settings=Settings(ids=ids))
        return LineEditor(self.edits, self.script(drafts, ids=ids), film)

    def take_in(self, drafts, lines, ids="names"):
        edited = [Description(0, a, b, text, text, [], 1, "user", 0) for a, b, text in lines]
        return take_in(edited, self.lines(drafts, ids))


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


@given(st.lists(st.tuples(st.sampled_from(VERBS), *[st.integers(0, 5)] * 2)))
def test_any_edits_leave_people_and_tracks_in_agreement_and_can_all_be_undone(steps):
    video = Video(1, 2, 3, 1, 2, None)
    before, retired = video.now, set()
    for verb, a, b in steps:
        ids = [each.id for each in video.now.people] or ["PERSON0"]
        first, second = ids[a % len(ids)], ids[b % len(ids)]
        arguments = {"merge": [[first, second]], "split": [[a + 1]], "ignore": [first], "name": [first, f"N{b}", 0]}
        arguments["assign"] = [first, [b + 1]]
        owners = [track.person for track in video.now.tracks]
        try:
            getattr(video.editor, verb)(*arguments.get(verb, []))
        except UsageError:
            continue
        now = video.now
        assert {each.id for each in now.people} == {track.person for track in now.tracks} - {None}
        if verb == "name":
            assert [(each.id, each.name) for each in now.people if each.id == first] == [(first, f"N{b}")]
            assert [each.id for each in now.people] == ids
        if verb == "assign":
            assert [track.person for track in now.tracks] == [*owners[:b], first, *owners[b + 1 :]]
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
    assert [(x.start, x.people) for x in after] == [(x.start, x.people) for x in wanted]
    assert all(x.end == y.end or (x.end > y.end and "ends" in x.text) for x, y in zip(after, wanted, strict=True))
    assert [x.text.endswith("ends.") for x in after] == [do == "c" for do in actions if do != "d"]


def test_one_who_is_left_with_no_track_passes_their_name_on_and_the_rest_can_still_be_named():
    video = Video(1, 2, 3, 3, None)
    video.editor.name("PERSON2", "Bo", None)
    video.editor.label("PERSON3", "the cook")
    video.editor.assign("PERSON1", [2, 3, 5])
    video.editor.name("PERSON3", "Cy", None)
    assert video.names() == ["Bo", "Bo", "Bo", "Cy", "Bo"]
    video.editor.assign("nobody", [1])
    assert [track.person for track in video.now.tracks] == [None, "PERSON1", "PERSON1", "PERSON3", "PERSON1"]


def test_a_chat_describer_s_line_follows_the_track_that_is_on_screen_then():
    video = Video(1, 1, 1, 2)
    video.editor.assign("PERSON2", [2])
    heirs = Heirs(video.found[0], video.now.tracks)
    assert [heirs.during((t, t + 4))("PERSON1") for t in (2, 12, 22, 32)] == ["PERSON1", "PERSON2", *["PERSON1"] * 2]


def test_an_approved_line_keeps_its_words_time_and_id_through_a_new_name_and_a_new_draft():
    video = Video(1, 2)
    before = video.script(DRAFTS).lines[0]
    video.lines(DRAFTS).approve(before.id, True)
    video.editor.name("PERSON1", "Aloysius van der Berg", None)
    script = video.script([draft(0.5, "{0} salutes.", 1), *DRAFTS[2:]], wpm=100)
    assert (script.lines[0], len(script.lines)) == (before, 3)
    assert script.provenances[0].renamed == "Aloysius van der Berg waves."
    video.lines(DRAFTS).follow_names()
    assert rows(video.script(DRAFTS))[0] == (before.start, before.end, "Aloysius van der Berg waves.")


def test_lines_keep_their_ids_when_others_come_and_go():
    video = Video(1, 2)
    before = {line.template: line.id for line in video.script(DRAFTS).lines}
    assert list(before.values()) == [1, 2, 3, 4]
    video.take_in(DRAFTS, [*rows(video.script(DRAFTS)), (9, 10, "Snow.")])
    video.script([DRAFTS[3], draft(40, "Hail falls.")])
    assert {line.template: line.id for line in video.script(DRAFTS).lines} == before | {"Snow.": 5}


def test_one_of_several_titles_that_appear_together_is_reworded_alone():
    titles = [Draft(5, 5, 15, 0, [text], [], 0.9, "text", importance=3) for text in ("Agenda.", "Costs.", "Plans.")]
    video = Video(1)
    costs = video.script(titles).lines[1]
    video.lines(titles).write(costs.id, Wanted(costs.start, costs.end, "Prices."))
    assert [line.text for line in video.script(titles).lines] == ["Agenda.", "Prices.", "Plans."]


def test_a_name_or_label_in_lower_case_starts_a_sentence_with_a_capital():
    video = Video(1, 2)
    video.editor.name("PERSON1", "old Tom", None)
    video.editor.label("PERSON2", "his mother")
    assert [text for *_, text in rows(video.script(DRAFTS[::2]))] == ["Old Tom waves.", "His mother sits."]
    video.take_in(DRAFTS[::2], [(30, 34, "Old Tom sits. His mother greets old Tom.")])
    video.editor.name("PERSON1", "young Tim", None)
    assert rows(video.script(DRAFTS[::2]))[0][2] == "Young Tim sits. His mother greets young Tim."
