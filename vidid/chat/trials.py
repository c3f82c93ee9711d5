"""How one of our own exports did in the eye test on this machine. It is kept beside the export."""

import platform
from contextlib import suppress
from pathlib import Path

import msgspec

from vidid.atomic import digest, write_whole
from vidid.models import hardware
from vidid.models.cache import Export
from vidid.version import __version__


class Trial(msgspec.Struct, frozen=True):
    seconds: float
    failure: str | None = None


def last_trial(export: Export) -> Trial | None:
    try:
        return msgspec.json.decode(_path(export).read_bytes(), type=Trial)
    except (OSError, msgspec.DecodeError):
        return None


def keep_trial(export: Export, trial: Trial) -> None:
    with suppress(OSError):  # the cache may be read-only
        write_whole(_path(export), msgspec.json.encode(trial))


def _path(export: Export) -> Path:
    """A cache may be copied to another machine, or shared with one."""
    where = (__version__, platform.node(), hardware.threads())
    return export.folder / f"trial-{digest(repr(where).encode())}.json"
