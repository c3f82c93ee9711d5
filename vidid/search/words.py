"""Text as the words by which it is found, in any script. Unicode's classes of letters come from `regex`."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex
import Stemmer

VERSION = f"{unicodedata.unidata_version} {Stemmer.version()}"
"""Words that were stored under another may not be found."""
KOREAN_WORD = "␣"
"""Stands before each. Particles are written onto a word, so a query may be a part of one, but not parts of two."""
STEMMED_AS = {
    "Latin": "english",
    "Cyrillic": "russian",
    "Greek": "greek",
    "Arabic": "arabic",
    "Devanagari": "hindi",
    "Tamil": "tamil",
    "Armenian": "armenian",
}
"""For a script, the Snowball stemmer of its most written language."""

_UNSPACED = r"[\p{Line_Break=Complex_Context}\p{Line_Break=Ideographic}\p{Line_Break=CJ}\p{Hangul}\p{Han}]"
_WORD = regex.compile(rf"(?V1){KOREAN_WORD}|[{_UNSPACED}&&\p{{L}}]\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+")
_OPTIONAL_MARKS = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}\p{Script_Extensions=Arabic}\p{Hebrew}\p{Syriac}])\p{Mn}+"
    r"|(?<=\p{Cyrillic})[\u0300\u0301]|(?<=е)\u0308|[\p{Default_Ignorable_Code_Point}\u0640]"
)
"""Accents, vowel points, stress marks, joiners and the tatweel. In Indic scripts and Thai, marks spell the word."""
_THOUSANDS = regex.compile(r"(?<=\d)[,'’\u00a0\u2009\u202f\u066c](?=(?:\d\d,)*\d{3}(?!\d))")
_OTHER_DIGIT = regex.compile(r"(?V1)[\d--0-9]")
_KOREAN_START = regex.compile(r"(?<!\p{Hangul})(?=\p{Hangul})")
_SAME_LETTERS = str.maketrans("ىیکıøłđ", "ييكiold")
"""Those that keyboards confuse, and that Unicode does not decompose."""
_SCRIPT = regex.compile("|".join(rf"(?P<{script}>\p{{{script}}})" for script in STEMMED_AS))
_NOT_LATIN = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")


def words_of(text: str) -> list[str]:
    """Without case, optional marks or separators of thousands. In a script with no spaces, each letter is a word."""
    text = _THOUSANDS.sub("", text)
    if text.isascii():
        return _WORD.findall(text.lower())
    text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    text = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", text)).translate(_SAME_LETTERS)
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0], digit[0])), text)
    return _WORD.findall(_KOREAN_START.sub(KOREAN_WORD, text.replace(KOREAN_WORD, " ")))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    script = _SCRIPT.match(word)
    if script is None:
        return word
    return Stemmer.Stemmer(STEMMED_AS[str(script.lastgroup)], 0).stemWord(word) or word


def stems_of(words: Sequence[str]) -> list[str]:
    return [stem(word) for word in words]


def place_of(phrase: Sequence[str], words: Sequence[str]) -> int | None:
    """Where the phrase first stands in the words."""
    phrase, words = list(phrase), list(words)
    starts = (place for place, word in enumerate(words) if word == phrase[0])
    return next((place for place in starts if words[place : place + len(phrase)] == phrase), None)


def is_mostly_latin(text: str) -> bool:
    """The networks read English. To them, all texts in another script are much alike."""
    return text.isascii() or 2 * len(_NOT_LATIN.findall(text)) < sum(map(str.isalpha, text))
