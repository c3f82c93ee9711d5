"""Makes lines, with blanks for their people, of what the captions of each moment agree on."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from vidid.describe.agreement import WHERE, agreed
from vidid.describe.phrasing import Phrase, phrases
from vidid.describe.plan import Moment
from vidid.english import nouns
from vidid.english.grammar import article_for, capitalised, may_be_same_sex, simple_present
from vidid.link.species import Name
from vidid.records import Blank, Draft, Label, Track

REMEMBERED_SECONDS = 30.0
"""What was last seen longer ago than this is news again. A pause is worth only what was never seen before."""
NO_NEWS = frozenset({"standing", "looking", "wearing", "person", "creature", "animal"})
"""Words that are true of most pictures."""


def believed(captions: Sequence[str], moment: Moment) -> list[Phrase]:
    """Each of the two captions is cut down to what the other confirms, and the fuller result is kept."""
    first, second = map(phrases, captions)
    surveyed = [entity.partition(":")[2].replace("_", " ") for entity in moment.seen.names]
    results = [agreed(first, second, surveyed), agreed(second, first, surveyed)] if first and second else [[]]
    return max(results, key=lambda kept: (len(_facts(kept) - NO_NEWS), len(kept)))


def labels(moment: Moment, captions: Sequence[str]) -> list[Label]:
    """Its animals, places and things, for the entity index."""
    told = believed(captions, moment)
    names = {Name(phrase.kind, nouns.singular(phrase.noun)) for phrase in told if phrase.kind in nouns.INDEXED}
    time, shot = moment.stretch.keyframe.time, moment.stretch.shot
    return [Label(time, shot, name.id, _confidence(told)) for name in sorted(names) if name.name not in NO_NEWS]


def drafts(captioned: Sequence[tuple[Moment, Sequence[str]]], called: Mapping[str | None, str]) -> Iterator[Draft]:
    """For the moments that have news. `called` has everyone's noun: "man", "girl" or "person"."""
    last_seen: dict[str, float] = {}
    for moment, captions in captioned:
        told = believed(captions, moment)
        stretch = moment.stretch
        if not told or (told[0].kind == "person" and len(told) == 1 and not moment.figures):
            continue
        line, blanks = _with_blanks(told, moment.figures, called)
        people = {blank.person for blank in blanks if blank.person}
        facts = _facts(line) - NO_NEWS | people
        forgotten = stretch.start - REMEMBERED_SECONDS if moment.has_room else -math.inf
        news = {fact for fact in facts if fact not in last_seen or last_seen[fact] < forgotten}
        if len(told) == 1 and told[0].kind == "person":
            news = people - last_seen.keys()
        last_seen |= dict.fromkeys(facts, stretch.end)
        if not news:
            continue
        lengths = [line[:count] for count in range(len(line), 0, -1)]
        wordings = [_sentence(length) for length in lengths if length is lengths[0] or _is_whole(length, news | people)]
        place = next((_words(phrase) for phrase in line[1:] if phrase.link in WHERE and phrase.noun in news), None)
        is_named = told[0].kind != "person" and told[0].determiner in {"a", "an"} and told[0].noun not in NO_NEWS
        yield Draft(
            stretch.keyframe.time, stretch.start, stretch.end, stretch.shot, wordings, blanks, _confidence(told),
            place=place, thing=_words(told[0]) if is_named else None, others=[capitalised(text) for text in captions],
        )  # fmt: skip


def _facts(told: Sequence[Phrase]) -> set[str]:
    return {word for phrase in told for word in (phrase.verb, phrase.noun) if word.isalpha()}


def _confidence(told: Sequence[Phrase]) -> float:
    """Captions that agree on more are less likely to agree by chance: 0.6 for one word, 0.7 for two, 0.8 for more."""
    return round(min(0.8, 0.5 + 0.1 * len(_facts(told))), 1)


def _is_whole(line: Sequence[Phrase], news: set[str]) -> bool:
    """Whether a shortened line is still worth saying."""
    return len(line) > 1 and bool(_facts(line) & news)


def _with_blanks(
    told: Sequence[Phrase], figures: Sequence[Track], called: Mapping[str | None, str]
) -> tuple[list[Phrase], list[Blank]]:
    """A blank is tied to a track only if nobody else in the picture could be meant."""
    line, blanks = [], list[Blank]()
    is_one_person = sum(phrase.kind == "person" for phrase in told) == 1
    for phrase in told:
        fitting = [track for track in figures if may_be_same_sex(phrase.noun, called.get(track.person, "person"))]
        are_known = is_one_person and len({track.person for track in fitting} - {None}) == len(fitting)
        count = 2 if phrase.determiner == "two" else 0 if phrase.is_plural else 1
        if phrase.kind == "person" and count and are_known and len(fitting) == count:
            blanks += (Blank(track.id, called[track.person], track.person) for track in fitting)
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
    subject, *rest = line
    is_plural = subject.is_plural or " and " in subject.noun
    be = "are" if is_plural else "is"
    if not any(phrase.verb for phrase in rest) and subject.kind not in {"person", "animal"} and "{" not in subject.noun:
        return f"There {be} {' '.join(map(_words, line))}."
    predicates: list[list[str]] = []
    for phrase in rest:
        phrase = (
            replace(phrase, verb="having", link="")
            if phrase.link == "with" and not (predicates or phrase.verb)
            else phrase
        )
        if phrase.verb or not predicates or (predicates[-1][0].startswith("wear") and phrase.link in WHERE):
            predicates.append([simple_present(phrase.verb, is_plural) or be])
        predicates[-1] += filter(None, [_words(phrase)])
    said = " and ".join(map(" ".join, predicates)) or ("appear" if is_plural else "appears")
    return capitalised(f"{_words(subject)} {said}.")
