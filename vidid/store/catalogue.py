"""The search catalogue: one SQLite file with a copy of what is searched. It can be deleted at any time."""

import os
import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import platformdirs
from numpy.typing import NDArray

from vidid.errors import InputError
from vidid.intervals import Interval
from vidid.records import Source
from vidid.vectors import Vectors

LAYOUT = 1
"""Raised when a table changes, so that a new file is built. One may be added without that."""
SCHEMA = """
PRAGMA page_size = 32768;
CREATE TABLE IF NOT EXISTS videos (
    id INTEGER PRIMARY KEY AUTOINCREMENT, folder TEXT UNIQUE, stamp TEXT, model TEXT, source BLOB);
CREATE TABLE IF NOT EXISTS frames (video INTEGER PRIMARY KEY, facts BLOB, vectors BLOB);
CREATE TABLE IF NOT EXISTS entities (video INTEGER, entity TEXT, kind TEXT, name TEXT, seen BLOB, spoken BLOB);
CREATE INDEX IF NOT EXISTS entities_of ON entities (video);
CREATE TABLE IF NOT EXISTS faces (video INTEGER, entity TEXT, user_name TEXT, recogniser TEXT, vector BLOB);
CREATE INDEX IF NOT EXISTS faces_of ON faces (video);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, video INTEGER, source TEXT, start REAL, end REAL, text TEXT, weight REAL, words TEXT);
CREATE INDEX IF NOT EXISTS passages_of ON passages (video);
CREATE VIRTUAL TABLE IF NOT EXISTS fts USING fts5 (
    words, content = passages, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2');
CREATE TABLE IF NOT EXISTS meanings (video INTEGER PRIMARY KEY, passages BLOB, signs BLOB);
CREATE TEMP TABLE scope (video INTEGER PRIMARY KEY);
"""
UNSPACED = re.compile(r"([\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff])")
"""Thai, Japanese and Chinese have no spaces, so each character is indexed as a word."""
WAIT_SECONDS = 600


@dataclass(frozen=True)
class Passage:
    """Words that belong to a stretch of time. `words` is what a query must match, and `text` what a hit shows."""

    source: str
    start: float
    end: float
    text: str
    weight: float
    words: str


@dataclass(frozen=True)
class Listed:
    """An entity, with when it is on screen and when it is spoken of."""

    entity: str
    kind: str
    name: str
    seen: list[Interval]
    spoken: list[Interval]


@dataclass(frozen=True)
class Likeness:
    entity: str
    user_name: str | None
    vector: Vectors


@dataclass(frozen=True)
class Entry:
    """All that the catalogue holds of one index."""

    source: Source
    model: str
    recogniser: str
    facts: Vectors
    """For each keyframe: its stretch's start and end, and the log-odds of its best common name."""
    vectors: Vectors
    passages: Sequence[Passage]
    entities: Sequence[Listed]
    faces: Sequence[Likeness]
    meanings: Vectors | None = None
    """Of the first so many passages."""


def catalogue_path() -> Path:
    home = os.environ.get("VIDID_CATALOGUE") or platformdirs.user_cache_dir("vidid")
    return Path(home).expanduser() / f"catalogue-{LAYOUT}.sqlite"


def as_bytes(vectors: Vectors) -> NDArray[np.int8]:
    """Each vector at the scale that fills a byte. Cosines stay within about 0.001."""
    return np.rint(127 * vectors / np.abs(vectors).max(axis=-1, keepdims=True)).astype(np.int8)


