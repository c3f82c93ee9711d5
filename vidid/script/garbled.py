"""Words that a voice cannot say, or that were misread from the screen. A word is never suspect just for being rare."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from vidid.english.grammar import is_word

SPEAKABLE = frozenset("+=<>°±×÷−©®™№")
"""Symbols that have a spoken form. Currency signs and punctuation have one too."""
MARKS = frozenset("•‣⁃◦\\")
"""Unicode counts these as punctuation."""
SYMBOL_CATEGORIES = ("So", "Sm", "Co", "Cn", "Cs")
ALPHABETS = frozenset({"LATIN", "CYRILLIC", "GREEK"})
"""Those whose letters are mistaken for each other's."""
UNIT_LETTERS = str.maketrans("", "", "μΩ")
"""They stand beside Latin letters in "μm" and "kΩ"."""
AS_LATIN = str.maketrans("АВЕКМНОРСТУХΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEKMHOPCTYXABEZHIKMNOPTYX")
SIGN_WORDS = """москва ресторан метро театр касса старт автомат маркет карта схема охрана осмотр восток север
сектор сахар совет ракета космос нева вахта текст автор места ссср таверна самара саратов ростов томск омск"""
"""Words of signs and titles whose Cyrillic capitals all look Latin. Spelling alone cannot tell them from names."""
MISREAD_SIGNS = {word.upper().translate(AS_LATIN): word.upper() for word in SIGN_WORDS.split()}
SHORTEST_WORD = 4
"""Shorter runs of letters match something by chance."""
DIGIT_IN_WORD = re.compile(r"[A-Za-z]+[01][A-Za-z01]*[A-Za-z]")


def garbled_words(text: str, written: Collection[str] = (), said: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """Each with what is wrong. `written` are the words on screen at about that time, and `said` those of the speech."""
    foreign = {word.upper().translate(AS_LATIN): word for word in written if not word.isascii()}
    for token in text.split():
        if symbol := next(filter(_is_symbol, token), None):
            yield token, f"has a symbol that a voice cannot say, U+{ord(symbol):04X}"
            continue
        for word in re.findall(r"\w+", token):
            if word.casefold() not in said and (fault := _fault(word, foreign, written)):
                yield word, fault


def _is_symbol(character: str) -> bool:
    return character in MARKS or (unicodedata.category(character) in SYMBOL_CATEGORIES and character not in SPEAKABLE)


def _fault(word: str, foreign: dict[str, str], written: Collection[str]) -> str | None:
    alphabets = {unicodedata.name(letter, "").partition(" ")[0] for letter in word.translate(UNIT_LETTERS)}
    if len(alphabets & ALPHABETS) > 1:
        return "mixes two alphabets"
    if len(word) < SHORTEST_WORD or not word.isascii():
        return None
    original = foreign.get(word.upper()) or MISREAD_SIGNS.get(word.upper())
    if original and not is_word(word.lower()):
        return f"looks like {original} read as Latin letters"
    if DIGIT_IN_WORD.fullmatch(word):
        spellings = (word.lower().replace("0", "o").replace("1", letter) for letter in "li")
        return "has a digit for a letter" if any(map(is_word, spellings)) else None
    start = word.lower()
    longer = sorted(other.lower() for other in written if other.lower().startswith(start) and len(other) > len(word))
    if longer and not is_word(start) and (whole := next(filter(is_word, longer), None)):
        return f'is only the start of "{whole}", which is on screen'
    return None
