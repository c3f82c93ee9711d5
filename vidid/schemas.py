"""`python -m vidid.schemas docs/schemas` writes a JSON Schema for a record of each file."""

import sys
from pathlib import Path

import msgspec

from vidid import records
from vidid.store import layout

RECORDS = {layout.MANIFEST: records.Manifest, layout.EDITS: records.Edits} | {
    file.name: file.record for file in layout.FILES if isinstance(file, layout.File) and "/" not in file.name
}


def write_schemas(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, record in RECORDS.items():
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(record)}
        (folder / name).with_suffix(".json").write_bytes(msgspec.json.format(msgspec.json.encode(schema)) + b"\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