class Catalogue:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT folder, stamp FROM videos"))

    def put(self, folder: str, stamp: str, entry: Entry) -> None:
        encode = msgspec.json.encode
        with self._db as db:
            self._delete(folder)
            row = (folder, stamp, entry.model, encode(entry.source))
            video = db.execute("INSERT INTO videos VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
            frames = (video, entry.facts.astype(np.float32).tobytes(), as_bytes(entry.vectors).tobytes())
            db.execute("INSERT INTO frames VALUES (?, ?, ?)", frames)
            db.executemany(
                "INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?)",
                ((video, e.entity, e.kind, e.name, encode(e.seen), encode(e.spoken)) for e in entry.entities),
            )
            db.executemany(
                "INSERT INTO faces VALUES (?, ?, ?, ?, ?)",
                (
                    (video, f.entity, f.user_name, entry.recogniser, f.vector.astype(np.float16).tobytes())
                    for f in entry.faces
                ),
            )
            db.executemany(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                ((video, p.source, p.start, p.end, p.text, p.weight, _spaced(p.words)) for p in entry.passages),
            )
            db.execute("INSERT INTO fts (rowid, words) SELECT id, words FROM passages WHERE video = ?", (video,))
            if entry.meanings is not None:
                rows = db.execute(
                    "SELECT id FROM passages WHERE video = ? ORDER BY id LIMIT ?", (video, len(entry.meanings))
                )
                ids, signs = np.array(rows.fetchall(), np.int64), np.packbits(entry.meanings > 0, axis=1)
                db.execute("INSERT INTO meanings VALUES (?, ?, ?)", (video, ids.tobytes(), signs.tobytes()))

    def forget(self, folder: str) -> None:
        with self._db:
            self._delete(folder)

    def videos(self, folders: Collection[str]) -> dict[int, tuple[str, str, Source]]:
        """Each of these indexes' number, with its folder, image model and video."""
        rows = self._db.execute("SELECT id, folder, model, source FROM videos")
        decode = msgspec.json.Decoder(Source).decode
        return {video: (folder, model, decode(source)) for video, folder, model, source in rows if folder in folders}

    def confine(self, videos: Collection[int]) -> None:
        """The methods below read only these videos, and all at one moment."""
        self._db.execute("DELETE FROM scope")  # which begins a transaction that is never committed
        self._db.executemany("INSERT INTO scope VALUES (?)", ((each,) for each in videos))

    def frames(self) -> Iterator[tuple[int, Vectors, NDArray[np.int8]]]:
        for video, facts, vectors in self._db.execute("SELECT * FROM frames WHERE video IN scope"):
            rows = np.frombuffer(facts, np.float32).reshape(-1, 3)
            yield video, rows, np.frombuffer(vectors, np.int8).reshape(len(rows), -1)

    def passages(self, terms: Sequence[str]) -> Iterator[tuple[int, Passage]]:
        """Those that have every term, best first. A term is only ever text."""
        query = " ".join('"{}"'.format(_spaced(term).replace('"', '""')) for term in terms)
        best = self._db.execute("SELECT rowid FROM fts WHERE fts MATCH ? ORDER BY rank", (query,))
        return (found for (rowid,) in best for found in self._passage(rowid))

    def near_in_meaning(self, meaning: Vectors, count: int) -> Iterator[tuple[int, Passage]]:
        """By the signs of their vectors alone, which take a bit each. That is good enough for a shortlist."""
        wanted = np.packbits(meaning > 0).view(np.uint64)
        ids, distances = [np.zeros(0, np.int64)], [np.zeros(0, np.uint64)]
        for own, signs in self._db.execute("SELECT passages, signs FROM meanings WHERE video IN scope"):
            ids.append(np.frombuffer(own, np.int64))
            distances.append(
                np.bitwise_count(np.frombuffer(signs, np.uint64).reshape(-1, len(wanted)) ^ wanted).sum(axis=1)
            )
        nearest = np.concatenate(ids)[np.argsort(np.concatenate(distances).astype(np.uint16), kind="stable")[:count]]
        return (found for rowid in nearest.tolist() for found in self._passage(rowid))

    def has_dialogue(self) -> bool:
        return bool(
            self._db.execute("SELECT 1 FROM passages WHERE source = 'said' AND video IN scope LIMIT 1").fetchone()
        )

    def _passage(self, rowid: int) -> list[tuple[int, Passage]]:
        query = "SELECT video, source, start, end, text, weight, words FROM passages WHERE id = ? AND video IN scope"
        return [(video, Passage(*fields)) for video, *fields in self._db.execute(query, (rowid,))]

    def entities(self, kind: str) -> Iterator[tuple[int, str, str, bytes, bytes]]:
        """Video, id, name, and the times seen and spoken of as JSON."""
        query = "SELECT video, entity, name, seen, spoken FROM entities WHERE kind = ? AND video IN scope"
        return self._db.execute(query, (kind,))

    def recognisers(self) -> list[str]:
        return [each for (each,) in self._db.execute("SELECT DISTINCT recogniser FROM faces WHERE video IN scope")]

    def faces(self, recogniser: str, named: bool = False) -> Iterator[tuple[int, Likeness]]:
        query = "SELECT video, entity, user_name, vector FROM faces WHERE recogniser = ? AND video IN scope"
        for video, entity, name, vector in self._db.execute(query + " AND user_name NOTNULL" * named, (recogniser,)):
            yield video, Likeness(entity, name, np.frombuffer(vector, np.float16).astype(np.float32))

    def _delete(self, folder: str) -> None:
        for (video,) in self._db.execute("DELETE FROM videos WHERE folder = ? RETURNING id", (folder,)).fetchall():
            self._db.execute(
                "INSERT INTO fts (fts, rowid, words) SELECT 'delete', id, words FROM passages WHERE video = ?",
                (video,),
            )
            for table in ("frames", "entities", "faces", "passages", "meanings"):
                self._db.execute(f"DELETE FROM {table} WHERE video = ?", (video,))


@contextmanager
def open_catalogue(anew: bool = False) -> Iterator[Catalogue]:
    path = catalogue_path()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if anew:
            path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path, WAIT_SECONDS)) as connection:
            connection.executescript(SCHEMA)
            connection.execute("PRAGMA synchronous = OFF")  # after a power cut it is simply built again
            yield Catalogue(connection)
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(
            f"{path}: cannot be used ({error}). Set VIDID_CATALOGUE to a folder on a local disk."
        ) from error
    except sqlite3.DatabaseError as error:
        raise DamagedCatalogue(f"{path}: is damaged ({error}). Run `vidid search --rebuild`.") from error


class DamagedCatalogue(InputError):
    pass


def _spaced(words: str) -> str:
    return UNSPACED.sub(r" \1 ", words)
