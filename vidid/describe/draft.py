"""Makes lines, with blanks for their people, of what the captions of each moment agree on."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from msgspec import structs

from vidid.describe.agreement import WHERE, agreed
from vidid.describe.phrasing import LIVING, Phrase, phrases
from vidid.describe.plan import Moment
from vidid.english import nouns
from vidid.english.grammar import article_for, capitalised, may_be_same_sex, simple_present
from vidid.link.species import Name
from vidid.records import Blank, Draft, Label, Track

REMEMBERED_SECONDS, ALONE_SECONDS = 30.0, 120.0
"""What was last seen longer ago than this is news again. The second is for a subject of which nothing else is said."""
SOME_ANIMAL = frozenset({"animal", "creature", "monster"})
NO_NEWS = SOME_ANIMAL | {"standing", "looking", "wearing", "having", "person", "man", "woman", "boy", "girl", "room"}
"""Words that are true of most pictures."""


def believed(moment: Moment, captions: Sequence[str]) -> list[Phrase]:
    """Each of the two captions is cut down to what the other confirms, and the fuller result is kept."""
    first, second = map(phrases, captions)
    surveyed = [entity.partition(":")[2].replace("_", " ") for entity in moment.seen.names]
    results = [agreed(first, second, surveyed), agreed(second, first, surveyed)] if first and second else [[]]
    told = max(results, key=lambda kept: (len(_facts(kept)), len(kept)))
    animals = [noun for noun in surveyed if nouns.kind_of(noun) == "animal"]
    if len(animals) == sum(phrase.kind == "animal" for phrase in told) == 1:  # the survey knows which it is
        wider = {phrase.noun for phrase in told if phrase.noun in SOME_ANIMAL or nouns.is_a(animals[0], phrase.noun)}
        told = [replace(phrase, noun=animals[0]) if phrase.noun in wider else phrase for phrase in told]
    return told


def labels(moment: Moment, captions: Sequence[str]) -> list[Label]:
    """Its places and things, for the entity index."""
    told = believed(moment, captions)
    kinds = {nouns.singular(phrase.noun): nouns.entity_kind(phrase.noun) for phrase in told}
    names = [Name(kind, noun) for noun, kind in kinds.items() if kind in ("place", "thing")]
    return [Label(moment.stretch.keyframe.time, moment.stretch.shot, name.id, _trust(told)) for name in sorted(names)]


def drafts(captioned: Sequence[tuple[Moment, Sequence[str]]], cast: Mapping[str | None, str]) -> Iterator[Draft]:
    """For the moments with news, which for a pause must be a first sight. `cast` has each main person's noun."""
    last_seen: dict[str, float] = {}
    for moment, captions in captioned:
        told, stretch = believed(moment, captions), moment.stretch
        line, blanks = _with_blanks(told, moment.figures, cast)
        people = {blank.person for blank in blanks if blank.person}
        facts = _facts(told) | {f"about {fact}" for fact in _facts(told[:1])}
        memory = REMEMBERED_SECONDS if _facts(told[1:]) else ALONE_SECONDS
        forgotten = stretch.start - memory if moment.has_room and facts else -math.inf
        news = {fact for fact in facts | people if fact not in last_seen or last_seen[fact] < forgotten}
        last_seen |= dict.fromkeys(facts | people, stretch.end)
        if not news:
            continue
        line = [phrase for phrase in line if phrase != Phrase("standing")]
        shorter = [line[:count] for count in range(len(line) - 1, 1, -1) if (_facts(line[:count]) | people) & news]
        place = next((_words(phrase) for phrase in line if phrase.link in WHERE and _facts([phrase]) & news), None)
        thing = _words(line[0]) if _facts(line[:1]) and line[0].determiner in {"a", "an"} else None
        wordings = [_sentence(length) for length in (line, *shorter)]
        others = [f"{capitalised(caption)}." for caption in captions]
        draft = Draft(stretch.keyframe.time, stretch.start, stretch.end, stretch.shot, wordings, blanks, _trust(told))
        yield structs.replace(draft, place=place, thing=thing, others=others)


def _facts(told: Sequence[Phrase]) -> set[str]:
    """The words that can be news. Clothes are not, since a person's label has them."""
    words = {word for phrase in told if phrase.kind != "clothing" for word in (phrase.verb, phrase.noun)}
    return {nouns.singular(word) for word in words if word.isalpha()} - NO_NEWS


def _trust(told: Sequence[Phrase]) -> float:
    """A rank, not a probability: captions that agree on more phrases are less likely to agree by chance."""
    return round(min(0.8, 0.5 + 0.1 * len(told)), 1)


def _with_blanks(
    told: Sequence[Phrase], figures: Sequence[Track], cast: Mapping[str | None, str]
) -> tuple[list[Phrase], list[Blank]]:
    """A blank is tied to a track only if nobody else in the picture could be meant."""
    line, blanks = [], list[Blank]()
    is_one_person = sum(phrase.kind == "person" for phrase in told) == 1
    for phrase in told:
        fitting = [track for track in figures if may_be_same_sex(phrase.noun, cast.get(track.person, "person"))]
        are_known = is_one_person and all(track.person in cast for track in fitting)
        count = 2 if phrase.determiner == "two" else 0 if phrase.is_plural else 1
        if phrase.kind == "person" and count and are_known and len(fitting) == count:
            blanks += (Blank(track.id, cast[track.person], track.person) for track in fitting)
            phrase = replace(phrase, determiner="", modifiers=(), noun="{0} and {1}" if count == 2 else "{0}")
        elif phrase.kind == "person" and count == 1:
            blanks.append(Blank(None, phrase.noun))
            phrase = replace(phrase, determiner="", modifiers=(), noun=f"{{{len(blanks) - 1}}}")
        line.append(phrase)
    return line, blanks


def _words(phrase: Phrase) -> str:
    words = [*phrase.modifiers, phrase.noun]
    determiner = article_for(words[0]) if phrase.determiner in {"a", "an"} else phrase.determiner
    return " ".join(filter(None, [phrase.link, determiner, *words]))


def _sentence(line: Sequence[Phrase]) -> str:
    """In the simple present."""
    subject = line[0]
    is_plural = subject.is_plural or " and " in subject.noun
    be = "are" if is_plural else "is"
    if not any(phrase.verb for phrase in line) and subject.kind not in LIVING and "{" not in subject.noun:
        return f"There {be} {' '.join(map(_words, line))}."
    predicates: list[list[str]] = []
    for before, phrase in pairwise(line):
        if phrase.verb and phrase.verb == before.verb:
            predicates[-1].append("and")
        elif phrase.verb or not predicates or (predicates[-1][0].startswith("wear") and phrase.link in WHERE):
            predicates.append([simple_present(phrase.verb, is_plural) or be])
        predicates[-1] += filter(None, [_words(phrase)])
    said = " and ".join(map(" ".join, predicates)) or ("appear" if is_plural else "appears")
    return capitalised(f"{_words(subject)} {said}.")
