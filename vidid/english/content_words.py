"""The words that carry a text's meaning, in a form in which two wordings can be compared. No lexicon is loaded."""

import re
import unicodedata

from vidid.english.grammar import FUNCTION_WORDS, OTHER_SMALL_WORDS, UNSPACED

AUXILIARIES = frozenset(
    "am is are was were be been being do does did has have had can could will would shall should may might must".split()
)
LINKING_WORDS = frozenset("also although because during however just too very whether which while whose".split())
SMALL_WORDS = FUNCTION_WORDS | OTHER_SMALL_WORDS | AUXILIARIES | LINKING_WORDS | {"s", "t"}
ADDRESS_PARTS = frozenset({"http", "https", "www", "dot", "slash"})
"""One reading of an address has these, and another leaves them out."""
UNITS = "zero one two three four five six seven eight nine ten eleven twelve".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
DIGITS = {word: str(n) for n, word in enumerate(UNITS)} | {word: f"{n}0" for n, word in enumerate(TENS, 2)}
ENDING = re.compile(r"(?<=\w{3})(?:ies|ing|ed|es|[esy])$")
ENGLISH_SHARE = 0.3
"""About half of spoken English is small words. Other languages share a few of them, such as "a" and "in"."""


def plain_words(text: str) -> list[str]:
    """In lower case and without accents. Each Chinese or Japanese character is a word."""
    letters = unicodedata.normalize("NFKD", UNSPACED.sub(r" \g<0> ", text).casefold())
    return re.findall(r"[^\W_]+", "".join(letter for letter in letters if not unicodedata.combining(letter)))


def content_words(text: str) -> set[str]:
    """As stems, so that "waves" is "waving" and "forty" is "40". A text of small words alone keeps them."""
    words = [DIGITS.get(word, word) for word in plain_words(text)]
    telling = [word for word in words if word not in SMALL_WORDS and word not in ADDRESS_PARTS]
    return {ENDING.sub("", word) for word in telling or words}


def is_english(speech: str) -> bool:
    words = plain_words(speech)
    return sum(word in SMALL_WORDS for word in words) > ENGLISH_SHARE * len(words)
