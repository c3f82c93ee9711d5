"""What two captions both say. Small captioners make things up, but seldom the same things."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from vidid.describe.phrasing import LIVING, UNSAID, Phrase
from vidid.english import nouns
from vidid.english.grammar import FEMALE_NOUNS, MALE_NOUNS

NEAR = frozenset({"near", "next to", "beside", "by", "behind", "under", "in front of"})
WHERE = {word: word for word in ("in", "on", "inside", *NEAR)}
WHERE |= {"through": "in", "across": "on", "along": "on", "down": "on"}
"""Links that still say where, when their verb is not believed: who walks down a street is on it."""
WORN = ("body", "clothing")
AIMS = frozenset({"at", "to", "into", "for", "with", "toward", "towards"})
"""A verb that is followed by one of these means nothing without its noun."""


def agreed(told: Sequence[Phrase], witness: Sequence[Phrase], surveyed: Collection[str] = ()) -> list[Phrase]:
    """What the witness confirms of `told`. The first phrase is the subject, and there is none if no noun is confirmed.

    `surveyed` has the nouns that SigLIP plainly sees. It can confirm that they are there, but not what is done to them.
    """
    acted_on = {phrase.kind for phrase in told if phrase.verb and not phrase.link}
    added = [noun for noun in surveyed if not any(nouns.is_a(noun, phrase.noun) for phrase in witness)]
    unused = [*witness, *(Phrase(determiner="a", noun=noun) for noun in added if nouns.kind_of(noun) not in acted_on)]
    confirmed = [_confirmed(phrase, unused, witness) for phrase in told]
    if not (told and confirmed[0]) or told[0].verb or told[0].link or told[0].kind == "body":
        others = [phrase for phrase in confirmed if phrase and phrase.kind in {"animal", "place"}]
        return [replace(phrase, verb="", link="") for phrase in others[:1]]
    kept = [confirmed[0]]
    is_following = True  # whether the phrase before was kept, which this one may be about
    for before, phrase, own in zip(told, told[1:], confirmed[1:], strict=False):
        if phrase.verb and not phrase.is_apart and before is not told[0] and before.kind not in WORN:
            break  # its subject may be the noun before
        is_clothing = bool(own) and told[0].kind == "person" and phrase.kind == "clothing"
        if own and is_clothing and (before is told[0] or phrase.verb == "wearing"):
            own = replace(own, verb="wearing", link="")
        elif phrase.verb:
            own = _with_verb(phrase, own, witness)
        elif phrase.kind in WORN or not phrase.link:
            own = None
        elif own and before is told[0] and before.kind in LIVING and phrase.link == "with" and own.kind not in LIVING:
            own = replace(own, verb="having", link="")
        elif not is_following or phrase.is_apart:  # a place holds for the whole picture
            own = _with_verb(phrase, own, []) if phrase.kind == "place" or before is told[0] else None
        is_following = bool(own and own.noun)
        kept += [own] if own else []
    return kept


def _with_verb(phrase: Phrase, own: Phrase | None, witness: Sequence[Phrase]) -> Phrase | None:
    """`own` is what is confirmed of its noun. A verb stands alone only if the witness gives it no object."""
    uses = [other for other in witness if other.verb == phrase.verb and other.verb not in UNSAID]
    if not (uses and phrase.verb.endswith("ing")):
        return replace(own, verb="", link=WHERE[phrase.link]) if own and phrase.link in WHERE else None
    needs_noun = bool(phrase.noun) and (not phrase.link or not AIMS.isdisjoint(phrase.link.split()))
    if own or needs_noun:
        return own
    stands_alone = phrase.link or any(other.link or not other.noun for other in uses)
    return Phrase(phrase.verb, "down" if phrase.verb == "lying" else "") if stands_alone else None


def _confirmed(phrase: Phrase, unused: list[Phrase], witness: Sequence[Phrase]) -> Phrase | None:
    """With no more detail than the witness has. It uses up the witness's phrase, so that one man is not made two."""
    if not phrase.noun.isalpha():
        return None
    matches = [(other, noun) for other in unused if (noun := _shared_noun(phrase, other))]
    is_implied = any(_root(word) == _root(phrase.noun) for other in witness for word in other.modifiers)
    if is_implied and phrase.kind != "person" and all(noun != phrase.noun for _, noun in matches):
        return replace(phrase, modifiers=())  # as "snow" is by "a snowy hill"
    if not matches:
        return None
    other, noun = min(matches, key=lambda match: (match[1] != phrase.noun, match[1] == "animal"))
    unused.remove(other)
    if phrase.link != other.link and {phrase.link, other.link} <= WHERE.keys() and {phrase.link, other.link} & NEAR:
        phrase = replace(phrase, link="near")  # which is true whichever of them is right
    roots = {_root(word) for word in other.modifiers} | {_root(each.noun) for each in witness if each.kind == "matter"}
    modifiers = tuple(word for word in phrase.modifiers if _root(word) in roots and _root(word) != _root(noun))
    if phrase.is_plural and other.is_plural:
        determiner = phrase.determiner if phrase.determiner == other.determiner else "several"
        return replace(phrase, determiner=determiner, modifiers=modifiers, noun=nouns.plural(noun))
    single = other if phrase.is_plural or (noun != phrase.noun and not other.is_plural) else phrase
    return replace(phrase, determiner=single.determiner, modifiers=modifiers, noun=nouns.singular(noun))


def _shared_noun(first: Phrase, second: Phrase) -> str | None:
    """The narrowest word that is true of both."""
    both = {first.noun, second.noun}
    if first.kind == second.kind == "person":
        both = set(map(nouns.singular, both))
        if len(both) == 1 and both <= MALE_NOUNS | FEMALE_NOUNS | {"child"}:
            return first.noun
        return "man" if both <= MALE_NOUNS else "woman" if both <= FEMALE_NOUNS else "person"
    if not both.isdisjoint({"character", "figure"}):  # which may be anyone
        return next((kind for kind in LIVING if kind in {first.kind, second.kind}), None)
    if first.kind != second.kind:
        return None
    if second.noun in first.modifiers:
        return second.noun
    shared = (wider for wider in (first.noun, second.noun, "bird") if all(nouns.is_a(noun, wider) for noun in both))
    return next(shared, "animal" if first.kind == "animal" else None)


def _root(word: str) -> str:
    """The same for "foggy" and "fog", and for "rocky" and "rocks"."""
    root = nouns.singular(word).removesuffix("y")
    return root[:-1] if root[-2:-1] == root[-1:] else root
