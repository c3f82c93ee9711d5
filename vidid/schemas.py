"""`python -m vidid.schemas docs/schemas` writes a JSON Schema for a record of each file."""

import sys
from pathlib import Path

import msgspec

from vidid import records
from vidid.store import layout

RECORDS = {
    layout.MANIFEST: records.Manifest,
    layout.EDITS: records.Edits,
    layout.SHOTS: records.Shot,
    layout.TRACKS: records.Track,
    layout.PEOPLE: records.Person,
    layout.BODIES: records.Body,
    layout.UNSEEN: records.Person,
    layout.SPEECH: records.Speech,
    layout.TRANSCRIPT: records.Utterance,
    layout.SPEAKERS: records.Speaker,
    layout.TEXT: records.ScreenText,
    layout.DESCRIPTIONS: records.Description,
    layout.OMITTED: records.Omitted,
    layout.MENTIONS: records.Mention,
    layout.LABELS: records.Label,
    layout.ENTITIES: records.Entity,
}


def write_schemas(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, record in RECORDS.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(record)}
        (folder / name).with_suffix(".json").write_bytes(msgspec.json.format(msgspec.json.encode(schema)) + b"\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
