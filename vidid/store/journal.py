"""A long stage's results so far, from which it goes on after it was stopped."""

from collections.abc import Sequence
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from vidid.atomic import write_whole

Record = TypeVar("Record")


class Journal(Generic[Record]):
    """A line of JSON for each record. A line that was cut short is dropped, with all that follow."""

    def __init__(self, path: Path, record: type[Record]) -> None:
        self._path = path
        self.records: list[Record] = []
        for line in path.read_bytes().split(b"\n")[:-1] if path.exists() else ():
            try:
                self.records.append(msgspec.json.decode(line, type=record))
            except msgspec.DecodeError:
                break
        self.keep(self.records)

    def keep(self, records: Sequence[Record]) -> None:
        """Forget all but these."""
        self.records = list(records)
        write_whole(self._path, msgspec.json.Encoder().encode_lines(self.records))

    def add(self, record: Record) -> None:
        self.records.append(record)
        with self._path.open("ab") as file:
            file.write(msgspec.json.encode(record) + b"\n")
