"""The items of a folder, each with its record and its audit. Reading thousands takes minutes, so they are kept."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Condition, Lock, Thread

import msgspec

from vidid.archive.item import item_of
from vidid.atomic import digest, write_whole
from vidid.auditing import wording
from vidid.auditing.rows import audited
from vidid.errors import InputError, UsageError
from vidid.media.files import videos_under
from vidid.records import Item
from vidid.store import layout
from vidid.store.catalogue import catalogue_path
from vidid.store.folder import IndexFolder
from vidid.store.location import index_directory, indexes_under, locate
from vidid.store.naming import index_path
from vidid.version import __version__
from vidid.view import Index

CARDS_PER_SAVE = 500


@dataclass(frozen=True)
class Entry:
    """A file, which may be offline, and its index folder, which may not exist."""

    key: str
    name: str
    """Its path inside the folder."""
    video: Path
    folder: IndexFolder

    def stamp(self) -> str:
        """It changes whenever its card would."""
        with suppress(OSError):
            file = self.video.stat()
            return f"{__version__} {self.folder.version()} {file.st_size} {file.st_mtime_ns}"
        return f"{__version__} {self.folder.version()}"


class Card(msgspec.Struct):
    """What the list shows of an item."""

    stamp: str
    state: str
    """One of the audit's groups."""
    duration: float | None
    captions: str
    approval: str
    untold: int
    notes: list[str]
    item: Item | None = None
    poster: str | None = None

    @property
    def words(self) -> str:
        if not (item := self.item):
            return ""
        fields = (item.title, item.date, item.creator, item.description, item.rights, item.place, item.summary)
        return " ".join(filter(None, (*fields, *item.people, *item.speakers, *item.subjects, *item.names)))


class Shelf:
    def __init__(self, root: Path, index_dir: Path | None, exclude: Sequence[str] | None = None) -> None:
        self._root, self._index_dir = root, index_dir
        self._exclude = exclude
        self._cache = catalogue_path().with_name(f"shelf-{key_of(root)}.json")
        self._reading = Lock()
        self._users = 0
        self._is_free = Condition()
        self.cards = self._kept_cards()
        self.entries: dict[str, Entry] = {}
        self.look()

    def look(self) -> None:
        """Find the items anew, and begin to read the cards that are missing or old."""
        entries = {}
        for video, folder in self._files():
            name = video.relative_to(self._root) if video.is_relative_to(self._root) else video
            entries[key_of(folder)] = Entry(key_of(folder), str(name), video, IndexFolder(folder))
        self.entries = dict(sorted(entries.items(), key=lambda pair: pair[1].name.casefold()))
        Thread(target=self._read_all, daemon=True).start()

    def _files(self) -> Iterator[tuple[Path, Path]]:
        """Each with its index folder. No video is opened unless it may have been moved."""
        home, met = index_directory(self._index_dir), set()
        for found in videos_under(self._root, lambda error: None, self._exclude):
            with suppress(InputError, OSError):
                video = found.resolve()
                folder = index_path(video, home)
                if not folder.is_dir():
                    folder = locate(video, self._index_dir)[1].path
                met.add(folder)
                yield video, folder
        with suppress(InputError):  # there are none
            for folder in set(indexes_under([self._root], self._index_dir, self._exclude)) - met:
                with suppress(InputError):
                    yield locate(folder)[0], folder

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """The reading of cards waits meanwhile, so that the user does not."""
        with self._is_free:
            self._users += 1
        try:
            yield
        finally:
            with self._is_free:
                self._users -= 1
                self._is_free.notify_all()

    def entry(self, key: str) -> Entry:
        if key not in self.entries:
            raise UsageError("That item is no longer in the folder. Reload the page.")
        return self.entries[key]

    def copies_of(self, fingerprint: str) -> list[Entry]:
        return [entry for entry in self.entries.values() if self._fingerprint(entry) == fingerprint]

    def _fingerprint(self, entry: Entry) -> str | None:
        if card := self.cards.get(entry.key):
            return card.item.fingerprint if card.item else None
        with suppress(InputError):
            return entry.folder.require_manifest().source.fingerprint
        return None

    def card(self, entry: Entry) -> Card:
        card, stamp = self.cards.get(entry.key), entry.stamp()
        if card is None or card.stamp != stamp:
            card = self.cards[entry.key] = self._read(entry, stamp)
        return card

    def chosen(self, words: str, state: str, order: str) -> list[Entry]:
        """An item whose card has not been read yet is known by its name alone."""
        wanted = words.casefold().split()
        found = []
        for entry in self.entries.values():
            card = self.cards.get(entry.key)
            text = f"{entry.name} {card.words if card else ''}".casefold() if wanted else ""
            if all(word in text for word in wanted) and (not state or state in states_of(card)):
                found.append(entry)
        return self._sorted(found, order)

    def _sorted(self, entries: Sequence[Entry], order: str) -> list[Entry]:
        def date(entry: Entry) -> tuple[bool, str]:
            card = self.cards.get(entry.key)
            day = card.item.date if card and card.item else None
            return day is None, day or ""

        def work(entry: Entry) -> int:
            card = self.cards.get(entry.key)
            return wording.GROUPS.index(card.state) if card else len(wording.GROUPS)

        if order == "date":
            return sorted(entries, key=date)
        return sorted(entries, key=work) if order == "work" else list(entries)

    def _read(self, entry: Entry, stamp: str) -> Card:
        row = audited(
            entry.folder.path if (entry.folder.path / layout.MANIFEST).exists() else entry.video, self._index_dir
        )
        captions, approval = wording.captions(row), wording.approval(row)
        card = Card(stamp, wording.group(row), row.duration, captions, approval, row.untold, row.notes)
        if row.status == "indexed":
            with suppress(InputError):  # the audit has the rest
                index = Index(entry.folder)
                card.item = item_of(index)
                frames = [frame for shot in index.shots for frame in shot.keyframes]
                card.poster = frames[len(frames) // 3].thumbnail if frames else None
        return card

    def _read_all(self) -> None:
        with self._reading:
            unsaved = 0
            for entry in list(self.entries.values()):
                known = self.cards.get(entry.key)
                with self._is_free:
                    self._is_free.wait_for(lambda: not self._users)
                unsaved += self.card(entry) is not known
                if unsaved == CARDS_PER_SAVE:
                    self._keep_cards()
                    unsaved = 0
            if unsaved:
                self._keep_cards()

    def _kept_cards(self) -> dict[str, Card]:
        try:
            return msgspec.json.decode(self._cache.read_bytes(), type=dict[str, Card])
        except (OSError, msgspec.DecodeError):
            return {}

    def _keep_cards(self) -> None:
        with suppress(OSError):  # they are then read again next time
            self._cache.parent.mkdir(parents=True, exist_ok=True)
            write_whole(
                self._cache,
                msgspec.json.encode({key: self.cards[key] for key in self.entries.keys() & self.cards.keys()}),
            )


def key_of(index: Path | str) -> str:
    """It stands for an item in addresses, and is the same from one run to the next."""
    return digest(os.fsencode(index))


def states_of(card: Card | None) -> list[str]:
    if card is None:
        return []
    return [card.state, "offline"] if card.item and not card.item.online else [card.state]
