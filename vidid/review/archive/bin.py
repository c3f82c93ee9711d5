"""The hits that the user has picked. They cannot be recomputed, so their file is never replaced unread."""

from collections.abc import Callable
from pathlib import Path

import msgspec
from filelock import FileLock

from vidid.atomic import write_whole
from vidid.errors import InputError
from vidid.media.files import BIN
from vidid.records import Hit, Source


class Pick(msgspec.Struct):
    """It holds all that a timeline needs, so it outlasts its video and its index."""

    hit: Hit
    source: Source

    @property
    def id(self) -> str:
        """The same wherever the file has moved."""
        return f"{self.source.fingerprint}-{self.hit.start}-{self.hit.end}"


class _Stored(msgspec.Struct):
    picks: list[Pick]


class Bin:
    """Each change is made to what the file holds at that moment, so two servers lose none of each other's."""

    def __init__(self, home: Path) -> None:
        self.path = home / BIN

    def picks(self) -> list[Pick]:
        try:
            return msgspec.json.decode(self.path.read_bytes(), type=_Stored).picks
        except FileNotFoundError:
            return []
        except OSError as error:
            raise InputError(f"{self.path}: cannot be read ({error.strerror})") from error
        except msgspec.DecodeError as error:
            advice = "It holds your bin: mend it, or move it away to begin another."
            raise InputError(f"{self.path}: is damaged ({error}). {advice}") from error

    def add(self, pick: Pick, place: int | None = None) -> None:
        """One that is there already is moved."""

        def change(picks: list[Pick]) -> list[Pick]:
            others = [other for other in picks if other.id != pick.id]
            others.insert(len(others) if place is None else place, pick)
            return others

        self._change(change)

    def remove(self, ids: list[str]) -> list[tuple[int, Pick]]:
        """Returns each with the place that it had."""
        removed: list[tuple[int, Pick]] = []

        def change(picks: list[Pick]) -> list[Pick]:
            removed.extend((place, pick) for place, pick in enumerate(picks) if pick.id in ids)
            return [pick for pick in picks if pick.id not in ids]

        self._change(change)
        return removed

    def _change(self, change: Callable[[list[Pick]], list[Pick]]) -> None:
        try:
            with FileLock(self.path.with_name(f".{BIN}.lock")):
                content = msgspec.json.encode(_Stored(change(self.picks())))
                write_whole(self.path, msgspec.json.format(content, indent=1))
        except OSError as error:
            advice = "Use --index-dir to keep it elsewhere."
            raise InputError(f"{self.path}: cannot be written ({error.strerror}). {advice}") from error
