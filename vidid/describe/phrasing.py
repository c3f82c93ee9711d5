"""From a captioner's sentence to a line of audio description, in a few lengths and with blanks for its people."""

import re
from collections.abc import Callable, Sequence

from vidid.describe.captioners import Present
from vidid.english import wordnet
from vidid.english.grammar import (
    DETERMINERS,
    FEMALE_NOUNS,
    FUNCTION_WORDS,
    MALE_NOUNS,
    PREPOSITIONS,
    article_for,
    capitalised,
    is_word,
    participle,
    parts_of_speech,
    simple_present,
)

HEDGES = frozenset(
    """possibly probably perhaps maybe likely seemingly apparently appears seems suggesting indicating image images
    scene camera viewer video frame frames clip close-up screenshot background foreground expression""".split()
)
"""Guesses and camera talk. A line ends before the phrase that has one."""
UNSAID = frozenset(
    """cartoon animated anime 3d computer-generated futuristic dramatic asian african caucasian indian hispanic latino
    disabled happy sad angry surprised worried scared shocked concerned serious""".split()
)
"""Adjectives of style, and guesses at race, disability or feelings."""
NOT_ACTIONS = frozenset(
    """wearing being having doing going getting showing displaying depicting featuring appearing seeming trying
    attempting preparing thinking feeling enjoying experiencing posing happening taking making engaging using moving
    interacting performing participating talking speaking saying singing discussing explaining telling
    presenting listening expressing exploring encountering""".split()
)
"""Verbs that say nothing, that guess at a mind, or that the listener would hear for themselves."""
NEED_NO_OBJECT = frozenset(
    """walk run sleep smile dance swim fly graze explode burn glow laugh jump kneel crouch cry crawl climb fall fight
    gallop eat drink wave hide shoot launch embrace hug kiss work scream roar lie""".split()
)
PARTICLES = frozenset("up down out off around away ahead outside together back".split())
NEED_MORE = frozenset("front top side middle edge end part piece pair set group number lot variety type kind".split())
BULKY = ("vehicle", "structure", "furniture", "robot", "tree", "geological formation")
JOINTS = (PREPOSITIONS - {"of"}) | {",", "and", "while", "as", "which", "that", "then", "for"}
LEAD_IN = re.compile(
    r"^(?:(?:in )?(?:the|this|these) (?:video|image|clip|scene|frames?)s?(?: shows?| depicts?|,) |audio description: )",
    re.IGNORECASE,
)
SEXES = {
    **dict.fromkeys([*MALE_NOUNS, "guy", "gentleman", "men", "boys", "he", "him"], "man"),
    **dict.fromkeys([*FEMALE_NOUNS, "lady", "women", "girls", "she"], "woman"),
    **dict.fromkeys("person people figure character individual child children kid".split(), "person"),
}


def words_of(answer: str) -> list[str]:
    """Its first sentence in the simple present, less what a describer does not say. It ends in "." if whole."""
    text = LEAD_IN.sub("", " ".join(re.sub(r'[*"“”`{}\[\]]|\([^)]*\)', "", answer).split()))
    tokens = re.findall(r"[\w'’-]+|[,.;!?:]", text)
    if not tokens or not (is_word(tokens[0].lower()) or wordnet.is_common(tokens[0].lower())) or tokens[0] == "I":
        return []
    words: list[str] = []
    is_plural: bool | None = None
    for word in [tokens[0].lower(), *tokens[1:]]:
        before = words[-1] if words else ""
        if word in ".;!?:":
            return [*words, "."]
        if word in HEDGES or word[0].isupper():  # a name from a model is a guess
            return [*words[:-1], "."] if before == "," else words
        word = "lying" if word == "laying" and before == "is" else word
        if before in {"is", "are"} and (verb := simple_present(word, before == "are")):
            is_plural, words[-1] = before == "are", before if word == "being" else verb
        elif before == "and" and is_plural is not None and (verb := simple_present(word, is_plural)):
            words.append(verb)
        elif word not in UNSAID:
            words.append(word)
    return words


def parts(words: Sequence[str]) -> list[list[str]]:
    """The sentence in parts, after each of which it may end. What is left unfinished is dropped."""
    found: list[list[str]] = [[]]
    for k, word in enumerate(words):
        is_whole = verb_at(words[:k]) is not None and can_end(words[:k])
        if (
            word == "."
            and verb_at(words[:k]) is not None
            and words[k - 1] not in DETERMINERS | {"is", "are", "and", ",", "for", "at", "of"}
        ):
            return found
        if word in JOINTS and is_whole and found[-1] and not (word in PARTICLES and words[k + 1 : k + 2] == ["."]):
            found.append([])
        found[-1].append(word)
    is_whole = verb_at(words) is not None and "." not in words and len(found[-1]) > 2 and _is_noun(words[-1])
    return found if is_whole and can_end(words) else found[:-1]


def verb_at(words: Sequence[str]) -> int | None:
    """The place of the main verb."""
    for k, word in enumerate(words[1:], 1):
        before = words[k - 1]
        if word in {"is", "are", "has"} or (
            word not in FUNCTION_WORDS and before not in FUNCTION_WORDS and participle(word)
        ):
            is_plural = (
                before in {"they", "people", "men", "women", "children"} or before[-1] == "s" or "and" in words[:k]
            )
            if (word[-1] == "s") != is_plural or word in {"is", "are"}:
                return k
    return None


def stem(verb: str) -> str:
    return simple_present(participle(verb) or "", True) or verb


