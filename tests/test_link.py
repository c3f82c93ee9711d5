"""Names, mentions and who is called what."""

import numpy as np
import pytest
from conftest import ffmpeg, shared, vidid
from PIL import Image, ImageDraw, ImageFont, ImageOps

import vidid as api
from vidid.link import joint
from vidid.link.anaphora import Reader
from vidid.link.cloze import Cloze
from vidid.link.dialogue import Dialogue
from vidid.link.entities import unless_overruled
from vidid.link.linker import Linker
from vidid.link.mentions import candidates
from vidid.link.person_names import name_people
from vidid.link.species import Names
from vidid.link.vocatives import Address, Addresses, find_addresses
from vidid.link.written import written_names
from vidid.media.vocabulary import read_vocabulary
from vidid.models.registry import DISTILBERT
from vidid.picture.keyframes import Stretch, stretches
from vidid.records import Face, Keyframe, Label, Mention, Person, ScreenText, Shot, Speech, Track
from vidid.script.wording import Calling, Wording


def dialogue(*texts):
    return Dialogue([Speech(3 * k, 3 * k + 2.5, text, k, "subtitles") for k, text in enumerate(texts)])


def phrases(text, kinds=("animal",), vocabulary=None, animacy=True):
    return candidates(text, list(Names(kinds, vocabulary or {}).find(text)), kinds, animacy)


def words(text, found):
    return [text.mention(phrase.first, phrase.last, None, 0).text for phrase in found]


def test_plurals_compounds_and_synonyms_find_one_name():
    text = dialogue("Polar bears chase wolves and geese.", "A hippo meets a hippopotamus.")
    ids = [each.name.id for each in Names(["animal"], {}).find(text)]
    assert ids == ["animal:polar_bear", "animal:wolf", "animal:goose", "animal:hippo", "animal:hippo"]


def test_a_word_for_two_animals_is_not_taken_for_a_synonym():
    found = Names(["animal"], {}).find(dialogue("A porcupine meets a hedgehog."))
    assert [naming.name.name for naming in found] == ["porcupine", "hedgehog"]


def test_any_wordnet_class_and_the_user_s_own_names_are_found(tmp_path):
    (tmp_path / "own.txt").write_text("# ours\r\nQuokka\r\nrobot: Quadbot, four legs\r\n", "utf-16")
    names = Names(["vehicle"], read_vocabulary(tmp_path / "own.txt"))
    found = names.find(dialogue("Quokkas and a dog ride trucks past Four Legs."))
    assert [each.name.id for each in found] == ["animal:quokka", "vehicle:truck", "robot:quadbot"]


def test_mentions_leave_out_i_you_the_weather_and_captions():
    text = dialogue("[dog barks] It is raining, and I see the", "cubs. You know the intruder. It bites her.")
    assert words(text, phrases(text)) == ["cubs", "the intruder", "It", "her"]


def test_the_hypernym_filter_is_narrower_than_animacy():
    text = dialogue("The predator sees the intruder.")
    assert words(text, phrases(text, animacy=False)) == ["The predator"]


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("You are a jerk, and we have to follow our passions, since all of this is what you want now.", True),
        ("Je bent een eikel en we moeten onze passies volgen, want jij hebt je robots en ik wil de ruimte in.", False),
        ("Ты придурок, Том.", False),
    ],
)
def test_other_languages_are_noticed(text, english):
    assert dialogue(text).is_english == english


@pytest.mark.models
@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Please bear with me while we seal the deal.", []),
        ("I had to duck, and could not bear it.", []),
        ("It has my seal of approval.", []),
        ("A bear catches a seal on the ice.", ["bear", "seal"]),
        ("A mink burst from the bank.", ["mink"]),
    ],
)
def test_an_animal_s_name_in_another_sense_is_no_animal(text, names, models):
    text = dialogue(text)
    found = phrases(text)
    kept = Reader(text, Cloze(text, found, models.open(DISTILBERT))).true_names(found)
    assert [phrase.name.name for phrase in kept if phrase.name] == names


@pytest.mark.models
def test_in_a_drama_with_a_dog_people_are_not_taken_for_it(models):
    text = dialogue("Did you feed the dog?", "Your father called.", "He drove to the office and signed the contract.")
    found = phrases(text)
    assert "he" in [text.word(phrase.last) for phrase in found]
    assert Reader(text, Cloze(text, found, models.open(DISTILBERT))).doubts(found) == []


