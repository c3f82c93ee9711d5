"""The user's own names for `--vocabulary`."""

from pathlib import Path

from vidid.errors import InputError
from vidid.media.text import read_text

DEFAULT_KIND = "animal"


def read_vocabulary(path: Path, encoding: str | None = None) -> dict[str, list[str]]:
    """One entity a line, as `[kind:] name[, synonym...]`. Returns each "kind:name" with its words."""
    entities = {}
    for number, line in enumerate(read_text(path, encoding).lower().splitlines(), 1):
        if entry := line.partition("#")[0].strip(' \t,;"'):
            kind, _, rest = entry.rpartition(":")
            fields = rest.replace(";", ",").replace("\t", ",").replace("_", " ").split(",")
            words = [word for field in fields if (word := " ".join(field.replace('"', " ").split()))]
            if not words:
                raise InputError(f"{path}, line {number}: has a kind and no name. Write `kind: name, synonym`.")
            entities[f"{kind.strip() or DEFAULT_KIND}:{words[0]}"] = words
    return entities