def can_end(words: Sequence[str]) -> bool:
    is_second_verb = words[-2:-1] == ["and"] and words[-1][-1] == "s" and participle(words[-1])
    if verb_at(words) == len(words) - 1 or is_second_verb:
        return stem(words[-1]) in NEED_NO_OBJECT
    if words[-1] in PARTICLES:
        follows_verb = verb_at(words) == len(words) - 2 or words[-3:-2] == ["and"]
        return follows_verb and stem(words[-2]) not in {"pick", "put", "hold", "reach"}
    return (
        words[-1][0] == "{"
        or words[-1] in {"other", "it", "him"}
        or (words[-1] not in NEED_MORE and _is_noun(words[-1]))
    )


def nouns(words: Sequence[str]) -> list[int]:
    """The places of the last words of its noun phrases."""
    verb = verb_at(words)
    ends = (k for k in range(len(words)) if k + 1 in (len(words), verb) or words[k + 1] in FUNCTION_WORDS | JOINTS)
    return [k for k in ends if k != verb and words[k] not in NEED_MORE | PARTICLES and _is_noun(words[k])]


def without_adjectives(words: Sequence[str], is_dropped: Callable[[str], bool]) -> list[str]:
    kept: list[str] = []
    heads, verb = nouns(words), verb_at(words)
    for k, word in enumerate(words):
        is_listing = word in {",", "and"} and 0 < k < len(words) - 2 and words[k + 1] not in DETERMINERS
        if is_listing and (words[k - 1] == "," or "ADJ" in parts_of_speech(words[k - 1])):
            continue
        is_adjective = "ADJ" in parts_of_speech(word) or word.endswith(("ed", "ing", "ic", "-like"))
        is_adjective &= (
            k not in (verb, len(words) - 1) and word not in FUNCTION_WORDS | NEED_MORE and words[k - 1] != "is"
        )
        if not (is_adjective and words[k + 1] != "." and (k not in heads or words[k + 1] == ",") and is_dropped(word)):
            kept.append(word)
    return kept


def with_blanks(words: Sequence[str], people: Sequence[Present]) -> tuple[list[str], list[int | str]]:
    """With {0}, {1} for people. For each blank: its place in `people`, or the noun for someone who cannot be told."""
    text, blanks = " ".join(words), []

    def blank(who: int | str) -> str:
        if who not in blanks or isinstance(who, str):
            blanks.append(who)
        return f"{{{len(blanks) - 1 - blanks[::-1].index(who)}}}"

    def mention(found: re.Match[str]) -> str:
        phrase = found[0]
        if (by_label := next((k for k, each in enumerate(people) if phrase == each.label), None)) is not None:
            return blank(by_label)
        sex = SEXES[found["noun"] or found["pronoun"]]
        fitting = [
            k for k, each in enumerate(people) if k not in blanks and {sex, SEXES[each.noun]} != {"man", "woman"}
        ]
        fitting = [k for k in fitting if SEXES[people[k].noun] == sex] or fitting
        if found["article"] == "two":
            return f"{blank(fitting[0])} and {blank(fitting[1])}" if len(fitting) >= 2 else phrase
        if found["pronoun"] and blanks:
            return phrase
        return blank(fitting[0] if len(fitting) == 1 or (fitting and " and " in text[: len(phrase) + 5]) else sex)

    labels = "".join(f"{re.escape(each.label)}|" for each in sorted(people, key=lambda each: -len(each.label)))
    look = r"(?: with (?:\S+ ){1,2}hair| in an? (?:\S+ ){0,2}(?:outfit|shirt|jacket|dress|suit|coat|costume))?"
    adjective = rf"(?!(?:{'|'.join(FUNCTION_WORDS)})\b)[\w-]+ "
    noun = "|".join(word for word in SEXES if word not in {"he", "she", "him"})
    described = rf"(?P<article>an?|the|another|two) (?:{adjective}){{0,2}}(?P<noun>{noun}){look}"
    pattern = rf"\b(?:{labels}{described}|(?P<pronoun>he|she))\b"
    return re.sub(pattern, mention, text).split(), blanks


def sentence(words: Sequence[str]) -> str:
    agreed = [article_for(words[k + 1]) if x in {"a", "an"} and words[k + 1 :] else x for k, x in enumerate(words)]
    text = re.sub(r"\ba (sun|moon)\b", r"the \1", " ".join(agreed).replace(" ,", ","))
    return capitalised(text) + " there" * (agreed[-1] in {"lie", "lies"}) + "."


def is_person(noun: str) -> bool:
    """Whether the noun mostly means a human being, as "soldier" does and "guard" need not."""
    return noun in SEXES or any(wordnet.share_of_uses(each, "person") > 0.7 for each in wordnet.singulars(noun)[:1])


def is_creature(noun: str) -> bool:
    known = noun.removesuffix("s") in {"creature", "monster", "dragon", "beast"}
    return known or any(wordnet.share_of_uses(each, "animal") >= 0.5 for each in wordnet.singulars(noun))


def is_furniture(noun: str) -> bool:
    return any(wordnet.is_a(each, "furniture") for each in wordnet.senses(noun)[:2])


def can_be_held(noun: str) -> bool:
    return not any(wordnet.is_a(each, kind) for each in wordnet.senses(noun)[:1] for kind in BULKY)


def _is_noun(word: str) -> bool:
    is_listed = word not in FUNCTION_WORDS and bool(wordnet.singulars(word))
    return is_listed and (word in {"building", "painting"} or "NOUN" in (parts_of_speech(word) or {"NOUN"}))
