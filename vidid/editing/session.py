"""The one way to change an index by hand."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from vidid import running
from vidid.atomic import digest
from vidid.editing import history
from vidid.editing.entities import EntityEditor
from vidid.editing.lines import LineEditor, Surroundings
from vidid.editing.people import PeopleEditor
from vidid.editing.script import Changes, check_lines, take_in
from vidid.editing.speech import SpeechEditor
from vidid.errors import Conflict, InputError, UsageError
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Description, Edits, EditStep, Manifest, Occasion
from vidid.script.descriptive import quoting
from vidid.script.files import script_files
from vidid.search.cataloguing import remember
from vidid.store import layout
from vidid.view import Index

Result = TypeVar("Result")


class EditSession:
    """Each method takes the index's lock, checks the edit against what is there now, and stores it in `edits.json`
    with every file that shows it, or else changes nothing. Most return what they did, in words.
    """

    def __init__(self, index: Index, reporter: Reporter, models: Models | None = None) -> None:
        self._index, self._reporter, self._models = index, reporter, models or Models()
        self._film: tuple[object, Surroundings] | None = None
        self.author = ""
        """Whose steps are recorded, undone and redone: a page's own id, or nothing for a command."""
        self.changed: list[int] = []
        """The ids of the lines that the last edit was about."""
        self.amended: tuple[str, LineEditor] | None = None
        """If that edit changed nothing else: the index's version before it, and the script and edits after it."""

    def edit_people(self, verb: Callable[[PeopleEditor], str]) -> str:
        index = self._index

        def change(edits: Edits, manifest: Manifest) -> str:
            found = len(index.folder.read(layout.FOUND_PEOPLE))
            editor = PeopleEditor(edits, index.everyone, index.all_tracks, index.dialogue, found)
            known = len(edits.people)
            done = verb(editor)
            for warning in editor.warnings:
                self._reporter.warning(warning)
            if self.author:
                history.record(edits, EditStep(done, self.author, people=edits.people[known:]))
            return done

        done = self._edit(change)
        self._after_people()
        return done

    def edit_speech(self, verb: Callable[[SpeechEditor], str]) -> str:
        def change(edits: Edits, manifest: Manifest) -> str:
            known = len(edits.speech)
            done = verb(SpeechEditor(edits, self._index.speakers, self._index.transcript))
            if self.author:
                history.record(edits, EditStep(done, self.author, speech=edits.speech[known:]))
            return done

        return self._edit(change)

    def edit_lines(self, verb: Callable[[LineEditor], str]) -> str:
        """The script is amended and not rendered, so the other lines stay exactly as they are."""

        def change(editor: LineEditor) -> str:
            self._record(editor, done := verb(editor))
            return done

        return self._amend(change)

    def edit_entities(self, verb: Callable[[EntityEditor], str]) -> str:
        return self._edit(lambda edits, _: verb(EntityEditor(edits, self._index.entities, self._index.labels)))

    def replace_script(self, lines: Sequence[Description], source: Path) -> Changes:
        """`lines` are the whole script as the user wants it, and `source` is where they came from."""
        if not lines:
            raise InputError(f"{source}: has no lines. Importing it would delete the whole script.")

        def change(edits: Edits, manifest: Manifest) -> Changes:
            editor = self.line_editor(edits, manifest)
            check_lines(lines, source, manifest.source.duration, editor.film.cast.people)
            found = take_in(lines, editor)
            self._record(editor, "Imported a script")
            if source.is_file():  # if it was edited in place, it now needs no copy
                manifest.scripts.append(digest(source.read_bytes()))
            return found

        return self._edit(change, needs_script=True)

    def reject_writing(self, words: str) -> list[str]:
        """Take the writing that has these words out of the transcript, as if its line were deleted."""
        index = self._index

        def change(edits: Edits, manifest: Manifest) -> list[str]:
            found = quoting(words, index.readings)
            if not found:
                advice = "Copy them from `vidid script transcript`."
                raise InputError(f'{index.path}: no writing on screen has the words "{words}". {advice}')
            editor = self.line_editor(edits, manifest)
            for reading in found:
                editor.forbid(Occasion(reading.start, round(reading.start + 0.001, 3), "text"))
            self._record(editor, "Rejected some writing")
            return list(dict.fromkeys(reading.wordings[1] for reading in found))

        return self._edit(change, needs_script=True)

    def undo_script(self) -> str:
        """Take back the last change to the script, whoever made it."""

        def change(edits: Edits, manifest: Manifest) -> str:
            step = next((step for step in reversed(edits.history) if step.lines and not step.is_undone), None)
            if step is None:
                raise InputError(f"{self._index.path}: no script has been imported")
            history.reverse(step, self.line_editor(edits, manifest))
            edits.history = [other for other in edits.history if other is not step]
            return f"Undid: {step.done}"

        return self._edit(change)

    def undo(self, is_redo: bool = False) -> str:
        """Take back the author's last step, or make it again. A step that others have built on is given up."""
        verb = "redo" if is_redo else "undo"

        def change(editor: LineEditor) -> tuple[EditStep, Conflict | None]:
            edits = editor.edits
            step = history.to_redo(edits, self.author) if is_redo else history.to_undo(edits, self.author)
            if step is None:
                raise UsageError(f"There is nothing to {verb}.")
            try:
                history.reverse(step, editor)
            except Conflict as conflict:
                edits.history = [other for other in edits.history if other is not step]
                return step, conflict
            return step, None

        step, conflict = self._amend(change, needs_script=False)
        if conflict:
            raise Conflict(f'Cannot {verb} "{step.done}": {conflict}.')
        if step.people:
            self._after_people()
        return f"{'Redid' if is_redo else 'Undid'}: {step.done}"

    def line_editor(self, edits: Edits, manifest: Manifest) -> LineEditor:
        made = [run.files for name, run in manifest.stages.items() if name != "render"]
        if self._film is None or self._film[0] != (made, manifest.settings):
            self._film = (made, manifest.settings), Surroundings(self._index)
        return LineEditor(edits, self._index.whole_script, self._film[1])

    def _record(self, editor: LineEditor, done: str) -> None:
        if editor.changes:
            history.record(editor.edits, EditStep(done, self.author, lines=editor.changes))

    def _after_people(self) -> None:
        if count := sum(bool(line.provenance.renamed) for line in self._index.lines):
            lines = "approved line keeps its" if count == 1 else "approved lines keep their"
            self._reporter.warning(f"{count} {lines} earlier words for someone. The review page can update them.")
        remember(self._index, self._reporter)

    def _amend(self, verb: Callable[[LineEditor], Result], needs_script: bool = True) -> Result:
        editors = []

        def change(edits: Edits, manifest: Manifest) -> Result:
            editors.append(self.line_editor(edits, manifest))
            return verb(editors[0])

        def files() -> dict[layout.Stored[Any], Any]:
            script = editors[0].amended() if editors[0].changes else None
            self.changed = [change.id for change in editors[0].changes]
            self.amended = (self._index.folder.version(), editors[0]) if script else None
            return script_files(script) if script else {}

        return self._edit(change, needs_script, files)

    def _edit(
        self,
        change: Callable[[Edits, Manifest], Result],
        needs_script: bool = False,
        amended: running.Amended | None = None,
    ) -> Result:
        self.changed = []
        self.amended = None
        return running.edit(self._index.folder, change, self._models, self._reporter, needs_script, amended)
