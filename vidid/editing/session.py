"""The one way to change an index by hand."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from vidid import running
from vidid.atomic import digest
from vidid.editing.entities import EntityEditor
from vidid.editing.people import PeopleEditor
from vidid.editing.script import Changes, check_lines, compare, grown
from vidid.editing.speech import SpeechEditor
from vidid.errors import InputError
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Description, Edits, Manifest, Occasion, ScriptEdit
from vidid.script.descriptive import quoting
from vidid.search.cataloguing import remember
from vidid.store import layout
from vidid.view import Index

SCRIPTS_KEPT = 50
"""Earlier states of the script that can be gone back to. Each holds all of the user's lines."""
Result = TypeVar("Result")


class EditSession:
    """Each method takes the index's lock, checks the edit against what is there now, and stores it in `edits.json`
    with every file that shows it, or else changes nothing. Those for people and speech return what they did, in words.
    """

    def __init__(self, index: Index, reporter: Reporter) -> None:
        self._index, self._reporter, self._models = index, reporter, Models()
        self.expected: str | None = None
        """If set, an edit is refused unless the index still has this version."""

    def edit_people(self, verb: Callable[[PeopleEditor], str]) -> str:
        index = self._index

        def change(edits: Edits, manifest: Manifest) -> str:
            bodies = [body.as_track() for body in index.bodies]
            found = len(index.folder.read(layout.FOUND_PEOPLE))
            editor = PeopleEditor(edits, index.everyone, index.anchor_tracks, index.dialogue, found, bodies)
            done = verb(editor)
            for warning in editor.warnings:
                self._reporter.warning(warning)
            return done

        done = self._edit(change)
        remember(index, self._models, self._reporter)
        return done

    def edit_speech(self, verb: Callable[[SpeechEditor], str]) -> str:
        return self._edit(lambda edits, _: verb(SpeechEditor(edits, self._index.speakers, self._index.transcript)))

    def edit_entities(self, verb: Callable[[EntityEditor], str]) -> str:
        return self._edit(lambda edits, _: verb(EntityEditor(edits, self._index.entities, self._index.labels)))

    def replace_script(self, lines: Sequence[Description], source: Path) -> Changes:
        """`lines` are the whole script as the user wants it, and `source` is where they came from."""
        if not lines:
            raise InputError(f"{source}: has no lines. Importing it would delete the whole script.")
        return self.edit_script(lambda stored: lines, source)

    def edit_script(self, rewrite: Callable[[list[Description]], Sequence[Description]], source: Path) -> Changes:
        """`rewrite` is given the script, and returns it as the user wants it."""
        index = self._index

        def change(edits: Edits, manifest: Manifest) -> Changes:
            people, stored, settings = index.everyone, index.script, index.settings
            lines = rewrite(list(stored))
            check_lines(lines, source, manifest.source.duration, {person.id for person in people})
            lines = grown(lines, stored, index.gaps, settings.wpm)
            script = [(line.description, line.provenance) for line in index.lines]
            removed = edits.script[-1].removed if edits.script else []
            found = compare(lines, script, people, index.anchor_tracks, settings.ids, removed)
            if found.changed or found.added or found.deleted:
                edits.script = [*edits.script[-SCRIPTS_KEPT:], found.edit]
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
            last = edits.script[-1] if edits.script else ScriptEdit(index.settings.ids, [], [], [])
            occasions = [Occasion(reading.start, round(reading.start + 0.001, 3), "text") for reading in found]
            edits.script = [*edits.script[-SCRIPTS_KEPT:], replace(last, removed=[*last.removed, *occasions])]
            return list(dict.fromkeys(reading.wordings[1] for reading in found))

        return self._edit(change, needs_script=True)

    def approve(self, line: Description, is_approved: bool) -> None:
        def change(edits: Edits, manifest: Manifest) -> None:
            mark = (line.start, line.template)
            edits.approved = [other for other in edits.approved if other != mark]
            if is_approved:
                edits.approved.append(mark)

        self._edit(change)

    def undo_script(self) -> None:
        def change(edits: Edits, manifest: Manifest) -> None:
            if not edits.script:
                raise InputError(f"{self._index.path}: no script has been imported")
            edits.script.pop()

        self._edit(change)

    def restore(self, earlier: Edits) -> None:
        """Go back, or forward again, to these edits. An id that was given out stays used."""

        def change(edits: Edits, manifest: Manifest) -> None:
            for kind in ("people", "script", "speech", "approved"):
                setattr(edits, kind, getattr(earlier, kind))

        self._edit(change)

    def _edit(self, change: Callable[[Edits, Manifest], Result], needs_script: bool = False) -> Result:
        return running.edit(self._index.folder, change, self._models, self._reporter, needs_script, self.expected)
