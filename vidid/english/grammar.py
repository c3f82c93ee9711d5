"""Small facts of grammar."""

import math
import re
from functools import cache
from typing import Any

ARTICLES = frozenset({"a", "an", "the"})
DETERMINERS = ARTICLES | set("his her its their some two three four several many another each this these".split())
PREPOSITIONS = frozenset(
    """about above across against along alongside amid among around at atop before behind below beneath beside
    between by down from in inside into near next of off on onto out outside over past through to toward
    towards under underneath up upon with within without""".split()
)
FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | {"and", "or", "for"}
MALE_NOUNS, FEMALE_NOUNS = frozenset({"man", "boy"}), frozenset({"woman", "girl"})
ABBREVIATIONS = frozenset("mr mrs ms dr st prof lt sgt capt".split())
TITLES = ABBREVIATIONS | set("miss doctor captain professor uncle aunt sir lady lord agent".split())
ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
WORDS_A_CHARACTER = 0.6
"""Five of these characters take about as long to say as three English words."""
OTHER_SMALL_WORDS = frozenset(
    """i you he she it we they me him us them my your our that those who what when where why how not no but if as
    so than then there here after until since all any every""".split()
)


def _lexicon() -> Any:
    """It takes a fifth of a second to import, and most commands only count words."""
    import lemminflect  # noqa: PLC0415

    return lemminflect


def count_words(text: str) -> int:
    """As a listener counts them: a dash alone is no word, and Chinese and Japanese, with no spaces, go by length."""
    spaced, characters = UNSPACED.subn(" ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + math.ceil(characters * WORDS_A_CHARACTER)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def may_be_same_sex(first: str, second: str) -> bool:
    """False if one of the nouns is for a man or boy, and the other for a woman or girl."""
    return MALE_NOUNS.isdisjoint({first, second}) or FEMALE_NOUNS.isdisjoint({first, second})


def article_for(word: str) -> str:
    return "an" if re.match(r"(?i)(?!uni|use|eu|one)([aeiou]|hour|hono)", word) else "a"


@cache
def parts_of_speech(word: str) -> frozenset[str]:
    """Those that the word can be (NOUN, VERB, ADJ, ADV); none for a word that the lexicon lacks."""
    return frozenset(_lexicon().getAllLemmas(word))


def simple_present(participle: str, plural: bool) -> str | None:
    """ "stands" for "standing"; None if the word is no present participle."""
    verb = _lexicon().getAllLemmas(participle, "VERB").get("VERB", (participle,))[0]
    if not participle.endswith("ing") or verb == participle:
        return None
    return verb if plural else _lexicon().getInflection(verb, "VBZ")[0]


def is_past_tense(word: str) -> bool:
    """False for "put" and "cut", which may be the present too."""
    if word.endswith("s") or word in FUNCTION_WORDS:  # a good script has little else, and the lexicon is slow to load
        return word == "was"
    verbs = _lexicon().getAllLemmas(word, "VERB").get("VERB", ())
    return word not in verbs and any(word in _lexicon().getInflection(verb, "VBD") for verb in verbs)


def is_word(word: str) -> bool:
    """Whether it is everyday English, and not a name or a misreading."""
    return word in FUNCTION_WORDS or word in OTHER_SMALL_WORDS or bool(parts_of_speech(word))


def participle(word: str) -> str | None:
    """ "standing" for "stands"; None if the word is no verb."""
    return next(
        (_lexicon().getInflection(verb, "VBG")[0] for verb in _lexicon().getAllLemmas(word, "VERB").get("VERB", ())),
        None,
    )


def plural_of(noun: str) -> str:
    *before, head = noun.split()
    return " ".join([*before, _lexicon().getInflection(head, "NNS")[0]])
