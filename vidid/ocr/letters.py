"""Writing as it is compared: without case, accents, spaces or punctuation."""

import re
import unicodedata


def words(text: str) -> list[str]:
    plain = "".join(char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=\d)[,.](?=\d{3}\b)", "", plain))


def letters(text: str) -> str:
    return "".join(words(text))
