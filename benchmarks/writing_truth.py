"""What is written in a video and what must be told of it: the files writing/HALF/NAME.json."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

FOLDER = Path(__file__).with_name("writing")
HALVES = ("development", "test")

Needs = Literal["none", "standard", "extended"]
Kind = Literal[
    "title", "body", "label", "name", "role", "place", "address", "logo", "number", "ticker", "foreign", "incidental",
    "legal", "credits", "subtitle", "chart", "formula", "code", "page",
]  # fmt: skip


class Writing(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """The least that is whole when read alone: a title, a bullet with its wrapped lines, a name, a role."""

    text: str
    start: float
    end: float
    kind: Kind
    matters: bool = False
    """Whether a blind viewer needs its words. Code, formulas and a chart's numbers need eyes, and are not counted."""
    said: bool = False
    """Whether the speech nearby tells it, in these words or in others."""
    entrance: float = 0.0
    """Seconds from its start until all of it is there."""


class NameCaption(Struct, forbid_unknown_fields=True):
    """At `time` the caption is whole, and the point (x, y) is inside the face that it names."""

    name: str
    role: str
    time: float
    x: float
    y: float


class Truth(Struct, forbid_unknown_fields=True):
    source: str
    credit: str
    needs: Needs
    """None if the sound tells all that matters, standard if the rest fits the pauses, and otherwise extended."""
    why: str
    writing: list[Writing]
    captions: list[NameCaption] = []
    spoken_names: list[str] = []
    """Names that someone in the picture may have from the speech."""


def read_truth(path: Path) -> Truth:
    return msgspec.json.decode(path.read_bytes(), type=Truth)


def write_json(path: Path, document: Struct) -> None:
    """With one record to a line."""
    fields = []
    for name, value in msgspec.to_builtins(document).items():
        if isinstance(value, list) and value:
            rows = b",\n".join(b"  " + msgspec.json.format(msgspec.json.encode(row), indent=0) for row in value)
            fields.append(b' "%s": [\n%s\n ]' % (name.encode(), rows))
        else:
            fields.append(b' "%s": %s' % (name.encode(), msgspec.json.encode(value)))
    path.write_bytes(b"{\n" + b",\n".join(fields) + b"\n}\n")
