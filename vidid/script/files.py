"""The files of an index that hold its script."""

from typing import Any

from vidid.script.formats import write
from vidid.script.lines import Script
from vidid.store import layout


def script_files(script: Script) -> dict[layout.Stored[Any], Any]:
    return {
        layout.DESCRIPTIONS: script.lines,
        layout.DESCRIPTIONS_SRT: write("srt", script.lines),
        layout.OMITTED: script.omitted,
        layout.PROVENANCE: script.provenances,
        layout.RESERVE: script.reserve,
    }