@pytest.mark.models
def test_he_after_a_person_s_name_is_not_the_animal(models):
    text = dialogue("Look, Emo!", "A wolf howls, and he runs and hides in the trees.")
    found, people = phrases(text), [each.mention for each in find_addresses(text, lambda: models.open(DISTILBERT)).uses]
    assert len(Reader(text, Cloze(text, found, models.open(DISTILBERT))).doubts(found)) == 1
    assert Reader(text, Cloze(text, found, models.open(DISTILBERT)), people).doubts(found) == []


@pytest.mark.models
@pytest.mark.parametrize("shown", ["mink", "kingfisher"])
def test_the_picture_decides_who_she_is(shown, models):
    text = dialogue("A mink burst from the bank.", "One kingfisher got lucky.", "She spotted me.")
    found = phrases(text)
    (doubt,) = Reader(text, Cloze(text, found, models.open(DISTILBERT))).doubts(found)
    stretches = [Stretch(0, 1, 6, 9, Keyframe(7, ""))]
    pictures = {(0, name): np.array([1, 1, 1.5, 2]) * (1 if name.name == shown else -1) for name in doubt.names}
    evidence = joint.Evidence([], [doubt], [2], pictures, stretches, [range(1)] * 3)
    assert doubt.names[joint.infer(evidence, joint.Weights.shipped(), "lbp").mentions[0].argmax()].name == shown


@pytest.mark.models
@pytest.mark.parametrize("case", [str, str.upper])
def test_names_are_found_with_how_they_are_used(case, models):
    cues = ["Look Celia, it is late.", "ANNA: Is Celia in Paris?", "Wait, Mr. Jones!", "Thanks, honey. Fine!"]
    found = find_addresses(dialogue(*map(case, cues)), lambda: models.open(DISTILBERT))
    expected = [("Celia", "to"), ("Anna", "by"), ("Celia", "of"), ("Mr. Jones", "to")]
    assert [(each.name, each.use) for each in found.uses] == expected
    assert found.male["Celia"] < 0 < found.male["Mr. Jones"]


def conversation(times, mouths, name_is_male=0.0):
    """Two people in one shot, and "Sam" said to one of them at each time."""
    people = [Person(f"PERSON{k}", None, None, [], "", 60, "") for k in (1, 2)]
    tracks = [
        Track(k, 1, person.id, 0, 60, [Face(t, (0, 0, 1, 1), 1, mouth) for t in range(60)])
        for k, (person, mouth) in enumerate(zip(people, mouths, strict=True))
        if mouth
    ]
    uses = [Address("Sam", "to", Mention(0, t, t + 2, "Sam", (0, 3), None, 0)) for t in times]
    male = {"PERSON1": 5, "PERSON2": -5}
    return name_people(Addresses(uses, {"Sam": name_is_male}), people, tracks, [Shot(1, 0, 60, [])], male, "lbp")[0]


def test_a_name_said_once_is_only_a_suggestion_for_the_listener():
    speaker, listener = conversation([5], (1.5, 0.7))
    assert (listener.name, listener.suggestions[0].name, speaker.name) == (None, "Sam", None)
    assert all(each.confidence < listener.suggestions[0].confidence / 2 for each in speaker.suggestions)


def test_a_name_said_again_and_again_is_used_from_when_it_was_first_said():
    speaker, listener = conversation([5, 20, 30, 40], (1.5, 0.7))
    assert (speaker.name, listener.name, listener.name_source, listener.named_from) == (None, "Sam", "dialogue", 7)
    wording = Wording("names", {"PERSON2": Calling("the woman", "Sam", 7)})
    assert [wording.say("[PERSON2] waits.", time)[0] for time in (3, 9)] == ["A woman waits.", "Sam waits."]


def test_someone_talking_on_the_telephone_does_not_take_the_name_they_say():
    assert [(each.name, each.suggestions) for each in conversation([5, 20, 30, 40], (2.0, None))] == [(None, [])] * 2


@pytest.mark.parametrize("mouth", [1.05, None])
def test_a_name_is_not_suggested_for_the_only_face_in_view_unless_its_mouth_is_still(mouth):
    def suggestions(mouth):
        person = Person("PERSON1", None, None, [], "", 60, "")
        track = Track(1, 1, person.id, 0, 60, [Face(t, (0, 0, 1, 1), 1, mouth) for t in range(60)])
        said = Addresses([Address("Boris", "to", Mention(0, 5.2, 5.8, "Boris", (0, 5), None, 0))], {"Boris": 1.0})
        (named,), _ = name_people(said, [person], [track], [Shot(1, 0, 60, [])], {person.id: 5}, "lbp")
        return [offer.name for offer in named.suggestions]

    assert (suggestions(mouth), suggestions(0.5)) == ([], ["Boris"])


