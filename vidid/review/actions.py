"""What the page may ask to be changed, and what it is told afterwards."""

import secrets
from typing import Any, Literal

from msgspec import Struct

from vidid.editing import history
from vidid.editing.lines import LineEditor, Wanted
from vidid.editing.session import EditSession
from vidid.errors import UsageError
from vidid.models.loader import Models
from vidid.progress import Collector
from vidid.review.state import row, state
from vidid.view import Index


class Action(Struct):
    author: str
    verb: Literal[
        "line", "delete", "approve", "follow_names", "undo", "redo",
        "name", "label", "merge", "differ", "ignore", "assign_tracks", "reword", "assign", "name_speaker",
    ]  # fmt: skip
    line: int | None = None
    """Its id; None for a new one."""
    seen: Wanted | None = None
    """The line as the page shows it. The action is refused if it is no longer so."""
    wanted: Wanted | None = None
    time: float = 0.0
    text: str = ""
    who: str = ""
    other: str = ""
    tracks: list[int] = []
    yes: bool = True


class Editor:
    """For one thread at a time. Each page is an author, with a history of its own."""

    def __init__(self, index: Index, models: Models) -> None:
        self._index = index
        self._collector = Collector()
        self._session = EditSession(index, self._collector, models)
        self._present: set[str] = set()
        self._lines: tuple[str, LineEditor] | None = None

    def join(self) -> str:
        """An author for a new page. It takes over from one that has not been heard from since the server started."""
        authors = (step.author for step in reversed(self._index.edits.history))
        author = next((author for author in authors if author and author not in self._present), secrets.token_hex(8))
        self.meet(author)
        return author

    def meet(self, author: str) -> None:
        self._present.add(author)

    @property
    def lines(self) -> LineEditor:
        """The script as it now is, for trying lines out. It must not be changed."""
        version = self._index.folder.version()
        if self._lines is None or self._lines[0] != version:
            self._lines = version, self._session.line_editor(self._index.edits, self._index.manifest)
        return self._lines[1]

    def state(self, author: str) -> dict[str, Any]:
        version = self._index.folder.version()
        return state(self._index, self.lines) | {"version": version} | _steps(self.lines, author)

    def apply(self, action: Action) -> dict[str, Any]:
        """After a change to a few lines, the page is sent only those."""
        if not action.author:
            raise UsageError("An edit needs its author.")
        self.meet(action.author)
        session = self._session
        session.author = action.author
        self._collector.warnings = []
        done = ". ".join([self._perform(action), *self._collector.warnings])
        if session.amended is None:
            return {"done": done, "changed": session.changed, "state": self.state(action.author)}
        since, editor = session.amended
        version = self._index.folder.version()
        self._lines = version, editor
        rows = [row(line, editor) for line in map(editor.script.find, session.changed) if line]
        news = {"version": version} | _steps(editor, action.author)
        return {"done": done, "changed": session.changed, "since": since, "rows": rows, "news": news}

    def _perform(self, action: Action) -> str:
        session, who, text, line = self._session, action.who, action.text, action.line
        match action.verb:
            case "line" if wanted := action.wanted:
                return session.edit_lines(lambda editor: editor.write(line, wanted, action.seen))
            case "delete" if line:
                return session.edit_lines(lambda editor: editor.delete(line, action.seen))
            case "approve" if line:
                return session.edit_lines(lambda editor: editor.approve(line, action.yes, action.seen))
            case "follow_names":
                return session.edit_lines(LineEditor.follow_names)
            case "undo" | "redo":
                return session.undo(is_redo=action.verb == "redo")
            case "name":
                return session.edit_people(lambda editor: editor.name(who, text, None))
            case "label":
                return session.edit_people(lambda editor: editor.label(who, text))
            case "merge":
                return session.edit_people(lambda editor: editor.merge([who, action.other]))
            case "differ":
                return session.edit_people(lambda editor: editor.differ(who, action.other))
            case "ignore":
                return session.edit_people(lambda editor: editor.ignore(who))
            case "assign_tracks":
                return session.edit_people(lambda editor: editor.assign(who, action.tracks))
            case "reword":
                return session.edit_speech(lambda editor: editor.reword(action.time, text))
            case "assign":
                return session.edit_speech(lambda editor: editor.assign(who, [action.time]))
            case "name_speaker":
                return session.edit_speech(lambda editor: editor.name(who, text))
        raise UsageError("The action lacks its line.")


def _steps(editor: LineEditor, author: str) -> dict[str, str | None]:
    steps = {"undo": history.to_undo(editor.edits, author), "redo": history.to_redo(editor.edits, author)}
    return {name: step.done if step else None for name, step in steps.items()}
