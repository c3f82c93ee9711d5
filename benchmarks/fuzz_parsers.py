"""Fuzz the code that reads users' text. Anything but a result or a VididError is a fault.

pip install atheris && python benchmarks/fuzz_parsers.py WORK_FOLDER -max_total_time=300
"""

import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["vidid"]):
    from vidid.cli.options import seconds
    from vidid.describe.phrasing import phrases
    from vidid.errors import VididError
    from vidid.media.subtitles import parse_subtitles
    from vidid.ocr.readings import as_sentence
    from vidid.records import Description
    from vidid.script.check import RULES, Subject, check
    from vidid.script.formats import FORMATS, parse_descriptions, write
    from vidid.script.formats.rows import Programme
    from vidid.script.timecode import Timebase
    from vidid.speech.cues import speech

NAME = Path("input")
SEED = [Description(1, 1, 3, "A man <waves>.", "[PERSON1] waves.", ["PERSON1"], 0.5, "model", 1.5)]


def script(text: str) -> None:
    """Whatever is read must be checked, written in every format, and read again."""
    lines = parse_descriptions(text, NAME)
    check(Subject(lines, [], 180), list(RULES))
    within_a_day = all(line.end < 86_399 for line in lines)  # timecode begins again after that
    for name in FORMATS if lines else ():
        written = write(name, lines, Programme(Timebase(25) if within_a_day else None))
        try:
            parse_descriptions(written, NAME)
        except VididError as error:
            raise AssertionError(f"our own {name} is refused") from error


READERS = [
    script,
    lambda text: speech(parse_subtitles(text, NAME), []),
    seconds,
    lambda text: any(map(str.isalnum, text)) and as_sentence(text).format(),
    phrases,
]


def one(data: bytes) -> None:
    if data:
        with suppress(VididError):
            READERS[data[0] % len(READERS)](data[1:].decode(errors="replace"))


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(exist_ok=True)
    for name in FORMATS:
        for reader in (0, 1):
            (corpus / f"{name}{reader}").write_bytes(
                bytes([reader]) + write(name, SEED, Programme(Timebase(25))).encode()
            )
    (corpus / "answer").write_bytes(b"\x04A man is holding a cup, in a room.")
    atheris.Setup([*sys.argv, f"-artifact_prefix={corpus}/"], one)
    atheris.Fuzz()
