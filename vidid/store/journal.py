"""The results of a stage's pieces of work, which may finish in any order and are not done again."""

from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from vidid.atomic import digest

Result = TypeVar("Result")


class Journal(Generic[Result]):
    """It maps the digest of a piece of work, which is anything that JSON can hold, to its result."""

    def __init__(self, path: Path, result: type[Result]) -> None:
        self._path = path
        self._results: dict[str, Result] = {}
        decoder = msgspec.json.Decoder(tuple[str, result])  # type: ignore[valid-type]
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(msgspec.DecodeError, UnicodeDecodeError):  # cut short by a run that was killed
                self._results.update([decoder.decode(line)])

    def get(self, work: object) -> Result | None:
        return self._results.get(digest(msgspec.json.encode(work)))

    def __setitem__(self, work: object, result: Result) -> None:
        key = digest(msgspec.json.encode(work))
        self._results[key] = result
        with self._path.open("ab") as file:
            file.write(b"\n" + msgspec.json.encode((key, result)))  # which also ends a line that was cut short
