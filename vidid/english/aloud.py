"""English as it is read aloud: "$49.95" is "forty nine dollars ninety five cents"."""

import re
from contextlib import suppress
from functools import lru_cache

from kitten_text_processing import normalize_text
from num2words import num2words

from vidid.english import wordnet

NOT_PLAIN_WORDS = re.compile(r"\d|\b(?:[A-Z][a-z]{0,3}|vs|etc)\.|\w[.@]\w")
"""Digits, abbreviations and addresses. A text without any is spared the grammars, which are slow to load."""
SENTENCE_END = re.compile(r"(?<=[a-z]{4}[.!?])\s+")
"""The grammars are slow on a long text. A word this long is no abbreviation."""
SPELT_OUT = {
    r"\s*&\s*": " and ",
    r"(?<=\d)\s?–\s?(?=\d)": " to ",
    r"\bMs\b\.?(?= [A-Z])": "Miz",
    r"\bNo\. ?(?=\d)": "number ",
    r"\bProf\.": "Professor",
    r"\bSr\.": "Senior",
    r"\bAve\.": "Avenue",
    r"\bRd\.": "Road",
    r"\b([A-Z]\w+) St\b\.?(?! [A-Z])": r"\1 Street",
    r"\b([Aa]n) IV\b": r"\1 I V",
}
"""What NeMo's grammars leave as it is, or get wrong."""

ROMAN = re.compile(r"(?:\b([A-Za-z]+) )?\b((?=[IVX])X{0,3}(?:IX|IV|V?I{0,3}))\b(?<=[IVX])(?!['’](?:m|ll|d|ve)\b|-)")
ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10}
RULERS = frozenset(
    """alexander alfonso benedict catherine charles christian constantine edward elizabeth ferdinand francis frederick
    george gregory henry ivan james john leo leopold louis mary napoleon nicholas otto paul peter philip pius richard
    wilhelm william""".split()
)
COUNTED = frozenset("act appendix book chapter episode part phase scene section stage title type volume war".split())
"""After a ruler's name or one of these, even a single letter is a numeral. It is not in "Malcolm X"."""


@lru_cache(maxsize=256)
def as_spoken(text: str) -> str:
    """Numbers, money, times, dates, units and addresses go through NeMo's text normalisation grammars."""
    for written, spoken in SPELT_OUT.items():
        text = re.sub(written, spoken, text)
    text = ROMAN.sub(_roman, text)
    return " ".join(map(_normalised, SENTENCE_END.split(text)))


def _normalised(sentence: str) -> str:
    if NOT_PLAIN_WORDS.search(sentence):
        with suppress(ValueError):  # the grammars have no reading of it, so the voice reads it as it stands
            return normalize_text(sentence)
    return sentence


def _roman(found: re.Match[str]) -> str:
    """ "Henry the eighth", but "Chapter eight"."""
    before, numeral = found[1] or "", found[2]
    is_title = before[:1].isupper()
    is_ruler = is_title and before.lower() in RULERS
    is_initial = re.match(r"\. [A-Z]", found.string[found.end() :]) and numeral == "V"
    if len(numeral) == 1 and (is_initial or not (is_ruler or (is_title and before.lower() in COUNTED))):
        return found[0]
    values = [ROMAN_DIGITS[letter] for letter in numeral]
    number = sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
    if is_ruler or (is_title and before.lower() not in COUNTED and not _is_a_word(before.lower())):
        return f"{before} the {num2words(number, to='ordinal')}"
    return f"{before} {num2words(number)}".lstrip()


def _is_a_word(word: str) -> bool:
    return wordnet.is_common(word) or bool(wordnet.singulars(word))
