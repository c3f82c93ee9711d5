"""The search catalogue: one SQLite file with a copy of what is searched. It can be deleted at any time.

A place is an index folder. A video is what an index says, and is shared by the places that say the same. So a folder
that is moved or copied adds only a place.
"""

import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import msgspec
import numpy as np
import platformdirs
from numpy.typing import NDArray

from vidid.errors import InputError
from vidid.intervals import Interval
from vidid.records import Source
from vidid.store.sketch import Sketch, Spans
from vidid.vectors import Vectors, unit

LAYOUT = 2
"""Raised when a table changes, so that a new file is built. One may be added without that."""
SCHEMA = """
PRAGMA page_size = 16384;
CREATE TABLE IF NOT EXISTS places (
    folder TEXT PRIMARY KEY, stamp TEXT, video INTEGER, source BLOB, file_words TEXT, missing_since REAL);
CREATE TABLE IF NOT EXISTS faces (folder TEXT, entity TEXT, user_name TEXT, embedder TEXT, vector BLOB);
CREATE INDEX IF NOT EXISTS faces_of ON faces (folder);
CREATE TABLE IF NOT EXISTS videos (
    id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT UNIQUE, fingerprint TEXT, model TEXT, date TEXT);
CREATE TABLE IF NOT EXISTS entities (video INTEGER, entity TEXT, kind TEXT, name TEXT, seen BLOB, spoken BLOB);
CREATE INDEX IF NOT EXISTS entities_of ON entities (video, kind, entity, name);
CREATE TABLE IF NOT EXISTS frames (id INTEGER PRIMARY KEY, start REAL, end REAL, best_name REAL, vector BLOB);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, tier INTEGER, stems TEXT, passage BLOB, vector BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS fts USING fts5 (stems, content = '', columnsize = 0, tokenize = ascii);
CREATE TABLE IF NOT EXISTS sketches (video INTEGER, source TEXT, first INTEGER, sketch BLOB, UNIQUE (source, video));
CREATE TEMP TABLE scope (video INTEGER PRIMARY KEY);
"""
ROW_BITS, ID_BITS = 24, 56
"""A frame's or passage's id is its video's, then its row. In `fts` the tier comes first, so the best come first."""
TIERS = 20
FRAMES = "seen"
"""The source of the keyframes' sketch."""
WAIT_SECONDS = 600
MISSING_SECONDS = 30 * 24 * 3600
"""For so long, an index that is gone may turn up elsewhere and need not be embedded again."""


class Passage(msgspec.Struct, array_like=True, frozen=True):
    """Words that belong to a stretch of time. `words` is what a query must match, and `text` what a hit shows."""

    source: str
    start: float
    end: float
    text: str
    words: list[str]
    trust: float
    """From 0 to 1."""
    is_guess: bool = False
    """Whether a model made it, in which case `trust` is that model's confidence."""
    speaker: str = ""
    word_starts: list[float] = []
    """Of each of `words`, if they were transcribed."""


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
    """All that the catalogue holds of one video."""

    fingerprint: str
    model: str
    date: str | None
    frames: Sequence[tuple[float, float, float]]
    """For each keyframe: its stretch's start and end, and the log-odds of its best common name, or infinity."""
    vectors: Vectors
    text_axis: Vectors
    """The unit vector that all of the image model's texts are near."""
    passages: Sequence[Passage]
    """Those of one source are together."""
    stems: Sequence[str]
    """For each passage, those by which it is looked up."""
    meanings: Vectors
    """Of the first so many passages. One that the network cannot read is all zeros."""
    entities: Sequence[Listed]


@dataclass(frozen=True)
class Place:
    folder: str
    source: Source
    file_words: list[str]
    video: int
    model: str
    """The image model that made its keyframes' vectors."""
    date: str | None


def catalogue_path(layout: int = LAYOUT) -> Path:
    home = os.environ.get("VIDID_CATALOGUE") or platformdirs.user_cache_dir("vidid")
    return Path(home).expanduser() / f"catalogue-{layout}.sqlite"


def video_of_row(row: int) -> int:
    return row >> ROW_BITS


_decode_passage = msgspec.msgpack.Decoder(Passage).decode
_decode_sketch = msgspec.msgpack.Decoder(Sketch).decode


