"""What the page may ask to be changed, with undo and redo across every kind of edit."""

import zlib
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from vidid.editing.session import EditSession
from vidid.errors import UsageError
from vidid.media.subtitles import plain_lines
from vidid.progress import Collector
from vidid.records import Description, Edits
from vidid.view import Index

UNDO_STEPS = 200
PAGE = Path("the script")
"""Stands for a file's name in messages."""


class Action(Struct):
    version: str
    verb: Literal[
        "line", "delete", "approve", "undo", "redo", "name", "label", "merge", "differ", "split", "ignore",
        "reword", "assign", "name_speaker",
    ]  # fmt: skip
    line: int | None = None
    """Its id; None for a new one."""
    start: float = 0.0
    end: float = 0.0
    pause: float = 0.0
    text: str = ""
    who: str = ""
    other: str = ""
    tracks: list[int] = []
    yes: bool = True

    def applied(self, lines: list[Description]) -> list[Description]:
        """The script with this line changed, added or deleted."""
        old, text = next((each for each in lines if each.id == self.line), None), plain_lines(self.text)
        if self.verb == "line" and not (text and 0 <= self.pause < 3600):
            raise UsageError("A line needs words, and a pause that is not negative.")
        new = replace(old or Description(0, 0, 0, "", "", [], 1, "user", 0), text=text, template=text)
        new = replace(new, start=round(self.start, 3), end=round(self.end, 3), pause=self.pause)
        kept = [each for each in lines if each is not old] + [new] * (self.verb == "line")
        return sorted(kept, key=lambda each: each.start)


class Editor:
    """Its history is forgotten when anything else changes the index, so that undo never takes back another's work."""

    def __init__(self, index: Index) -> None:
        self._index, self._collector = index, Collector()
        self._session = EditSession(index, self._collector)
        self._version, self._done, self._undone = "", list[bytes](), list[bytes]()

    def apply(self, action: Action) -> str:
        if self._version != self._index.folder.version():
            self._done, self._undone = [], []
        self._session.expected, self._collector.warnings = action.version, []
        now = self._index.edits
        if action.verb in ("undo", "redo"):
            source, target = (self._done, self._undone) if action.verb == "undo" else (self._undone, self._done)
            if not source:
                raise UsageError(f"There is nothing to {action.verb}.")
            self._session.restore(msgspec.json.decode(zlib.decompress(source[-1]), type=Edits))
            source.pop()
            done = f"{action.verb.capitalize()}ne"
        else:
            done, target, self._undone = self._perform(action), self._done, []
        target.append(zlib.compress(msgspec.json.encode(now), 1))
        del target[:-UNDO_STEPS]
        self._version = self._index.folder.version()
        return ". ".join([done, *self._collector.warnings])

    def _perform(self, action: Action) -> str:
        session, who, text = self._session, action.who, action.text
        match action.verb:
            case "line" | "delete":
                session.edit_script(action.applied, PAGE)
                return "Line saved" if action.verb == "line" else "Line deleted"
            case "approve":
                for line in (x for x in self._index.script if x.id == action.line):
                    session.approve(line, action.yes)
                return "Approved" if action.yes else "No longer approved"
            case "name":
                return session.edit_people(lambda editor: editor.name(who, text, None))
            case "label":
                return session.edit_people(lambda editor: editor.label(who, text))
            case "merge":
                return session.edit_people(lambda editor: editor.merge([who, action.other]))
            case "differ":
                return session.edit_people(lambda editor: editor.differ(who, action.other))
            case "split":
                return session.edit_people(lambda editor: editor.split(action.tracks))
            case "ignore":
                return session.edit_people(lambda editor: editor.ignore(who))
            case "reword":
                return session.edit_speech(lambda editor: editor.reword(action.start, text))
            case "assign":
                return session.edit_speech(lambda editor: editor.assign(who, [action.start]))
        return session.edit_speech(lambda editor: editor.name(who, text))