def test_how_a_name_suits_a_face_never_names_anyone_by_itself():
    man, woman = conversation([5], (1.0, 1.0), name_is_male=1.0)
    assert (man.name, man.suggestions[0].name, woman.name) == (None, "Sam", None)


@pytest.mark.models
@pytest.mark.thorough
def test_thom_and_celia_get_their_own_names_in_a_mirrored_copy(tmp_path):
    original = shared("footage/tos_opening.mp4")
    video = ffmpeg("-i", original, "-t", "29", "-vf", "hflip", "-preset", "ultrafast", "-crf", "18", tmp_path / "m.mp4")
    index = api.index(video, subs=original.with_suffix(".srt"), describe=False)
    called = {person.id: person.name or person.suggestions[0].name for person in index.people}
    left_to_right = sorted((track.box_at(20)[0], called[track.person]) for track in index.tracks if track.box_at(20))
    assert [name for _, name in left_to_right] == ["Celia", "Thom"]


@pytest.mark.models
def test_other_subtitles_get_a_notice_and_the_pictures_are_still_labelled(demo):
    demo.with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nГде кошка?\n", "utf-8")
    assert "not English" in vidid("link", demo).stderr
    index = api.open_index(demo)
    assert index.mentions == []
    assert "animal:cat" in {entity.id for entity in index.entities}


def test_an_unknown_kind_is_wrong_usage():
    assert "no such class" in vidid("link", "film.mp4", "--kind", "zzz", status=2).stderr


def test_a_written_name_overrules_guesses_in_its_own_keyframe_only():
    def labels(*pairs):
        return [Label(time, 0, entity, 1) for time, entity in pairs]

    linked, written = labels((1, "animal:musk_ox")), labels((1, "animal:musk_ox"), (2, "animal:wolf"))
    wrong = labels((1, "animal:bison"), (2, "animal:wolf"))
    right = labels((1, "thing:fence"), (3, "animal:bison"))
    assert unless_overruled([*linked, *wrong, *right], linked, written) == [*linked, *right]


def test_credits_and_people_s_names_mention_no_animal():
    blocks = [
        ScreenText(0, 9, "Arctic\nHares", (0, 0, 1, 1), 1, "title", "label"),
        ScreenText(0, 9, "Ann Wolf", (0, 0, 1, 1), 1, "title", "name"),
        ScreenText(0, 9, "Camera: Tom Fox", (0, 0, 1, 1), 1, "credits"),
        ScreenText(5, 9, "Walrus", (0, 0, 1, 1), 1, "title", "label"),
    ]
    keyframes = list(stretches([Shot(1, 0, 4, [Keyframe(2, "")])]))
    assert [name.id for name in written_names(blocks, Names(["animal"], {}), keyframes)[0].names] == [
        "animal:arctic_hare"
    ]


@pytest.mark.models
def test_a_written_name_says_which_animal_is_shown_but_is_not_itself_an_animal(models, siglip):
    slides = {"Musk Ox": Image.new("RGB", (400, 300), "white"), "Giraffe": Image.new("RGB", (400, 300), "white")}
    slides["Musk Ox"].paste(ImageOps.fit(Image.open(shared("animals/bison.webp")), (400, 240)), (0, 60))
    shots, blocks = [], []
    for number, (words, slide) in enumerate(slides.items()):
        ImageDraw.Draw(slide).text((20, 5), words, "black", ImageFont.load_default(40))
        shots.append(Shot(number, 3 * number, 3 * number + 3, [Keyframe(3 * number + 1, words)]))
        blocks.append(ScreenText(3 * number, 3 * number + 3, words, (0, 0, 0.6, 0.18), 1, "title", "label"))
    names = Names(["animal"], {})
    written = written_names(blocks, names, list(stretches(shots)))
    vectors = siglip.pictures(list(slides.values()))
    speech = dialogue("The bison is its cousin.")
    linker = Linker.of(speech, shots, vectors, slides.get, siglip, lambda: models.open(DISTILBERT), written)
    named, evidence = linker.gather(names, "animacy")
    _, labels = linker.decide(named, evidence, joint.infer(evidence, linker.weights, "lbp"))
    assert [(label.time, label.entity) for label in labels] == [(1, "animal:musk_ox")]