class Catalogue:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    # Keeping it current

    def stamps(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT folder, stamp FROM places"))

    def has(self, digest: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM videos WHERE digest = ?", (digest,)).fetchone())

    def known_meanings(self, fingerprint: str) -> dict[str, Vectors]:
        """The vector of each sentence that any index of this video has had."""
        videos = self._db.execute("SELECT id FROM videos WHERE fingerprint = ?", (fingerprint,)).fetchall()
        query = "SELECT passage, vector FROM passages WHERE id BETWEEN ? AND ? AND vector NOTNULL"
        rows = [row for (video,) in videos for row in self._db.execute(query, _rows_of(video))]
        return {_decode_passage(passage).text: _unpacked([vector])[0] for passage, vector in rows}

    def put(self, folder: str, stamp: str, source: Source, words: list[str], digest: str, entry: Entry | None) -> None:
        """`entry` may be left out if the catalogue has the digest."""
        with self._db as db:
            before = db.execute("DELETE FROM places WHERE folder = ? RETURNING video", (folder,)).fetchall()
            if entry and not self.has(digest):
                self._add(digest, entry)
            db.execute(
                "INSERT INTO places SELECT ?, ?, id, ?, ?, NULL FROM videos WHERE digest = ?",
                (folder, stamp, msgspec.json.encode(source), " ".join(words), digest),
            )
            for (video,) in before:
                self._drop_if_unused(video)

    def put_faces(self, folder: str, embedder: str, faces: Sequence[Likeness]) -> None:
        """`embedder` names the networks that made the vectors. Only those of one embedder are ever compared."""
        rows = [(folder, x.entity, x.user_name, embedder, x.vector.astype(np.float16).tobytes()) for x in faces]
        with self._db as db:
            db.execute("DELETE FROM faces WHERE folder = ?", (folder,))
            db.executemany("INSERT INTO faces VALUES (?, ?, ?, ?, ?)", rows)

    def note_missing(self, folders: Collection[str]) -> None:
        """Each is forgotten once its video has another place, or when it has long been missing."""
        with self._db as db:
            now = time.time()
            marking = "UPDATE places SET stamp = '', missing_since = coalesce(missing_since, ?) WHERE folder = ?"
            db.executemany(marking, ((now, folder) for folder in folders))
            forgetting = """
                DELETE FROM places WHERE missing_since < ? OR missing_since NOTNULL AND video IN (
                    SELECT id FROM videos WHERE fingerprint IN (
                        SELECT fingerprint FROM videos JOIN places ON video = id WHERE missing_since ISNULL))
                RETURNING folder, video"""
            for folder, video in db.execute(forgetting, (now - MISSING_SECONDS,)).fetchall():
                db.execute("DELETE FROM faces WHERE folder = ?", (folder,))
                self._drop_if_unused(video)

    def _add(self, digest: str, entry: Entry) -> None:
        db, facts = self._db, (digest, entry.fingerprint, entry.model, entry.date)
        video = db.execute("INSERT INTO videos VALUES (NULL, ?, ?, ?, ?)", facts).lastrowid or 0
        first, last = _rows_of(video)
        db.executemany(
            "INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?)",
            ((video, x.entity, x.kind, x.name, _packed_spans(x.seen), _packed_spans(x.spoken)) for x in entry.entities),
        )
        if entry.frames:
            frames = enumerate(zip(entry.frames, _packed(entry.vectors), strict=True), first)
            db.executemany("INSERT INTO frames VALUES (?, ?, ?, ?, ?)", ((row, *x, v) for row, (x, v) in frames))
            self._add_sketch(FRAMES, first, Sketch.of(entry.vectors, np.array(entry.frames)[:, :2], entry.text_axis))
        vectors = dict(enumerate(_packed(entry.meanings)))
        db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
            (
                (first + row, int(TIERS * (1 - x.trust)), stems, msgspec.msgpack.encode(x), vectors.get(row))
                for row, (x, stems) in enumerate(zip(entry.passages, entry.stems, strict=True))
            ),
        )
        db.execute(f"INSERT INTO fts (rowid, stems) SELECT {_FTS_ROWS}", (first, last))
        for source, own in groupby(range(len(entry.meanings)), lambda row: entry.passages[row].source):
            rows = list(own)
            spans = np.array([(entry.passages[row].start, entry.passages[row].end) for row in rows])
            no_axis = np.zeros_like(entry.meanings[0])
            self._add_sketch(source, first + rows[0], Sketch.of(entry.meanings[rows], spans, no_axis))

    def _add_sketch(self, source: str, first: int, sketch: Sketch) -> None:
        row = (video_of_row(first), source, first, msgspec.msgpack.encode(sketch))
        self._db.execute("INSERT INTO sketches VALUES (?, ?, ?, ?)", row)

    def _drop_if_unused(self, video: int) -> None:
        db = self._db
        if db.execute("SELECT 1 FROM places WHERE video = ?", (video,)).fetchone():
            return
        db.execute(f"INSERT INTO fts (fts, rowid, stems) SELECT 'delete', {_FTS_ROWS}", _rows_of(video))
        for table in ("frames", "passages"):
            db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", _rows_of(video))
        for table in ("entities", "sketches"):
            db.execute(f"DELETE FROM {table} WHERE video = ?", (video,))
        db.execute("DELETE FROM videos WHERE id = ?", (video,))

    # Faces

    def embedders(self) -> list[str]:
        """Of the videos in scope."""
        query = "SELECT DISTINCT embedder FROM faces JOIN places USING (folder) WHERE video IN scope"
        return [embedder for (embedder,) in self._db.execute(query)]

    def faces(self, embedder: str) -> Iterator[tuple[int, Likeness]]:
        """Of the videos in scope."""
        query = """SELECT video, entity, user_name, vector FROM faces JOIN places USING (folder)
                   WHERE embedder = ? AND video IN scope"""
        return ((video, _likeness(*face)) for video, *face in self._db.execute(query, (embedder,)))

    def named_faces(self, embedder: str) -> list[tuple[str, Likeness]]:
        """Those that the user has named in any index, each with its folder."""
        query = "SELECT folder, entity, user_name, vector FROM faces WHERE embedder = ? AND user_name NOTNULL"
        return [(folder, _likeness(*face)) for folder, *face in self._db.execute(query, (embedder,))]

    # Searching

    def places(self, folders: Collection[str]) -> list[Place]:
        query = "SELECT folder, source, file_words, video, model, date FROM places JOIN videos ON video = id"
        decode = msgspec.json.Decoder(Source).decode
        return [
            Place(folder, decode(source), words.split(), *facts)
            for folder, source, words, *facts in self._db.execute(query)
            if folder in folders
        ]

    def confine(self, videos: Collection[int]) -> None:
        """Set the scope. From here on, all is read as it was at one moment."""
        self._db.execute("DELETE FROM scope")  # which begins a transaction that is never committed
        self._db.executemany("INSERT INTO scope VALUES (?)", ((video,) for video in videos))

    def sketches(self, source: str) -> Iterator[tuple[int, Sketch]]:
        """Each with the id of its first frame or passage."""
        query = "SELECT first, sketch FROM sketches WHERE source = ? AND video IN scope"
        return ((first, _decode_sketch(sketch)) for first, sketch in self._db.execute(query, (source,)))

    def frames(self, rows: Sequence[int]) -> tuple[Spans, Vectors, Vectors]:
        """Their stretches, the log-odds of their best common names, and their vectors."""
        query = "SELECT start, end, best_name, vector FROM frames WHERE id = ?"
        found = [self._db.execute(query, (row,)).fetchone() for row in rows]
        facts = np.array([frame[:3] for frame in found])
        return facts[:, :2], facts[:, 2], _unpacked([frame[3] for frame in found])

    def meanings(self, rows: Sequence[int]) -> Iterator[tuple[int, Passage, Vectors]]:
        query = "SELECT passage, vector FROM passages WHERE id = ? AND vector NOTNULL"
        for row in rows:
            for passage, vector in self._db.execute(query, (row,)):
                yield row, _decode_passage(passage), _unpacked([vector])[0]

    def passages_with(self, phrases: Sequence[Sequence[str]]) -> Iterator[tuple[int, Passage]]:
        """Those whose stems have every phrase, the most trusted first. A phrase is only ever text."""
        wanted = " ".join('"{}"'.format(" ".join(phrase).replace('"', '""')) for phrase in phrases)
        row = f"(fts.rowid & {(1 << ID_BITS) - 1})"
        query = f"""SELECT id, passage FROM fts CROSS JOIN passages ON id = {row}
                    WHERE fts MATCH ? AND {row} >> {ROW_BITS} IN scope ORDER BY fts.rowid"""
        return ((row, _decode_passage(passage)) for row, passage in self._db.execute(query, (wanted,)))

    def passages_from(self, row: int) -> Iterator[Passage]:
        """To the end of its video."""
        query = "SELECT passage FROM passages WHERE id BETWEEN ? AND ? ORDER BY id"
        return (_decode_passage(x) for (x,) in self._db.execute(query, (row, _rows_of(video_of_row(row))[1])))

    def passages_of(self, video: int) -> Iterator[Passage]:
        return self.passages_from(_rows_of(video)[0])

    def has_speech(self) -> bool:
        """Speech is a video's first passage, if it has any."""
        query = f"SELECT passage FROM scope JOIN passages ON id = video << {ROW_BITS}"
        return any(_decode_passage(passage).source == "said" for (passage,) in self._db.execute(query))

    def names(self, kind: str) -> list[tuple[int, str, str]]:
        """The video, id and name of each entity of this kind."""
        query = "SELECT video, entity, name FROM entities WHERE kind = ? AND video IN scope"
        return self._db.execute(query, (kind,)).fetchall()

    def times(self, video: int, kind: str, entity: str) -> tuple[Spans, Spans]:
        """When it is on screen, or speaks; and when it is spoken of."""
        query = "SELECT seen, spoken FROM entities WHERE video = ? AND kind = ? AND entity = ?"
        rows = self._db.execute(query, (video, kind, entity)).fetchall()
        seen, spoken = (np.frombuffer(b"".join(column)).reshape(-1, 2) for column in zip(*rows, strict=True))
        return seen, spoken


_FTS_ROWS = f"(tier << {ID_BITS}) | id AS key, stems FROM passages WHERE id BETWEEN ? AND ? ORDER BY key"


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
            _take_over_layout_1(connection)
            yield Catalogue(connection)
    except (OSError, sqlite3.OperationalError) as error:
        raise InputError(
            f"{path}: cannot be used ({error}). Set VIDID_CATALOGUE to a folder on a local disk."
        ) from error
    except sqlite3.DatabaseError as error:
        raise DamagedCatalogue(f"{path}: is damaged ({error}). Run `vidid search --rebuild`.") from error


class DamagedCatalogue(InputError):
    pass


def _take_over_layout_1(db: sqlite3.Connection) -> None:
    """Keep where the indexes are and who was named in them. The rest is read from each as it is next searched."""
    path = catalogue_path(1)
    if not path.exists():
        return
    query = "SELECT folder, entity, user_name, recogniser, vector FROM faces JOIN videos ON video = id"
    faces = []
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(path, WAIT_SECONDS)) as earlier:
        faces = earlier.execute(query).fetchall()
    with db:
        db.execute("BEGIN IMMEDIATE")
        known = {folder for (folder,) in db.execute("SELECT folder FROM faces")}
        db.executemany("INSERT INTO faces VALUES (?, ?, ?, ?, ?)", (face for face in faces if face[0] not in known))
    with suppress(OSError):
        path.unlink()


def _rows_of(video: int) -> tuple[int, int]:
    return video << ROW_BITS, ((video + 1) << ROW_BITS) - 1


def _packed(vectors: Vectors) -> list[bytes | None]:
    """Each vector at the scale that fills a byte. Cosines stay within about 0.001."""
    largest = np.abs(vectors).max(axis=1, initial=0)
    numbers = np.rint(127 * vectors / np.where(largest, largest, 1)[:, None]).astype(np.int8)
    return [row.tobytes() if size else None for row, size in zip(numbers, largest.tolist(), strict=True)]


def _unpacked(vectors: Sequence[bytes]) -> Vectors:
    numbers: NDArray[np.int8] = np.frombuffer(b"".join(vectors), np.int8)
    return unit(numbers.reshape(len(vectors), -1).astype(np.float32))


def _packed_spans(spans: Sequence[Interval]) -> bytes:
    return np.array(spans, np.float64).tobytes()


def _likeness(entity: str, user_name: str | None, vector: bytes) -> Likeness:
    return Likeness(entity, user_name, np.frombuffer(vector, np.float16).astype(np.float32))
