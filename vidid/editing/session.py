"""The one way to change an index by hand."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from vidid import pipeline
from vidid.editing.people import PeopleEditor
from vidid.editing.script import Changes, check_lines, compare, grown
from vidid.editing.speech import SpeechEditor
from vidid.errors import Conflict, InputError
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Body, Description, Edits, Manifest, Person, Provenance, Speaker, Utterance
from vidid.script.gaps import find_gaps
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.writer import digest

SCRIPTS_KEPT = 50
"""Earlier states of the script that can be gone back to. Each holds all of the user's lines."""
Result = TypeVar("Result")


class EditSession:
    """Each method takes the index's lock, checks the edit against what is there now, stores it in `edits.json` and
    renews every file that shows it. Those for people and speech return what they did, in words.
    """

    def __init__(self, folder: IndexFolder, reporter: Reporter) -> None:
        self._folder, self._reporter, self._models = folder, reporter, Models()
        self.expected: str | None = None
        """If set, an edit is refused unless the index still has this version."""

    def edit_people(self, verb: Callable[[PeopleEditor], str]) -> str:
        from vidid.search.name_suggestions import remember

        folder = self._folder

        def change(job: Job, manifest: Manifest) -> str:
            bodies = [each.as_track() for each in folder.read_any(layout.BODIES, Body)]
            found = len(folder.read(layout.FOUND_PEOPLE, Person))
            editor = PeopleEditor(
                job.edits, folder.everyone(), folder.anchor_tracks(), folder.dialogue(), found, bodies
            )
            done = verb(editor)
            for warning in editor.warnings:
                self._reporter.warning(warning)
            return done

        done = self._edit(change)
        remember(folder, self._models, self._reporter)
        return done

    def edit_speech(self, verb: Callable[[SpeechEditor], str]) -> str:
        read = self._folder.read
        return self._edit(
            lambda job, _: verb(
                SpeechEditor(job.edits, read(layout.SPEAKERS, Speaker), read(layout.TRANSCRIPT, Utterance))
            )
        )

    def replace_script(self, lines: Sequence[Description], source: Path) -> Changes:
        """`lines` are the whole script as the user wants it, and `source` is where they came from."""
        if not lines:
            raise InputError(f"{source}: has no lines. Importing it would delete the whole script.")
        return self.edit_script(lambda stored: lines, source)

    def edit_script(self, rewrite: Callable[[list[Description]], Sequence[Description]], source: Path) -> Changes:
        """`rewrite` is given the script, and returns it as the user wants it."""
        folder = self._folder

        def change(job: Job, manifest: Manifest) -> Changes:
            people, earlier, script = folder.everyone(), job.edits.script[-1:], []
            stored = folder.read(layout.DESCRIPTIONS, Description) if "render" in manifest.stages else []
            if stored:
                script = list(zip(stored, folder.read(layout.PROVENANCE, Provenance), strict=True))
            check_lines(lines := rewrite(list(stored)), source, job.source.duration, {each.id for each in people})
            lines = grown(lines, stored, find_gaps(folder.dialogue(), job.picture_end()), job.settings.wpm)
            removed = earlier[0].removed if earlier else []
            found = compare(lines, script, people, folder.anchor_tracks(), job.settings.ids, removed)
            if found.changed or found.added or found.deleted:
                job.edits.script = [*job.edits.script[-SCRIPTS_KEPT:], found.edit]
            if source.is_file():  # if it was edited in place, it now needs no copy
                manifest.scripts.append(digest(source.read_bytes()))
            return found

        return self._edit(change, needs_script=True)

    def approve(self, line: Description, is_approved: bool) -> None:
        def change(job: Job, manifest: Manifest) -> None:
            mark = (line.start, line.template)
            job.edits.approved = [each for each in job.edits.approved if each != mark] + [mark] * is_approved

        self._edit(change)

    def undo_script(self) -> None:
        def change(job: Job, manifest: Manifest) -> None:
            if not job.edits.script:
                raise InputError(f"{self._folder.path}: no script has been imported")
            job.edits.script.pop()

        self._edit(change)

    def restore(self, edits: Edits) -> None:
        """Go back, or forward again, to these edits. An id that was given out stays used."""

        def change(job: Job, manifest: Manifest) -> None:
            for kind in ("people", "script", "speech", "approved"):
                setattr(job.edits, kind, getattr(edits, kind))

        self._edit(change)

    def _edit(self, change: Callable[[Job, Manifest], Result], needs_script: bool = False) -> Result:
        def checked(job: Job, manifest: Manifest) -> Result:
            if self.expected not in (None, self._folder.version()):
                raise Conflict("The index was changed elsewhere, so this change was not saved.")
            return change(job, manifest)

        return pipeline.edit(self._folder, checked, self._models, self._reporter, needs_script)
