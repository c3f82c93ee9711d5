"""`python -m vidid.schemas docs/schemas` writes a JSON Schema for a record of each file."""

import sys
from pathlib import Path

import msgspec

from vidid import records

RECORDS = {
    "manifest.json": records.Manifest,
    "edits.json": records.Edits,
    "shots.jsonl": records.Shot,
    "tracks.jsonl": records.Track,
    "people.jsonl": records.Person,
    "speech.jsonl": records.Speech,
    "text.jsonl": records.ScreenText,
    "descriptions.jsonl": records.Description,
    "omitted.jsonl": records.Omitted,
    "mentions.jsonl": records.Mention,
    "labels.jsonl": records.Label,
    "entities.jsonl": records.Entity,
}


def write_schemas(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, record in RECORDS.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(record)}
        (folder / name).with_suffix(".json").write_bytes(msgspec.json.format(msgspec.json.encode(schema)) + b"\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
