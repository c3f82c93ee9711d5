"""eSpeak NG's phonemes for a text. The library is GPL, so it comes with the `narrate` extra only."""

import ctypes
import re
import unicodedata
from functools import cache

from vidid.errors import ModelError

NO_AUDIO, DO_NOT_EXIT, UTF8, IPA = 2, 0x8000, 1, 2
CLAUSE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)(?<!\bSt)([.,;:!?…])[.!?\"'”’)]*(?:\s+|$)")
WIDE_MARKS = str.maketrans(
    {"。": ". ", "，": ", ", "、": ", ", "！": "! ", "？": "? ", "：": ": ", "；": "; ", "।": ". "}
)
"""Chinese and Hindi punctuation, as the marks that a voice knows."""


@cache
def _library() -> ctypes.CDLL:
    try:
        import espeakng_loader  # noqa: PLC0415
    except ImportError as error:
        raise ModelError("narration needs the `narrate` extra. In the clone, run: pip install '.[narrate]'") from error
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    if library.espeak_Initialize(NO_AUDIO, 0, espeakng_loader.get_data_path().encode(), DO_NOT_EXIT) < 0:
        raise ModelError(f"{espeakng_loader.get_data_path()}: eSpeak cannot read its data. Is that path very long?")
    return library


def phonemes(text: str, language: str) -> str:
    """In IPA, decomposed, with the punctuation that a voice takes its tune from and that eSpeak drops."""
    library = _library()
    if library.espeak_SetVoiceByName(language.encode()):
        raise ModelError(f"eSpeak has no language {language}, which this voice needs")
    text = re.sub(r"\[+", "[", text.translate(WIDE_MARKS).replace("\0", ""))  # "[[" would begin eSpeak's own phonemes
    parts, spoken = CLAUSE_END.split(" ".join(text.split())), []
    for clause, mark in zip(parts[::2], [*parts[1::2], "."], strict=True):
        position, sounds = ctypes.c_char_p(kept := clause.encode(errors="replace")), []
        while position.value and kept:
            sounds.append((library.espeak_TextToPhonemes(ctypes.byref(position), UTF8, IPA) or b"").decode())
        if words := re.sub(r"\([\w-]+\)", "", " ".join(sounds)).strip():  # "(fr)" marks a change of language
            spoken.append(words + mark.replace("…", "."))
    return unicodedata.normalize("NFD", " ".join(spoken))
